//! Runs a process within a limit on time, and keeps a bounded part of what it prints.

use std::io::{self, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

const MAX_STDOUT_BYTES: usize = 32 << 20;
const MAX_STDERR_BYTES: usize = 64 << 10;
/// How long its pipes may stay open after it has ended, as they do if it has left children behind.
const LINGER: Duration = Duration::from_secs(5);

pub struct Ran {
    /// `None` if it had to be killed.
    pub status: Option<ExitStatus>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

pub fn run(command: &mut Command, limit: Duration) -> io::Result<Ran> {
    let piped = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn()?;
    let stdout = Drain::start(child.stdout.take().expect("it is piped"), MAX_STDOUT_BYTES);
    let stderr = Drain::start(child.stderr.take().expect("it is piped"), MAX_STDERR_BYTES);
    let status = wait_for(limit, || child.try_wait().transpose()).transpose()?;
    if status.is_none() {
        child.kill()?;
        child.wait()?;
    }
    wait_for(LINGER, || (stdout.reader.is_finished() && stderr.reader.is_finished()).then_some(()));
    Ok(Ran {
        status,
        stdout: stdout.take(),
        stderr: String::from_utf8_lossy(&stderr.take()).into(),
    })
}

fn wait_for<T>(limit: Duration, mut poll: impl FnMut() -> Option<T>) -> Option<T> {
    let began = Instant::now();
    loop {
        match poll() {
            None if began.elapsed() < limit => thread::sleep(Duration::from_millis(5)),
            answer => return answer,
        }
    }
}

/// Reads a pipe to its end, so that the writer never blocks.
struct Drain {
    kept: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl Drain {
    fn start(mut pipe: impl Read + Send + 'static, limit: usize) -> Self {
        let kept = Arc::<Mutex<Vec<u8>>>::default();
        let shared = kept.clone();
        let reader = thread::spawn(move || {
            let mut buffer = [0; 8192];
            while let Ok(length @ 1..) = pipe.read(&mut buffer) {
                let mut kept = shared.lock();
                let room = limit - kept.len();
                kept.extend(&buffer[..length.min(room)]);
            }
        });
        Self { kept, reader }
    }

    fn take(self) -> Vec<u8> {
        std::mem::take(&mut self.kept.lock())
    }
}
