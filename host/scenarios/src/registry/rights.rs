//! What pack code may do beyond the usual, and the user's record of what was granted to which pack.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use soundstage_api::Right;
use soundstage_formats::files::write_json;

use crate::registry::user_folder;

pub type Rights = BTreeSet<Right>;

/// The flags that grant them, as a shell takes them.
pub fn flags<'a>(rights: impl IntoIterator<Item = &'a Right>) -> String {
    let flag = |right: &Right| match right {
        Right::Read(path) => format!("--allow-read {}", shell_words::quote(path)),
        Right::Write(path) => format!("--allow-write {}", shell_words::quote(path)),
        Right::Env(name) => format!("--allow-env {}", shell_words::quote(name)),
        _ => "--allow-net".into(),
    };
    Vec::from_iter(rights.into_iter().map(flag)).join(" ")
}

/// Those that are needed and not granted. A folder's right is one for all that is in it.
pub fn lacking(needed: &Rights, granted: &Rights) -> Rights {
    let is_under =
        |path: &str, folder: &str| std::path::absolute(path).is_ok_and(|it| it.starts_with(folder));
    let covers = |granted: &Right, needed: &Right| match (granted, needed) {
        (Right::Read(folder) | Right::Write(folder), Right::Read(path))
        | (Right::Write(folder), Right::Write(path)) => is_under(path, folder),
        _ => granted == needed,
    };
    needed.iter().filter(|needed| !granted.iter().any(|it| covers(it, needed))).cloned().collect()
}

/// What one command lets pack code do.
#[derive(Clone, Default)]
pub struct Trust {
    /// Granted to every pack.
    pub given: Rights,
    pub is_unconfined: bool,
    /// A library in these folders is not run unless it was installed.
    pub waiting_in: Vec<PathBuf>,
    /// But for those under these, which the user has named.
    pub named: Vec<PathBuf>,
}

/// Every library that was installed. It is in the user's data folder, so that no other can grant anything.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Grants {
    format: u32,
    /// By the digest of a library and its data.
    contents: BTreeMap<String, Rights>,
    /// By the real path of a library that was installed as a link.
    links: BTreeMap<String, Link>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Link {
    rights: Rights,
    /// Its data, wherever the library is found. Data that lay beside it could be a stranger's.
    data: PathBuf,
}

const FORMAT: u32 = 1;

fn file() -> Option<PathBuf> {
    Some(user_folder()?.with_file_name("grants.json"))
}

fn real(library: &Path) -> Option<String> {
    library.canonicalize().ok()?.into_os_string().into_string().ok()
}

impl Grants {
    pub fn read() -> Result<Self> {
        use io::ErrorKind::{NotADirectory, NotFound};
        let Some(path) = file() else { return Ok(Self::default()) };
        let read = || match fs::read(&path) {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(Self::default()),
            bytes => {
                let grants: Self = serde_json::from_slice(&bytes?)?;
                anyhow::ensure!(grants.format <= FORMAT, "it is of a newer soundstage");
                Ok(grants)
            }
        };
        read().with_context(|| {
            format!("cannot read {}; mend it, or remove it and install again", path.display())
        })
    }

    fn link(&self, library: &Path) -> Option<&Link> {
        self.links.get(&(!self.links.is_empty()).then(|| real(library))??)
    }

    /// Where a linked library has its data.
    pub fn data_of(&self, library: &Path) -> Option<&Path> {
        self.link(library).map(|link| &*link.data)
    }

    /// `None` for a library that was never installed.
    pub fn of(&self, library: &Path, digest: &str) -> Option<&Rights> {
        self.link(library).map(|link| &link.rights).or(self.contents.get(digest))
    }

    pub fn without_rights(mut self) -> Self {
        self.contents.clear();
        self.links.values_mut().for_each(|link| link.rights.clear());
        self
    }

    /// Replaces what was granted to this content; or to a linked library with its data, whatever they come
    /// to hold.
    pub fn keep(digest: &str, linked: Option<(&Path, PathBuf)>, rights: Rights) -> Result<()> {
        let path =
            file().context("you have no data folder to keep a grant in; set XDG_DATA_HOME")?;
        fs::create_dir_all(path.with_file_name(""))?;
        let lock = fs::File::create(path.with_extension("lock"))?;
        lock.lock()?;
        let mut grants = Self { format: FORMAT, ..Self::read()? };
        match linked {
            Some((library, data)) => {
                grants.links.insert(
                    real(library).context("its path is not Unicode")?,
                    Link { rights, data },
                );
            }
            None => drop(grants.contents.insert(digest.into(), rights)),
        }
        write_json(&path, &grants)
    }
}
