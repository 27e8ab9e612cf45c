//! A local copy of a folder on the hub.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

use anyhow::{Context, Result, ensure};

use super::listing::HubFile;
use super::{Address, Hub, cache};

const PARALLEL_DOWNLOADS: usize = 4;

impl Hub {
    pub fn folder(&self, address: &str) -> Result<PathBuf> {
        let address = Address::parse(address)
            .filter(|address| !address.parts.is_empty())
            .context("a folder on the hub is written hf://datasets/OWNER/NAME[@REVISION]/FOLDER")?;
        let listed = self.list(&address, &address.parts)?;
        let prefix = address.parts.join("/") + "/";
        let files: Vec<(&str, &HubFile)> = listed
            .iter()
            .filter_map(|file| Some((file.path.strip_prefix(&prefix)?, file)))
            .collect();
        ensure!(!files.is_empty(), "it is not a folder with files in it; check its name");
        let folder = self.cache.folder(&files);
        if !cache::holds(&folder, &files) {
            self.download_all(&address, &files)?;
            self.cache.keep_folder(&folder, &files)?;
        }
        Ok(folder)
    }

    fn download_all(&self, address: &Address, files: &[(&str, &HubFile)]) -> Result<()> {
        let next = AtomicUsize::new(0);
        let abandon_the_rest = |_: &_| next.store(files.len(), Ordering::Relaxed);
        let work = || {
            while let Some((_, file)) = files.get(next.fetch_add(1, Ordering::Relaxed)) {
                self.download(address, file).inspect_err(abandon_the_rest)?;
            }
            Ok(())
        };
        thread::scope(|scope| {
            let workers: Vec<_> = (0..PARALLEL_DOWNLOADS).map(|_| scope.spawn(work)).collect();
            workers.into_iter().try_for_each(|worker| {
                worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
            })
        })
    }
}
