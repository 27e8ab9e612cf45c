//! The contents of the files that a scenario names.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use parking_lot::{Mutex, MutexGuard};
use serde::{Deserialize, Serialize};
use soundstage_api::Bytes;
use soundstage_engine::FileSource;
use soundstage_formats::digest;
use soundstage_formats::files::is_hidden;

const MAX_FILE_BYTES: u64 = 64 << 20;
/// Every answer is kept, also that a file is not there.
const MAX_PATHS: usize = 100_000;
const MAX_PATH_BYTES: usize = 4096;

/// Reads files on demand. It remembers each answer, so that a run sees one version of a file, and a
/// trace can keep it.
#[derive(Default)]
pub struct SuppliedFiles {
    source: Option<Box<dyn FileSource>>,
    seen: Mutex<Seen>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Seen {
    /// Null for a file that was not supplied.
    contents: BTreeMap<String, Option<Bytes>>,
    sizes: BTreeMap<String, Option<u64>>,
    refused: BTreeMap<String, String>,
}

impl Seen {
    fn check_room(&self, path: &str) -> Result<()> {
        ensure!(
            path.len() <= MAX_PATH_BYTES,
            "the path is longer than the limit of {MAX_PATH_BYTES} bytes"
        );
        let count = self.sizes.len().max(self.contents.len() + self.refused.len());
        ensure!(count < MAX_PATHS, "more than the limit of {MAX_PATHS} files were asked for");
        Ok(())
    }

    pub fn missing(&self) -> Vec<String> {
        self.contents
            .iter()
            .filter(|(_, bytes)| bytes.is_none())
            .map(|(path, _)| path.clone())
            .collect()
    }
}

impl SuppliedFiles {
    pub fn new(folder: Option<&Path>) -> Result<Self> {
        let open = |folder: &Path| {
            let real = folder.canonicalize().ok().filter(|real| real.is_dir());
            real.with_context(|| format!("--files {}: there is no such folder", folder.display()))
        };
        Ok(folder.map(open).transpose()?.map_or_else(Self::default, |real| Self::of(Folder(real))))
    }

    pub fn of(source: impl FileSource + 'static) -> Self {
        Self { source: Some(Box::new(source)), seen: Mutex::default() }
    }

    /// Answers as in an earlier run.
    pub(crate) fn recall(&self, earlier: Seen) {
        *self.seen() = earlier;
    }

    pub(crate) fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock()
    }

    /// Whether nothing has been asked of them.
    pub fn are_unused(&self) -> bool {
        let Seen { contents, sizes, refused } = &*self.seen();
        contents.is_empty() && sizes.is_empty() && refused.is_empty()
    }

    /// Of each supplied file that has been read.
    pub fn digests(&self) -> BTreeMap<String, String> {
        let seen = self.seen();
        let read = seen.contents.iter().filter_map(|(path, bytes)| Some((path, bytes.as_ref()?)));
        read.map(|(path, bytes)| (path.clone(), digest(&**bytes))).collect()
    }
}

/// It is never written to, and no link leads out of it. What is hidden directly in it, such as `.env`, is
/// no part of it.
struct Folder(PathBuf);

impl Folder {
    /// The real file and its size. Errors reach the agent, so they name no path on this machine.
    fn locate(&self, path: &str) -> Result<Option<(PathBuf, u64)>> {
        let Self(folder) = self;
        let Ok(real) = folder.join(path.trim_start_matches('/')).canonicalize() else {
            return Ok(None);
        };
        ensure!(
            real.starts_with(folder),
            "{path} leads out of the folder of files, and cannot be read"
        );
        let first = real.strip_prefix(folder)?.iter().next().unwrap_or_default();
        ensure!(!is_hidden(first), "{path} is hidden, and cannot be read");
        let about = fs::metadata(&real).ok().filter(fs::Metadata::is_file);
        Ok(about.map(|about| (real, about.len())))
    }
}

impl FileSource for Folder {
    fn size(&self, path: &str) -> Result<Option<u64>> {
        Ok(self.locate(path)?.map(|(_, size)| size))
    }

    fn read(&self, path: &str) -> Result<Option<Bytes>> {
        let Some((real, size)) = self.locate(path)? else { return Ok(None) };
        ensure!(
            size <= MAX_FILE_BYTES,
            "{path} is larger than the limit of {} MiB",
            MAX_FILE_BYTES >> 20
        );
        Ok(Some(fs::read(real).with_context(|| format!("{path} cannot be read"))?.into()))
    }
}

impl FileSource for SuppliedFiles {
    fn read(&self, path: &str) -> Result<Option<Bytes>> {
        let mut seen = self.seen();
        if !seen.contents.contains_key(path) && !seen.refused.contains_key(path) {
            seen.check_room(path)?;
            match self.source.as_ref().map_or(Ok(None), |source| source.read(path)) {
                Ok(contents) => drop(seen.contents.insert(path.into(), contents)),
                Err(error) => drop(seen.refused.insert(path.into(), format!("{error:#}"))),
            }
        }
        match seen.refused.get(path) {
            Some(reason) => Err(anyhow!("{reason}")),
            None => Ok(seen.contents.get(path).cloned().flatten()),
        }
    }

    /// A file that cannot be read has no size, so that its folder can still be listed.
    fn size(&self, path: &str) -> Result<Option<u64>> {
        let size = || self.source.as_ref()?.size(path).ok()?;
        let mut seen = self.seen();
        if !seen.sizes.contains_key(path) {
            seen.check_room(path)?;
        }
        Ok(*seen.sizes.entry(path.into()).or_insert_with(size))
    }
}
