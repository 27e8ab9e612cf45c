//! One worker process, watched for its time and its memory.

use std::ffi::OsString;
use std::io::{self, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use crate::pool::Lost;
use crate::relay::{Print, Relay};
use crate::{Failure, protocol};

/// How often a busy worker's time and memory are looked at.
const WATCH_EVERY: Duration = Duration::from_millis(20);

/// How to start a worker. The program that embeds the host need not be `soundstage`.
#[derive(Clone)]
pub struct Launcher {
    /// With `args`, a command that calls [`serve`](crate::serve).
    pub program: PathBuf,
    pub args: Vec<OsString>,
    pub has_built_in: bool,
    /// Hears of every worker that is lost, even if its jobs then succeed in another. A job that is run
    /// only once tells of that itself.
    pub report: fn(&str),
}

impl Launcher {
    /// For the command `soundstage` in this file.
    pub fn of(program: impl Into<PathBuf>) -> Self {
        Self {
            program: program.into(),
            args: vec!["worker".into()],
            has_built_in: true,
            report: |_| (),
        }
    }
}

#[derive(Clone, Copy)]
pub struct WorkerLimits {
    /// For the work between two of a job's inputs.
    pub time: Duration,
    /// Resident bytes. Enforced on Linux.
    pub memory: u64,
}

pub(crate) struct Worker {
    child: Child,
    messages: Receiver<Vec<u8>>,
    pub serial: u64,
    _relay: Relay,
}

impl Worker {
    pub fn spawn(command: &mut Command, serial: u64, print: Print) -> io::Result<Self> {
        let (mut child, relay) =
            Relay::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()), print)?;
        let mut output = BufReader::new(child.stdout.take().expect("it is piped"));
        let (sender, messages) = channel();
        std::thread::Builder::new().spawn(move || {
            std::iter::from_fn(|| protocol::receive(&mut output))
                .try_for_each(|json| sender.send(json))
        })?;
        Ok(Self { child, messages, serial, _relay: relay })
    }

    pub fn send(&mut self, frames: &[u8]) {
        protocol::send(self.child.stdin.as_mut().expect("it is piped"), frames);
    }

    /// Its answer, if that comes within a moment.
    pub fn poll(&mut self, began: Instant, limits: WorkerLimits) -> Result<Option<Vec<u8>>, Lost> {
        match self.messages.recv_timeout(WATCH_EVERY) {
            Ok(json) => Ok(Some(json)),
            Err(RecvTimeoutError::Timeout) if self.resident_bytes() > limits.memory => {
                Err(Lost::Suspect(format!(
                    "a pack took more than {} MiB of memory; mend it, or raise --pack-memory",
                    limits.memory >> 20
                )))
            }
            Err(RecvTimeoutError::Timeout) if began.elapsed() > limits.time => {
                Err(Failure::Hung(hung(limits.time)).into())
            }
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => {
                let _ = self.child.kill();
                let status = self
                    .child
                    .wait()
                    .map_or_else(|error| error.to_string(), |status| status.to_string());
                Err(Lost::Suspect(crashed(&status)))
            }
        }
    }

    fn resident_bytes(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id()))
            .unwrap_or_default();
        let kilobytes = status
            .lines()
            .find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next()?.parse().ok());
        kilobytes.map_or(0, |kilobytes: u64| kilobytes * 1024)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn hung(limit: Duration) -> String {
    format!("a pack hung: it timed out after {limit:?}; mend it, or raise --pack-timeout")
}

fn crashed(status: &str) -> String {
    format!(
        "a pack crashed or ended the process ({status}); look in its code for unbounded recursion, `unsafe` or `exit`"
    )
}
