//! The `run` section: who plays, with which model, and who judges.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use soundstage_api::config;
use soundstage_api::wire::{ComponentSpec, Object, group};
use soundstage_episode::Settings;
use soundstage_episode::driver::{Agent, Casting, Limits, Thinking};
use soundstage_formats::digest;
use soundstage_models::ModelSpec;
use soundstage_worker::{Locator, Task, TraceForm};

/// The options that a procedure has a use for.
pub const OF_PROCEDURES: [&str; 6] =
    ["model", "provider", "endpoint", "temperature", "reasoning_effort", "model_args"];

/// Each means what the flag of `run` with its name does.
#[config]
#[derive(Clone)]
pub struct Options {
    /// Which agent plays?
    ///
    /// By default `default` if there is a model, and otherwise `noop`.
    #[schemars(with = "Option<Value>", extend("type" = ["object", "null"], "format" = "component", "x-group" = group::AGENT))]
    pub agent: Option<Chosen>,
    #[schemars(with = "Option<Value>", extend("type" = ["array", "null"], "items" = {"format": "component", "x-group": group::EVALUATOR}))]
    pub evaluators: Option<Vec<Chosen>>,
    /// Which model?
    pub model: Option<String>,
    /// Who serves it?
    ///
    /// openai, anthropic, ollama, ...
    pub provider: Option<String>,
    /// What is the address of its server, if not the provider's own?
    pub endpoint: Option<String>,
    #[range(0..)]
    pub temperature: Option<f64>,
    reasoning_effort: Option<String>,
    model_args: Option<Object>,
    system_prompt: Option<String>,
    #[choices("fixed", "measured")]
    thinking: Option<String>,
    #[range(0..)]
    thinking_seconds: Option<f64>,
    #[range(0..)]
    step_seconds: Option<f64>,
    #[choices("low", "medium", "high")]
    #[schemars(with = "Option<String>")]
    notifications: Option<soundstage_engine::Level>,
    max_steps: Option<u64>,
    max_tokens: Option<u64>,
    noise: Option<bool>,
    pub files: Option<String>,
    judge_model: Option<String>,
    judge_provider: Option<String>,
    judge_endpoint: Option<String>,
    #[range(0..)]
    judge_temperature: Option<f64>,
    judge_reasoning_effort: Option<String>,
    judge_model_args: Option<Object>,
    #[choices("accept", "reject")]
    #[schemars(with = "Option<String>")]
    pub soft: Option<soundstage_models::judge::Fallback>,
}

/// A component, as the checker writes it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Chosen {
    pub factory_id: String,
    init_config: Value,
}

impl Chosen {
    fn spec(&self) -> ComponentSpec {
        ComponentSpec { id: self.factory_id.clone(), config: self.init_config.clone() }
    }
}

impl Options {
    pub fn schema() -> Value {
        schemars::schema_for!(Self).into()
    }

    /// Its name is empty if the procedure is to choose.
    pub fn model(&self) -> ModelSpec {
        ModelSpec {
            model: self.model.clone().unwrap_or_default(),
            provider: self.provider.clone(),
            endpoint: self.endpoint.clone(),
            temperature: self.temperature,
            reasoning_effort: self.reasoning_effort.clone(),
            extra: self.model_args.clone().unwrap_or_default(),
            ..ModelSpec::default()
        }
    }

    pub fn judge_model(&self) -> Option<ModelSpec> {
        let (provider, endpoint) = (self.judge_provider.clone(), self.judge_endpoint.clone());
        Some(ModelSpec {
            model: self.judge_model.clone()?,
            provider,
            endpoint,
            temperature: self.judge_temperature,
            reasoning_effort: self.judge_reasoning_effort.clone(),
            extra: self.judge_model_args.clone().unwrap_or_default(),
            ..Default::default()
        })
    }

    pub fn agent(&self) -> Agent {
        match (&self.agent, &self.model) {
            (Some(chosen), _) => Agent::named(chosen.spec()),
            (None, Some(_)) => Agent::unconfigured("default"),
            (None, None) => Agent::Noop,
        }
    }

    /// For a run that goes on as it began.
    pub fn measure_thinking_by_default(&mut self) {
        if self.thinking_seconds.is_none() {
            self.thinking.get_or_insert("measured".into());
        }
    }

    /// What a result depends on, the same however it was spelt. Each result names the files that it read.
    pub fn identity(&self) -> Value {
        let Task { casting, settings, evaluators, soft, .. } =
            self.task("", Locator::Pack(String::new()), 0);
        json!({
            "agent": casting.identity(self.model.is_some()),
            "model": self.model().identity(digest),
            "episode": settings,
            "judge": {
                "model": self.judge_model().map(|spec| spec.identity(digest)),
                "soft": soft,
                "evaluators": evaluators,
            },
        })
    }

    pub fn task(&self, name: &str, scenario: Locator, seed: u64) -> Task {
        let usual = Settings::default();
        let casting = Casting {
            system_prompt: self.system_prompt.clone(),
            thinking: match self.thinking.as_deref() {
                Some("measured") => Thinking::Measured,
                _ => self.thinking_seconds.map_or(Thinking::default(), Thinking::Fixed),
            },
            limits: Limits { steps: self.max_steps, tokens: self.max_tokens, ..Limits::default() },
            noise: self.noise.unwrap_or(false).then_some(seed),
            ..Casting::of(self.agent())
        };
        Task {
            seed: Some(seed),
            files: self.files.as_deref().map(PathBuf::from),
            settings: Settings {
                step_seconds: self.step_seconds.unwrap_or(usual.step_seconds),
                notifications: self.notifications.unwrap_or(usual.notifications),
                ..usual
            },
            evaluators: self.evaluators.iter().flatten().map(Chosen::spec).collect(),
            soft: self.soft.unwrap_or_default(),
            model: self.model.clone(),
            trace: TraceForm::Linked(None),
            ..Task::new(name, scenario, casting)
        }
    }
}
