//! The flags that say who plays.

use clap::{Args, ValueEnum};
use serde_json::Value;
use soundstage_api::wire::ComponentSpec;

use super::parse::{component, model_arg, non_negative, share, text_or_file};
use super::{Memory, Model};

#[derive(Args, Clone)]
#[command(next_help_heading = "The agent")]
pub struct Acting {
    /// Short for --agent oracle
    #[arg(short, long, conflicts_with_all = ["agent", "agent_cmd", "model"])]
    pub oracle: bool,
    /// default, react, oracle, noop, or a pack's [default: `default` with a model, else noop]
    #[arg(short, long, value_name = "ID[=JSON]", value_parser = component)]
    pub agent: Option<ComponentSpec>,
    /// A program that speaks the lines of `play`, with its arguments
    #[arg(long, value_name = "PROGRAM", conflicts_with = "agent")]
    pub agent_cmd: Option<String>,
    #[command(flatten)]
    pub model: Model,
    /// Replaces the agent's own guidance; @FILE reads it from a file
    #[arg(long, value_name = "TEXT", value_parser = text_or_file)]
    pub system_prompt: Option<String>,
    /// The world time that thinking takes: --thinking-seconds, or as long as it really did [default:
    /// fixed]
    #[arg(long, value_name = "MODE")]
    pub thinking: Option<Thinking>,
    /// What each step costs with --thinking fixed [default: 1]
    #[arg(long, value_name = "SECONDS", value_parser = non_negative)]
    pub thinking_seconds: Option<f64>,

    /// In one episode [default: 80 calls of a model, or 1000 moves without one]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    pub max_steps: Option<u64>,
    /// In one episode, in and out together
    #[arg(long, value_name = "N", help_heading = "Limits")]
    pub max_tokens: Option<u64>,
    /// Real thinking time in one episode, without retries [default: none, or 1860 with --thinking measured]
    #[arg(long, value_name = "SECONDS", value_parser = non_negative, help_heading = "Limits")]
    pub max_time: Option<f64>,
    #[command(flatten)]
    pub memory: Memory,

    /// Calls fail at random, tools are renamed, and stray events happen
    #[arg(long, help_heading = "Gaia2's modes")]
    pub noise: bool,
    /// This share of the apps can be reached only by asking another agent
    #[arg(long, value_name = "SHARE", value_parser = share, num_args = 0..=1, default_missing_value = "1", help_heading = "Gaia2's modes")]
    pub a2a: Option<f64>,
    /// That other agent [default: the main one if it is built in, else react]
    #[arg(long, value_name = "ID[=JSON]", value_parser = component, help_heading = "Gaia2's modes")]
    pub a2a_agent: Option<ComponentSpec>,
    /// Its model [default: --model]
    #[arg(long, value_name = "MODEL", help_heading = "Gaia2's modes")]
    pub a2a_model: Option<String>,
    /// Who serves that [default: as for --model]
    #[arg(long, value_name = "NAME", requires = "a2a_model", help_heading = "Gaia2's modes")]
    pub a2a_provider: Option<String>,
    /// The address of its server [default: as for --model]
    #[arg(long, value_name = "URL", requires = "a2a_model", help_heading = "Gaia2's modes")]
    pub a2a_endpoint: Option<String>,
    /// Any other field of its requests; may be repeated
    #[arg(long = "a2a-model-arg", value_name = "KEY=JSON", requires = "a2a_model", value_parser = model_arg, help_heading = "Gaia2's modes")]
    pub a2a_model_args: Vec<(String, Value)>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Thinking {
    Measured,
    Fixed,
}
