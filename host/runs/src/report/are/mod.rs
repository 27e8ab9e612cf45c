//! The result files that tools written for ARE read.

mod output;
mod stats;

use anyhow::Result;
use soundstage_formats::files::{write_atomically, write_json};

use crate::store::Run;

/// Writes `output.jsonl` and `benchmark_stats.json` at the top of the run's folder.
pub fn write_are_outputs(run: &Run) -> Result<()> {
    // Those tools would take it for a full score.
    if run.manifest.only_failed.is_some() {
        return Ok(());
    }
    let output: String =
        run.episodes().map(|episode| format!("{}\n", output::line(episode))).collect();
    write_atomically(&run.folder.join("output.jsonl"), output.as_bytes())?;
    write_json(&run.folder.join("benchmark_stats.json"), &stats::of(run))
}
