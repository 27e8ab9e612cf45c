//! The packs, and the rules that every episode of an environment shares.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use soundstage_episode::Limits;
use soundstage_models::{Price, Prices};
use soundstage_scenarios::registry::{
    PackSource, Registry, Status, plugin_folders_in, unnamed_folders,
};
use soundstage_scenarios::suite::{SuitePath, SuiteScenario};
use soundstage_scenarios::trace::SuppliedFiles;
use soundstage_scenarios::{ScenarioFile, ScenarioSource};
use soundstage_worker::options::RunOptions;
use soundstage_worker::{Launcher, Services};

use crate::errors::raise;
use crate::sources::{self, Found};
use crate::world::{PyWorld, World};

#[derive(Deserialize)]
struct Setup {
    plugins: Vec<PathBuf>,
    /// Those that another process had found. By default, the usual folders are looked in.
    #[serde(default)]
    found: Vec<PathBuf>,
    /// The digests of libraries that were named to another process, and may lie elsewhere here.
    #[serde(default)]
    named: Vec<String>,
    builtin: bool,
    price: Option<Vec<f64>>,
    judge_price: Option<Vec<f64>>,
    user_price: Option<Vec<f64>>,
    /// The [`RunOptions`].
    #[serde(flatten)]
    options: Value,
}

#[pyclass(frozen, module = "soundstage._native")]
pub struct Host {
    registry: Arc<Registry>,
    options: RunOptions,
    services: Services,
}

impl Host {
    fn open(setup: &str, mut launcher: Launcher, own: Vec<Py<PyAny>>) -> Result<Self> {
        let Setup { plugins, mut found, named, builtin, price, judge_price, user_price, options } =
            serde_json::from_str(setup)?;
        let workspace = PathBuf::from(std::env::var_os("WORKSPACE_PATH").unwrap_or_default());
        launcher.trust.waiting_in =
            unnamed_folders(&workspace, workspace != Path::new(""), &plugins);
        launcher.trust.named.clone_from(&plugins);
        found.extend(plugin_folders_in(&workspace, &plugins));
        let built_in = if builtin { crate::BUILT_IN } else { &[] };
        let registry = Arc::new(Registry::scan_to_embed(
            own.into_iter().map(crate::own_packs::transport).collect(),
            &plugins,
            &found,
            built_in,
            launcher.scanner(false)?,
            not_named,
        )?);
        registry
            .pinned()
            .0
            .iter()
            .filter(|it| named.iter().any(|name| name == it.digest()))
            .for_each(|it| it.admit());
        let given = RunOptions::from_json(options)?.episode;
        let mut options = RunOptions::of_client("python", &given, Limits::ENDLESS);
        options.prepare(&registry, &[])?;
        let evaluators = given.judge.evaluators.iter();
        evaluators
            .chain(&given.experts.a2a_agent)
            .chain(&given.user.user)
            .for_each(|spec| admit(&registry, &spec.id));
        let files = &mut options.episode.world.files;
        // The agent may change the working folder.
        *files = files.take().map(std::path::absolute).transpose()?;
        let [agent, judge, user] =
            [price, judge_price, user_price].map(|it| it.as_deref().map(Price::of).transpose());
        let services = options.services(Prices {
            agent: agent?,
            judge: judge?,
            user: user?,
            ..Prices::default()
        })?;
        Ok(Self { registry, options, services })
    }

    fn world(
        &self,
        id: &str,
        config: Option<&str>,
        file: Option<&[u8]>,
        task: Option<&str>,
        seed: Option<u64>,
    ) -> Result<World> {
        let file = file.map(|bytes| ScenarioFile::sent(format!("scenario `{id}`"), bytes.into()));
        let source = match (file, task) {
            (Some(shared), Some(task)) => ScenarioSource::Suite(
                SuiteScenario { task: serde_json::from_str(task)?, shared }.into(),
            ),
            (Some(file), None) => ScenarioSource::File(file),
            (None, _) => {
                admit(&self.registry, id);
                ScenarioSource::Pack(id.into())
            }
        };
        let mut task = self.options.task(&format!("scenario `{id}`"), source);
        task.build.reseed(seed);
        task.build.config = config
            .filter(|_| task.source.file().is_none())
            .map(serde_json::from_str)
            .transpose()?;
        let files = SuppliedFiles::new(task.files.as_deref())?;
        let built = task.source.build(&task.name, &task.build, &*self.registry, files)?;
        // It is not built again, and its file may be large.
        task.source = ScenarioSource::Pack(id.into());
        Ok(World::new(task, built, self.registry.clone(), self.services.clone()))
    }
}

