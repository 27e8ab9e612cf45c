//! Threads that store scenario files while the next ones are read. Packing a world takes as long as
//! playing it, so on one thread it would leave the other cores idle for half of a run.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::{iter, thread};

use anyhow::{Context, Result};
use parking_lot::Mutex;

/// Stores a scenario file under its digest, and gives the copy's path.
pub type Keep<'a> = &'a (dyn Fn(&str, &[u8]) -> Result<PathBuf> + Sync);

/// A digest and the bytes.
type File = (String, Vec<u8>);

/// The path of each copy, by digest.
type Copies = HashMap<String, PathBuf>;

pub struct Copiers(SyncSender<File>);

impl Copiers {
    /// Runs `read`, and returns once every file that it has handed over is stored.
    pub fn work<T>(keep: Keep, read: impl FnOnce(&Self) -> Result<T>) -> Result<(T, Copies)> {
        let (sender, files) = sync_channel::<File>(0);
        // One more than there are cores, as each spends some of its time waiting for the disk.
        let count = thread::available_parallelism().map_or(1, usize::from) + 1;
        thread::scope(|scope| {
            let copier = |files: Arc<Mutex<Receiver<File>>>| {
                scope.spawn(move || {
                    let files = iter::from_fn(|| files.lock().recv().ok());
                    let kept = files
                        .map(|(digest, bytes)| keep(&digest, &bytes).map(|path| (digest, path)));
                    kept.collect::<Result<Copies>>()
                })
            };
            // Only the threads hold the receiver, so once all have failed nothing more is handed over.
            let threads: Vec<_> =
                iter::repeat_n(Arc::new(Mutex::new(files)), count).map(copier).collect();
            let read = read(&Self(sender));
            let mut copies = Copies::new();
            for thread in threads {
                copies.extend(
                    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?,
                );
            }
            Ok((read?, copies))
        })
    }

    /// Waits until a thread is free, so that only a few files are ever in memory.
    pub fn hand_over(&self, digest: String, bytes: Vec<u8>) -> Result<()> {
        self.0.send((digest, bytes)).ok().context("no file can be stored")
    }
}
