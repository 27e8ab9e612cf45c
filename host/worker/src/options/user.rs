//! The options that say who plays the user of a conversation.

use std::time::Duration;

use clap::Args;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use soundstage_api::wire::{ComponentSpec, Object, group};
use soundstage_episode::UserChoice;
use soundstage_formats::digest;
use soundstage_models::{Access, Header, ModelSpec};

use super::parse::{component, duration, fields, model_arg, non_negative, one};

#[derive(Args, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[command(next_help_heading = "The user of a conversation")]
pub struct UserOptions {
    /// Who plays the user, with the scenario's persona unless a config is given [default: the scenario's]
    #[arg(long, value_name = "ID[=JSON]", value_parser = component)]
    #[serde(deserialize_with = "one")]
    #[schemars(with = "Option<Value>", extend("type" = ["object", "null"], "format" = "component", "x-group" = group::USER))]
    pub user: Option<ComponentSpec>,
    /// The model that plays the user, also in place of a scripted one
    #[arg(long, value_name = "MODEL")]
    pub user_model: Option<String>,
    /// Who serves it: openai, anthropic, ollama, ...
    #[arg(long, value_name = "NAME", requires = "user_model")]
    user_provider: Option<String>,
    /// The address of its server
    #[arg(long, value_name = "URL", requires = "user_model")]
    user_endpoint: Option<String>,
    /// Sent only if given
    #[arg(long, value_name = "T", requires = "user_model", value_parser = non_negative)]
    #[schemars(range(min = 0))]
    user_temperature: Option<f64>,
    /// Sent only if given: low, medium, high, ...
    #[arg(long, value_name = "LEVEL", requires = "user_model")]
    user_reasoning_effort: Option<String>,
    /// Any other field of its requests; may be repeated
    #[arg(long = "user-model-arg", value_name = "KEY=JSON", requires = "user_model", value_parser = model_arg)]
    #[serde(deserialize_with = "fields")]
    #[schemars(with = "Option<Object>")]
    user_model_args: Vec<(String, Value)>,
    /// A header for each of them, which is never stored; may be repeated
    #[arg(long = "user-header", value_name = "NAME: VALUE", requires = "user_model")]
    #[serde(skip)]
    user_headers: Vec<Header>,
    /// How long one of its replies may take [default: 600, or 3600 at high effort]
    #[arg(long, value_name = "SECONDS", requires = "user_model", value_parser = duration)]
    #[serde(skip)]
    user_timeout: Option<Duration>,
}

impl UserOptions {
    pub fn spec(&self) -> Option<ModelSpec> {
        let (headers, timeout) = (self.user_headers.clone(), self.user_timeout);
        Some(ModelSpec {
            model: self.user_model.clone()?,
            provider: self.user_provider.clone(),
            endpoint: self.user_endpoint.clone(),
            temperature: self.user_temperature,
            reasoning_effort: self.user_reasoning_effort.clone(),
            extra: self.user_model_args.iter().cloned().collect(),
            access: Access { headers, timeout, ..Access::default() },
        })
    }

    pub fn choice(&self) -> UserChoice {
        UserChoice { component: self.user.clone(), has_model: self.user_model.is_some() }
    }

    /// Adds all of these that a result depends on. With none given it adds nothing, since stored runs are keyed by a digest of `settings`.
    pub fn add_to(&self, settings: &mut Value) {
        let model = self.spec().map(|spec| spec.identity(digest));
        if self.user.is_some() || model.is_some() {
            settings["user"] = json!({"user": self.user, "model": model});
        }
    }
}
