//! The options that say who plays, where the host runs the agent.

use clap::Args;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use soundstage_api::wire::{ComponentSpec, group};

use super::ModelOptions;
use super::parse::{choice, component, non_negative, one, text_or_file};

#[derive(Args, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[command(next_help_heading = "The agent")]
pub struct AgentOptions {
    /// Short for --agent oracle
    #[arg(short, long, conflicts_with_all = ["agent", "agent_cmd", "model"])]
    #[serde(skip)]
    pub oracle: bool,
    /// default, react, oracle, noop, or a pack's [default: `default` with a model, else noop]
    #[arg(short, long, value_name = "ID[=JSON]", value_parser = component)]
    #[serde(deserialize_with = "one")]
    #[schemars(with = "Option<Value>", description = "Which agent plays?\n\nBy default `default` if there is a model, and otherwise `noop`.", extend("type" = ["object", "null"], "format" = "component", "x-group" = group::AGENT))]
    pub agent: Option<ComponentSpec>,
    /// A program that speaks the lines of `play`, with its arguments
    #[arg(long, value_name = "PROGRAM", conflicts_with = "agent")]
    // A file may be a stranger's, so none can name a program.
    #[serde(skip)]
    pub agent_cmd: Option<String>,
    /// The door whose client plays.
    #[arg(skip)]
    #[serde(skip)]
    pub client: Option<&'static str>,
    #[command(flatten)]
    #[serde(flatten)]
    pub model: ModelOptions,
    /// Replaces the agent's own guidance; @FILE reads it from a file
    #[arg(long, value_name = "TEXT", value_parser = text_or_file)]
    pub system_prompt: Option<String>,
    /// The world time that thinking takes: --thinking-seconds, or as long as it really did [default:
    /// fixed]
    #[arg(long, value_name = "MODE", value_parser = choice::<ThinkingMode>(&MODES))]
    #[schemars(with = "Option<String>", extend("enum" = MODES))]
    pub thinking: Option<ThinkingMode>,
    /// Real thinking time in one episode, without retries [default: none, or 1860 with --thinking measured]
    #[arg(long, value_name = "SECONDS", value_parser = non_negative, help_heading = "Limits")]
    #[schemars(range(min = 0))]
    pub max_time: Option<f64>,
}

const MODES: [&str; 2] = ["fixed", "measured"];

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ThinkingMode {
    Fixed,
    Measured,
}

impl AgentOptions {
    /// Whether any option says who plays.
    pub fn is_named(&self) -> bool {
        self.oracle || self.agent.is_some() || self.agent_cmd.is_some() || self.model.name.is_some()
    }
}
