//! The flags of `serve` and `mcp`.

use std::path::PathBuf;

use clap::Args;
use clap::builder::ArgPredicate;
use soundstage_worker::options::EpisodeOptions;

use super::{Compiling, Cost, Listening, PackLimits, Selection};

const STEPS: &str = "Calls and waits in one episode [default: 1000]";

#[derive(Args)]
#[command(mut_arg("max_steps", |steps| steps.help(STEPS)))]
pub struct Serve {
    /// What clients may play: ids, files, folders or data sets, as for `bench` [default: every
    /// scenario that an agent can play]
    #[arg(value_name = "SCENARIO or DIR")]
    pub sources: Vec<String>,
    #[command(flatten)]
    pub selection: Selection,
    /// Write each finished episode's trace into this folder
    #[arg(long, value_name = "DIR")]
    pub export: Option<PathBuf>,
    #[command(flatten)]
    pub compiling: Compiling,
    #[command(flatten)]
    pub episode: EpisodeOptions,
    #[command(flatten)]
    pub limits: PackLimits,
    #[command(flatten)]
    pub cost: Cost,
    /// How many sessions may be open at once
    #[arg(long, value_name = "N", default_value = "2000", value_parser = clap::value_parser!(u32).range(1..), help_heading = "Limits")]
    pub max_sessions: u32,
    /// Close a session that is sent nothing for this long
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = clap::value_parser!(u32).range(1..), help_heading = "Limits")]
    pub idle_timeout: u32,
    /// How many processes play the episodes [default: one a core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1024), help_heading = "Limits")]
    pub workers: Option<u32>,
    #[command(flatten)]
    pub listening: Listening,
}

#[derive(Args)]
#[command(mut_arg("max_steps", |steps| steps.help(STEPS)))]
pub struct Mcp {
    /// A scenario's id, the path of a scenario file, or a suite's PATH#ID
    pub scenario: String,
    /// Serve streamable HTTP instead of standard input and output; any flag of the server says so too
    #[arg(long, default_value_ifs = ["host", "port", "token", "allowed_hosts"].map(|flag| (flag, ArgPredicate::IsPresent, "true")))]
    pub http: bool,
    /// The run folder that the verdict and the trace are added to [default: runs/mcp, unless --export
    /// is given]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Write the trace to this file, as gzip if it ends in .gz; or into this folder
    #[arg(long, value_name = "FILE")]
    pub export: Option<PathBuf>,
    #[command(flatten)]
    pub episode: EpisodeOptions,
    #[command(flatten)]
    pub limits: PackLimits,
    #[command(flatten)]
    pub cost: Cost,
    #[command(flatten)]
    pub listening: Listening,
}
