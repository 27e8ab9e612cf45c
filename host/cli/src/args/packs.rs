//! The flags of the commands that list, make and try packs.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use soundstage_worker::options::WorldOptions;

#[derive(Args)]
pub struct List {
    /// `scenario`, `app`, `agent`, `user`, `evaluator`, `suite`, `resident`, `environment`, a pack's own
    /// group, or `all`; or the path of a suite
    #[arg(default_value = "scenario")]
    pub group: String,
    /// Only those that have all of these tags
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    pub tags: Vec<String>,
    /// That part of a suite [default: the suite's own, else all of it]
    #[arg(long, value_name = "NAME")]
    pub split: Option<String>,
}

impl List {
    pub fn has_tags(&self, own: &[String]) -> bool {
        self.tags.iter().all(|wanted| own.iter().any(|tag| tag.eq_ignore_ascii_case(wanted.trim())))
    }
}

#[derive(Args)]
pub struct New {
    /// The pack's folder, whose last part is its name [default with --update: the current folder]
    #[arg(required_unless_present = "update")]
    pub name: Option<PathBuf>,
    /// What the pack starts with
    #[arg(long, default_value = "scenario", conflicts_with = "update")]
    pub kind: PackKind,
    /// What it is written in; only Rust needs a compiler
    #[arg(long, default_value = "rust", conflicts_with = "update")]
    pub lang: Language,
    /// Refresh an existing pack's copy of the API, and nothing else
    #[arg(long)]
    pub update: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Language {
    Rust,
    Python,
    /// Scenarios only, with a table of tasks
    Yaml,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum PackKind {
    /// An app, and a scenario that uses it
    Scenario,
    /// An agent for societies
    Agent,
    /// An environment for societies
    #[value(alias = "environment")]
    Env,
    /// A procedure, with a component and a data set
    Experiment,
}

#[derive(Args)]
pub struct Install {
    /// A pack's folder, a built library, or a scenario file
    pub path: PathBuf,
    /// Link to the library instead of copying it, so that each new build is picked up
    #[arg(long)]
    pub link: bool,
    /// Install into your data folder, so that it is found from anywhere
    #[arg(long)]
    pub user: bool,
    #[command(flatten)]
    pub compiling: Compiling,
}

#[derive(Args)]
pub struct Compiling {
    /// Cargo's profile for packs that are built from source; `dev` builds sooner and runs slower
    #[arg(long, value_name = "NAME", default_value = "release")]
    pub profile: String,
}

#[derive(Args)]
pub struct Check {
    /// Ids, names of packs, patterns such as 'support_*', suites, files, libraries or folders; source packs in a folder are built first [default: all in the
    /// plugin folders and the workspace, else the built-in scenarios]
    #[arg(value_name = "SCENARIO or DIR")]
    pub targets: Vec<String>,
    /// That part of a suite [default: the suite's own, else all of it]
    #[arg(long, value_name = "NAME")]
    pub split: Option<String>,
    /// Also play policies that cheat, which must fail, and harmless variations, which must pass
    #[arg(long)]
    pub cheats: bool,
    /// With --cheats: how many seeds of each scenario; a suite's tasks share them, with at least one each
    #[arg(long, value_name = "N", default_value = "100", requires = "cheats", value_parser = clap::value_parser!(u64).range(1..=10_000_000))]
    pub seeds: u64,
    /// Fail on warnings too
    #[arg(long)]
    pub strict: bool,
    /// Take a scenario or a module for hung if checking it lasts longer than this
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = clap::value_parser!(u64).range(1..))]
    pub timeout: u64,
    #[command(flatten)]
    pub compiling: Compiling,
    #[command(flatten)]
    pub building: WorldOptions,
}
