//! Where components come from. A library is loaded when the first of its own is used.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use soundstage_api::wire::PackInfo;
use soundstage_engine::Broke;
use soundstage_formats::digest;

use crate::registry::library::{self, LoadedPack};
use crate::registry::{Cache, scan};

/// A library, a scenario file or a built-in pack.
pub struct PackSource {
    /// Absent for a scenario file.
    pub pack: Option<PackInfo>,
    /// Absent for a built-in pack.
    pub path: Option<PathBuf>,
    pub(crate) digest: String,
    pub(crate) loaded: OnceLock<Result<LoadedPack, String>>,
    pub(crate) held: Mutex<Option<(PathBuf, File)>>,
}

/// The libraries of a scan as they then were, whatever is rebuilt or pruned later.
#[derive(Clone)]
pub struct Pinned {
    /// In the order in which they were found.
    pub(crate) libraries: Vec<Arc<PackSource>>,
    pub(crate) cache: Arc<Cache>,
}

impl Pinned {
    /// A private copy of each. Another process that scans only these has the same packs.
    pub fn paths(&self) -> Result<Vec<PathBuf>> {
        let copy = |library: &Arc<PackSource>| {
            library.copy(&self.cache).with_context(|| library.describe())
        };
        self.libraries.iter().map(copy).collect()
    }
}

impl PackSource {
    /// The pack's name, or the scenario file's.
    pub fn name(&self) -> String {
        let file = || self.path.as_deref()?.file_name().map(|name| name.to_string_lossy().into());
        self.pack.as_ref().map(|pack| pack.name.clone()).or_else(file).unwrap_or_default()
    }

    /// Its path, if it is a scenario file and no pack.
    pub fn scenario_file(&self) -> Option<&Path> {
        self.path.as_deref().filter(|_| self.pack.is_none())
    }

    /// Of the file's content; empty for a built-in pack.
    pub fn digest(&self) -> &str {
        &self.digest
    }

    pub fn describe(&self) -> String {
        match (&self.pack, &self.path) {
            (Some(pack), Some(path)) => format!("pack `{}` ({})", pack.name, path.display()),
            (None, Some(path)) => path.display().to_string(),
            (_, None) => format!("the built-in pack `{}`", self.name()),
        }
    }

    /// The library as it was when it was scanned. From the first call on, the copy is held open, and is
    /// made again whenever the cache has lost it.
    pub(crate) fn copy(&self, cache: &Cache) -> Result<PathBuf> {
        let mut held = self.held.lock();
        if let Some((path, file)) = &mut *held {
            if !path.exists() {
                let mut bytes = Vec::new();
                file.rewind().and_then(|()| file.read_to_end(&mut bytes))?;
                cache.copy(&self.digest, &bytes)?;
            }
            return Ok(path.clone());
        }
        let path = cache.find_copy(&self.digest).map(Ok).unwrap_or_else(|| {
            let bytes = scan::read(self.path.as_deref().context("it has no file")?)?;
            ensure!(
                digest(&bytes) == self.digest,
                "it changed while this command ran; run it again"
            );
            cache.copy(&self.digest, &bytes)
        })?;
        *held = Some((path.clone(), File::open(&path)?));
        Ok(path)
    }

    pub(crate) fn load(&self, cache: &Cache) -> Result<&LoadedPack> {
        let open = || library::open_for_any_thread(self.copy(cache)?);
        let loaded = self
            .loaded
            .get_or_init(|| open().map_err(|error| format!("{}: {error:#}", self.describe())));
        loaded.as_ref().map_err(|error| Broke(error.clone()).into())
    }
}
