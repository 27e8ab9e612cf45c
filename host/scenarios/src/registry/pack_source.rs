//! Where components come from. A library is loaded when the first of its own is used.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use soundstage_api::wire::{ComponentInfo, PackInfo};
use soundstage_engine::Broke;
use soundstage_formats::digest;

use crate::registry::library::{self, LoadedPack};
use crate::registry::{Cache, Contents, scan};

/// A library, a scenario file or a built-in pack.
#[derive(Default)]
pub struct PackSource {
    /// Absent for a scenario file.
    pub pack: Option<PackInfo>,
    /// Absent for a built-in pack.
    pub path: Option<PathBuf>,
    pub(crate) digest: String,
    pub(crate) components: Vec<ComponentInfo>,
    pub(crate) loaded: OnceLock<Result<LoadedPack, String>>,
    /// A worker has none, and is given its copy.
    pub(crate) cache: Option<Arc<Cache>>,
    pub(crate) held: Mutex<Option<(PathBuf, File)>>,
}

/// The libraries of a scan as they then were, whatever is rebuilt or pruned later. They are in the order
/// in which they were found.
#[derive(Clone, Default)]
pub struct Pinned(pub(crate) Vec<Arc<PackSource>>);

/// All that another process needs, to have the same pack.
#[derive(Serialize, Deserialize)]
pub struct PinnedLibrary {
    pub copy: OsString,
    pub path: OsString,
    pub digest: String,
    pub contents: Contents,
}

impl Pinned {
    /// From the first call on, the private copy of each is held open.
    pub fn hold(&self) -> Result<Vec<PinnedLibrary>> {
        let hold = |library: &Arc<PackSource>| {
            Ok(PinnedLibrary {
                copy: library.copy().with_context(|| library.describe())?.into(),
                path: library.path.clone().unwrap_or_default().into(),
                digest: library.digest.clone(),
                contents: Contents {
                    pack: library.pack.clone(),
                    components: library.components.clone(),
                },
            })
        };
        self.0.iter().map(hold).collect()
    }
}

impl PackSource {
    pub(crate) fn of_file(
        path: PathBuf,
        digest: String,
        Contents { pack, components }: Contents,
    ) -> Self {
        Self { pack, path: Some(path), digest, components, ..Self::default() }
    }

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

    /// The library as it was when it was scanned, even if the cache has lost it since the first call.
    fn copy(&self) -> Result<PathBuf> {
        let mut held = self.held.lock();
        let cache = match (&mut *held, &self.cache) {
            (Some((path, _)), _) if path.exists() => return Ok(path.clone()),
            (Some((_, file)), Some(cache)) => {
                let mut bytes = Vec::new();
                file.rewind().and_then(|()| file.read_to_end(&mut bytes))?;
                return cache.copy(&self.digest, &bytes);
            }
            #[cfg(unix)]
            (Some((_, file)), None) => {
                return Ok(format!("/dev/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file)).into());
            }
            (_, cache) => cache.as_ref().context("its copy in the cache is gone")?,
        };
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

    pub(crate) fn load(&self) -> Result<&LoadedPack> {
        let open = || library::open_for_any_thread(self.copy()?);
        let loaded = self
            .loaded
            .get_or_init(|| open().map_err(|error| format!("{}: {error:#}", self.describe())));
        loaded.as_ref().map_err(|error| Broke(error.clone()).into())
    }
}
