//! What a child process prints, passed on to our standard error.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use crate::text::printable;

/// A longer line is passed on in pieces.
const PIECE_BYTES: u64 = 64 << 10;
/// How long the pipe may stay open after the child has ended, as it does if that left children behind.
const LINGER: Duration = Duration::from_secs(1);

/// Drop it once the child has ended: that waits for its last words.
pub struct Relay {
    ended: Receiver<()>,
    is_writing: Arc<AtomicBool>,
}

impl Relay {
    /// Starts a child whose standard error reaches ours only as [`printable`] text and tabs. It may go
    /// on printing when ours is closed.
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let mut child = command.stderr(Stdio::piped()).spawn()?;
        let mut pipe = BufReader::new(child.stderr.take().expect("it is piped"));
        let ((alive, ended), is_writing) = (channel(), Arc::<AtomicBool>::default());
        let relay = Self { ended, is_writing: is_writing.clone() };
        thread::Builder::new().spawn(move || {
            let (_alive, mut piece) = (alive, Vec::new());
            while let Ok(1..) = pipe.by_ref().take(PIECE_BYTES).read_until(b'\n', &mut piece) {
                let text = String::from_utf8_lossy(&piece).replace("\r\n", "\n");
                let cells: Vec<_> = text.split('\t').map(printable).collect();
                is_writing.store(true, Ordering::Relaxed);
                let _ = io::stderr().write_all(cells.join("\t").as_bytes());
                is_writing.store(false, Ordering::Relaxed);
                piece.clear();
            }
        })?;
        Ok((child, relay))
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        // A reader that takes its time, such as a pager, loses nothing.
        while self.ended.recv_timeout(LINGER) == Err(RecvTimeoutError::Timeout)
            && self.is_writing.load(Ordering::Relaxed)
        {}
    }
}
