//! The one set of run options. The command line, an experiment's `run` section and Python all fill it,
//! so an option has one name, one default and one meaning. The comments on fields are their help.

mod agent;
mod episode;
mod judge;
mod model;
pub mod parse;
mod user;

pub use agent::{AgentOptions, ThinkingMode};
use anyhow::{Result, ensure};
use clap::Args;
pub use episode::{EpisodeOptions, ExpertOptions, WorldOptions};
pub use judge::JudgeOptions;
pub use model::ModelOptions;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use soundstage_api::wire::{ComponentSpec, group};
use soundstage_engine::needs_model;
use soundstage_episode::{Agent, Experts, Limits, Program, Rules, Thinking};
use soundstage_models::{ModelSpec, Prices};
use soundstage_scenarios::registry::Registry;
use soundstage_scenarios::{BuildOptions, ScenarioSource, files_folder};
pub use user::UserOptions;

use crate::program::program_name;
use crate::{Models, Services, Task, TraceForm};

/// Each means what the flag of `run` with its name does.
#[derive(Args, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[command(about = None, long_about = None)]
pub struct RunOptions {
    #[command(flatten)]
    #[serde(flatten)]
    pub agent: AgentOptions,
    #[command(flatten)]
    #[serde(flatten)]
    pub episode: EpisodeOptions,
}

impl RunOptions {
    /// For a door whose client plays, with that door's own limit on steps.
    pub fn of_client(door: &'static str, episode: &EpisodeOptions, usual_steps: u64) -> Self {
        let mut episode = episode.clone();
        episode.max_steps.get_or_insert(usual_steps);
        Self { agent: AgentOptions { client: Some(door), ..AgentOptions::default() }, episode }
    }

    /// What a file may hold. It has no defaults, so that a file is stored as it was written.
    pub fn schema() -> Value {
        let mut schema = Value::from(schemars::schema_for!(Self));
        let options =
            schema["properties"].as_object_mut().into_iter().flat_map(|all| all.values_mut());
        options
            .filter_map(Value::as_object_mut)
            .for_each(|option| drop(option.shift_remove("default")));
        schema["additionalProperties"] = false.into();
        schema
    }

    /// From a file or a program, where null is as good as left out.
    pub fn from_json(mut options: Value) -> Result<Self> {
        options.as_object_mut().into_iter().for_each(|all| all.retain(|_, value| !value.is_null()));
        Ok(serde_json::from_value(options)?)
    }

    /// Finds the components that it names, and fetches the files that go with `sources`.
    pub fn prepare(&mut self, registry: &Registry, sources: &[String]) -> Result<()> {
        self.check(registry)?;
        let files = &mut self.episode.world.files;
        *files = files_folder(files.as_deref(), sources)?;
        Ok(())
    }

    pub fn check(&self, registry: &Registry) -> Result<()> {
        let check = |spec: &ComponentSpec, has_model: bool, cure: &str| {
            let agent = &registry.find(group::AGENT, &spec.id)?.info;
            ensure!(
                has_model || !needs_model(agent),
                "the agent `{}` needs a model; give {cure}",
                spec.id
            );
            Ok(())
        };
        let has_model = self.agent.model.name.is_some();
        if let Agent::Pack(spec) = self.agent() {
            check(&spec, has_model, "--model, with --provider or --endpoint")?;
        }
        if let Some(Experts { agent, .. }) = self.rules().experts {
            let has_model = has_model || self.episode.experts.a2a_model.is_some();
            check(&agent, has_model, "--a2a-model, with --a2a-provider or --a2a-endpoint")?;
        }
        if let Some(spec) = &self.episode.user.user {
            let is_served = self.episode.user.user_model.is_some();
            ensure!(
                !needs_model(&registry.find(group::USER, &spec.id)?.info) || is_served,
                "the user `{}` needs a model; give --user-model, with --user-provider or --user-endpoint",
                spec.id
            );
        }
        let mut evaluators = self.episode.judge.evaluators.iter();
        evaluators.try_for_each(|spec| registry.find(group::EVALUATOR, &spec.id).map(drop))
    }

    pub fn agent(&self) -> Agent {
        let AgentOptions { oracle, agent, agent_cmd, client, model, .. } = &self.agent;
        match (client, agent_cmd, agent) {
            _ if *oracle => Agent::Oracle,
            (Some(door), ..) => Agent::client(door),
            (_, Some(command), _) => {
                Agent::Program(Program { name: program_name(command), command: command.clone() })
            }
            (.., Some(spec)) => Agent::named(spec.clone()),
            _ if model.name.is_some() => Agent::unconfigured("default"),
            _ => Agent::Noop,
        }
    }

