//! The one wait for a child process.

use std::io;
use std::process::{Child, ExitStatus};
use std::time::{Duration, Instant};

/// `None` if it had to be killed.
pub fn wait_or_kill(child: &mut Child, limit: Duration) -> io::Result<Option<ExitStatus>> {
    let began = Instant::now();
    while began.elapsed() < limit {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        let pause = Duration::from_micros(500) + began.elapsed() / 20;
        std::thread::sleep(pause.min(Duration::from_millis(50)));
    }
    child.kill()?;
    child.wait().map(|_| None)
}
