//! A reader at work, and the files that it may have.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use soundstage_api::wire::{SuiteContents, group, to_suite};
use soundstage_api::{Right, suggest};
use soundstage_engine::{Catalog, Json};
use soundstage_formats::files::is_hidden;

use super::SuitePath;
use crate::registry::{Entry, Registry};
use crate::{are, yaml};

pub type Contents = SuiteContents<Json, Json>;

/// All paths in it are real ones, and need not be Unicode to be sent.
#[derive(Clone, Serialize, Deserialize)]
pub struct ReadSuite {
    suite: String,
    source: OsString,
    /// What messages call it.
    shown: OsString,
    is_folder: bool,
    /// Only this task is wanted.
    id: Option<String>,
    files: Option<OsString>,
    /// All that it may read, but for what is hidden in them.
    pub readable: Vec<OsString>,
}

impl ReadSuite {
    pub(super) fn new(path: &SuitePath, entry: &Entry, files: Option<&Path>) -> Result<Self> {
        let real = |path: &Path| path.canonicalize().map(OsString::from);
        let files = files.map(|it| real(it).with_context(|| format!("--files {}", it.display())));
        let mut read = Self {
            suite: path.suite.clone(),
            source: real(&path.path)?,
            shown: path.path.clone().into(),
            is_folder: path.path.is_dir(),
            id: path.id.clone(),
            files: files.transpose()?,
            readable: Vec::new(),
        };
        let granted = entry.source.granted.iter().filter_map(|right| match right {
            Right::Read(path) => Some(PathBuf::from(path)),
            _ => None,
        });
        let others = granted.flat_map(|path| real(&path)).chain(read.files.clone());
        read.readable = path.files(entry)?.into_iter().map(Into::into).chain(others).collect();
        Ok(read)
    }

    /// This runs pack code.
    pub fn run(&self, registry: &Registry) -> Result<Contents> {
        let name = Path::new(&self.source).file_name().unwrap_or_default().to_string_lossy().into();
        let read = to_suite::Read { name, is_folder: self.is_folder };
        let mut contents = match &*self.suite {
            yaml::SUITE => {
                yaml::read(self.source.as_ref(), self.shown.as_ref(), self.id.as_deref(), registry)?
            }
            id => {
                registry.component(group::SUITE, id)?.read_suite(&read, &|path| self.text(path))?
            }
        };
        if let Some(id) = &self.id {
            let ids = contents.tasks.iter().map(|task| &*task.id);
            if !ids.clone().any(|its| its == id) {
                let nearest = suggest::nearest(id, ids).map(|it| format!("did you mean `{it}`? "));
                bail!(
                    "it has no task `{id}`; {}`soundstage list PATH` shows its tasks",
                    nearest.unwrap_or_default()
                );
            }
            contents.tasks.retain(|task| task.id == *id);
        }
        Ok(contents)
    }

    fn folder(&self) -> &Path {
        let source = Path::new(&self.source);
        source.parent().filter(|_| !self.is_folder).unwrap_or(source)
    }

    fn text(&self, path: &str) -> Result<Option<String>> {
        let folders = [self.folder()].into_iter().chain(self.files.as_ref().map(Path::new));
        let names = [path.to_owned(), format!("{path}.gz")];
        for file in folders.flat_map(|folder| names.iter().map(|name| folder.join(name))) {
            let Some(real) = file.canonicalize().ok().filter(|real| real.is_file()) else {
                continue;
            };
            if self.may_read(&real) {
                return are::read_text(&real).with_context(|| path.to_owned()).map(Some);
            }
            ensure!(
                !file.is_symlink(),
                "{path} is a link that leads out of the folder; put the file itself there"
            );
        }
        Ok(None)
    }

    fn may_read(&self, real: &Path) -> bool {
        self.readable.iter().any(|root| real.strip_prefix(root).is_ok_and(|rest| !is_hidden(rest)))
    }
}
