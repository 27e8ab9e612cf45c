//! The flags of `bench` and `report`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use soundstage_api::suggest;
use soundstage_runs::store::Shard;
use soundstage_scenarios::datasets::{CAPABILITIES, capability};
use soundstage_scenarios::gather;
use soundstage_worker::options::RunOptions;

use super::PackLimits;
use super::cost::Cost;
use super::resuming::Resuming;

#[derive(Args)]
pub struct Bench {
    /// Ids, packs, patterns such as 'support_*', suites, PATH#ID, files, folders, .jsonl, .parquet, or
    /// hf://datasets/OWNER/NAME/CONFIG/SPLIT [default with --tags or --capability: every pack]
    #[arg(value_name = "SCENARIO or DIR", required_unless_present_any = ["leaderboard", "tags", "capabilities", "only_failed"])]
    pub sources: Vec<String>,
    /// The run folder [default: a new one under ./runs]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Go on with the run in --out: keep its results, and try its errors again
    #[arg(long, requires = "out")]
    pub resume: bool,
    #[command(flatten)]
    pub resuming: Resuming,
    /// Play only part I of N, from 1/N to N/N; `report` merges the parts
    #[arg(long, value_name = "I/N", conflicts_with_all = ["min_pass", "baseline"])]
    pub shard: Option<Shard>,
    /// How often to play each scenario [default: 1, or 3 with --leaderboard]
    #[arg(long, visible_alias = "repeats", value_name = "K", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    pub runs: Option<u32>,
    /// Play N different worlds of each scenario, with the seeds from --seed on
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub seeds: Option<u32>,
    /// Play only what did not pass in that run, as a run that is marked as no full score
    #[arg(long, value_name = "RUN", conflicts_with_all = ["min_pass", "baseline"])]
    pub only_failed: Option<PathBuf>,
    /// How many episodes are in flight [default: 32 with a model, else twice the cores; 1 if thinking is
    /// measured on a local server]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=2000))]
    pub jobs: Option<u32>,
    #[command(flatten)]
    pub selection: Selection,
    /// Gaia2's whole protocol: react, three runs, ARE's limits, and the noise and Agent2Agent phases
    #[arg(long, conflicts_with_all = ["noise", "a2a"])]
    pub leaderboard: bool,
    /// Say what would be played, and play nothing
    #[arg(long)]
    pub dry_run: bool,

    #[command(flatten)]
    pub options: RunOptions,
    #[command(flatten)]
    pub limits: PackLimits,
    #[command(flatten)]
    pub cost: Cost,
    #[command(flatten)]
    pub gating: Gating,
}

/// With a gate, the exit code is the gates' alone: 1 if any fails.
#[derive(Args, Default)]
#[command(next_help_heading = "Gates, which alone decide the exit code")]
pub struct Gating {
    /// Exit with 1 unless this share of all planned episodes has passed, such as 0.8 or 80%
    #[arg(long, value_name = "RATE", value_parser = rate)]
    pub min_pass: Option<f64>,
    /// Compare with that run, and exit with 1 only on a fall that chance does not explain
    #[arg(long, value_name = "RUN")]
    pub baseline: Option<PathBuf>,
    /// Also write JUnit's XML, with a test for each gate and each episode
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
}

/// Which of the sources' scenarios are wanted.
#[derive(Args)]
pub struct Selection {
    /// Only execution, search, adaptability, time or ambiguity
    #[arg(long = "capability", value_name = "A,B", value_delimiter = ',', value_parser = known_capability)]
    pub capabilities: Vec<&'static str>,
    /// Only scenarios that have all of these tags
    #[arg(long, alias = "tag", value_name = "A,B", value_delimiter = ',')]
    pub tags: Vec<String>,
    /// That part of a suite [default: the suite's own, else all of it]
    #[arg(long, value_name = "NAME")]
    pub split: Option<String>,
    /// Only the first N scenarios that match
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub limit: Option<u32>,
}

impl Selection {
    pub fn filters(&self) -> gather::Selection {
        gather::Selection {
            capabilities: self.capabilities.clone(),
            tags: self.tags.clone(),
            split: self.split.clone(),
            limit: self.limit,
        }
    }
}

#[derive(Args)]
pub struct Report {
    /// Run folders; two are also compared scenario by scenario, and shards are merged into one
    /// [default: list those under ./runs]
    #[arg(value_name = "RUN")]
    pub runs: Vec<PathBuf>,
    /// Also write files there: merged shards as one run, the sheets and plots of experiments, or the plots
    /// of societies
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Write one HTML file that needs nothing else, instead of printing
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "report.html", conflicts_with_all = ["format", "out", "by", "episodes"])]
    pub html: Option<PathBuf>,
    /// How to print it
    #[arg(long, default_value = "table")]
    pub format: Format,
    /// Also break it down by tag, pack, scenario, criterion, seed, or any setting such as model
    #[arg(long, value_name = "WHAT", value_delimiter = ',', requires = "runs")]
    pub by: Vec<String>,
    /// Also list every episode; in CSV, a row for each in place of the totals
    #[arg(long, requires = "runs")]
    pub episodes: bool,
    #[command(flatten)]
    pub gating: Gating,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Table,
    Json,
    Csv,
    #[value(alias = "md")]
    Markdown,
}

impl Format {
    /// `None` for JSON.
    pub fn of_text(self) -> Option<soundstage_runs::report::Format> {
        match self {
            Self::Json => None,
            Self::Table => Some(soundstage_runs::report::Format::Table),
            Self::Csv => Some(soundstage_runs::report::Format::Csv),
            Self::Markdown => Some(soundstage_runs::report::Format::Markdown),
        }
    }
}

fn rate(text: &str) -> Result<f64> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let rate = number.trim().parse::<f64>().ok().map(|number| number / whole);
    rate.filter(|rate| (0.0..=1.0).contains(rate)).context("expected 0 to 1, such as 0.8; or 80%")
}

fn known_capability(name: &str) -> Result<&'static str> {
    capability(name)
        .with_context(|| format!("no such capability{}", suggest::hint(name, CAPABILITIES)))
}
