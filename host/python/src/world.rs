//! A built scenario, from which any number of episodes start.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use pyo3::prelude::*;
use soundstage_api::model::ToolSpec;
use soundstage_engine::Json;
use soundstage_episode::Demonstration;
use soundstage_formats::digest;
use soundstage_models::ToolNames;
use soundstage_scenarios::Built;
use soundstage_scenarios::registry::Registry;
use soundstage_worker::{Services, Task};

use crate::episode::PyEpisode;
use crate::errors::raise;
use crate::inputs::{SavedInputs, SharedInputs};
use crate::saved;
use crate::state::State;

pub struct World {
    pub task: Task,
    pub built: Built,
    pub registry: Arc<Registry>,
    pub services: Services,
    /// The version and the build of each library whose code it runs, by the pack's name. Built-in packs
    /// are left out, as each release would otherwise refuse the states of the last.
    pub packs: BTreeMap<String, String>,
    tools: OnceLock<Tools>,
    oracle: OnceLock<Demonstration>,
    digest: OnceLock<String>,
    fingerprint: OnceLock<String>,
}

/// The agent's tools, under names that every model provider takes.
struct Tools {
    specs: Vec<ToolSpec>,
    /// For each name that had to be changed, the true one.
    originals: HashMap<String, String>,
}

impl World {
    pub fn new(task: Task, built: Built, registry: Arc<Registry>, services: Services) -> Self {
        let scenario = &built.scenario;
        let (apps, plan) = (scenario.world().apps(), scenario.world().plan());
        let evaluators = plan.evaluators.iter().chain(&scenario.added_evaluators);
        let components = (apps.members.iter().map(|app| app.class.id()))
            .chain(evaluators.map(|evaluator| &*evaluator.id))
            .chain(task.rules.user.component.as_ref().or(plan.user()).map(|user| &*user.id))
            .chain(
                scenario
                    .origin
                    .as_ref()
                    .map(|it| it.task.as_ref().map_or(&*scenario.id, |task| &task.suite)),
            );
        let packs = components.filter_map(|id| {
            let source = &registry.get(id)?.source;
            let (pack, build) = (source.contents.pack.as_ref()?, source.digest().get(..12)?);
            Some((pack.name.clone(), format!("{} (build {build})", pack.version)))
        });
        let (packs, (tools, oracle, digest, fingerprint)) = (packs.collect(), Default::default());
        Self { task, built, registry, services, packs, tools, oracle, digest, fingerprint }
    }

    fn tools(&self) -> &Tools {
        self.tools.get_or_init(|| {
            let mut specs = self.task.rules.toolbox(&self.built.scenario).specs();
            specs.retain(|spec| !spec.is_implied);
            let (names, mut originals) = (ToolNames::of(&specs), HashMap::new());
            let renamed = specs.iter().cloned().map(|mut spec| {
                let name = names.on_wire(&spec.name);
                if name != spec.name {
                    originals.insert(name.clone(), std::mem::replace(&mut spec.name, name));
                }
                spec
            });
            Tools { specs: renamed.collect(), originals }
        })
    }

    pub fn oracle(&self) -> &Demonstration {
        self.oracle.get_or_init(|| Demonstration::of_oracle(&self.built.scenario))
    }

    pub fn offered_name<'a>(&'a self, tool: &'a str) -> &'a str {
        let renamed = self.tools().originals.iter().find(|(_, original)| *original == tool);
        renamed.map_or(tool, |(name, _)| name)
    }

    pub fn true_name<'a>(&'a self, tool: &'a str) -> &'a str {
        self.tools().originals.get(tool).map_or(tool, String::as_str)
    }

    /// The unplayed world as a scenario file.
    pub fn text(&self) -> Result<String> {
        Ok(self.built.write_world()?.json.get().into())
    }

    /// That of [`Self::text`].
    pub fn digest(&self) -> Result<&str> {
        if let Some(known) = self.digest.get() {
            return Ok(known);
        }
        let text = self.text()?;
        Ok(self.digest.get_or_init(|| digest(text)))
    }

    /// A digest of the apps' data and the events. It has no version in it, and so outlasts a release.
    pub fn fingerprint(&self) -> Result<&str> {
        if let Some(known) = self.fingerprint.get() {
            return Ok(known);
        }
        let (world, plan) = (self.built.scenario.world(), self.built.scenario.world().plan());
        let mut text = Json::of(&(plan.start, plan.to_spec(world.apps()).events)).to_string();
        for (at, app) in world.apps().members.iter().enumerate() {
            text.extend([&app.name, world.saved_state(at)?.text()]);
        }
        text.extend(
            self.built.scenario.origin.iter().flat_map(|it| &it.task).map(|task| task.data.text()),
        );
        Ok(self.fingerprint.get_or_init(|| digest(text)))
    }
}

#[pyclass(frozen, name = "World", module = "soundstage._native")]
pub struct PyWorld(pub Arc<World>);

#[pymethods]
impl PyWorld {
    #[getter]
    fn seed(&self) -> u64 {
        self.0.built.scenario.seed
    }

    fn tools(&self) -> String {
        Json::of(&self.0.tools().specs).to_string()
    }

    #[getter]
    fn instructions(&self) -> Option<&str> {
        self.0.built.scenario.world().plan().instructions.as_deref()
    }

    /// A user's model may speak first.
    fn start(&self, py: Python<'_>) -> PyResult<PyEpisode> {
        let inputs = SharedInputs::new(&self.0.services, SavedInputs::default());
        let (may_block, start) = (inputs.may_block(), || State::start(self.0.clone(), inputs));
        if may_block { py.detach(start) } else { start() }
            .map(|it| PyEpisode(it.into()))
            .map_err(raise)
    }

    /// The states that [`PyEpisode::save`] leads through: all of them, or only the last.
    fn resume(&self, py: Python<'_>, saved: &str, all: bool) -> PyResult<Vec<PyEpisode>> {
        let states = py.detach(|| saved::resume(&self.0, saved, all))?;
        Ok(states.into_iter().map(|it| PyEpisode(it.into())).collect())
    }
}
