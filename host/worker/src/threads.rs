//! A worker's threads. To start one costs more than a small episode, so those whose job is done take another.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::thread;

use parking_lot::Mutex;
use soundstage_engine::STACK_BYTES;

const MOST_IDLE: usize = 4;

type Work = Box<dyn FnOnce() + Send>;

#[derive(Default)]
pub(crate) struct Threads {
    idle: Arc<Mutex<Vec<Sender<Work>>>>,
}

impl Threads {
    pub fn run(&self, work: Work) -> io::Result<()> {
        if let Some(thread) = self.idle.lock().pop() {
            return thread.send(work).map_err(|_| io::ErrorKind::BrokenPipe.into());
        }
        let (idle, (sender, more)) = (self.idle.clone(), channel());
        let serve = move || {
            for work in std::iter::once(work).chain(more) {
                work();
                let mut idle = idle.lock();
                if idle.len() == MOST_IDLE {
                    return;
                }
                idle.push(sender.clone());
            }
        };
        thread::Builder::new().stack_size(STACK_BYTES).spawn(serve).map(drop)
    }
}
