//! A worker's messages as they reach its parent, which never waits long for one.

use std::io;
use std::process::ChildStdout;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use crate::protocol;

/// Whoever waits reads the pipe, since to wake another thread costs as much as a small episode.
#[cfg(unix)]
pub(crate) struct Inbox {
    pipe: ChildStdout,
    unread: Vec<u8>,
}

#[cfg(unix)]
impl Inbox {
    pub fn new(pipe: ChildStdout) -> io::Result<Self> {
        Ok(Self { pipe, unread: Vec::new() })
    }

    pub fn recv_timeout(&mut self, timeout: Duration) -> Result<Vec<u8>, RecvTimeoutError> {
        use protocol::HEAD_BYTES;
        use rustix::event::{PollFd, PollFlags, poll};
        use rustix::io::{read, retry_on_intr};
        const PIPE_BYTES: usize = 64 << 10;

        let began = std::time::Instant::now();
        loop {
            if let Some(head) = self.unread.first_chunk() {
                let length = protocol::length(*head).ok_or(RecvTimeoutError::Disconnected)?;
                if HEAD_BYTES + length <= self.unread.len() {
                    let rest = self.unread.split_off(HEAD_BYTES + length);
                    self.unread.drain(..HEAD_BYTES);
                    return Ok(std::mem::replace(&mut self.unread, rest));
                }
            }
            let left = timeout.checked_sub(began.elapsed()).and_then(|left| left.try_into().ok());
            let mut pipe = [PollFd::new(&self.pipe, PollFlags::IN)];
            if left.is_none() || poll(&mut pipe, left.as_ref()) != Ok(1) {
                return Err(RecvTimeoutError::Timeout);
            }
            self.unread.reserve(PIPE_BYTES);
            let read = || read(&self.pipe, rustix::buffer::spare_capacity(&mut self.unread));
            if !matches!(retry_on_intr(read), Ok(1..)) {
                return Err(RecvTimeoutError::Disconnected);
            }
        }
    }
}

/// Here a pipe cannot be waited on for a limited time.
#[cfg(not(unix))]
pub(crate) struct Inbox(std::sync::mpsc::Receiver<Vec<u8>>);

#[cfg(not(unix))]
impl Inbox {
    pub fn new(pipe: ChildStdout) -> io::Result<Self> {
        // It says one thing at a time, so no more is held.
        let ((sender, messages), mut pipe) =
            (std::sync::mpsc::sync_channel(1), io::BufReader::new(pipe));
        std::thread::Builder::new().spawn(move || {
            std::iter::from_fn(|| protocol::receive(&mut pipe))
                .try_for_each(|json| sender.send(json))
        })?;
        Ok(Self(messages))
    }

    pub fn recv_timeout(&mut self, timeout: Duration) -> Result<Vec<u8>, RecvTimeoutError> {
        self.0.recv_timeout(timeout)
    }
}
