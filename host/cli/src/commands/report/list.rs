//! `report` with no run named.

use std::path::Path;

use anyhow::Result;
use serde_json::json;
use soundstage_runs::report::{Counts, Soft};
use soundstage_runs::society::Chronicle;
use soundstage_runs::store::{Run, kind};

use crate::Exit;
use crate::console::Console;

pub fn list(console: &mut Console, runs: &[Run]) -> Result<Exit> {
    let counts = |run: &Run| Counts::of(&run.episodes().collect::<Vec<_>>());
    let started = |run: &Run| soundstage_api::time::format(run.started().unwrap_or(0.0).floor());
    if console.json {
        let rows = runs.iter().map(|run| {
            let (folder, kind) = (run.folder.display().to_string(), &run.manifest.kind);
            json!({"folder": folder, "kind": kind, "started": started(run), "counts": counts(run), "soft": Soft::of(run)})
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
                kind::SOCIETY => society_result(&run.folder),
                _ => parts
                    .chain(Soft::of(run).map(|soft| soft.flag().into()))
                    .collect::<Vec<_>>()
                    .join(", "),
            };
            [run.folder.display().to_string(), run.manifest.kind.clone(), started(run), results]
        });
        console.listing(["RUN", "KIND", "STARTED (UTC)", "RESULTS"], rows)?;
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
