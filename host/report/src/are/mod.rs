//! The result files that tools written for ARE read.

mod output;
mod stats;

use anyhow::Result;
use soundstage_store::{Run, write_atomically};

/// Writes `output.jsonl` and `benchmark_stats.json` at the top of the run's folder.
pub fn write_are_outputs(run: &Run) -> Result<()> {
    let output: String =
        run.episodes().map(|episode| format!("{}\n", output::line(episode))).collect();
    write_atomically(&run.folder.join("output.jsonl"), output.as_bytes())?;
    let stats = format!("{:#}\n", stats::of(run));
    write_atomically(&run.folder.join("benchmark_stats.json"), stats.as_bytes())
}
