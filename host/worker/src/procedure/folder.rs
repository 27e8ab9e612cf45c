//! What the files of a trial are called.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use soundstage_api::experiment::Folders;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrialFolder(pub PathBuf);

impl TrialFolder {
    pub fn config(&self) -> PathBuf {
        self.0.join("config.yaml")
    }

    pub fn record(&self) -> PathBuf {
        self.0.join("record.jsonl")
    }

    /// Every question to a model, with its answer.
    pub fn conversations(&self) -> PathBuf {
        self.0.join("conversations.jsonl")
    }

    pub fn result(&self) -> PathBuf {
        self.folders().conclusion.join("result.json")
    }

    pub fn report(&self) -> PathBuf {
        self.folders().conclusion.join("report.md")
    }

    pub fn folders(&self) -> Folders {
        Folders::under(&self.0)
    }

    /// Each attempt starts from empty folders, and does again what an earlier one did.
    pub(crate) fn clear(&self) -> io::Result<()> {
        let allow_absent = |removal: io::Result<()>| match removal {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            other => other,
        };
        for folder in self.folders().iter() {
            allow_absent(fs::remove_dir_all(folder))?;
            fs::create_dir_all(folder)?;
        }
        allow_absent(fs::remove_file(self.conversations()))?;
        File::create(self.record()).map(drop)
    }
}
