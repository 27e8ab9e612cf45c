//! The flags of `experiment`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use soundstage_experiment::Change;

use super::cost::Cost;
use super::non_negative;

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
    /// How many trials are in flight [default: 16 with a model, else the cores]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=2000))]
    pub jobs: Option<u32>,
    /// Check everything and say what would be run, and run nothing
    #[arg(long)]
    pub dry_run: bool,

    /// Short for --set run.agent=ID: who plays a scenario that has a world
    #[arg(short, long, value_name = "ID", help_heading = "The agent")]
    pub agent: Option<String>,
    /// Short for --set run.model=MODEL
    #[arg(short, long, help_heading = "The agent")]
    pub model: Option<String>,
    /// Who serves the models: openai, anthropic, ollama, ...
    #[arg(long, value_name = "NAME", help_heading = "The agent")]
    pub provider: Option<String>,
    /// The address of their server
    #[arg(long, value_name = "URL", help_heading = "The agent")]
    pub endpoint: Option<String>,

    /// How long pack code may run without asking a model before it counts as hung
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = non_negative, help_heading = "Limits")]
    pub pack_timeout: f64,
    /// The memory of one worker process (Linux only)
    #[arg(long, value_name = "MIB", default_value = "4096", help_heading = "Limits")]
    pub pack_memory: u32,
    #[command(flatten)]
    pub cost: Cost,
}
