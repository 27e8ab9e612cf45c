//! The options that name a model, the same for every kind of run.

use std::time::Duration;

use clap::builder::Resettable;
use clap::{Arg, Args};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use soundstage_api::wire::Object;
use soundstage_models::{Access, Header, ModelSpec};

use super::parse::{duration, fields, model_arg, non_negative};

#[derive(Args, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ModelOptions {
    /// The agent's model
    #[arg(id = "model", short = 'm', long = "model", value_name = "MODEL")]
    #[serde(rename = "model")]
    #[schemars(description = "Which model?")]
    pub name: Option<String>,
    /// Who serves it: openai, anthropic, ollama, ...
    #[arg(long, value_name = "NAME", requires = "model")]
    #[schemars(description = "Who serves it?\n\nopenai, anthropic, ollama, ...")]
    pub provider: Option<String>,
    /// The address of its server
    #[arg(long, value_name = "URL", requires = "model")]
    #[schemars(description = "What is the address of its server, if not the provider's own?")]
    pub endpoint: Option<String>,
    /// Sent only if given
    #[arg(long, value_name = "T", requires = "model", value_parser = non_negative)]
    #[schemars(range(min = 0))]
    pub temperature: Option<f64>,
    /// Sent only if given: low, medium, high, ...
    #[arg(long, value_name = "LEVEL", requires = "model")]
    pub reasoning_effort: Option<String>,
    /// Any other field of the request; may be repeated
    #[arg(long = "model-arg", value_name = "KEY=JSON", requires = "model", value_parser = model_arg)]
    #[serde(deserialize_with = "fields")]
    #[schemars(with = "Option<Object>")]
    pub model_args: Vec<(String, Value)>,
    /// A header for each request, which is never stored; may be repeated
    #[arg(long = "header", value_name = "NAME: VALUE", requires = "model")]
    #[serde(skip)]
    pub headers: Vec<Header>,
    /// How long one reply may take [default: 600, or 3600 at high effort]
    #[arg(long, value_name = "SECONDS", requires = "model", value_parser = duration)]
    #[serde(skip)]
    pub model_timeout: Option<Duration>,
}

impl ModelOptions {
    pub fn spec(&self) -> Option<ModelSpec> {
        self.name.is_some().then(|| self.open_spec())
    }

    /// Its name is empty if a procedure is to choose.
    pub fn open_spec(&self) -> ModelSpec {
        ModelSpec {
            model: self.name.clone().unwrap_or_default(),
            provider: self.provider.clone(),
            endpoint: self.endpoint.clone(),
            temperature: self.temperature,
            reasoning_effort: self.reasoning_effort.clone(),
            extra: self.model_args.iter().cloned().collect(),
            access: self.access(),
        }
    }

    pub fn access(&self) -> Access {
        Access { headers: self.headers.clone(), timeout: self.model_timeout, ..Access::default() }
    }

    /// Lets a model's settings be given without `--model`, for a command whose files can name one.
    pub fn named_elsewhere(arg: Arg) -> Arg {
        match arg.get_id().as_str() {
            "provider" | "endpoint" | "temperature" | "reasoning_effort" | "model_args"
            | "headers" | "model_timeout" => arg.requires(Resettable::<clap::Id>::Reset),
            _ => arg,
        }
    }
}
