//! Private copies of libraries, and notes on what files hold, both named by content.
//!
//! A library is only ever opened from its copy, because overwriting a loaded file, even with the same
//! bytes, crashes the process that has it.

use std::env::consts::DLL_EXTENSION;
use std::env::{self};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::{NamedTempFile, TempDir};

/// Anything in the cache can be made again, and a pack under development leaves a copy at each build.
const KEPT_FOR: Duration = Duration::from_secs(24 * 60 * 60);

pub struct Cache {
    folder: PathBuf,
    _temporary: Option<TempDir>,
}

fn root() -> Option<PathBuf> {
    let chosen = env::var_os("SOUNDSTAGE_CACHE").filter(|folder| !folder.is_empty());
    chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("soundstage")))
}

impl Cache {
    /// Where data sets are kept. They are never pruned.
    pub fn downloads() -> PathBuf {
        root().unwrap_or_else(|| ".soundstage-cache".into())
    }

    /// `SOUNDSTAGE_CACHE`, else the user's cache folder, else a temporary one.
    pub fn open() -> Result<Self> {
        if let Some(Ok(cache)) = root().map(|root| Self::at(&root.join("packs"))) {
            return Ok(cache);
        }
        let temporary = TempDir::new()
            .context("there is no writable cache folder; set SOUNDSTAGE_CACHE to one")?;
        Ok(Self { folder: temporary.path().into(), _temporary: Some(temporary) })
    }

    /// A cache in this folder, which must be writable.
    pub fn at(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder)?;
        let cache = Self { folder: std::path::absolute(folder)?, _temporary: None };
        cache.scratch_file()?;
        Ok(cache)
    }

    /// Another host may find something else in the same file, so notes are kept by version.
    fn note_path(&self, digest: &str) -> PathBuf {
        self.folder.join(format!("{digest}-{}.json", env!("CARGO_PKG_VERSION")))
    }

    pub(crate) fn recall<T: DeserializeOwned>(&self, digest: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.note_path(digest)).ok()?).ok()
    }

    /// A note that cannot be written only costs time.
    pub(crate) fn note(&self, digest: &str, note: &impl Serialize) {
        let _ = serde_json::to_vec(note).map(|json| self.write(&self.note_path(digest), &json));
    }

    /// The copy with this digest, if there is one and it is intact.
    pub(crate) fn find_copy(&self, wanted: &str) -> Option<PathBuf> {
        let path = self.copy_path(wanted);
        let found =
            blake3::Hasher::new().update_reader(fs::File::open(&path).ok()?).ok()?.finalize();
        (found.to_hex()[..32] == *wanted).then_some(path)
    }

    pub(crate) fn copy(&self, digest: &str, library: &[u8]) -> Result<PathBuf> {
        if let Some(copy) = self.find_copy(digest) {
            return Ok(copy);
        }
        self.prune();
        let path = self.copy_path(digest);
        let place = || match self.draft(library)?.persist_noclobber(&path) {
            // A confined worker may open only the very file that it was given, so another command's stays.
            Err(failed) if self.find_copy(digest).is_none() => {
                Ok(failed.file.persist(&path).map(drop)?)
            }
            _ => anyhow::Ok(()),
        };
        place().with_context(|| format!("cannot copy it to {}", self.folder.display()))?;
        Ok(path)
    }

    /// The folder of this name, which `fill` makes unless an intact one is there.
    pub(crate) fn copy_folder(
        &self,
        name: &str,
        is_intact: impl Fn(&Path) -> bool,
        fill: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        let path = self.folder.join(name);
        if !is_intact(&path) {
            self.prune();
            fs::create_dir_all(&self.folder)?;
            let draft = TempDir::new_in(&self.folder)?;
            fill(draft.path())?;
            // Another command may have made it meanwhile.
            if fs::rename(&draft, &path).is_err() && !is_intact(&path) {
                fs::remove_dir_all(&path).and_then(|()| fs::rename(&draft, &path))?;
            }
        }
        Ok(path)
    }

    fn copy_path(&self, digest: &str) -> PathBuf {
        self.folder.join(digest).with_extension(DLL_EXTENSION)
    }

    fn scratch_file(&self) -> Result<NamedTempFile> {
        Ok(NamedTempFile::new_in(&self.folder)?)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        Ok(self.draft(bytes)?.persist(path).map(drop)?)
    }

    fn draft(&self, bytes: &[u8]) -> Result<NamedTempFile> {
        // The cache may be deleted at any time.
        fs::create_dir_all(&self.folder)?;
        let mut file = self.scratch_file()?;
        file.write_all(bytes)?;
        Ok(file)
    }

    fn prune(&self) {
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let age = entry
                .metadata()
                .and_then(|about| about.modified())
                .ok()
                .and_then(|time| time.elapsed().ok());
            let name = entry.file_name();
            let is_ours = name
                .as_encoded_bytes()
                .get(..32)
                .is_some_and(|digest| digest.iter().all(u8::is_ascii_hexdigit));
            if is_ours && age.is_some_and(|age| age > KEPT_FOR) {
                let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
            }
        }
    }
}
