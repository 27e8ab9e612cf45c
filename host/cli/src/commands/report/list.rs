//! `report` with no run named.

use anyhow::Result;
use serde_json::json;
use soundstage_runs::report::{Counts, Soft, results_line};
use soundstage_runs::store::Run;

use crate::Exit;
use crate::console::Console;

pub fn list(console: &mut Console, runs: &[Run]) -> Result<Exit> {
    let counts = |run: &Run| Counts::of(&run.episodes().collect::<Vec<_>>());
    let started = |run: &Run| soundstage_api::time::format(run.started().unwrap_or(0.0).floor());
    if console.json {
        let rows = runs.iter().map(|run| {
            let (folder, kind) = (run.folder.display().to_string(), &run.manifest.kind);
            json!({"folder": folder, "kind": kind, "started": started(run), "counts": counts(run), "soft": Soft::of(run), "only_failed": run.manifest.only_failed})
        });
        console.value(&rows.collect::<Vec<_>>())?;
    } else if runs.is_empty() {
        console.line("There are no runs under ./runs. Name a run's folder to see its report.")?;
    } else {
        let rows = runs.iter().map(|run| {
            [
                run.folder.display().to_string(),
                run.manifest.kind.clone(),
                started(run),
                results_line(run),
            ]
        });
        console.listing(["RUN", "KIND", "STARTED (UTC)", "RESULTS"], rows)?;
    }
    Ok(Exit::Done)
}
