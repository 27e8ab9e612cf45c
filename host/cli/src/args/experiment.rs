//! The flags of `experiment`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use soundstage_runs::experiment::Change;
use soundstage_worker::options::ModelOptions;

use super::PackLimits;
use super::cost::Cost;
use super::resuming::Resuming;

#[derive(Subcommand)]
pub enum Experiment {
    /// Write an experiment's file, by answering questions
    #[command(after_help = "\
Enter takes the answer in brackets, a number picks from a list, Tab completes, and < goes back.
Without a terminal, each line of standard input is an answer.

Example:
  soundstage experiment build invoices
  soundstage experiment build invoices --defaults --set factory_id=extraction-eval")]
    Build(ExperimentBuild),
    /// Run experiments into a run folder, and compare their variants
    #[command(after_help = "Example:
  soundstage experiment run invoices.yaml --repeats 3
  soundstage experiment run extraction-eval --sweep agent.total=labelled,largest")]
    Run(Box<ExperimentRun>),
}

#[derive(Args)]
pub struct ExperimentBuild {
    /// The experiment's name or file. If that exists, its values are the defaults [default: asked]
    pub name: Option<String>,
    /// Take the defaults from this experiment
    #[arg(long, value_name = "FILE")]
    pub from: Option<PathBuf>,
    /// Answer a question by its name; may be repeated
    #[arg(long = "set", value_name = "KEY=ANSWER")]
    pub answers: Vec<String>,
    /// Take the default wherever there is one
    #[arg(short = 'y', long)]
    pub defaults: bool,
}

#[derive(Args)]
#[command(mut_args(ModelOptions::named_elsewhere))]
#[command(mut_arg("model", |model| model.help("Short for --set run.model=MODEL; the next five likewise")))]
// A procedure may compute for long between two questions to a model.
#[command(mut_arg("pack_timeout", |limit| limit.default_value("600")))]
pub struct ExperimentRun {
    /// Experiments or batches, by path or name; or the id of a scenario, to run it with its defaults
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<String>,
    /// Change a setting, such as `agent.depth=3` or `run.max_steps=20`; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = |text: &str| Change::parse("--set", text))]
    pub changes: Vec<Change>,
    /// Try each of these values, with each of any other swept setting; may be repeated
    #[arg(long, value_name = "KEY=A,B", value_parser = |text: &str| Change::parse_list("--sweep", text))]
    pub sweep: Vec<Change>,
    /// How often to run each variant [default: the file's, else 1]
    #[arg(long, visible_alias = "runs", alias = "n", value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    pub repeats: Option<u32>,
    /// The seed of the first repeat; the others count on from it [default: the file's, else 0]
    #[arg(long)]
    pub seed: Option<u64>,
    /// The run folder [default: a new one under ./runs]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Keep the results in --out, or else in the experiment's latest run, and try its errors again
    #[arg(long)]
    pub resume: bool,
    #[command(flatten)]
    pub resuming: Resuming,
    /// How many trials are in flight [default: 16 with a model, else the cores]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=2000))]
    pub jobs: Option<u32>,
    /// Check everything and say what would be run, and run nothing
    #[arg(long)]
    pub dry_run: bool,

    /// Short for --set run.agent=ID: who plays a scenario that has a world
    #[arg(short, long, value_name = "ID", help_heading = "The agent")]
    pub agent: Option<String>,
    #[command(flatten, next_help_heading = "The agent")]
    pub model: ModelOptions,
    #[command(flatten)]
    pub limits: PackLimits,
    #[command(flatten)]
    pub cost: Cost,
}
