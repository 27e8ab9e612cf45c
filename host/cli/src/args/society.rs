//! The flags of `society`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use soundstage_worker::options::ModelOptions;

use super::PackLimits;
use super::cost::Cost;

#[derive(Subcommand)]
pub enum Society {
    /// Run a society into a run folder, resume one, or branch from one
    #[command(after_help = "\
Examples:
  soundstage society run --config commons.yaml --steps year.yaml --out runs/commons
  soundstage society run --out runs/commons --resume
  soundstage society run --from runs/commons --at 30 --steps quota.yaml --out runs/quota")]
    Run(Box<SocietyRun>),
    /// Print a run's outcome so far, or an agent's or an environment's state as JSON
    #[command(after_help = "Example:\n  soundstage society show runs/commons --agent 7 --history")]
    Show(SocietyShow),
}

#[derive(Args)]
#[command(mut_arg("model", |model| {
    model.help("The model of the agents and the coordinator; rule-based agents need none")
}))]
#[command(mut_arg("judge_price", |price| price.hide(true)))]
#[command(mut_arg("user_price", |price| price.hide(true)))]
#[command(mut_arg("pack_memory", |memory| memory.default_value(None)))]
pub struct SocietyRun {
    /// The environments and the agents, in YAML or JSON
    #[arg(long, value_name = "FILE", required_unless_present_any = ["from", "resume"])]
    pub config: Option<PathBuf>,
    /// What to do to them, in YAML or JSON
    #[arg(long, value_name = "FILE", required_unless_present = "resume")]
    pub steps: Option<PathBuf>,
    /// The run folder [default: a new one under ./runs]
    #[arg(long, alias = "run-dir", value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Go on from the last checkpoint in --out; --steps may add entries
    #[arg(long, requires = "out")]
    pub resume: bool,
    /// What --resume does if the model or its settings are not those that the run began with
    #[arg(long, value_name = "WHAT", default_value = "stop", value_parser = ["stop", "keep"], requires = "resume")]
    pub on_change: String,
    /// Branch from a checkpoint of this run; --steps says what follows it
    #[arg(long, value_name = "RUN", conflicts_with = "config")]
    pub from: Option<PathBuf>,
    /// The step of that checkpoint [default: the latest]
    #[arg(long, value_name = "STEP", requires = "from")]
    pub at: Option<u64>,
    /// The seed of the agents' order and of all chance [default: the config's, else 0]
    #[arg(long)]
    pub seed: Option<u64>,
    /// Keep a checkpoint of every Nth step, beside that at the end of each `run` entry
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub checkpoint_every: Option<u64>,
    /// Record only statistics and errors
    #[arg(long, alias = "replay-disable")]
    pub no_replay: bool,
    #[command(flatten)]
    pub limits: PackLimits,

    #[command(flatten, next_help_heading = "The model")]
    pub model: ModelOptions,
    /// How many requests are in flight; it never changes the result
    #[arg(short, long, value_name = "N", default_value = "32", value_parser = clap::value_parser!(u16).range(1..=512))]
    pub jobs: u16,
    #[command(flatten)]
    pub cost: Cost,
}

#[derive(Args)]
pub struct SocietyShow {
    /// A society's run folder, finished or not
    pub run: PathBuf,
    /// This agent's profile and state
    #[arg(long, value_name = "ID", group = "whose")]
    pub agent: Option<u64>,
    /// This environment's state
    #[arg(long, value_name = "NAME", group = "whose")]
    pub env: Option<String>,
    /// As of the checkpoint of this step [default: the latest]
    #[arg(long, value_name = "STEP", requires = "whose")]
    pub at: Option<u64>,
    /// The agent's rows of the replay instead
    #[arg(long, requires = "agent", conflicts_with_all = ["at", "env"])]
    pub history: bool,
}
