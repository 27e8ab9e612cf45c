//! The init config: who lives in a society, and where.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use soundstage_api::wire::{AgentId, Object, group};
use soundstage_engine::Catalog;
use soundstage_episode::society::{Environment, Society};
use soundstage_formats::config::{Checker, Fault, Node, Place, Schema};
use soundstage_formats::digest;
use soundstage_formats::text::read_text;

use crate::society::population;
use crate::society::request::TextFile;
use crate::society::verdict::{Check, Validation};
use crate::society::watch::Watch;

/// The largest whole number that every reader of JSON keeps exactly.
pub(crate) const MAX_ID: u64 = (1 << 53) - 1;
pub(crate) const MAX_AGENTS: usize = 20_000_000;
const MAX_CSV_BYTES: u64 = 2 << 30;

/// Gives the text of a file of profiles.
pub(crate) type ReadProfiles = dyn Fn(&Path) -> Result<String> + Send + Sync;

pub struct InitConfig {
    node: Node,
    /// What the paths in it are relative to.
    folder: PathBuf,
    read_profiles: Box<ReadProfiles>,
    file: File,
    warnings: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct File {
    #[schemars(length(min = 1))]
    env_modules: Vec<Module>,
    #[schemars(length(min = 1))]
    agents: Vec<Population>,
    seed: Option<u64>,
    #[serde(default)]
    validation: Vec<Check>,
    #[serde(default)]
    tolerated_errors: u64,
    /// AgentSociety's. No code is generated here, so it changes nothing.
    #[serde(rename = "codegen_router")]
    _codegen_router: Option<Value>,
}

#[derive(Deserialize, JsonSchema)]
struct Module {
    module_type: String,
    name: Option<String>,
    kwargs: Option<Object>,
    #[serde(default)]
    record: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Population {
    pub agent_type: String,
    #[schemars(range(max = MAX_ID))]
    pub agent_id: Option<AgentId>,
    #[schemars(range(min = 1, max = MAX_AGENTS))]
    pub count: Option<usize>,
    pub profiles: Option<PathBuf>,
    pub kwargs: Option<Object>,
    #[serde(default)]
    record: Vec<String>,
}

/// Checks a value against a type's schema, so that each fault has its line. AgentSociety ignores a key
/// that it does not know, so that is only a warning.
pub(crate) fn read<T: DeserializeOwned + JsonSchema>(
    node: &Node,
    warnings: &mut Vec<String>,
) -> Result<T> {
    let mut checker = Checker::new([]).tolerant();
    let value = checker.check(node, schemars::schema_for!(T).as_value())?;
    warnings.extend(checker.ignored.iter().map(Fault::to_string));
    Ok(serde_json::from_value(value).map_err(|error| node.fault(error.to_string()))?)
}

/// Where an item of a list was written.
pub(crate) fn place(node: &Node, list: &str, at: usize) -> Place {
    let item = node.get(list).and_then(Node::as_list).and_then(|items| items.get(at));
    item.unwrap_or(node).place.clone()
}

impl InitConfig {
    pub(crate) fn parse(file: &TextFile) -> Result<Self> {
        Self::of(file.node()?, file.path().with_file_name(""), |csv| read_text(csv, MAX_CSV_BYTES))
    }

    /// `read_profiles` is given each path under `profiles`, joined to `folder`.
    pub fn of(
        node: Node,
        folder: PathBuf,
        read_profiles: impl Fn(&Path) -> Result<String> + Send + Sync + 'static,
    ) -> Result<Self> {
        let mut warnings = Vec::new();
        let file = read(&node, &mut warnings)?;
        Ok(Self { file, warnings, node, folder, read_profiles: Box::new(read_profiles) })
    }

    /// The files of profiles that it names.
    pub(crate) fn profiles(&self) -> impl Iterator<Item = PathBuf> {
        self.file
            .agents
            .iter()
            .filter_map(|agents| Some(self.folder.join(agents.profiles.as_ref()?)))
    }

    pub(crate) fn digest(&self) -> String {
        digest(self.node.to_value().to_string())
    }

    pub(crate) fn seed(&self) -> Option<u64> {
        self.file.seed
    }

    /// Also returns warnings.
    pub(crate) fn build(
        &self,
        catalog: &dyn Catalog,
        seed: u64,
        start: f64,
        beat: &dyn Fn(),
    ) -> Result<(Society, Vec<String>)> {
        let mut environments = Vec::new();
        for (at, module) in self.file.env_modules.iter().enumerate() {
            catalog.app_class(&module.module_type).context(place(&self.node, "env_modules", at))?;
            environments.push(Environment {
                name: module.name().into(),
                class: module.module_type.clone(),
                settings: module.kwargs.clone().unwrap_or_default(),
            });
        }
        let listed = self.node.get("env_modules").unwrap_or(&self.node);
        let mut society =
            Society::new(catalog, seed, start, &environments).context(listed.place.clone())?;

        let mut builder =
            population::PopulationBuilder::new(&self.folder, &*self.read_profiles, beat);
        for (at, population) in self.file.agents.iter().enumerate() {
            let place = place(&self.node, "agents", at);
            let kind = catalog.component(group::RESIDENT, &population.agent_type);
            builder.take(population, kind.context(place.clone())?, place)?;
        }
        let warnings = [self.warnings.clone(), builder.settle(&mut society)?].concat();
        Ok((society, warnings))
    }

    pub(crate) fn watch(&self, society: &Society) -> Result<Watch> {
        let mut watch = Watch::default();
        for (at, module) in self.file.env_modules.iter().enumerate() {
            (watch.add_environment(society, module.name(), &module.record))
                .with_context(|| place(&self.node, "env_modules", at))?;
        }
        for (at, Population { agent_type, record, .. }) in self.file.agents.iter().enumerate() {
            (watch.add_agents(society, agent_type, record))
                .with_context(|| place(&self.node, "agents", at))?;
        }
        Ok(watch)
    }

    pub(crate) fn validation(
        &self,
        catalog: &dyn Catalog,
        society: &Society,
        watch: &Watch,
    ) -> Result<Validation> {
        let mut checks = Vec::new();
        for (at, check) in self.file.validation.iter().enumerate() {
            let check = unquoted(check, catalog)?;
            check.vet(catalog, society, watch).context(place(&self.node, "validation", at))?;
            checks.push(check);
        }
        Ok(Validation { checks, tolerated_errors: self.file.tolerated_errors })
    }
}

/// With the numbers that its evaluator asks for.
fn unquoted(check: &Check, catalog: &dyn Catalog) -> Result<Check> {
    let mut check = serde_json::to_value(check)?;
    if let Some(Ok(evaluator)) =
        check["evaluator"].as_str().map(|id| catalog.component(group::EVALUATOR, id))
    {
        Schema::new(&evaluator.info.config).unquote(&mut check["config"], "");
    }
    Ok(serde_json::from_value(check)?)
}

impl Module {
    fn name(&self) -> &str {
        self.name.as_ref().unwrap_or(&self.module_type)
    }
}
