//! Run folders as the page gets them.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use serde_json::Value;
use soundstage_runs::report::describe;
use soundstage_runs::store::{Run, is_run_folder};
use walkdir::WalkDir;

/// How far below a named folder runs are looked for.
const DEPTH: usize = 4;

/// The runs that the page may read. It names them by their paths, and no other path is opened.
pub struct RunFolders {
    pub roots: Vec<PathBuf>,
    described: Mutex<HashMap<PathBuf, Arc<Value>>>,
}

impl RunFolders {
    pub fn new(roots: Vec<PathBuf>) -> Self {
        Self { roots, described: Mutex::default() }
    }

    pub fn folders(&self) -> Vec<PathBuf> {
        let mut found = Vec::new();
        for root in &self.roots {
            let mut walk = WalkDir::new(root).max_depth(DEPTH).sort_by_file_name().into_iter();
            while let Some(entry) = walk.next() {
                let Some(entry) = entry.ok().filter(|entry| is_run_folder(entry.path())) else {
                    continue;
                };
                if entry.file_type().is_dir() {
                    walk.skip_current_dir();
                }
                if !found.contains(&entry.path().to_owned()) {
                    found.push(entry.into_path());
                }
            }
        }
        found
    }

    pub fn find(&self, name: &str) -> Result<PathBuf> {
        let found = self.folders().into_iter().find(|folder| folder == Path::new(name));
        found.with_context(|| {
            format!(
                "there is no run {name} here; start `soundstage gui` with --runs and its folder"
            )
        })
    }

    /// [`describe`], with the `stamp` and the time of the folder's last change.
    pub fn described(&self, folder: &Path) -> Result<Arc<Value>> {
        let (stamp, modified) = last_change(folder);
        if let Some(known) =
            self.described.lock().get(folder).filter(|known| known["stamp"] == stamp)
        {
            return Ok(known.clone());
        }
        let mut described = describe(&Run::open(folder)?)?;
        (described["stamp"], described["modified"]) = (stamp.into(), modified.into());
        let described = Arc::new(described);
        self.described.lock().insert(folder.into(), described.clone());
        Ok(described)
    }
}

/// A text that changes whenever something directly in the folder does, and that time in Unix seconds.
fn last_change(folder: &Path) -> (String, f64) {
    let (mut bytes, mut newest) = (0, UNIX_EPOCH);
    for about in
        fs::read_dir(folder).into_iter().flatten().filter_map(|entry| entry.ok()?.metadata().ok())
    {
        (bytes, newest) = (bytes + about.len(), newest.max(about.modified().unwrap_or(UNIX_EPOCH)));
    }
    let since = newest.duration_since(UNIX_EPOCH).unwrap_or_default();
    (format!("{bytes}-{}", since.as_nanos()), since.as_secs_f64())
}
