use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use soundstage_api::wire::{ComponentSpec, PackInfo, SuitePart, group};
use soundstage_engine::{
    Broke, Catalog, Component, Evaluator, FileSource, Json, PlayedBy, Setup, World, WorldRules,
};
use soundstage_formats::config::Schema;

use crate::judge::Rubric;
use crate::{ToolRenaming, Toolbox};

/// A built scenario: an unplayed world, and what judges it. Any number of episodes can start from it.
pub struct Scenario {
    pub id: String,
    pub tags: Vec<String>,
    pub seed: u64,
    /// Absent for a scenario that was only ever a file.
    pub origin: Option<Origin>,
    /// The evaluators that the user added to the scenario's own.
    pub added_evaluators: Vec<ComponentSpec>,
    /// The seed of the calls that fail and of the stray events, if there are to be any.
    pub noise: Option<u64>,
    /// Under noise, what its file has the agent see of its tools.
    pub renaming: ToolRenaming,
    /// For a task of a suite.
    pub shared: Option<SharedData>,
    world: World,
    toolbox: OnceLock<Toolbox>,
    pub(crate) evaluators: Vec<Evaluator>,
    users_toolbox: OnceLock<Toolbox>,
    reference: OnceLock<World>,
    rubric: OnceLock<Rubric>,
}

/// With the id and the seed, all that it takes to build a pack's scenario again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub pack: PackInfo,
    pub config: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<TaskOrigin>,
}

/// What a suite has read for one of its scenarios.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskOrigin {
    /// The component's id.
    pub suite: String,
    pub data: Json,
}

/// What a suite has read for all of them. It may be large, and is fetched only when it is needed.
#[derive(Clone)]
pub struct SharedData {
    pub digest: String,
    pub fetch: Arc<dyn Fn() -> Result<Json> + Send + Sync>,
}

/// What any scenario is built with.
#[derive(Clone)]
pub struct Build<'a> {
    pub catalog: &'a dyn Catalog,
    pub files: Arc<dyn FileSource>,
    /// By default the scenario's own, or else 0.
    pub seed: Option<u64>,
    /// See [`Scenario::noise`].
    pub noise: Option<u64>,
    pub evaluators: Vec<ComponentSpec>,
}

impl Build<'_> {
    pub fn setup(&self, id: &str, seed: u64) -> Setup<'_> {
        Setup::new(self.catalog, self.files.clone(), id, seed)
    }
}

impl Scenario {
    pub fn new(
        id: String,
        tags: Vec<String>,
        seed: u64,
        world: World,
        build: &Build,
    ) -> Result<Self> {
        let evaluators = world.plan().evaluators.iter().chain(&build.evaluators).map(
            |ComponentSpec { id, config }| {
                let component = build.catalog.component(group::EVALUATOR, id)?;
                world
                    .evaluator(component, &config.to_string())
                    .with_context(|| format!("evaluator `{id}`"))
            },
        );
        let (evaluators, added_evaluators) =
            (evaluators.collect::<Result<_>>()?, build.evaluators.clone());
        Ok(Self {
            id,
            tags,
            seed,
            origin: None,
            added_evaluators,
            noise: build.noise,
            renaming: ToolRenaming::default(),
            world,
            toolbox: OnceLock::new(),
            evaluators,
            shared: None,
            users_toolbox: OnceLock::new(),
            reference: OnceLock::new(),
            rubric: OnceLock::new(),
        })
    }

    pub fn from_pack(component: &Arc<Component>, config: &Value, build: &Build) -> Result<Self> {
        let (info, seed) = (&component.info, build.seed.unwrap_or(0));
        let mut config = config.clone();
        Schema::new(&info.config).unquote(&mut config, "");
        let origin =
            Some(Origin { pack: component.pack.clone(), config: config.clone(), task: None });
        (build.setup(&info.id, seed).with_scenario(component, &config.to_string()))
            .and_then(|world| Self::new(info.id.clone(), info.tags.clone(), seed, world, build))
            .map(|scenario| Self { origin, ..scenario })
            .map_err(|error| in_scenario(error, &info.id))
    }

    pub fn from_suite(
        (id, tags): (&str, &[String]),
        task: &TaskOrigin,
        shared: SharedData,
        config: &Value,
        build: &Build,
    ) -> Result<Self> {
        let (suite, seed) =
            (build.catalog.component(group::SUITE, &task.suite)?, build.seed.unwrap_or(0));
        let mut config = config.clone();
        Schema::new(&suite.info.config).unquote(&mut config, "");
        let part = SuitePart::Scenario {
            shared: shared.digest.clone(),
            task: RawValue::from_string(task.data.text().into())?,
            config: config.clone(),
        };
        let origin = Some(Origin { pack: suite.pack.clone(), config, task: Some(task.clone()) });
        (build.setup(id, seed).with_task(&suite, &part, &*shared.fetch))
            .and_then(|world| Self::new(id.into(), tags.into(), seed, world, build))
            .map(|scenario| Self { origin, shared: Some(shared), ..scenario })
            .map_err(|error| in_scenario(error, id))
    }

    /// The world before play.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The agent's tools where there are no experts, which all such episodes share.
    pub fn toolbox(&self) -> &Toolbox {
        self.toolbox.get_or_init(|| Toolbox::of_agent(self, 0.0, false))
    }

    pub(crate) fn users_toolbox(&self) -> &Toolbox {
        self.users_toolbox.get_or_init(|| Toolbox::of_user(self))
    }

    /// Whether the log is all that a verdict needs.
    pub fn is_judged_by_oracle_alone(&self) -> bool {
        let plan = self.world.plan();
        plan.judged_by_oracle
            && !plan.validates
            && !plan.judged_by_state
            && !plan.judges_words()
            && self.evaluators.is_empty()
            && plan.events.iter().all(|event| event.watch().is_none())
    }

    pub fn rubric(&self) -> &Rubric {
        self.rubric.get_or_init(|| Rubric::new(&self.world, self.reference().clone()))
    }

    /// The oracle's run. It plays once, the first time that this is needed.
    pub fn reference(&self) -> &World {
        self.reference.get_or_init(|| {
            let mut reference = self
                .world
                .begin(WorldRules { played_by: PlayedBy::Oracle, ..WorldRules::default() });
            reference.play_out();
            reference
        })
    }
}

/// A pack that broke has named the place already.
fn in_scenario(error: anyhow::Error, id: &str) -> anyhow::Error {
    if error.is::<Broke>() { error } else { error.context(format!("scenario `{id}`")) }
}
