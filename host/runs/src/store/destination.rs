//! From `--out` and `--resume` to a writer, in the same way for every kind of run.

use std::path::PathBuf;

use anyhow::{Result, bail};

use crate::store::{Run, RunWriter, is_run_folder, layout};

/// Where a run goes that is given no folder.
pub const RUNS: &str = "runs";

/// Where a run is to be written.
pub struct Destination {
    /// One of [`kind`](crate::store::kind).
    pub kind: &'static str,
    /// `None` is a new folder under [`RUNS`].
    pub folder: Option<PathBuf>,
    pub resume: bool,
}

impl Destination {
    /// The run that would be resumed, if there is one. It takes no lock, and makes no folder.
    pub fn earlier(&self) -> Result<Option<Run>> {
        let folder = self.folder.as_ref().filter(|folder| self.resume && is_run_folder(folder));
        folder.map(|folder| Run::open_as(folder, self.kind)).transpose()
    }

    /// `name` is what a new folder under [`RUNS`] is called.
    pub fn open(&self, name: &str) -> Result<RunWriter> {
        match &self.folder {
            None => RunWriter::create_fresh(RUNS, name),
            Some(folder) if self.resume => self.earlier().and_then(|_| RunWriter::resume(folder)),
            Some(folder) if is_run_folder(folder) || folder.join(layout::LOCK).is_file() => bail!(
                "{} is not empty; continue its run with --resume, or choose another --out",
                folder.display()
            ),
            Some(folder) => RunWriter::create(folder),
        }
    }
}
