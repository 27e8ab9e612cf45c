//! From the flags that say who plays and who judges to what the runner needs.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use soundstage_api::wire::{ComponentSpec, group};
use soundstage_engine::needs_model;
use soundstage_episode::driver::{Agent, Casting, Experts, Limits, Program, Thinking};
use soundstage_models::judge::Referee;
use soundstage_models::{Budget, Client, ModelSpec, Payer, Prices};
use soundstage_scenarios::registry::Registry;
use soundstage_worker::{Locator, Models, Services, Task, program_name};

use crate::args::{self, Acting, Holding, Judging, Playing};

impl Acting {
    /// Whether any flag says who plays.
    pub fn is_named(&self) -> bool {
        self.oracle || self.agent.is_some() || self.agent_cmd.is_some() || self.model.name.is_some()
    }

    /// `usual` plays if there is a model and no agent is named.
    pub fn casting(&self, registry: &Registry, usual: &str) -> Result<Casting> {
        let agent = match (&self.agent, &self.agent_cmd) {
            _ if self.oracle => Agent::Oracle,
            (_, Some(command)) => {
                Agent::Program(Program { name: program_name(command), command: command.clone() })
            }
            (Some(spec), _) => Agent::named(spec.clone()),
            _ if self.model.name.is_some() => Agent::unconfigured(usual),
            _ => Agent::Noop,
        };
        if let Agent::Pack(spec) = &agent {
            check_agent(registry, spec, self.model.name.is_some())?;
        }
        let thinking = match (self.thinking, self.thinking_seconds) {
            (Some(args::Thinking::Measured), _) => Thinking::Measured,
            (_, seconds) => seconds.map_or(Thinking::default(), Thinking::Fixed),
        };
        let share = self.a2a.filter(|share| *share > 0.0);
        Ok(Casting {
            experts: share
                .map(|share| self.experts(registry, &agent, share))
                .transpose()?
                .flatten(),
            agent,
            system_prompt: self.system_prompt.clone(),
            thinking,
            limits: Limits {
                steps: self.max_steps,
                tokens: self.max_tokens,
                seconds: self.max_time,
            },
            noise: None,
        })
    }

    /// The oracle goes to the apps itself, and noop to none.
    pub fn experts(
        &self,
        registry: &Registry,
        main: &Agent,
        share: f64,
    ) -> Result<Option<Experts>> {
        let agent = match (&self.a2a_agent, main) {
            (_, Agent::Oracle | Agent::Noop) => return Ok(None),
            // ARE's name for its own.
            (Some(spec), _) if spec.id != "default_app_agent" => spec.clone(),
            (None, Agent::Pack(spec)) if spec.id == "default" => spec.clone(),
            _ => ComponentSpec { id: "react".into(), config: json!({}) },
        };
        check_agent(registry, &agent, self.model.name.is_some() || self.a2a_model.is_some())?;
        Ok(Some(Experts { share, agent }))
    }

    pub fn expert_model_spec(&self) -> Option<ModelSpec> {
        let is_elsewhere = self.a2a_provider.is_some() || self.a2a_endpoint.is_some();
        let (provider, endpoint) = if is_elsewhere {
            (&self.a2a_provider, &self.a2a_endpoint)
        } else {
            (&self.model.provider, &self.model.endpoint)
        };
        Some(ModelSpec {
            model: self.a2a_model.clone()?,
            provider: provider.clone(),
            endpoint: endpoint.clone(),
            extra: self.a2a_model_args.iter().cloned().collect(),
            // A header may hold the key of the main model's server.
            access: if is_elsewhere { Default::default() } else { self.model.access() },
            ..ModelSpec::default()
        })
    }

    pub fn services(&self, playing: &Playing, prices: Prices) -> Result<Services> {
        let judging = &playing.judging;
        Services::new(prices).with_models(Models {
            agent: self.model.spec(),
            expert: self.expert_model_spec(),
            judge: judging.spec(),
            judge_votes: judging.judge_votes.unwrap_or(1),
            soft: judging.fallback(),
            is_model_open: false,
        })
    }

    pub fn task(&self, playing: &Playing, casting: Casting, name: &str, scenario: Locator) -> Task {
        Task { model: self.model.name.clone(), ..playing.task(casting, name, scenario) }
    }
}

impl Playing {
    pub fn task(&self, casting: Casting, name: &str, scenario: Locator) -> Task {
        Task {
            config: self.building.config.clone(),
            seed: self.building.seed,
            settings: self.settings(),
            evaluators: self.judging.evaluators.clone(),
            soft: self.judging.fallback(),
            ..Task::new(name, scenario, casting)
        }
    }
}

impl Holding {
    /// `door` is the agent's name in a trace. A client's thinking takes no time in the world.
    pub fn task(&self, door: &str, name: &str, scenario: Locator) -> Task {
        let casting = Casting {
            thinking: Thinking::Fixed(0.0),
            limits: Limits { steps: Some(self.max_steps), ..Limits::default() },
            ..Casting::of(Agent::client(door))
        };
        self.playing.task(casting, name, scenario)
    }
}

impl Judging {
    pub fn referee(&self) -> Result<Referee> {
        self.referee_under(&Arc::default())
    }

    pub fn referee_under(&self, budget: &Arc<Budget>) -> Result<Referee> {
        let client =
            self.spec().map(|spec| Client::new(&spec)).transpose().context("the judge model")?;
        let client = client.map(|client| client.charging(budget, Payer::Judge));
        Ok(Referee::new(client, self.judge_votes.unwrap_or(1), self.fallback()))
    }
}

fn check_agent(
    registry: &Registry,
    ComponentSpec { id, .. }: &ComponentSpec,
    has_model: bool,
) -> Result<()> {
    let agent = registry.find(group::AGENT, id)?;
    ensure!(
        has_model || !needs_model(&agent.info),
        "the agent `{id}` needs a model; give --model, with --provider or --endpoint"
    );
    Ok(())
}
