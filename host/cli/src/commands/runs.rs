//! What the commands that write a run share, and the list of runs.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::json;
use soundstage_judge::Verdict;
use soundstage_report::Counts;
use soundstage_runner::{Services, Stop};
use soundstage_society_run::Chronicle;
use soundstage_store::{Manifest, Row, Run, Store};

use crate::Exit;
use crate::console::{self, Console};
use crate::report::counted;

/// Where a run goes that has no `--out`.
pub const RUNS: &str = "runs";

/// The runs directly in a folder, by when each was last started.
pub fn runs_in(folder: &Path) -> Vec<Run> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut runs: Vec<_> = entries.filter_map(|entry| Run::open(entry.path()).ok()).collect();
    runs.sort_by_cached_key(|run| {
        (run.started().map(|seconds| (seconds * 1e6) as u64), run.folder.clone())
    });
    runs
}

pub fn list(console: &mut Console, runs: &[Run]) -> Result<Exit> {
    let counts = |run: &Run| Counts::of(&run.episodes().collect::<Vec<_>>());
    let started = |run: &Run| soundstage_api::time::format(run.started().unwrap_or(0.0).floor());
    if console.json {
        let rows = runs.iter().map(|run| {
            let (folder, kind) = (run.folder.display().to_string(), &run.manifest.kind);
            json!({"folder": folder, "kind": kind, "started": started(run), "counts": counts(run)})
        });
        console.value(&rows.collect::<Vec<_>>())?;
    } else if runs.is_empty() {
        console.line("There are no runs under ./runs. Name a run's folder to see its report.")?;
    } else {
        let rows = runs.iter().map(|run| {
            let Counts { pass, fail, undecided, error, not_run, .. } = counts(run);
            let parts = [
                (pass, "pass"),
                (fail, "fail"),
                (undecided, "undecided"),
                (error, "error"),
                (not_run, "not run"),
            ];
            let parts =
                parts.iter().filter(|(count, _)| *count > 0).map(|(n, what)| format!("{n} {what}"));
            let results = match &*run.manifest.kind {
                soundstage_society_run::KIND => society_result(&run.folder),
                _ => parts.collect::<Vec<_>>().join(", "),
            };
            [run.folder.display().to_string(), run.manifest.kind.clone(), started(run), results]
        });
        let header = ["RUN", "KIND", "STARTED (UTC)", "RESULTS"].map(String::from);
        console.table("", &[header].into_iter().chain(rows).collect::<Vec<_>>())?;
    }
    Ok(Exit::Done)
}

fn society_result(folder: &Path) -> String {
    match Chronicle::open(folder).map(|chronicle| chronicle.summary) {
        Ok(summary) if !summary.finished => format!("unfinished, at step {}", summary.steps),
        Ok(summary) => summary.verdict.map_or("done".into(), |verdict| verdict.to_string()),
        Err(_) => "unreadable".into(),
    }
}

/// A resume with one flag forgotten would otherwise play the whole run again without a word.
pub fn warn_of_stale_results(console: &Console, store: &Store, next: &Manifest) {
    let Ok(earlier) = Run::open(store.folder()) else { return };
    let keys: HashSet<&str> = next.episodes.iter().map(|planned| planned.key.as_str()).collect();
    let is_stale = |row: &&Row| row.verdict != Verdict::Error && !keys.contains(&*row.key);
    let stale = earlier.episodes().filter_map(|(_, row)| row).filter(is_stale).count();
    if stale > 0 {
        console.warn(&format!(
            "{} will not count, because a scenario, a pack or a flag has changed; they are kept, and count again if it is changed back",
            counted(stale, "earlier result")
        ));
    }
}

fn exit_of(run: &Run) -> Exit {
    run.episodes()
        .map(|(_, row)| row.map_or(Exit::NotPassed, |row| row.verdict.into()))
        .fold(Exit::Done, Exit::max)
}

/// The exit code of a run whose report has been given. If it stopped early, this says why.
pub fn conclude(run: &Run, services: &Services, reported: Result<()>) -> Result<Exit> {
    let (exit, is_whole) = (exit_of(run), run.episodes().all(|(_, row)| row.is_some()));
    let is_budget = |stop: &Stop| matches!(stop, Stop::Budget(_));
    let Some(stop) = services.stopped().filter(|stop| !is_whole || !is_budget(stop)) else {
        return reported.map(|()| exit);
    };
    let folder = run.folder.display();
    let advice = format!("{stop}\nto go on, give the same command with --out {folder} --resume");
    console::complain("stopped", &advice);
    Ok(exit.max(if is_budget(stop) { Exit::NotPassed } else { Exit::Broke }))
}
