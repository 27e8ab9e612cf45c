//! The packs, and the rules that every episode of an environment shares.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use pyo3::prelude::*;
use serde::Deserialize;
use soundstage_api::wire::{ComponentSpec, group};
use soundstage_engine::Catalog;
use soundstage_episode::{Build, Scenario, Settings};
use soundstage_models::judge::{Fallback, Referee};
use soundstage_models::{Client, ModelSpec};
use soundstage_scenarios::registry::{Cache, Prober, Registry, Scanner, Status, plugin_folders};
use soundstage_scenarios::trace::SuppliedFiles;

use crate::errors::raise;
use crate::sources::{self, Found};
use crate::world::{PyWorld, World};

#[derive(Deserialize)]
struct Options {
    plugins: Vec<PathBuf>,
    builtin: bool,
    files: Option<String>,
    #[serde(flatten)]
    settings: Settings,
    evaluators: Vec<ComponentSpec>,
    soft: Fallback,
    judge: Option<JudgeModel>,
}

#[derive(Deserialize)]
struct JudgeModel {
    #[serde(flatten)]
    spec: ModelSpec,
    votes: u32,
}

pub struct Rules {
    pub settings: Settings,
    pub soft: Fallback,
    pub referee: Referee,
}

#[pyclass(frozen, module = "soundstage._native")]
pub struct Host {
    registry: Registry,
    files: Option<PathBuf>,
    evaluators: Vec<ComponentSpec>,
    rules: Arc<Rules>,
}

impl Host {
    fn open(options: &str, prober: Prober) -> Result<Self> {
        let Options { plugins, builtin, files, settings, evaluators, soft, judge } =
            serde_json::from_str(options)?;
        let scanner = Scanner { cache: Cache::open()?, prober, retry_rejected: false };
        let built_in = if builtin { crate::BUILT_IN } else { &[] };
        let registry = Registry::scan(&plugin_folders(&plugins), built_in, scanner)?;
        for evaluator in &evaluators {
            registry.find(group::EVALUATOR, &evaluator.id)?;
        }
        let fetch = |address: String| {
            let folder =
                soundstage_scenarios::datasets::files_folder(&address, &Cache::downloads())?;
            ensure!(folder.is_dir(), "files={address:?}: there is no such folder");
            Ok(std::path::absolute(folder)?)
        };
        let votes = judge.as_ref().map_or(1, |judge| judge.votes);
        let model = judge.map(|judge| Client::new(&judge.spec).context("the judge model"));
        let referee = Referee::new(model.transpose()?, votes, soft);
        let rules = Arc::new(Rules { settings, soft, referee });
        Ok(Self { registry, files: files.map(fetch).transpose()?, evaluators, rules })
    }

    fn world(
        &self,
        id: &str,
        config: &str,
        file: Option<&[u8]>,
        seed: Option<u64>,
    ) -> Result<World> {
        let files = Arc::new(SuppliedFiles::new(self.files.as_deref())?);
        let build = Build {
            catalog: &self.registry,
            files: files.clone(),
            seed,
            noise: None,
            evaluators: self.evaluators.clone(),
        };
        let scenario = match file {
            Some(bytes) => (soundstage_scenarios::are::decode(bytes))
                .and_then(|document| document.to_scenario(&build))
                .with_context(|| format!("scenario `{id}`"))?,
            None => Scenario::from_pack(
                &self.registry.component(group::SCENARIO, id)?,
                &serde_json::from_str(config)?,
                &build,
            )?,
        };
        Ok(World::new(scenario, &self.registry, files, self.rules.clone()))
    }
}

#[pymethods]
impl Host {
    /// `program leading...` is the `soundstage` command, which probes new libraries.
    #[new]
    fn new(
        py: Python<'_>,
        options: &str,
        program: PathBuf,
        leading: Vec<OsString>,
    ) -> PyResult<Self> {
        let prober = Prober { program, args: [leading, vec!["probe".into()]].concat() };
        py.detach(|| Self::open(options, prober)).map_err(raise)
    }

    /// The files that were loaded, in the order in which they win, and whether each is a library.
    fn plugins(&self) -> Vec<(&str, bool)> {
        let loaded = self.registry.reports().iter().filter(|file| file.status == Status::Loaded);
        loaded.map(|file| (&*file.path, file.version.is_some())).collect()
    }

    /// Of the libraries.
    fn digests(&self) -> Vec<&str> {
        let providers = self.registry.entries().map(|entry| &entry.provider);
        let packs = providers.filter(|provider| provider.pack.is_some());
        Vec::from_iter(packs.map(|pack| pack.digest()).collect::<BTreeSet<_>>())
    }

    fn files(&self) -> Option<&PathBuf> {
        self.files.as_ref()
    }

    /// Duplicate ids, and files that were rejected.
    fn warnings(&self) -> Vec<String> {
        let reports = self.registry.reports().iter();
        let rejected = reports.filter(|file| file.status == Status::Rejected).filter_map(|file| {
            Some(format!("{} was not loaded: {}", file.path, file.error.as_ref()?))
        });
        self.registry.warnings().iter().cloned().chain(rejected).collect()
    }

    /// The scenarios that an id, a path or an address on the hub leads to.
    fn find(&self, py: Python<'_>, source: &str) -> PyResult<Vec<Found>> {
        py.detach(|| sources::find(&self.registry, source)).map_err(raise)
    }

    /// A scenario from its file, or else from its pack.
    fn build(
        &self,
        py: Python<'_>,
        id: &str,
        config: Option<&str>,
        file: Option<&[u8]>,
        seed: Option<u64>,
    ) -> PyResult<PyWorld> {
        let config = config.unwrap_or("{}");
        let world = py.detach(|| self.world(id, config, file, seed)).map_err(raise)?;
        Ok(PyWorld(Arc::new(world)))
    }
}
