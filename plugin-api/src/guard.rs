//! Turns a pack's errors and panics into replies, so that neither unwinds into the host.

use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use anyhow::Result;

use crate::abi::{Reply, Status};

thread_local! {
    static GUARDED: Cell<bool> = const { Cell::new(false) };
    static PANIC_PLACE: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Runs pack code. An error becomes a refusal, and a panic a [`Status::PANICKED`] reply.
pub(crate) fn catch<T>(work: impl FnOnce() -> Result<T>) -> Result<T, Reply> {
    let (mut work, mut result) = (Some(work), None);
    run(&mut || {
        result = Some(work.take().expect("it runs once")()?);
        Ok(())
    })?;
    Ok(result.expect("it has run"))
}

/// Not generic, so that a pack compiles it once.
fn run(work: &mut dyn FnMut() -> Result<()>) -> Result<(), Reply> {
    let outer = GUARDED.replace(true);
    let caught = panic::catch_unwind(AssertUnwindSafe(|| work().map_err(|error| refusal(&error))));
    GUARDED.set(outer);
    caught.unwrap_or_else(|payload| {
        let message = (payload.downcast_ref::<&str>().copied())
            .or_else(|| payload.downcast_ref::<String>().map(String::as_str))
            .unwrap_or("no message");
        let body = match PANIC_PLACE.take() {
            Some(place) => format!("panicked at {place}: {message}"),
            None => format!("panicked: {message}"),
        };
        Err(Reply { status: Status::PANICKED, body: body.into() })
    })
}

/// [`catch`] for work whose result is already a reply.
pub(crate) fn reply(work: impl FnOnce() -> Result<Reply>) -> Reply {
    catch(work).unwrap_or_else(|failure| failure)
}

pub(crate) fn refusal(error: &anyhow::Error) -> Reply {
    Reply::refused(format!("{error:#}"))
}

/// Keeps the place of a caught panic for its reply, instead of printing it.
///
/// Only `export_pack!` calls this: a dynamic pack has a panic hook of its own, whereas a pack linked
/// into the host shares the host's.
pub fn silence_caught_panics() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| match GUARDED.get() {
            true => PANIC_PLACE.set(info.location().map(ToString::to_string)),
            false => previous(info),
        }));
    });
}

/// An author's value that the host will drop. A panic in its `Drop` has no caller to go to, and
/// would end the process, so it is swallowed.
pub(crate) struct Owned<T>(Option<T>);

impl<T> Owned<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(Some(value))
    }
}

impl<T> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect("taken only when dropped")
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        let _ = catch(|| {
            self.0 = None;
            Ok(())
        });
    }
}
