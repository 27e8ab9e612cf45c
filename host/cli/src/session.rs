//! What the commands share: the registry, and the way from a name to a scenario.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use soundstage_api::Pack;
use soundstage_api::wire::{ComponentSpec, group};
use soundstage_engine::{Catalog, Component};
use soundstage_episode::{Build, Scenario};
use soundstage_scenarios::are::Document;
use soundstage_scenarios::registry::{Cache, Prober, Registry, Scanner, is_scenario_file};
use soundstage_scenarios::trace::SuppliedFiles;
use soundstage_worker::Locator;

use crate::args::{Building, Global, LogLevel};
use crate::console::Console;
use crate::invocation::this_program;

pub struct Session {
    pub console: Console,
    pub registry: Registry,
}

/// What a scenario's name led to.
pub enum Source {
    Pack(Arc<Component>),
    File(String, Box<Document>),
}

pub fn scanner(retry_rejected: bool) -> Result<Scanner> {
    let (program, args) = this_program(vec!["probe".into()])?;
    Ok(Scanner { cache: Cache::open()?, prober: Prober { program, args }, retry_rejected })
}

pub fn ensure_workspace(global: &Global) -> Result<()> {
    if let Some(folder) = &global.workspace {
        ensure!(folder.is_dir(), "--workspace {}: there is no such folder", folder.display());
    }
    Ok(())
}

impl Session {
    pub fn open(
        global: &Global,
        console: Console,
        built_in: &[Pack],
        retry_rejected: bool,
    ) -> Result<Self> {
        for folder in &global.plugins {
            ensure!(folder.exists(), "--plugins {}: there is no such folder", folder.display());
        }
        ensure_workspace(global)?;
        let folders = global.plugin_folders();
        folders.iter().for_each(|folder| {
            console.log(LogLevel::Debug, &format!("looking in {}", folder.display()))
        });
        let built_in = if global.no_builtin { &[] } else { built_in };
        let registry = Registry::scan(&folders, built_in, scanner(retry_rejected)?)?;
        for report in registry.reports() {
            let news = report
                .error
                .clone()
                .unwrap_or_else(|| format!("{} components", report.components.len()));
            console.log(LogLevel::Info, &format!("{}: {news}", report.path));
        }
        registry.warnings().iter().for_each(|warning| console.warn(warning));
        Ok(Self { console, registry })
    }

    /// An id wins over a file of the same name, which can be written `./name`.
    pub fn locate(&self, name: &str) -> Result<Locator> {
        ensure!(
            !name.starts_with("hf://"),
            "only `run` and `bench` read from the hub; `soundstage run {name} --export FILE` saves it as a file"
        );
        let (path, entry) = (Path::new(name), self.registry.get(name));
        ensure!(
            !entry.is_some_and(|entry| entry.info.is_procedure()),
            "`{name}` is a procedure, and has no world; run it with `soundstage experiment run {name}`, \
             or check it with --dry-run there"
        );
        let is_yaml = path.extension().is_some_and(|ending| ending == "yaml" || ending == "yml");
        ensure!(
            entry.is_some() || !is_yaml,
            "{name}: a scenario file is JSON; YAML is for `soundstage experiment run`, whose --dry-run \
             checks it, and for `soundstage society run`"
        );
        if entry.is_none()
            && (path.is_file() || is_scenario_file(path) || path.components().count() > 1)
        {
            return Ok(Locator::File(path.into()));
        }
        let provider = &self.registry.find(group::SCENARIO, name)?.provider;
        Ok(Locator::of(name, provider.scenario_file()))
    }

    /// Reads the scenario's file, or loads its pack.
    pub fn find(&self, name: &str) -> Result<Source> {
        Ok(match self.locate(name)? {
            Locator::File(path) => Source::File(
                path.display().to_string(),
                soundstage_scenarios::are::read_file(&path)?.into(),
            ),
            Locator::Pack(id) => Source::Pack(self.registry.component(group::SCENARIO, &id)?),
        })
    }

    pub fn builder(
        &self,
        building: &Building,
        files: &Arc<SuppliedFiles>,
        evaluators: &[ComponentSpec],
    ) -> Build<'_> {
        Build {
            catalog: &self.registry,
            files: files.clone(),
            seed: building.seed,
            noise: None,
            evaluators: evaluators.to_vec(),
        }
    }
}

impl Source {
    pub fn build(&self, building: &Building, build: &Build) -> Result<Arc<Scenario>> {
        let scenario = match self {
            Self::Pack(component) => Scenario::from_pack(
                component,
                building.config.as_ref().unwrap_or(&serde_json::json!({})),
                build,
            )?,
            Self::File(path, document) => {
                ensure!(building.config.is_none(), "{path}: a scenario file takes no --config");
                document.to_scenario(build).with_context(|| path.clone())?
            }
        };
        Ok(Arc::new(scenario))
    }
}

impl Building {
    pub fn open_files(&self) -> Result<Arc<SuppliedFiles>> {
        SuppliedFiles::new(self.files.as_deref()).map(Arc::new)
    }
}

/// The folder that `--files` names, or else the one that goes with the sources; fetched if need be.
pub fn files_folder(given: Option<&Path>, sources: &[String]) -> Result<Option<PathBuf>> {
    let implied =
        || sources.iter().find_map(|source| soundstage_scenarios::datasets::default_files(source));
    let folder = match given.map(|path| path.to_str().ok_or(path)) {
        Some(Err(local)) => local.into(),
        Some(Ok(address)) => {
            soundstage_scenarios::datasets::files_folder(address, &Cache::downloads())?
        }
        None => match implied() {
            Some(address) => {
                soundstage_scenarios::datasets::files_folder(&address, &Cache::downloads())?
            }
            None => return Ok(None),
        },
    };
    ensure!(folder.is_dir(), "--files {}: there is no such folder", folder.display());
    Ok(Some(folder))
}
