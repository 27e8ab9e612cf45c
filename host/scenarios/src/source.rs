//! The one way from a name to a built world.

use std::ffi::OsString;
use std::fs::DirEntry;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use soundstage_api::Bytes;
use soundstage_api::wire::{ComponentSpec, group};
use soundstage_engine::Catalog;
use soundstage_episode::{Build, Scenario};
use soundstage_formats::digest;
use soundstage_formats::files::run_folder::is_run_folder;

use crate::are::{self, Document};
use crate::datasets::{self, is_source};
use crate::registry::{Cache, Entry, Registry};
use crate::suite::{SuitePath, SuiteScenario};
use crate::trace::SuppliedFiles;

/// What a name stands for.
pub enum Named<'a> {
    Pack(&'a Entry),
    /// A file, a folder or an address on the hub, for [`datasets::read`].
    Files(PathBuf),
    Suite(SuitePath),
}

impl<'a> Named<'a> {
    /// An id wins over a file of the same name, which can be written `./name`. A path is from `folder`.
    pub fn look_up(registry: &'a Registry, name: &str, folder: &Path) -> Result<Self> {
        if let Some(suite) = SuitePath::find(registry, name, folder)? {
            return Ok(Self::Suite(suite));
        }
        let path = if datasets::is_address(name) { name.into() } else { folder.join(name) };
        let is_path =
            Path::new(name).components().count() > 1 || is_source(&path.to_string_lossy());
        if registry.get(name).is_none() && is_path {
            return Ok(Self::Files(path));
        }
        let entry = registry.find(group::SCENARIO, name)?;
        Ok(entry.source.scenario_file().map_or(Self::Pack(entry), |file| Self::Files(file.into())))
    }
}

/// A scenario as it was when it was named. No later edit changes what is built from it, since a pack is
/// [pinned](crate::registry::Pinned) as well.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ScenarioSource {
    Pack(String),
    File(ScenarioFile),
    Suite(Box<SuiteScenario>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScenarioFile {
    /// It need not be Unicode to be sent.
    path: OsString,
    pub digest: String,
    /// `path` is then only what messages call it.
    is_sent: bool,
    /// `None` if `path` is a copy of ours, which nobody edits.
    bytes: Option<Bytes>,
}

impl ScenarioFile {
    pub fn read(path: &Path) -> Result<Self> {
        are::read_bytes(path).map(|bytes| Self { is_sent: false, ..Self::sent(path, bytes) })
    }

    /// One that is on no disk here.
    pub fn sent(name: impl Into<OsString>, bytes: Vec<u8>) -> Self {
        Self { path: name.into(), digest: digest(&bytes), is_sent: true, bytes: Some(bytes.into()) }
    }

    pub(crate) fn copy(path: PathBuf, digest: String) -> Self {
        Self { path: path.into(), digest, is_sent: false, bytes: None }
    }

    /// `None` for a copy.
    pub fn bytes(&self) -> Option<&[u8]> {
        self.bytes.as_deref()
    }

    /// For bytes that travel apart from it.
    pub fn swap_bytes(&mut self, bytes: Option<Bytes>) -> Option<Bytes> {
        std::mem::replace(&mut self.bytes, bytes)
    }

    /// As it is now.
    pub fn read_again(&self) -> Result<Self> {
        if self.is_sent { Ok(self.clone()) } else { Self::read(self.path()) }
    }

    pub fn path(&self) -> &Path {
        Path::new(&self.path)
    }

    /// The folder that it is read from, or that has its world if it is a trace in a run folder.
    pub fn folder_of_worlds(&self) -> Option<PathBuf> {
        let folder = self.path().parent().filter(|_| !self.is_sent)?;
        if self.bytes.is_none() {
            return Some(folder.into());
        }
        let folder = Path::new(".").join(folder).canonicalize().ok()?;
        let worlds = folder.with_file_name("worlds").canonicalize().ok()?;
        // A link may lead anywhere, so only a folder that looks like one of worlds will do.
        let is_world = |file: DirEntry| file.file_name().as_encoded_bytes().ends_with(b".json.gz");
        let is_fit = worlds.ends_with("worlds") || worlds.read_dir().ok()?.flatten().all(is_world);
        Some(worlds)
            .filter(|_| is_fit && (folder.ends_with("traces") || is_run_folder(&folder.join(".."))))
    }

    pub fn document(&self) -> Result<Document> {
        let document = self.document_alone()?;
        let is_linked = document.soundstage.as_ref().is_some_and(|ours| ours.world.is_some());
        ensure!(
            !(is_linked && self.is_sent),
            "{}: its world is kept in its run folder, so it must stay there",
            self.path().display()
        );
        are::with_world(document, self.path())
    }

    /// One that needs no other file. A trace of a run gets its world from beside it, or else from one of
    /// these run folders.
    pub fn with_world(&self, runs: impl FnOnce() -> Vec<PathBuf>) -> Result<Self> {
        if self.document_alone()?.soundstage.is_none_or(|ours| ours.world.is_none()) {
            return Ok(self.clone());
        }
        let in_run = |run: PathBuf| {
            Self { path: run.join("traces/trace").into(), is_sent: false, ..self.clone() }
                .document()
        };
        let found = self.document().or_else(|_| {
            runs().into_iter().find_map(|run| in_run(run).ok()).with_context(|| {
                format!(
                    "{}: it is the trace of a run, whose folder has its world; open that folder with \
                     `soundstage gui FOLDER`, and the episode from there",
                    self.path().display()
                )
            })
        });
        Ok(Self::sent(self.path.clone(), serde_json::to_vec(&found?)?))
    }

    /// Without the world that a trace in a run folder names.
    pub fn document_alone(&self) -> Result<Document> {
        let Some(bytes) = &self.bytes else { return are::read_alone(self.path()) };
        are::decode(bytes).with_context(|| self.path().display().to_string())
    }
}

/// All else that decides what is built.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BuildOptions {
    pub config: Option<Value>,
    /// By default the scenario's own, or else 0.
    pub seed: Option<u64>,
    /// In place of a file's own.
    pub duration: Option<f64>,
    /// See [`Scenario::noise`].
    pub noise: Option<u64>,
    pub evaluators: Vec<ComponentSpec>,
}

