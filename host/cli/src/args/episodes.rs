//! The flags of the commands about single scenarios and traces.

use std::path::PathBuf;

use clap::Args;
use soundstage_worker::options::{EpisodeOptions, JudgeOptions, RunOptions, WorldOptions};

use super::{Cost, PackLimits};

#[derive(Args)]
pub struct Show {
    /// A component's id, or the path of a scenario file, a trace or a suite; PATH#ID is one of its tasks
    pub scenario: String,
    #[command(flatten)]
    pub world: WorldOptions,
    /// Print each app's initial state in full, and every tool's description
    #[arg(long)]
    pub full: bool,
    #[command(flatten)]
    pub limits: PackLimits,
}

#[derive(Args)]
pub struct Run {
    /// A scenario's id, the path of a scenario file, or a suite's PATH#ID
    pub scenario: String,
    /// Write the trace to this file, as gzip if it ends in .gz; or into this folder
    #[arg(long, value_name = "FILE")]
    pub export: Option<PathBuf>,
    #[command(flatten)]
    pub options: RunOptions,
    #[command(flatten)]
    pub limits: PackLimits,
    #[command(flatten)]
    pub cost: Cost,
}

#[derive(Args)]
#[command(mut_arg("max_steps", |steps| steps.help("Lines that are moves, in the episode [default: no limit]")))]
pub struct Play {
    /// A scenario's id, the path of a scenario file, or a suite's PATH#ID
    pub scenario: String,
    /// Write the trace to this file, as gzip if it ends in .gz; or into this folder
    #[arg(long, value_name = "FILE")]
    pub export: Option<PathBuf>,
    /// Allow every tool, "by" and {"state": "App"}, play both sides, and stay open from the start time until `finish`
    #[arg(long)]
    pub debug: bool,
    #[command(flatten)]
    pub episode: EpisodeOptions,
    #[command(flatten)]
    pub limits: PackLimits,
    #[command(flatten)]
    pub cost: Cost,
}

#[derive(Args)]
pub struct Judge {
    /// Trace files, folders of them, run folders, or a benchmark's own files of results
    #[arg(required = true, value_name = "TRACE")]
    pub traces: Vec<PathBuf>,
    /// Store one run folder's new verdicts as another run, for `report`; the same command goes on with it
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// How many traces are judged at a time
    #[arg(short, long, value_name = "N", default_value = "8", value_parser = clap::value_parser!(u32).range(1..=2000))]
    pub jobs: u32,
    /// The contents of files that the trace names and does not hold, or the data that results were made on
    #[arg(long, value_name = "DIR")]
    pub files: Option<PathBuf>,
    #[command(flatten)]
    pub limits: PackLimits,
    #[command(flatten)]
    pub judging: JudgeOptions,
}

#[derive(Args)]
pub struct Replay {
    /// A trace file
    pub trace: PathBuf,
    /// The contents of files that the trace names and does not hold
    #[arg(long, value_name = "DIR")]
    pub files: Option<PathBuf>,
    #[command(flatten)]
    pub limits: PackLimits,
}
