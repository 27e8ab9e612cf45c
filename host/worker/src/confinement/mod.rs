//! What a worker may reach. It confines itself before it opens any library, and cannot undo that.

mod cure;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
#[path = "linux/mod.rs"]
mod system;

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
mod system {
    pub fn can_confine() -> bool {
        false
    }

    pub fn confine(_: &super::Confinement) -> anyhow::Result<()> {
        anyhow::bail!("this system cannot confine a process")
    }
}

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;
use std::{env, fs};

pub(crate) use cure::{Cures, is_repeated};
use serde::{Deserialize, Serialize};
use soundstage_api::Right;
use soundstage_formats::files::is_hidden;
use soundstage_scenarios::registry::{Copies, Rights};
use soundstage_scenarios::{ScenarioFile, ScenarioSource};
pub use system::can_confine;
pub(crate) use system::confine;

/// All that a worker gets of the user's environment, beside what is granted.
const VARIABLES: [&str; 10] = [
    "DYLD_LIBRARY_PATH",
    "LANG",
    "LC_ALL",
    "LD_LIBRARY_PATH",
    "NO_COLOR",
    "PATH",
    "RUST_BACKTRACE",
    "RUST_LIB_BACKTRACE",
    "SYSTEMROOT",
    "TZ",
];

/// Files and folders, each with all that is under it. Paths need not be Unicode to be sent.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Places {
    pub(crate) read: BTreeSet<OsString>,
    pub(crate) write: BTreeSet<OsString>,
    /// These are read without what is hidden directly in them.
    pub(crate) visible: BTreeSet<OsString>,
}

impl Places {
    /// A folder in a run folder. That may be a stranger's, so a link there leads nowhere.
    pub fn read_folder(&mut self, folder: &Path) {
        self.read.extend((!folder.is_symlink()).then(|| folder.into()));
    }

    /// Likewise.
    pub fn write_folder(&mut self, folder: &Path) {
        self.write.extend((!folder.is_symlink()).then(|| folder.into()));
    }

    /// A file that a config names. That may be a stranger's too, so it opens no folder, and none of the
    /// hidden things in the user's home or in the current folder.
    pub fn read_file(&mut self, file: &Path) {
        let real = |path: &Path| path.canonicalize().ok();
        let (Some(file), Some(here)) = (real(file), real(".".as_ref())) else { return };
        let is_private = |folder: &Path| {
            let first = file.strip_prefix(folder).ok().and_then(|rest| rest.iter().next());
            first.is_some_and(|first| is_hidden(first) && !here.starts_with(folder.join(first)))
        };
        let home = env::home_dir().and_then(|home| real(&home));
        let folders = [home.as_deref(), Some(&*here), file.parent()];
        if file.is_file() && !folders.into_iter().flatten().any(is_private) {
            self.read.insert(file.into());
        }
    }

    /// A folder without what is hidden directly in it, such as a project's `.env`; or else a file.
    pub(crate) fn read_visible(&mut self, path: &Path) {
        let entries: Vec<_> = fs::read_dir(path).into_iter().flatten().flatten().collect();
        if !entries.iter().any(|entry| is_hidden(entry.file_name())) {
            self.read.insert(path.into());
            return;
        }
        // A rule for a link would be one for wherever it leads.
        let visible = entries
            .iter()
            .filter(|entry| !is_hidden(entry.file_name()) && !entry.path().is_symlink());
        self.read.extend(visible.map(|entry| entry.path().into()));
    }

    pub(crate) fn read_pack(&mut self, Copies { library, data, python }: &Copies) {
        self.read.extend(data.iter().chain([library]).cloned());
        self.visible.extend(python.iter().flat_map(|it| it.interpreter.readable()).map(Into::into));
    }

    pub fn of_source(source: &ScenarioSource) -> Self {
        source.world_file().map(Self::of_file).unwrap_or_default()
    }

    pub fn of_file(file: &ScenarioFile) -> Self {
        let mut places = Self::default();
        file.folder_of_worlds().inspect(|folder| places.read_folder(folder));
        places
    }
}

/// All that one worker may reach, beside the system's libraries.
#[derive(Serialize, Deserialize)]
pub(crate) struct Confinement {
    pub places: Places,
    /// Folders whose names it may list, though it may not read all that is in them.
    pub listed: Vec<OsString>,
    pub has_network: bool,
}

impl Confinement {
    pub fn new(mut places: Places, rights: &Rights) -> Self {
        let searched = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let mut read: Vec<_> =
            env::split_paths(&searched).filter(|folder| folder.is_absolute()).collect();
        read.extend(std::mem::take(&mut places.visible).into_iter().map(Into::into));
        for right in rights {
            match right {
                Right::Read(path) => read.push(path.into()),
                Right::Write(path) => drop(places.write.insert(path.into())),
                _ => {}
            }
        }
        read.iter().for_each(|path| places.read_visible(path));
        let listed = read.into_iter().filter(|path| path.is_dir()).map(Into::into).collect();
        Self { places, listed, has_network: rights.contains(&Right::Net) }
    }
}

/// A worker's environment.
pub(crate) fn variables(rights: &Rights) -> impl Iterator<Item = (&str, OsString)> {
    let granted = rights
        .iter()
        .filter_map(|right| if let Right::Env(name) = right { Some(&**name) } else { None });
    VARIABLES.into_iter().chain(granted).filter_map(|name| Some((name, env::var_os(name)?)))
}
