//! Suites: readers that turn a file or a folder into many scenarios.

mod adapter;
mod edits;
mod shared;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use adapter::SuiteFactory;
pub use edits::Edits;
pub use shared::Shared;

use crate::host::Host;
use crate::wire::to_host;
pub use crate::wire::{Recording, Sources, SuiteContents, SuiteTask};
use crate::{Component, Stage};

/// Reads a source once, and builds any of its scenarios from what it has read.
///
/// The host keeps what [`Self::read`] returns, in results and traces too. So a later edit of the source
/// changes no episode that has begun, and is noticed by `--resume`.
pub trait Suite: Component {
    /// What all tasks have in common, such as a database. A process loads it once.
    type Shared: Serialize + DeserializeOwned + Send + Sync + 'static;
    /// What one task is built from.
    type Task: Serialize + DeserializeOwned;

    /// The files and folders that it reads.
    fn sources(&self) -> Sources;

    /// Reads one of them. An `Err` is shown to the user, so it names the file and the place.
    fn read(&self, source: &Source) -> Result<SuiteContents<Self::Shared, Self::Task>>;

    /// Sets the stage for one task.
    fn build(
        &self,
        stage: &mut Stage,
        shared: &Shared<Self::Shared>,
        task: Self::Task,
        config: Self::Config,
    ) -> Result<()>;
}

/// The file or the folder that the user named.
pub struct Source<'a> {
    host: Host<'a>,
    name: String,
    is_folder: bool,
}

impl Source<'_> {
    /// The last part of its path. A file is read by this name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is a folder.
    pub fn is_folder(&self) -> bool {
        self.is_folder
    }

    /// A file from the folder, if it is there. It may be stored with `.gz` after its name. Under `judge`, the
    /// user's `--files` are looked in too.
    pub fn find_text(&self, path: &str) -> Result<Option<String>> {
        self.host.send(&to_host::ReadText { path: path.into() })
    }

    /// The same for a file that must be there.
    pub fn text(&self, path: &str) -> Result<String> {
        self.find_text(path)?.with_context(|| format!("{path} is missing"))
    }

    /// A file of JSON. A fault is named with its place.
    pub fn json<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        crate::json::parse_file(&self.text(path)?).with_context(|| path.to_owned())
    }
}