    /// Unless an option says how thinking is timed.
    pub fn measure_thinking_by_default(&mut self) {
        if self.episode.thinking_seconds.is_none() {
            self.agent.thinking.get_or_insert(ThinkingMode::Measured);
        }
    }

    pub fn rules(&self) -> Rules {
        let EpisodeOptions { thinking_seconds, max_steps, max_tokens, experts, .. } = &self.episode;
        // Fixed by default, so that no verdict depends on the load of a machine or a server.
        let usual = if self.agent.client.is_some() { 0.0 } else { 1.0 };
        let share = experts.a2a.filter(|share| *share > 0.0);
        Rules {
            thinking: match self.agent.thinking {
                Some(ThinkingMode::Measured) => Thinking::Measured,
                _ => Thinking::Fixed(thinking_seconds.unwrap_or(usual)),
            },
            limits: Limits { steps: *max_steps, tokens: *max_tokens, seconds: self.agent.max_time },
            experts: share.zip(self.expert()).map(|(share, agent)| Experts { share, agent }),
            user: self.episode.user.choice(),
        }
    }

    /// Who would stand in front of an app. The oracle goes to the apps itself, and noop to none.
    pub fn expert(&self) -> Option<ComponentSpec> {
        Some(match (&self.episode.experts.a2a_agent, self.agent()) {
            (_, Agent::Oracle | Agent::Noop) => return None,
            // ARE's name for its own.
            (Some(spec), _) if spec.id != "default_app_agent" => spec.clone(),
            (None, Agent::Pack(spec)) if spec.id == "default" => spec,
            _ => ComponentSpec { id: "react".into(), config: json!({}) },
        })
    }

    pub fn expert_model(&self) -> Option<ModelSpec> {
        let (ExpertOptions { a2a_model, a2a_provider, a2a_endpoint, a2a_model_args, .. }, main) =
            (&self.episode.experts, &self.agent.model);
        let is_elsewhere = a2a_provider.is_some() || a2a_endpoint.is_some();
        let (provider, endpoint) = if is_elsewhere {
            (a2a_provider, a2a_endpoint)
        } else {
            (&main.provider, &main.endpoint)
        };
        Some(ModelSpec {
            model: a2a_model.clone()?,
            provider: provider.clone(),
            endpoint: endpoint.clone(),
            extra: a2a_model_args.iter().cloned().collect(),
            // A header may hold the key of the main model's server.
            access: if is_elsewhere { Default::default() } else { main.access() },
            ..ModelSpec::default()
        })
    }

    pub fn models(&self) -> Models {
        let judge = &self.episode.judge;
        Models {
            agent: self.agent.model.spec(),
            is_model_open: false,
            expert: self.expert_model(),
            user: self.episode.user.spec(),
            judge: judge.spec(),
            judge_votes: judge.judge_votes.unwrap_or(1),
            soft: judge.fallback(),
        }
    }

    /// A wrong provider or a missing key is found here.
    pub fn services(&self, prices: Prices) -> Result<Services> {
        Services::new(prices).with_models(self.models())
    }

    /// With no trace.
    pub fn task(&self, name: &str, source: ScenarioSource) -> Task {
        let EpisodeOptions { world, noise, judge, .. } = &self.episode;
        let (noise, evaluators) =
            (noise.then(|| world.seed.unwrap_or(0)), judge.evaluators.clone());
        Task {
            name: name.into(),
            source,
            procedure: None,
            build: BuildOptions { noise, evaluators, ..world.build() },
            files: world.files.clone(),
            settings: self.episode.settings(),
            rules: self.rules(),
            soft: judge.fallback(),
            agent: self.agent(),
            system_prompt: self.agent.system_prompt.clone(),
            model: self.agent.model.name.clone(),
            trace: TraceForm::None,
            stored_world: None,
            timeline: false,
        }
    }

    /// Scenario files take no config, so among both kinds it is for the packs' scenarios.
    pub fn task_among_many(&self, name: &str, source: ScenarioSource) -> Task {
        let mut task = self.task(name, source);
        task.build.config.take_if(|_| task.source.file().is_some());
        task
    }

    /// See [`Task::agent_identity`].
    pub fn agent_identity(&self) -> Value {
        self.task("", ScenarioSource::Pack(String::new())).agent_identity()
    }
}
