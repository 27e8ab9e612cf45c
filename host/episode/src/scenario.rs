use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use soundstage_api::wire::{ComponentSpec, PackInfo, group};
use soundstage_engine::{
    Broke, Catalog, Component, Evaluator, FileSource, PlayedBy, Setup, World, WorldRules,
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
    world: World,
    toolbox: OnceLock<Toolbox>,
    pub(crate) evaluators: Vec<Evaluator>,
    rubric: OnceLock<Rubric>,
}

/// With the id and the seed, all that it takes to build a pack's scenario again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub pack: PackInfo,
    pub config: Value,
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
            rubric: OnceLock::new(),
        })
    }

    pub fn from_pack(component: &Arc<Component>, config: &Value, build: &Build) -> Result<Self> {
        let (info, seed) = (&component.info, build.seed.unwrap_or(0));
        let mut config = config.clone();
        Schema::new(&info.config).unquote(&mut config, "");
        let origin = Some(Origin { pack: component.pack.clone(), config: config.clone() });
        (build.setup(&info.id, seed).with_scenario(component, &config.to_string()))
            .and_then(|world| Self::new(info.id.clone(), info.tags.clone(), seed, world, build))
            .map(|scenario| Self { origin, ..scenario })
            // A pack that broke has named the place already.
            .map_err(|error| match error.is::<Broke>() {
                true => error,
                false => error.context(format!("scenario `{}`", info.id)),
            })
    }

    /// The world before play.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The agent's tools where there are no experts, which all such episodes share.
    pub fn toolbox(&self) -> &Toolbox {
        self.toolbox.get_or_init(|| Toolbox::of_agent(self, 0.0, false))
    }

    /// Whether the log is all that a verdict needs.
    pub fn is_judged_by_oracle_alone(&self) -> bool {
        let plan = self.world.plan();
        plan.judged_by_oracle
            && !plan.validates
            && self.evaluators.is_empty()
            && plan.events.iter().all(|event| event.watch().is_none())
    }

    /// The oracle plays once, the first time that this is needed.
    pub fn rubric(&self) -> &Rubric {
        self.rubric.get_or_init(|| {
            let mut reference =
                self.world.begin(WorldRules { driver: PlayedBy::Oracle, ..WorldRules::default() });
            reference.play_out();
            Rubric::new(&self.world, reference)
        })
    }
}
