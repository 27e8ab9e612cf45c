//! What `packs` shows.

use std::path::Path;

use serde::Serialize;

/// What became of one file.
#[derive(Clone, Debug, Serialize)]
pub struct FileReport {
    pub path: String,
    pub name: Option<String>,
    pub status: Status,
    /// The cause and the cure. Beside `loaded`, it tells of components that lost to another's.
    pub error: Option<String>,
    pub version: Option<String>,
    /// The ids that it adds to the registry.
    pub components: Vec<String>,
    /// The earlier file that has the same bytes.
    pub copy_of: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Loaded,
    Rejected,
}

impl FileReport {
    pub(crate) fn new(path: &Path, status: Status, error: Option<String>) -> Self {
        let error = error.map(|error| error.split_whitespace().collect::<Vec<_>>().join(" "));
        Self {
            path: path.display().to_string(),
            name: None,
            status,
            error,
            version: None,
            components: Vec::new(),
            copy_of: None,
        }
    }
}
