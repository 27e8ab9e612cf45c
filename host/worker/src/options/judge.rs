//! The options that say who judges.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use soundstage_api::wire::{ComponentSpec, Object, group};
use soundstage_formats::digest;
use soundstage_models::judge::{CachedJudge, Fallback};
use soundstage_models::{Access, Budget, Client, Header, ModelSpec, Payer};

use super::parse::{choice, component, duration, fields, many, model_arg, non_negative};

#[derive(Args, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[command(next_help_heading = "Judging")]
pub struct JudgeOptions {
    /// The model that decides whether free text in other words means the same
    #[arg(long, value_name = "MODEL")]
    pub judge_model: Option<String>,
    /// Who serves it: openai, anthropic, ollama, ...
    #[arg(long, value_name = "NAME", requires = "judge_model")]
    pub judge_provider: Option<String>,
    /// The address of its server
    #[arg(long, value_name = "URL", requires = "judge_model")]
    pub judge_endpoint: Option<String>,
    /// Sent only if given
    #[arg(long, value_name = "T", requires = "judge_model", value_parser = non_negative)]
    #[schemars(range(min = 0))]
    judge_temperature: Option<f64>,
    /// Sent only if given: low, medium, high, ...
    #[arg(long, value_name = "LEVEL", requires = "judge_model")]
    judge_reasoning_effort: Option<String>,
    /// Any other field of its requests; may be repeated
    #[arg(long = "judge-model-arg", value_name = "KEY=JSON", requires = "judge_model", value_parser = model_arg)]
    #[serde(deserialize_with = "fields")]
    #[schemars(with = "Option<Object>")]
    judge_model_args: Vec<(String, Value)>,
    /// A header for each of them, which is never stored; may be repeated
    #[arg(long = "judge-header", value_name = "NAME: VALUE", requires = "judge_model")]
    #[serde(skip)]
    judge_headers: Vec<Header>,
    /// How long one of its replies may take [default: 600, or 3600 at high effort]
    #[arg(long, value_name = "SECONDS", requires = "judge_model", value_parser = duration)]
    #[serde(skip)]
    judge_timeout: Option<Duration>,
    /// Ask this many times, and take the majority [default: 1]
    #[arg(long, value_name = "N", requires = "judge_model", value_parser = clap::value_parser!(u32).range(1..=15))]
    #[schemars(range(min = 1, max = 15))]
    pub judge_votes: Option<u32>,
    /// Settle free text without a model, instead of leaving it undecided
    #[arg(long, value_parser = choice::<Fallback>(&SOFT))]
    #[schemars(with = "Option<String>", extend("enum" = SOFT))]
    soft: Option<Fallback>,
    /// Have an evaluator judge as well; may be repeated
    #[arg(long = "evaluator", value_name = "ID[=JSON]", value_parser = component)]
    #[serde(deserialize_with = "many")]
    #[schemars(with = "Option<Value>", extend("type" = ["array", "null"], "items" = {"format": "component", "x-group": group::EVALUATOR}))]
    pub evaluators: Vec<ComponentSpec>,
}

const SOFT: [&str; 2] = ["accept", "reject"];

impl JudgeOptions {
    pub fn spec(&self) -> Option<ModelSpec> {
        let (headers, timeout) = (self.judge_headers.clone(), self.judge_timeout);
        Some(ModelSpec {
            model: self.judge_model.clone()?,
            provider: self.judge_provider.clone(),
            endpoint: self.judge_endpoint.clone(),
            temperature: self.judge_temperature,
            reasoning_effort: self.judge_reasoning_effort.clone(),
            extra: self.judge_model_args.iter().cloned().collect(),
            access: Access { headers, timeout, ..Access::default() },
        })
    }

    /// All of these that a verdict depends on. An address may hold a password, so it is hashed.
    pub fn settings(&self) -> Value {
        let mut settings = self.spec().map_or(json!({"model": null}), |spec| spec.identity(digest));
        settings["votes"] = json!(self.judge_votes.unwrap_or(1));
        (settings["soft"], settings["evaluators"]) =
            (json!(self.fallback()), json!(self.evaluators));
        settings
    }

    pub fn fallback(&self) -> Fallback {
        self.soft.unwrap_or_default()
    }

    /// For a command that judges and plays nothing.
    pub fn judge_under(&self, budget: &Arc<Budget>) -> Result<CachedJudge> {
        let client =
            self.spec().map(|spec| Client::new(&spec)).transpose().context("the judge model")?;
        let client = client.map(|client| client.charging(budget, Payer::Judge));
        Ok(CachedJudge::new(client, self.judge_votes.unwrap_or(1), self.fallback()))
    }
}
