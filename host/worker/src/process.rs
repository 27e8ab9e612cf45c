//! One worker process, watched for its time and its memory.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use soundstage_formats::text::Relay;

use crate::pool::Lost;

/// How often a busy worker's time and memory are looked at.
const WATCH_EVERY: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
pub struct WorkerLimits {
    /// For the work between two of an episode's inputs.
    pub time: Duration,
    /// Resident bytes. Enforced on Linux.
    pub memory: u64,
}

/// A worker that answers each line with a JSON object, under the pool's limits. Dropping it ends it.
pub struct Process {
    pub(crate) worker: Worker,
    pub(crate) limits: WorkerLimits,
}

impl Process {
    /// An `Err` tells how the worker was lost.
    pub fn exchange(&mut self, line: String) -> Result<String, String> {
        let began = Instant::now();
        self.worker.send(line);
        loop {
            match self.worker.poll(began, self.limits) {
                Ok(None) => {}
                Ok(Some(answer)) => return Ok(answer),
                Err(lost) => return Err(lost.into()),
            }
        }
    }
}

pub(crate) struct Worker {
    child: Child,
    lines: Receiver<String>,
    pub serial: u64,
    report: fn(&str),
    _relay: Relay,
}

impl Worker {
    pub fn spawn(command: &mut Command, serial: u64, report: fn(&str)) -> io::Result<Self> {
        let (mut child, relay) =
            Relay::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
        let output = BufReader::new(child.stdout.take().expect("it is piped"));
        let (sender, lines) = channel();
        std::thread::Builder::new().spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        })?;
        Ok(Self { child, lines, serial, report, _relay: relay })
    }

    pub fn send(&mut self, line: String) {
        // If this fails the worker is dead, which the end of its output will show.
        let _ = self.child.stdin.as_mut().map(|input| input.write_all((line + "\n").as_bytes()));
    }

    /// Its answer, if that comes within a moment.
    pub fn poll(&mut self, began: Instant, limits: WorkerLimits) -> Result<Option<String>, Lost> {
        self.look(began, limits).inspect_err(|lost| {
            if let Lost::Suspect(how) | Lost::Hung(how) = lost {
                (self.report)(&format!("a worker was lost: {how}"));
            }
        })
    }

    fn look(&mut self, began: Instant, limits: WorkerLimits) -> Result<Option<String>, Lost> {
        match self.lines.recv_timeout(WATCH_EVERY) {
            // A worker that is killed may leave half a line.
            Ok(line) if line.ends_with('}') => Ok(Some(line)),
            Err(RecvTimeoutError::Timeout) if self.resident_bytes() > limits.memory => {
                Err(Lost::Suspect(format!(
                    "a pack took more than {} MiB of memory; mend it, or raise --pack-memory",
                    limits.memory >> 20
                )))
            }
            Err(RecvTimeoutError::Timeout) if began.elapsed() > limits.time => {
                Err(Lost::Hung(hung(limits.time)))
            }
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Ok(_) | Err(RecvTimeoutError::Disconnected) => {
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

pub fn hung(limit: Duration) -> String {
    format!("a pack hung: it timed out after {limit:?}; mend it, or raise --pack-timeout")
}

/// What to tell of a process that ran pack code and ended with this status.
pub fn crashed(status: &str) -> String {
    format!(
        "a pack crashed or ended the process ({status}); look in its code for unbounded recursion, `unsafe` or `exit`"
    )
}
