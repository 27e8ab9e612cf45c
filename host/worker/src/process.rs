//! One worker process, watched for its time and its memory.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use crate::Failure;
use crate::inbox::Inbox;
use crate::pool::Lost;
use crate::private_folder::PrivateFolder;
use crate::relay::{Print, Relay};

/// How often a busy worker's time and memory are looked at.
const WATCH_EVERY: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
pub struct WorkerLimits {
    /// For the work between two of a job's inputs.
    pub time: Duration,
    /// Resident bytes. Enforced on Linux.
    pub memory: u64,
}

pub(crate) struct Worker {
    child: Child,
    messages: Inbox,
    /// What it has yet to take.
    unsent: Vec<u8>,
    pub serial: u64,
    #[cfg_attr(not(unix), expect(dead_code))]
    is_killed: bool,
    _relay: Relay,
    _temporary: Option<PrivateFolder>,
}

impl Worker {
    pub fn spawn(
        command: &mut Command,
        setup: Vec<u8>,
        temporary: Option<PrivateFolder>,
        print: Print,
    ) -> io::Result<Self> {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        // So that it ends with all that it has started.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let (mut child, relay) =
            Relay::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()), print)?;
        #[cfg(unix)]
        rustix::io::ioctl_fionbio(child.stdin.as_ref().expect("it is piped"), true)?;
        let messages = Inbox::new(child.stdout.take().expect("it is piped"))?;
        let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
        Ok(Self {
            child,
            messages,
            unsent: setup,
            serial,
            is_killed: false,
            _relay: relay,
            _temporary: temporary,
        })
    }

    /// A worker that does not take it in time is found hung by [`poll`](Self::poll).
    pub fn send(&mut self, frames: &[u8], limit: Duration) {
        let (input, began) = (self.child.stdin.as_mut().expect("it is piped"), Instant::now());
        for mut rest in [&std::mem::take(&mut self.unsent)[..], frames] {
            while !rest.is_empty() && began.elapsed() <= limit {
                match input.write(rest) {
                    Ok(written) => rest = &rest[written..],
                    #[cfg(unix)]
                    Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                        use rustix::event::{PollFd, PollFlags, poll};
                        let _ = poll(
                            &mut [PollFd::new(input, PollFlags::OUT)],
                            WATCH_EVERY.try_into().ok().as_ref(),
                        );
                    }
                    // It has gone, which the end of its output will show.
                    Err(_) => return,
                }
            }
        }
    }

    /// Its group is killed only once, since its number may be another's after that.
    fn kill(&mut self) -> io::Result<ExitStatus> {
        #[cfg(unix)]
        if !std::mem::replace(&mut self.is_killed, true) {
            use rustix::process::{Pid, Signal, kill_process_group};
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        }
        let _ = self.child.kill();
        self.child.wait()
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
                Err(hung(limits.time))
            }
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => {
                let status =
                    self.kill().map_or_else(|error| error.to_string(), |status| status.to_string());
                Err(Lost::Suspect(crashed(&status)))
            }
        }
    }

    /// With that of the programs that it has started, such as Python.
    fn resident_bytes(&self) -> u64 {
        let read = |path: PathBuf| fs::read_to_string(path).unwrap_or_default();
        let own = self.child.id().to_string();
        let threads = fs::read_dir(format!("/proc/{own}/task")).into_iter().flatten().flatten();
        let children: String = threads.map(|thread| read(thread.path().join("children"))).collect();
        let kilobytes = |process: &str| -> Option<u64> {
            let status = read(format!("/proc/{process}/status").into());
            status.lines().find_map(|line| {
                line.strip_prefix("VmRSS:")?.split_whitespace().next()?.parse().ok()
            })
        };
        1024 * children.split_whitespace().chain([&*own]).filter_map(kilobytes).sum::<u64>()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.kill();
    }
}

pub(crate) fn hung(limit: Duration) -> Lost {
    Failure::Hung(format!(
        "a pack hung: it timed out after {limit:?}; mend it, or raise --pack-timeout"
    ))
    .into()
}

fn crashed(status: &str) -> String {
    format!(
        "a pack crashed or ended the process ({status}); look in its code for unbounded recursion, `unsafe` or `exit`"
    )
}
