//! From the agent's flags to what the runner needs.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use soundstage_api::wire::{ComponentSpec, group};
use soundstage_driver::{Agent, Casting, Experts, Limits, Thinking};
use soundstage_models::{Client, ModelSpec};
use soundstage_registry::{Cache, Registry};
use soundstage_runner::{Locator, Pool, Prices, Services, Task, TraceForm, WorkerLimits};

use crate::args::{self, Acting, Global, Patience, Playing};
use crate::invocation::this_program;
use crate::session;

/// The tag of an agent that cannot play without a model.
const NEEDS_MODEL: &str = "model";

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

fn unconfigured(id: &str) -> ComponentSpec {
    ComponentSpec { id: id.into(), config: json!({}) }
}

impl Acting {
    /// `usual` plays if there is a model and no agent is named.
    pub fn casting(&self, registry: &Registry, usual: &str) -> Result<Casting> {
        let agent = match (&self.agent, &self.agent_cmd) {
            _ if self.oracle => Agent::Oracle,
            (_, Some(command)) => Agent::Program(command.clone()),
            (Some(spec), _) => Agent::named(spec.clone()),
            _ if self.model.is_some() => Agent::Pack(unconfigured(usual)),
            _ => Agent::Noop,
        };
        if let Agent::Pack(spec) = &agent {
            check_agent(registry, spec, self.model.is_some())?;
        }
        let thinking = match self.thinking {
            args::Thinking::Measured => Thinking::Measured,
            args::Thinking::Fixed => Thinking::Fixed(self.thinking_seconds),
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
            _ => unconfigured("react"),
        };
        check_agent(registry, &agent, self.model.is_some() || self.a2a_model.is_some())?;
        Ok(Some(Experts { share, agent }))
    }

    pub fn model_spec(&self) -> Option<ModelSpec> {
        Some(ModelSpec {
            model: self.model.clone()?,
            provider: self.provider.clone(),
            endpoint: self.endpoint.clone(),
            temperature: self.temperature,
            reasoning_effort: self.reasoning_effort.clone(),
            extra: self.model_args.iter().cloned().collect(),
        })
    }

    pub fn expert_model_spec(&self) -> Option<ModelSpec> {
        let is_elsewhere = self.a2a_provider.is_some() || self.a2a_endpoint.is_some();
        let (provider, endpoint) = if is_elsewhere {
            (&self.a2a_provider, &self.a2a_endpoint)
        } else {
            (&self.provider, &self.endpoint)
        };
        Some(ModelSpec {
            model: self.a2a_model.clone()?,
            provider: provider.clone(),
            endpoint: endpoint.clone(),
            ..ModelSpec::default()
        })
    }

    pub fn services(&self, playing: &Playing, prices: Prices) -> Result<Services> {
        let client = |spec: Option<ModelSpec>, whose: &'static str| {
            spec.map(|spec| Client::new(&spec).context(whose)).transpose()
        };
        let model = client(self.model_spec(), "the agent's model")?;
        let expert_model = client(self.expert_model_spec(), "the model of --a2a-model")?;
        Ok(Services::new(model, expert_model, session::referee(&playing.judging)?, prices))
    }

    pub fn pool(
        &self,
        playing: &Playing,
        global: &Global,
        registry: &Registry,
        workers: usize,
    ) -> Result<Pool> {
        playing.patience.pool(self.pack_memory, global, registry, workers)
    }

    pub fn task(&self, playing: &Playing, casting: Casting, name: &str, scenario: Locator) -> Task {
        Task { model: self.model.clone(), ..playing.task(casting, name, scenario) }
    }
}

impl Patience {
    pub fn pool(
        &self,
        mebibytes: u32,
        global: &Global,
        registry: &Registry,
        workers: usize,
    ) -> Result<Pool> {
        let limits = WorkerLimits { time: self.limit(), memory: u64::from(mebibytes) << 20 };
        pool(global, registry, workers, limits)
    }
}

impl Playing {
    pub fn task(&self, casting: Casting, name: &str, scenario: Locator) -> Task {
        Task {
            name: name.into(),
            scenario,
            procedure: None,
            config: self.building.config.clone(),
            seed: self.building.seed,
            duration: None,
            files: None,
            settings: self.settings(),
            evaluators: self.judging.evaluators.clone(),
            soft: self.judging.fallback(),
            casting,
            model: None,
            trace: TraceForm::None,
            timeline: false,
        }
    }
}

/// Workers that have the same packs as this process.
pub fn pool(
    global: &Global,
    registry: &Registry,
    workers: usize,
    limits: WorkerLimits,
) -> Result<Pool> {
    let plugins = [registry.pinned_libraries()?, global.plugin_folders()].concat();
    let global = Global { plugins, ..global.clone() };
    let (program, args) = this_program(global.for_child("worker"))?;
    Ok(Pool::new(program, args, workers, limits))
}

fn check_agent(
    registry: &Registry,
    ComponentSpec { id, .. }: &ComponentSpec,
    has_model: bool,
) -> Result<()> {
    let needs_model =
        registry.find(group::AGENT, id)?.info.tags.iter().any(|tag| tag == NEEDS_MODEL);
    ensure!(
        has_model || !needs_model,
        "the agent `{id}` needs a model; give --model, with --provider or --endpoint"
    );
    Ok(())
}

/// The folder that `--files` names, or else the one that goes with the sources; fetched if need be.
pub fn files_folder(given: Option<&Path>, sources: &[String]) -> Result<Option<PathBuf>> {
    let implied = || sources.iter().find_map(|source| soundstage_datasets::default_files(source));
    let folder = match given.map(|path| path.to_str().ok_or(path)) {
        Some(Err(local)) => local.into(),
        Some(Ok(address)) => soundstage_datasets::files_folder(address, &Cache::downloads())?,
        None => match implied() {
            Some(address) => soundstage_datasets::files_folder(&address, &Cache::downloads())?,
            None => return Ok(None),
        },
    };
    ensure!(folder.is_dir(), "--files {}: there is no such folder", folder.display());
    Ok(Some(folder))
}
