//! The flags of the commands that make and try packs.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

#[derive(Args)]
pub struct New {
    /// The pack's folder, whose last part is its name [default with --update: the current folder]
    #[arg(required_unless_present = "update")]
    pub name: Option<PathBuf>,
    /// What the pack starts with
    #[arg(long, default_value = "scenario", conflicts_with = "update")]
    pub kind: PackKind,
    /// Refresh an existing pack's copy of the API, and nothing else
    #[arg(long)]
    pub update: bool,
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
pub struct Compiling {
    /// Cargo's profile for packs that are built from source; `dev` builds sooner and runs slower
    #[arg(long, value_name = "NAME", default_value = "release")]
    pub profile: String,
}

#[derive(Args)]
pub struct CheckModule {
    pub id: String,
    /// No other library is loaded.
    #[arg(long = "library")]
    pub libraries: Vec<PathBuf>,
    #[arg(long = "with")]
    pub companions: Vec<String>,
    #[arg(long)]
    pub shape_only: bool,
}
