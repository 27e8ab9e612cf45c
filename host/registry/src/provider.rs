//! Where components come from. A library is loaded when the first of its own is used.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use soundstage_api::wire::PackInfo;
use soundstage_engine::{Broke, digest};

use crate::library::{self, LoadedPack};
use crate::{Cache, scan};

/// A library, a scenario file or a built-in pack.
pub struct Provider {
    /// Absent for a scenario file.
    pub pack: Option<PackInfo>,
    /// Absent for a built-in pack.
    pub path: Option<PathBuf>,
    pub(crate) digest: String,
    pub(crate) loaded: OnceLock<Result<LoadedPack, String>>,
}

impl Provider {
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

    /// The library as it was when it was scanned.
    pub(crate) fn copy(&self, cache: &Cache) -> Result<PathBuf> {
        cache.find_copy(&self.digest).map(Ok).unwrap_or_else(|| {
            let bytes = scan::read(self.path.as_deref().context("it has no file")?)?;
            ensure!(
                digest(&bytes) == self.digest,
                "it changed while this command ran; run it again"
            );
            cache.copy(&self.digest, &bytes)
        })
    }

    pub(crate) fn load(&self, cache: &Cache) -> Result<&LoadedPack> {
        let open = || library::open(&self.copy(cache)?);
        let loaded = self
            .loaded
            .get_or_init(|| open().map_err(|error| format!("{}: {error:#}", self.describe())));
        loaded.as_ref().map_err(|error| Broke(error.clone()).into())
    }
}
