//! The options of every door: how a scenario is built, and the rules of play.

use std::path::PathBuf;

use clap::Args;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use soundstage_api::wire::{ComponentSpec, Object, group};
use soundstage_engine::Level;
use soundstage_episode::Settings;
use soundstage_scenarios::BuildOptions;

use super::parse::{choice, component, fields, json_object, model_arg, non_negative, one, share};
use super::{JudgeOptions, UserOptions};

#[derive(Args, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct WorldOptions {
    /// The seed of all ids and chance [default: the scenario's own, else 0]
    #[arg(long)]
    #[serde(skip)]
    pub seed: Option<u64>,
    /// The scenario's config, as a JSON object
    #[arg(long, value_name = "JSON", value_parser = json_object)]
    #[serde(skip)]
    pub config: Option<Value>,
    /// The contents of the files that the scenario names; never written to
    #[arg(long, value_name = "DIR")]
    pub files: Option<PathBuf>,
}

impl WorldOptions {
    pub fn build(&self) -> BuildOptions {
        BuildOptions { seed: self.seed, config: self.config.clone(), ..BuildOptions::default() }
    }
}

#[derive(Args, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[command(next_help_heading = "The episode")]
pub struct EpisodeOptions {
    #[command(flatten)]
    #[serde(flatten)]
    pub world: WorldOptions,
    /// The world time that an agent's call takes [default: 1]
    #[arg(long, value_name = "SECONDS", value_parser = non_negative, allow_negative_numbers = true)]
    #[schemars(range(min = 0))]
    step_seconds: Option<f64>,
    /// The world time that each of its replies takes [default: 1, or 0 for a client or a person]
    #[arg(long, value_name = "SECONDS", value_parser = non_negative)]
    #[schemars(range(min = 0))]
    pub thinking_seconds: Option<f64>,
    /// How much the agent is told of what happens [default: medium]
    #[arg(long, value_name = "LEVEL", value_parser = choice::<Level>(&LEVELS))]
    #[schemars(with = "Option<String>", extend("enum" = LEVELS))]
    notifications: Option<Level>,

    /// In one episode [default: 80 calls of a model, 200 in a conversation, or 1000 moves without one]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    pub max_steps: Option<u64>,
    /// In one episode, in and out together
    #[arg(long, value_name = "N", help_heading = "Limits")]
    pub max_tokens: Option<u64>,

    /// Calls fail at random, tools are renamed, and stray events happen
    #[arg(long, help_heading = "Gaia2's modes")]
    #[schemars(with = "Option<bool>")]
    pub noise: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub experts: ExpertOptions,
    #[command(flatten)]
    #[serde(flatten)]
    pub user: UserOptions,
    #[command(flatten)]
    #[serde(flatten)]
    pub judge: JudgeOptions,
}

const LEVELS: [&str; 3] = ["low", "medium", "high"];

impl EpisodeOptions {
    pub fn settings(&self) -> Settings {
        let usual = Settings::default();
        Settings {
            step_seconds: self.step_seconds.unwrap_or(usual.step_seconds),
            notifications: self.notifications.unwrap_or(usual.notifications),
            ..usual
        }
    }
}

#[derive(Args, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[command(next_help_heading = "Gaia2's modes")]
pub struct ExpertOptions {
    /// This share of the apps can be reached only by asking another agent
    #[arg(long, value_name = "SHARE", value_parser = share, num_args = 0..=1, default_missing_value = "1")]
    #[schemars(range(min = 0, max = 1))]
    pub a2a: Option<f64>,
    /// That other agent [default: the main one if it is built in, else react]
    #[arg(long, value_name = "ID[=JSON]", value_parser = component)]
    #[serde(deserialize_with = "one")]
    #[schemars(with = "Option<Value>", extend("type" = ["object", "null"], "format" = "component", "x-group" = group::AGENT))]
    pub a2a_agent: Option<ComponentSpec>,
    /// Its model [default: --model]
    #[arg(long, value_name = "MODEL")]
    pub a2a_model: Option<String>,
    /// Who serves that [default: as for --model]
    #[arg(long, value_name = "NAME", requires = "a2a_model")]
    pub a2a_provider: Option<String>,
    /// The address of its server [default: as for --model]
    #[arg(long, value_name = "URL", requires = "a2a_model")]
    pub a2a_endpoint: Option<String>,
    /// Any other field of its requests; may be repeated
    #[arg(long = "a2a-model-arg", value_name = "KEY=JSON", requires = "a2a_model", value_parser = model_arg)]
    #[serde(deserialize_with = "fields")]
    #[schemars(with = "Option<Object>")]
    pub a2a_model_args: Vec<(String, Value)>,
}