impl BuildOptions {
    /// Noise follows the seed.
    pub fn reseed(&mut self, seed: Option<u64>) {
        if let Some(seed) = seed {
            (self.seed, self.noise) = (Some(seed), self.noise.and(Some(seed)));
        }
    }

    pub fn with<'a>(&self, catalog: &'a dyn Catalog, files: Arc<SuppliedFiles>) -> Build<'a> {
        let (seed, noise, evaluators) = (self.seed, self.noise, self.evaluators.clone());
        Build { catalog, files, seed, noise, evaluators }
    }
}

/// A scenario, and what recording its episodes takes.
pub struct Built {
    pub scenario: Arc<Scenario>,
    pub files: Arc<SuppliedFiles>,
    /// What its noise is made from.
    pub augmentation: Option<Box<RawValue>>,
    world: OnceLock<WorldFile>,
}

/// An unplayed world as a scenario file.
pub struct WorldFile {
    pub digest: String,
    pub json: Box<RawValue>,
}

impl Built {
    pub fn new(
        scenario: Arc<Scenario>,
        files: Arc<SuppliedFiles>,
        augmentation: Option<Box<RawValue>>,
    ) -> Self {
        Self { scenario, files, augmentation, world: OnceLock::new() }
    }

    /// It is written once, and kept.
    pub fn world(&self) -> Result<&WorldFile> {
        match self.world.get() {
            Some(known) => Ok(known),
            None => self.write_world().map(|written| self.world.get_or_init(|| written)),
        }
    }

    pub fn write_world(&self) -> Result<WorldFile> {
        let task = self.scenario.origin.as_ref().and_then(|origin| origin.task.as_ref());
        let mut document = match self.scenario.shared.as_ref().zip(task) {
            Some((shared, task)) => Document::of_shared(&task.suite, &(shared.fetch)()?),
            None => Document::of(&self.scenario)?.0,
        };
        document.augmentation.clone_from(&self.augmentation);
        let json = serde_json::value::to_raw_value(&document)?;
        Ok(WorldFile { digest: digest(json.get()), json })
    }
}

impl ScenarioSource {
    /// The one scenario with a world that this id, path or address on the hub leads to.
    pub fn resolve(registry: &Registry, name: &str) -> Result<Self> {
        let named = Named::look_up(registry, name, Path::new(""))?;
        ensure!(
            !matches!(named, Named::Pack(entry) if entry.info.is_procedure()),
            "`{name}` is a procedure, and has no world; run it with `soundstage experiment run {name}`, \
             or check it with --dry-run there"
        );
        Self::pin(registry, &named)
    }

