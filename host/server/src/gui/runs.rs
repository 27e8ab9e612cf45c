//! Run folders as the page gets them.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use serde_json::{Value, json};
use soundstage_runs::plot::Picture;
use soundstage_runs::report::{Report, kind_of};
use soundstage_runs::society::Chronicle;
use soundstage_runs::store::{Run, is_run_folder, kind};
use walkdir::WalkDir;

/// How far below a named folder runs are looked for.
const DEPTH: usize = 4;
const MOST_PLOTS: usize = 60;

/// The runs that the page may read. It names them by their paths, and no other path is opened.
pub struct Shelf {
    pub roots: Vec<PathBuf>,
    described: Mutex<HashMap<PathBuf, Arc<Value>>>,
}

impl Shelf {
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

/// A run's figures, with a row for each of its episodes or else its plots.
pub fn describe(run: &Run) -> Result<Value> {
    let alone = std::slice::from_ref(run);
    let report = Report::of(alone).runs.pop().context("the run has no report")?;
    let episodes = run.episodes().map(|(planned, row)| {
        json!({
            "key": planned.key,
            "scenario": planned.scenario,
            "run": planned.run,
            "capability": planned.capability,
            "phase": planned.phase,
            "verdict": row.map(|row| row.verdict),
            "reasons": row.map_or(&[][..], |row| &row.reasons),
            "steps": row.map(|row| row.steps),
            "tokens": row.and_then(|row| row.tokens).map(|tokens| tokens.total()),
            "traced": row.is_some_and(|row| row.trace.is_some()),
        })
    });
    let mut described = serde_json::to_value(&report)?;
    described["settling"] = json!(report.settling);
    match run.manifest.kind.as_str() {
        kind::EXPERIMENT => {
            described["findings"] = findings(alone)?;
            let variants = described["findings"]["variants"].as_array().into_iter().flatten();
            let soft = variants.map(|variant| &variant["soft"]).find(|soft| !soft.is_null());
            described["soft"] = soft.cloned().unwrap_or_default();
        }
        kind::SOCIETY => {
            described["society"] = serde_json::to_value(Chronicle::open(&run.folder)?.summary)?;
            described["findings"] = findings(alone)?;
        }
        _ => described["episodes"] = episodes.collect(),
    }
    Ok(described)
}

/// What runs of one kind show together. Of benchmarks, only two can be compared.
pub fn findings(runs: &[Run]) -> Result<Value> {
    Ok(match kind_of(runs)? {
        kind::EXPERIMENT => {
            let report = soundstage_runs::experiment::Report::of(runs)?;
            json!({"variants": report.variants, "plots": pictures(report.plots())})
        }
        kind::SOCIETY => {
            json!({"plots": pictures(soundstage_runs::society::Report::of(runs)?.plots())})
        }
        _ => json!({"paired": Report::of(runs).comparison}),
    })
}

fn pictures(plots: Vec<Picture>) -> Value {
    let shown = plots.into_iter().take(MOST_PLOTS);
    shown.map(|Picture { name, svg }| json!({"name": name, "svg": svg})).collect()
}
