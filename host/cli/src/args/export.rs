//! The flags of `export`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::PackLimits;

#[derive(Args)]
pub struct Export {
    /// Run folders
    #[arg(value_name = "RUN", required = true)]
    pub runs: Vec<PathBuf>,
    /// The file of JSON lines to write, which must be new
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// Only the episodes with one of these verdicts [default: all]
    #[arg(long, value_delimiter = ',', conflicts_with = "pairs")]
    pub verdict: Vec<VerdictName>,
    /// The shape of a line
    #[arg(long, default_value = "chat")]
    pub format: ChatFormat,
    /// Write preference pairs: each failing episode beside a passing one of the same task
    #[arg(long)]
    pub pairs: bool,
    /// Leave out Gaia2 and scenarios tagged `held_out`, which are otherwise refused
    #[arg(long, conflicts_with = "force")]
    pub skip_held_out: bool,
    /// Export those too
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub limits: PackLimits,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum VerdictName {
    Pass,
    Fail,
    Undecided,
    Error,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ChatFormat {
    /// For chat templates and TRL: a call's arguments are an object
    Chat,
    /// For OpenAI's fine-tuning: they are JSON text
    Openai,
}
