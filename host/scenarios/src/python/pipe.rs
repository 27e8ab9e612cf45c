//! A pack in a Python process of its own. `soundstage/pack/_pipe.py` is the other end, and gives the format.

use std::io::{self, BufReader, Read, Write};
use std::path::Path;
use std::process::{self, Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, anyhow, ensure};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Answer, Host, Interpreter, Request, Transport};

/// With the first two, a set's order and a local time are the same in every run.
const VARIABLES: [(&str, &str); 4] =
    [("PYTHONHASHSEED", "0"), ("TZ", "UTC"), ("PYTHONUTF8", "1"), ("PYTHONDONTWRITEBYTECODE", "1")];

static ENDS_WITH_PACKS: AtomicBool = AtomicBool::new(false);

/// Has this process end when a pack's does, as it would with a library's crash. So a worker's parent finds
/// the culprit, and plays the other episodes again.
pub fn end_with_packs() {
    ENDS_WITH_PACKS.store(true, Ordering::Relaxed);
}

/// How a copy of a pack is run.
#[derive(Clone, Serialize, Deserialize)]
pub struct Program {
    pub interpreter: Interpreter,
    /// The folder that it is a copy of, for tracebacks.
    pub(crate) original: String,
    pub(crate) module: String,
    pub(crate) function: String,
}

struct Pipe {
    ends: Mutex<(ChildStdin, BufReader<ChildStdout>)>,
    child: Mutex<Child>,
    /// The process that started it. A fork of that has the same pipe, and must leave it alone.
    owner: u32,
}

impl Program {
    pub(crate) fn start(&self, copy: &Path, folder: &Path) -> Result<Box<dyn Transport>> {
        let Self { interpreter, original, module, function } = self;
        let pack = json!([copy.to_string_lossy(), original, module, function]).to_string();
        let mut command = Command::new(&interpreter.executable);
        command
            .args(["-c", include_str!("start.py"), &pack])
            .args(&interpreter.path)
            .envs(VARIABLES)
            .current_dir(folder);
        let mut child = (command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn())
            .with_context(|| format!("cannot start {}", interpreter.executable))?;
        let ends = child
            .stdin
            .take()
            .zip(child.stdout.take().map(BufReader::new))
            .expect("both are piped");
        Ok(Box::new(Pipe { ends: ends.into(), child: child.into(), owner: process::id() }))
    }
}

impl Pipe {
    /// Writes a frame, and reads the next.
    fn pass(
        &self,
        Request { handle, op, body, dropped }: Request,
    ) -> io::Result<(u64, String, String)> {
        let mut frame = handle.to_le_bytes().to_vec();
        for length in [dropped.len(), op.len(), body.len()] {
            frame.extend(u32::try_from(length).map_err(io::Error::other)?.to_le_bytes());
        }
        frame.extend(dropped.iter().flat_map(|handle| handle.to_le_bytes()));
        frame.extend([op, body].concat().bytes());
        let (input, output) = &mut *self.ends.lock();
        input.write_all(&frame)?;

        let (mut handle, mut lengths) = ([0; 8], [[0; 4]; 3]);
        output.read_exact(&mut handle)?;
        output.read_exact(lengths.as_flattened_mut())?;
        let mut text =
            |length| io::read_to_string(output.by_ref().take(u32::from_le_bytes(length).into()));
        Ok((u64::from_le_bytes(handle), text(lengths[1])?, text(lengths[2])?))
    }

    fn end(&self) -> anyhow::Error {
        let mut child = self.child.lock();
        let status =
            soundstage_formats::wait_or_kill(&mut child, std::time::Duration::from_secs(1));
        let status = status.ok().flatten();
        if ENDS_WITH_PACKS.load(Ordering::Relaxed) {
            process::exit(status.and_then(|it| it.code()).unwrap_or(1));
        }
        anyhow!(
            "ended its Python process ({})",
            status.map_or("killed".into(), |it| it.to_string())
        )
    }
}

impl Transport for Pipe {
    fn exchange(&self, request: Request, host: &Host) -> Result<Answer> {
        ensure!(
            process::id() == self.owner,
            "belongs to the process that this one is a fork of; make the environment in this one"
        );
        let mut frame = self.pass(request);
        loop {
            let (handle, op, body) = frame.map_err(|_| self.end())?;
            if let Some(status) = op.strip_prefix('=') {
                return Ok(Answer { status: status.parse()?, body, handle });
            }
            let (status, body) = host(&op, &body);
            frame = self.pass(Request {
                handle: 0,
                op: &format!("={status}"),
                body: &body,
                dropped: &[],
            });
        }
    }
}

impl Drop for Pipe {
    fn drop(&mut self) {
        let child = self.child.get_mut();
        if process::id() == self.owner {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}
