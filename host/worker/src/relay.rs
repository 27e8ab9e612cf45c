//! What a worker prints, passed on as text that is safe to show.

use std::io::{self, BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use soundstage_formats::text::printable;

/// A longer line is passed on in pieces.
const PIECE_BYTES: u64 = 64 << 10;
/// How long the pipe may stay open after the child has ended, as it does if that left children behind.
const LINGER: Duration = Duration::from_secs(1);

pub(crate) type Print = Arc<dyn Fn(&str) + Send + Sync>;

/// Drop it once the child has ended: that waits for its last words.
pub struct Relay {
    ended: Receiver<()>,
    is_writing: Arc<AtomicBool>,
}

impl Relay {
    /// Starts a child whose standard error reaches `print` only as [`printable`] text and tabs.
    pub fn spawn(command: &mut Command, print: Print) -> io::Result<(Child, Self)> {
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
                print(&cells.join("\t"));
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
