//! Packs that the program itself defines, which are served in its own process.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, bail};
use parking_lot::Mutex;
use pyo3::prelude::*;
use scoped_tls_hkt::scoped_thread_local;
use soundstage_scenarios::python::{Answer, Host, Request, Transport};

scoped_thread_local!(static HOST: for<'a> &'a Host<'a>);

static ARE_IN_USE: AtomicBool = AtomicBool::new(false);
/// Such as Ctrl-C, which is no fault of the pack's, and is raised again once the host has returned.
static INTERRUPT: Mutex<Option<PyErr>> = Mutex::new(None);

/// Whether pack code may want the GIL. Nothing that waits for it may then hold that.
pub fn are_in_use() -> bool {
    ARE_IN_USE.load(Ordering::Relaxed)
}

pub fn check_interrupt() -> PyResult<()> {
    are_in_use().then(|| INTERRUPT.lock().take()).flatten().map_or(Ok(()), Err)
}

/// `answer` is that of a `soundstage.pack._server.Server`.
pub fn transport(answer: Py<PyAny>) -> Box<dyn Transport> {
    ARE_IN_USE.store(true, Ordering::Relaxed);
    Box::new(InProcess(answer))
}

struct InProcess(Py<PyAny>);

#[pyfunction]
fn ask_host(op: &str, json: &str) -> (u8, String) {
    match HOST.is_set() {
        true => HOST.with(|host| host(op, json)),
        false => (1, "the world was lent only for the call".into()),
    }
}

impl Transport for InProcess {
    fn exchange(
        &self,
        Request { handle, op, body, dropped }: Request,
        host: &Host,
    ) -> Result<Answer> {
        let call = |py: Python<'_>| {
            self.0
                .call1(py, (handle, op, body, wrap_pyfunction!(ask_host, py)?, dropped))?
                .extract(py)
        };
        match HOST.set(host, || Python::attach(call)) {
            Ok((status, body, handle)) => Ok(Answer { status, body, handle }),
            Err(interrupt) => {
                *INTERRUPT.lock() = Some(interrupt);
                bail!("was interrupted")
            }
        }
    }
}
