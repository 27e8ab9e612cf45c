//! Run folders as the page gets them.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use serde_json::{Value, json};
use soundstage_runs::report::describe;
use soundstage_runs::store::{Run, is_being_written, is_run_folder};
use walkdir::WalkDir;

use crate::gui::AppState;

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

    /// Each once, by the first path that leads to it.
    pub fn folders(&self) -> Vec<PathBuf> {
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        for root in &self.roots {
            let walk = WalkDir::new(root).max_depth(DEPTH).follow_links(true);
            let mut walk = walk.sort_by_file_name().into_iter();
            while let Some(entry) = walk.next() {
                let Some(entry) = entry.ok().filter(|entry| is_run_folder(entry.path())) else {
                    continue;
                };
                walk.skip_current_dir();
                if seen.insert(entry.path().canonicalize().ok()) {
                    found.push(entry.into_path());
                }
            }
        }
        found
    }

    /// By any path that leads to it.
    pub fn find(&self, name: &str) -> Result<PathBuf> {
        let real = Path::new(name).canonicalize().ok();
        let is_it = |folder: &PathBuf| real.is_some() && folder.canonicalize().ok() == real;
        self.folders().into_iter().find(is_it).with_context(|| {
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

impl AppState {
    pub fn begin_with_runs(&mut self) {
        self.home = json!(["runs", {}]);
    }
}

/// A text that changes whenever something directly in the folder does or its writer ends, and that time in Unix seconds.
fn last_change(folder: &Path) -> (String, f64) {
    let (mut bytes, mut newest) = (0, UNIX_EPOCH);
    for about in
        fs::read_dir(folder).into_iter().flatten().filter_map(|entry| entry.ok()?.metadata().ok())
    {
        (bytes, newest) = (bytes + about.len(), newest.max(about.modified().unwrap_or(UNIX_EPOCH)));
    }
    let since = newest.duration_since(UNIX_EPOCH).unwrap_or_default();
    (format!("{bytes}-{}-{}", since.as_nanos(), is_being_written(folder)), since.as_secs_f64())
}
