//! Reading a run folder.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use soundstage_formats::files::lines;
use soundstage_worker::Journal;

use crate::store::row::latest_rows;
use crate::store::{Manifest, Planned, Row, Shard, is_run_folder, layout};

/// A run as it stood when opened. It takes no lock, so the run may still be going.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub folder: PathBuf,
    pub manifest: Manifest,
    /// Of a run that was put together from [`Shards`](crate::store::Shards).
    pub missing_shards: Vec<Shard>,
    pub(crate) rows: HashMap<String, Row>,
}

impl Run {
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        ensure!(
            is_run_folder(folder),
            "{} is not a run folder: it has no {}; name the folder that a run wrote (its --out)",
            folder.display(),
            layout::MANIFEST
        );
        let manifest = Manifest::read(folder)?;
        let rows = latest_rows(&lines::read_whole_lines(&folder.join(layout::RESULTS))?);
        Ok(Self { folder: folder.into(), manifest, missing_shards: Vec::new(), rows })
    }

    /// [`Self::open`], for those who can use only one [`kind`](crate::store::kind) of run.
    pub fn open_as(folder: impl AsRef<Path>, kind: &str) -> Result<Self> {
        let run = Self::open(folder)?;
        let (folder, its) = (run.folder.display(), &run.manifest.kind);
        ensure!(
            its == kind,
            "{folder} holds a run of `{its}`, not of `{kind}`; name another folder"
        );
        Ok(run)
    }

    /// Unix seconds when it was last started or resumed, which is when its manifest was written.
    pub fn started(&self) -> Option<f64> {
        let written = self.folder.join(layout::MANIFEST).metadata().ok()?.modified().ok()?;
        Some(written.duration_since(std::time::UNIX_EPOCH).ok()?.as_secs_f64())
    }

    /// Whether a resume would keep this key's result, even if the manifest plans no such episode.
    pub fn is_done(&self, key: &str) -> bool {
        self.rows.get(key).is_some_and(Row::is_done)
    }

    /// The entries of a [`RunWriter::journal`](crate::store::RunWriter::journal), as they stand now.
    pub fn journal(&self, key: &str) -> Result<Vec<Value>> {
        Ok(Journal::open(self.folder.join(layout::journal(key)))?.entries().to_vec())
    }

    /// A stored world, compressed.
    pub(crate) fn world(&self, digest: &str) -> Result<Vec<u8>> {
        let path = self.folder.join(layout::world(digest));
        fs::read(&path).with_context(|| format!("cannot read {}", path.display()))
    }

    /// The planned episodes in order, each with its row if it has ended. Rows of other keys are stale.
    /// A shard has only its own.
    pub fn episodes(&self) -> impl Iterator<Item = (&Planned, Option<&Row>)> {
        (self.manifest.episodes.iter().enumerate())
            .filter(|(place, _)| self.manifest.shard.is_none_or(|shard| shard.has(*place)))
            .map(|(_, planned)| (planned, self.rows.get(&planned.key)))
    }
}

/// Whether any process, this one included, is writing the run in a folder now.
pub fn is_being_written(folder: &Path) -> bool {
    let lock = File::open(folder.join(layout::LOCK));
    lock.is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// The runs directly in a folder, by when each was last started.
pub fn runs_in(folder: impl AsRef<Path>) -> Vec<Run> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut runs: Vec<_> = entries.filter_map(|entry| Run::open(entry.path()).ok()).collect();
    runs.sort_by_cached_key(|run| {
        (run.started().map(|seconds| (seconds * 1e6) as u64), run.folder.clone())
    });
    runs
}
