//! Many scenarios, made from a file or a folder.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

/// How the host knows a suite's sources, without running its code.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sources {
    /// A folder that has all the files of one of these lists, each plain or with `.gz`.
    pub folders: Vec<Vec<String>>,
    /// A file whose name ends in one of these, or in that and `.gz`.
    pub endings: Vec<String>,
    /// For `judge`, a JSON file with all of these keys.
    pub results: Vec<String>,
    /// Folders outside the source that it reads too, such as `../policies`. A pack that is not built in
    /// reads them only under `--allow-read`.
    pub nearby: Vec<String>,
}

/// What a suite makes of a source.
#[derive(Debug, Serialize, Deserialize)]
pub struct SuiteContents<S, T> {
    /// Its scenarios' ids are `NAME#ID`.
    pub name: String,
    /// What all tasks have in common.
    pub shared: S,
    pub tasks: Vec<SuiteTask<T>>,
    /// By default, all tasks are played.
    pub default_split: Option<String>,
    /// Of a file of results.
    #[serde(default)]
    pub recordings: Vec<Recording>,
}

impl<S, T> SuiteContents<S, T> {
    /// With no splits and no recordings.
    pub fn new(name: impl Into<String>, shared: S, tasks: Vec<SuiteTask<T>>) -> Self {
        Self { name: name.into(), shared, tasks, default_split: None, recordings: Vec::new() }
    }
}

/// One scenario of a suite.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SuiteTask<T> {
    pub id: String,
    /// One line.
    #[serde(default)]
    pub summary: String,
    #[serde(default)]
    pub tags: Vec<String>,
    /// Those that it is in.
    #[serde(default)]
    pub splits: Vec<String>,
    /// All else that it is built from.
    pub data: T,
}

impl<T> SuiteTask<T> {
    /// With no tags, and in no split.
    pub fn new(id: impl Into<String>, summary: impl Into<String>, data: T) -> Self {
        let (id, summary) = (id.into(), summary.into());
        Self { id, summary, tags: Vec::new(), splits: Vec::new(), data }
    }
}

/// An episode that another program played.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recording {
    /// The id of its task.
    pub task: String,
    /// What tells it from the task's other recordings, such as `trial 2`.
    pub label: String,
    /// The suite's config.
    pub config: Value,
    /// What both sides did, as `play --debug` takes it.
    pub lines: Vec<Value>,
    /// What cut it short, if that was not the agent's doing.
    #[serde(default)]
    pub failure: Option<String>,
}

/// What a suite's factory is given in place of a config.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SuitePart {
    /// The component that answers [`to_suite::Read`].
    Reader,
    /// The scenario of one task. `shared` is the digest of [`super::to_host::SharedData`].
    Scenario { shared: String, task: Box<RawValue>, config: Value },
}

/// Requests from the host to a suite's reader.
pub mod to_suite {
    use serde_json::value::RawValue;

    use super::SuiteContents;

    crate::wire::ops::ops! {
        /// Reads the file or the folder of this name, through [`crate::wire::to_host::ReadText`].
        "read" Read { name: String, is_folder: bool } -> SuiteContents<Box<RawValue>, Box<RawValue>>;
    }
}
