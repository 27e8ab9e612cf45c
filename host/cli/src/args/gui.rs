//! The flags of `gui`.

use std::path::PathBuf;

use clap::Args;
use soundstage_worker::options::RunOptions;

use super::{Cost, Listening, PackLimits};

#[derive(Args)]
// So that it can run beside `serve`.
#[command(mut_arg("port", |port| port.default_value("8002")))]
pub struct Gui {
    /// What to open first: a scenario's id or file, a suite, a trace, a run folder, or a folder of runs
    pub scenario: Option<String>,
    /// A run folder, or a folder of them; may be repeated
    #[arg(long, value_name = "DIR", default_value = "runs")]
    pub runs: Vec<PathBuf>,
    /// The run folder that keeps the episodes played on the page
    #[arg(long, value_name = "DIR", default_value = "runs/page")]
    pub out: PathBuf,
    #[command(flatten)]
    pub options: RunOptions,
    #[command(flatten)]
    pub limits: PackLimits,
    #[command(flatten)]
    pub cost: Cost,
    #[command(flatten)]
    pub listening: Listening,
}
