//! Where components come from. A library is loaded when the first of its own is used.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use soundstage_engine::Broke;

use crate::python::Program;
use crate::registry::data::DataFolder;
use crate::registry::library::{self, LoadedPack};
use crate::registry::{Cache, Contents, Rights, scan};

/// A library, a scenario file or a built-in pack.
#[derive(Default)]
pub struct PackSource {
    pub contents: Contents,
    /// Absent for a built-in pack.
    pub path: Option<PathBuf>,
    /// For this command, or when it was installed.
    pub granted: Rights,
    /// The real paths of all the files that a pack in Python or a scenario in YAML is made of.
    pub files: Vec<PathBuf>,
    pub(crate) digest: String,
    /// A worker has none, and is given its copies.
    pub(crate) original: Option<Original>,
    pub(crate) held: Mutex<Option<(Copies, Option<File>)>>,
    /// While it has one, it is not loaded, and this gives the error.
    pub(crate) withheld: Mutex<Option<Withheld>>,
    pub(crate) loaded: OnceLock<Result<LoadedPack, String>>,
}

pub type Withheld = fn(&PackSource) -> anyhow::Error;

pub(crate) struct Original {
    pub cache: Arc<Cache>,
    /// Of the file alone.
    pub digest: String,
    pub data: Option<DataFolder>,
    /// A pack in Python is all in `data`. This is how it is run, and its data's folder within that.
    pub python: Option<(Program, PathBuf)>,
}

/// A library and its data, in the cache.
#[derive(Clone, Serialize, Deserialize)]
pub struct Copies {
    /// For a pack in Python, the folder of its modules.
    pub library: OsString,
    pub data: Option<OsString>,
    pub python: Option<Program>,
}

/// The libraries of a scan as they then were, whatever is rebuilt or pruned later. They are in the order
/// in which they were found.
#[derive(Clone, Default)]
pub struct Pinned(pub Vec<Arc<PackSource>>);

/// All that another process needs, to have the same pack.
#[derive(Serialize, Deserialize)]
pub struct PinnedLibrary {
    /// Absent if that process may not load it.
    pub copies: Option<Copies>,
    pub path: OsString,
    pub digest: String,
    pub contents: Contents,
}

impl Pinned {
    /// With the copies of those that are wanted. From the first call on, each is held open.
    pub fn hold(&self, is_wanted: impl Fn(&PackSource) -> bool) -> Result<Vec<PinnedLibrary>> {
        let hold = |library: &Arc<PackSource>| {
            let copies = is_wanted(library).then(|| library.copies()).transpose();
            Ok(PinnedLibrary {
                copies: copies.with_context(|| library.describe())?,
                path: library.path.clone().unwrap_or_default().into(),
                digest: library.digest.clone(),
                contents: library.contents.clone(),
            })
        };
        self.0.iter().map(hold).collect()
    }
}

impl PackSource {
    pub(crate) fn of_pinned(library: PinnedLibrary, withheld: Withheld) -> Self {
        let PinnedLibrary { copies, path, digest, contents } = library;
        let withheld = copies.is_none().then_some(withheld).into();
        let held = copies.map(|copies| (copies.clone(), File::open(copies.library).ok())).into();
        Self { contents, path: Some(path.into()), digest, held, withheld, ..Self::default() }
    }

    /// The pack's name, or the scenario file's.
    pub fn name(&self) -> String {
        let file = || self.path.as_deref()?.file_name().map(|name| name.to_string_lossy().into());
        self.contents.pack.as_ref().map(|pack| pack.name.clone()).or_else(file).unwrap_or_default()
    }

    /// Its path, if it is a scenario file and no pack.
    pub fn scenario_file(&self) -> Option<&Path> {
        self.path.as_deref().filter(|_| self.contents.pack.is_none())
    }

    pub fn is_library(&self) -> bool {
        self.contents.pack.is_some() && self.path.is_some()
    }

    /// Of the file's content, with a pack's data; empty for a built-in pack.
    pub fn digest(&self) -> &str {
        &self.digest
    }

    pub fn describe(&self) -> String {
        match (&self.contents.pack, &self.path) {
            (Some(pack), Some(path)) => format!("pack `{}` ({})", pack.name, path.display()),
            (None, Some(path)) => path.display().to_string(),
            (_, None) => format!("the built-in pack `{}`", self.name()),
        }
    }

    /// Lets it be loaded into this process.
    pub fn admit(&self) {
        *self.withheld.lock() = None;
    }

    pub fn is_loaded(&self) -> bool {
        self.loaded.get().is_some()
    }

    /// As it was when it was scanned, even if the cache has lost the library since the first call.
    pub(crate) fn copies(&self) -> Result<Copies> {
        let exists = |path: &OsString| Path::new(path).exists();
        let mut held = self.held.lock();
        let (library, Original { cache, data, .. }) = match (&mut *held, &self.original) {
            (Some((copies, _)), _) if exists(&copies.library) && copies.data.iter().all(exists) => {
                return Ok(copies.clone());
            }
            (_, Some(Original { cache, data: Some(files), python: Some((program, data)), .. })) => {
                let copy = files.copy(cache)?;
                let (data, python) = (Some(copy.join(data).into()), Some(program.clone()));
                return Ok(held
                    .insert((Copies { library: copy.into(), data, python }, None))
                    .0
                    .clone());
            }
            (Some((_, Some(file))), Some(original)) => {
                let mut bytes = Vec::new();
                file.rewind().and_then(|()| file.read_to_end(&mut bytes))?;
                (original.cache.copy(&original.digest, &bytes)?, original)
            }
            #[cfg(unix)]
            (Some((copies, Some(file))), None) => {
                let library = format!("/dev/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file)).into();
                return Ok(Copies { library, ..copies.clone() });
            }
            (_, Some(original)) => (self.copy_library(original)?, original),
            (_, None) => anyhow::bail!("its copy in the cache is gone"),
        };
        let (file, data) =
            (File::open(&library)?, data.as_ref().map(|data| data.copy(cache)).transpose()?);
        let copies = Copies { library: library.into(), data: data.map(Into::into), python: None };
        Ok(held.insert((copies, Some(file))).0.clone())
    }

    fn copy_library(&self, original: &Original) -> Result<PathBuf> {
        original.cache.find_copy(&original.digest).map(Ok).unwrap_or_else(|| {
            let bytes =
                scan::read_same(self.path.as_deref().context("it has no file")?, &original.digest)?;
            original.cache.copy(&original.digest, &bytes)
        })
    }

    pub(crate) fn load(&self) -> Result<&LoadedPack> {
        // The refusal may block, so the lock is let go first.
        let withheld = *self.withheld.lock();
        if let Some(refusal) = withheld {
            return Err(refusal(self));
        }
        let open = || library::open_for_any_thread(self.copies()?);
        let loaded = self
            .loaded
            .get_or_init(|| open().map_err(|error| format!("{}: {error:#}", self.describe())));
        loaded.as_ref().map_err(|error| Broke(error.clone()).into())
    }
}