    pub fn pin(registry: &Registry, named: &Named) -> Result<Self> {
        Ok(match named {
            Named::Suite(path) => {
                let suite = path.read(registry, None)?;
                match &suite.select(None)?[..] {
                    [only] => Self::Suite(suite.scenario(only).into()),
                    several => bail!(
                        "{} holds {} scenarios; name one, as in '{}', or use `soundstage bench`",
                        path.path.display(),
                        suite.tasks.len(),
                        suite.address(several[0])
                    ),
                }
            }
            Named::Pack(entry) => Self::Pack(entry.info.id.clone()),
            Named::Files(path) => {
                Self::File(match path.to_str().filter(|it| datasets::is_address(it)) {
                    Some(address) => ScenarioFile::sent(address, download(address)?),
                    None => ScenarioFile::read(path)?,
                })
            }
        })
    }

    pub fn file(&self) -> Option<&ScenarioFile> {
        if let Self::File(file) = self { Some(file) } else { None }
    }

    /// What a run folder keeps as its world, if that is known before it is built.
    pub fn world_file(&self) -> Option<&ScenarioFile> {
        if let Self::Suite(scenario) = self { Some(&scenario.shared) } else { self.file() }
    }

    pub fn world_file_mut(&mut self) -> Option<&mut ScenarioFile> {
        match self {
            Self::Pack(_) => None,
            Self::File(file) => Some(file),
            Self::Suite(scenario) => Some(&mut scenario.shared),
        }
    }

    /// Of the data that it is built from. A pack's scenario has none.
    pub fn digest(&self) -> Option<&str> {
        (!matches!(self, Self::Pack(_))).then(|| self.identity())
    }

    /// The id and the tags of a suite's task, which are no part of its data.
    pub fn label(&self) -> Option<(&str, &[String])> {
        let Self::Suite(scenario) = self else { return None };
        Some((&scenario.task.id, &scenario.task.tags))
    }

    /// Equal for sources that build the same, but for their [label](Self::label).
    pub fn identity(&self) -> &str {
        match self {
            Self::Pack(id) => id,
            Self::File(file) => &file.digest,
            Self::Suite(scenario) => &scenario.task.digest,
        }
    }

    /// This runs pack code. `name` is the scenario as the user knows it.
    pub fn build(
        &self,
        name: &str,
        options: &BuildOptions,
        catalog: &dyn Catalog,
        files: SuppliedFiles,
    ) -> Result<Built> {
        let files = Arc::new(files);
        let build = options.with(catalog, files.clone());
        let config = options.config.clone().unwrap_or(json!({}));
        let (scenario, augmentation) = match self {
            Self::Pack(id) => {
                let component = catalog.component(group::SCENARIO, id)?;
                (Scenario::from_pack(&component, &config, &build)?, None)
            }
            Self::Suite(scenario) => (scenario.build(&config, &build)?, None),
            Self::File(file) => {
                ensure!(options.config.is_none(), "{name}: a scenario file takes no --config");
                let mut document = file.document()?;
                let definition = &mut document.metadata.definition;
                definition.duration = options.duration.or(definition.duration);
                let scenario = document.to_scenario(&build).with_context(|| name.to_owned())?;
                (scenario, options.noise.and(document.augmentation))
            }
        };
        Ok(Built::new(scenario.into(), files, augmentation))
    }
}

fn download(address: &str) -> Result<Vec<u8>> {
    let mut records = Vec::new();
    datasets::read(address, &Cache::downloads(), &mut |record| {
        records.push(record.bytes);
        if records.len() < 2 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    let Ok([bytes]) = <[_; 1]>::try_from(records) else {
        bail!("{address} holds several scenarios; add /SCENARIO_ID, or use `soundstage bench`")
    };
    bytes
}

/// The folder that `--files` names, or else the one that goes with the sources; fetched if need be.
pub fn files_folder(given: Option<&Path>, sources: &[String]) -> Result<Option<PathBuf>> {
    let implied = || sources.iter().find_map(|it| datasets::default_files(it)).map(PathBuf::from);
    let Some(named) = given.map(PathBuf::from).or_else(implied) else { return Ok(None) };
    let fetched = named.to_str().map(|it| datasets::files_folder(it, &Cache::downloads()));
    let folder = fetched.transpose()?.unwrap_or(named);
    ensure!(folder.is_dir(), "--files {}: there is no such folder", folder.display());
    Ok(Some(folder))
}