/// The program has named a pack by one of its ids.
fn admit(registry: &Registry, id: &str) {
    registry.get(id).inspect(|entry| entry.source.admit());
}

fn not_named(library: &PackSource) -> anyhow::Error {
    anyhow!(
        "{} would run in this process with all its rights; if you trust it, name it in `plugins=`",
        library.describe()
    )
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
        own: Vec<Py<PyAny>>,
    ) -> PyResult<Self> {
        let launcher =
            Launcher { args: [leading, vec!["worker".into()]].concat(), ..Launcher::of(program) };
        py.detach(|| Self::open(options, launcher, own)).map_err(raise)
    }

    /// The files that were loaded, in the order in which they win; a library with its digest.
    fn plugins(&self) -> Vec<(&str, Option<&str>)> {
        let (libraries, files) = (&self.registry.pinned().0, self.registry.reports().iter());
        let digest =
            |path: &str| Some(libraries.iter().find(|it| it.path == Some(path.into()))?.digest());
        files
            .filter(|file| file.status == Status::Loaded)
            .map(|file| (&*file.path, digest(&file.path)))
            .collect()
    }

    /// The real paths of what the packs in Python, the YAML files and these sources' suites are made of.
    fn parts(&self, sources: Vec<String>) -> PyResult<Vec<PathBuf>> {
        let packs = self.registry.entries().flat_map(|entry| &entry.source.files);
        let mut parts = BTreeSet::from_iter(packs).into_iter().cloned().collect::<Vec<_>>();
        for source in sources {
            let suite = SuitePath::find(&self.registry, &source, Path::new("")).map_err(raise)?;
            if let Some((entry, suite)) =
                suite.and_then(|it| Some((self.registry.get(&it.suite)?, it)))
            {
                parts.extend(suite.files(entry).map_err(raise)?);
            }
        }
        Ok(parts)
    }

    /// Of the libraries.
    fn digests(&self) -> Vec<&str> {
        let sources = self.registry.entries().map(|entry| &entry.source);
        let packs = sources.filter(|source| source.contents.pack.is_some());
        Vec::from_iter(packs.map(|pack| pack.digest()).collect::<BTreeSet<_>>())
    }

    fn files(&self) -> Option<&PathBuf> {
        self.options.episode.world.files.as_ref()
    }

    /// Duplicate ids, and files that were rejected.
    fn warnings(&self) -> Vec<String> {
        let reports = self.registry.reports().iter();
        let rejected = reports.filter(|file| file.status != Status::Loaded).filter_map(|file| {
            Some(format!("{} was not loaded: {}", file.path, file.error.as_ref()?))
        });
        self.registry.warnings().iter().cloned().chain(rejected).collect()
    }

    /// The scenarios that an id, a path or an address on the hub leads to, and for a suite the file
    /// that they share.
    fn find(
        &self,
        py: Python<'_>,
        source: &str,
        split: Option<&str>,
    ) -> PyResult<(Vec<Found>, Option<Vec<u8>>)> {
        py.detach(|| sources::find(&self.registry, source, split)).map_err(raise)
    }

    /// A scenario from its file, or else from its pack.
    fn build(
        &self,
        py: Python<'_>,
        id: &str,
        config: Option<&str>,
        file: Option<&[u8]>,
        task: Option<&str>,
        seed: Option<u64>,
    ) -> PyResult<PyWorld> {
        let world = py.detach(|| self.world(id, config, file, task, seed)).map_err(raise)?;
        Ok(PyWorld(Arc::new(world)))
    }
}
