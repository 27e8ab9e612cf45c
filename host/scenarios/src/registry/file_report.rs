//! What `packs` shows.

use std::path::Path;

use serde::Serialize;

use crate::registry::Rights;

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
    /// Those of them that a built-in pack has too, and that are used in its place.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replaces: Vec<String>,
    /// What the pack says that it needs, and what it was granted.
    pub needs: Rights,
    pub granted: Rights,
    /// The earlier file that has the same bytes.
    pub copy_of: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Loaded,
    Rejected,
    /// It has not been run, since it could not be confined.
    Waiting,
}

impl FileReport {
    pub(crate) fn new(path: &Path, status: Status, error: Option<String>) -> Self {
        let lines = |error: String| Vec::from_iter(error.lines().map(str::trim_end)).join("\n");
        let error = error.map(lines);
        Self {
            path: path.display().to_string(),
            name: None,
            status,
            error,
            version: None,
            components: Vec::new(),
            replaces: Vec::new(),
            needs: Rights::new(),
            granted: Rights::new(),
            copy_of: None,
        }
    }
}
