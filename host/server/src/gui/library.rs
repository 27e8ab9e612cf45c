//! What there is to play: the registry and the files that were opened, read again whenever one is saved.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Result, bail};
use parking_lot::{Mutex, MutexGuard};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use soundstage_api::wire::{ComponentInfo, group};
use soundstage_check::{Checker, Finding};
use soundstage_formats::digest;
use soundstage_scenarios::registry::{Registry, Status, is_library, walk};
use soundstage_scenarios::suite::SuitePath;
use soundstage_scenarios::{BuildOptions, ScenarioFile, ScenarioSource, yaml};
use soundstage_worker::Pool;

use crate::gui::Packs;

pub struct Library {
    packs: Packs,
    /// The folder of `--files`.
    files: Option<PathBuf>,
    scan: Mutex<Scan>,
    /// By scenario, for the file as it then was. One check runs at a time.
    findings: Mutex<HashMap<String, (SourceFile, Vec<Finding>)>>,
}

/// The library as it stands.
pub struct Scan {
    pub registry: Arc<Registry>,
    opened: Vec<Opened>,
    /// The size and the time of each file that is or was part of it: a pack that no longer loads cannot
    /// name its files.
    watched: BTreeMap<PathBuf, Option<(u64, SystemTime)>>,
    /// Changes with all of that.
    pub revision: String,
}

/// What the command line named or the page sent, and no plugin folder has.
struct Opened {
    name: String,
    origin: Origin,
    scenarios: Result<Vec<(ComponentInfo, ScenarioSource)>, String>,
}

#[derive(Clone)]
enum Origin {
    File(ScenarioFile),
    Suite(SuitePath),
}

/// One version of the file that a scenario is from.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SourceFile {
    pub path: String,
    pub digest: String,
    /// A compiled pack is checked where it is built.
    pub is_checked: bool,
}

impl Library {
    pub fn new(packs: Packs, registry: Registry, files: Option<PathBuf>) -> Self {
        let (registry, opened, watched, revision) =
            (registry.into(), Vec::new(), BTreeMap::new(), String::new());
        let mut scan = Scan { registry, opened, watched, revision };
        scan.watch(found_in(&packs.folders));
        scan.note_change();
        Self { packs, files, scan: scan.into(), findings: Mutex::default() }
    }

    /// As it was last read.
    pub fn registry(&self) -> Arc<Registry> {
        self.scan.lock().registry.clone()
    }

    /// With every edit so far. Open episodes keep the packs and the files that they began with.
    pub fn current(&self) -> Result<MutexGuard<'_, Scan>> {
        self.read(false)
    }

    /// Also looks again at what was rejected, in case the cause lay outside its file.
    pub fn rescan(&self) -> Result<MutexGuard<'_, Scan>> {
        self.read(true)
    }

    fn read(&self, is_forced: bool) -> Result<MutexGuard<'_, Scan>> {
        let (Packs { folders, built_in, launcher, .. }, mut scan) = (&self.packs, self.scan.lock());
        let paths = scan.watched.keys().cloned().chain(found_in(folders));
        let watched = BTreeMap::from_iter(paths.map(stamped));
        if is_forced || watched != scan.watched {
            let registry = Registry::scan(folders, built_in, launcher.scanner(is_forced)?)?;
            for opened in &mut scan.opened {
                opened.scenarios = (opened.origin.read(&opened.name, &registry))
                    .map_err(|error| format!("{error:#}"));
            }
            (scan.registry, scan.watched) = (registry.into(), watched);
            scan.note_change();
        }
        Ok(scan)
    }

    pub fn pool(&self, registry: &Registry) -> Result<Pool> {
        Pool::new(&self.packs.launcher, registry.pinned(), 1, self.packs.limits)
    }

    pub fn open_file(&self, name: &str, file: ScenarioFile) -> Result<()> {
        self.open(name, Origin::File(file)).map(drop)
    }

    /// Returns the ids of its scenarios. `name` may be that of one in a plugin folder.
    pub fn open_suite(&self, name: &str, suite: SuitePath) -> Result<Vec<String>> {
        let registry = self.registry();
        let ids = registry.entries().map(|entry| entry.info.id.clone());
        match Vec::from_iter(ids.filter(|id| id == name || id.starts_with(&format!("{name}#")))) {
            ids if ids.is_empty() => self.open(name, Origin::Suite(suite)),
            ids => Ok(ids),
        }
    }

    fn open(&self, name: &str, origin: Origin) -> Result<Vec<String>> {
        let mut scan = self.scan.lock();
        let scenarios = origin.read(name, &scan.registry)?;
        let ids = scenarios.iter().map(|(info, _)| info.id.clone()).collect();
        scan.opened.retain(|earlier| earlier.name != name);
        scan.opened.push(Opened { name: name.into(), origin, scenarios: Ok(scenarios) });
        scan.note_change();
        Ok(ids)
    }

    /// What `check` finds in each of these that is from a file which is checked.
    pub fn check(&self, ids: &[String]) -> Result<BTreeMap<String, Vec<Finding>>> {
        let mut known = self.findings.lock();
        let scan = self.current()?;
        let files = ids.iter().filter_map(|id| Some((id, scan.file_of(id)?)));
        let files = Vec::from_iter(files.filter(|(_, file)| file.is_checked));
        let is_new = |(id, file): &&(_, _)| known.get(*id).is_none_or(|(then, _)| then != file);
        let new = Vec::from_iter(files.iter().filter(is_new));
        let subject = |id: &String| (id.clone(), scan.opened(id).map(|(_, it)| it.clone()));
        let subjects = Vec::from_iter(new.iter().map(|(id, _)| subject(id)));
        let registry = scan.registry.clone();
        drop(scan);

        let checker = Checker {
            registry: &registry,
            pool: self.pool(&registry)?,
            time_limit: self.packs.limits.time,
            build: BuildOptions::default(),
            files: self.files.clone(),
        };
        for ((id, file), findings) in new.into_iter().zip(checker.check(&subjects)?) {
            known.insert((*id).clone(), (file.clone(), findings));
        }
        Ok(files.iter().map(|(id, _)| ((*id).clone(), known[*id].1.clone())).collect())
    }
}

impl Scan {
    /// The page names scenarios, and never paths.
    pub fn locate(&self, id: &str) -> Result<ScenarioSource> {
        if let Some((_, source)) = self.opened(id) {
            return Ok(source.clone());
        }
        let is_its = |opened: &&Opened| opened.name == id;
        if let Some(Opened { scenarios: Err(why), .. }) = self.opened.iter().find(is_its) {
            bail!("{why}");
        }
        self.registry.find(group::SCENARIO, id)?;
        ScenarioSource::resolve(&self.registry, id)
    }

    /// `None` for one that is built in.
    pub fn file_of(&self, id: &str) -> Option<SourceFile> {
        let (path, digest) = match self.opened(id) {
            Some((opened, source)) => (opened.origin.path(), source.identity()),
            None => {
                let source = &self.registry.get(id)?.source;
                (source.path.as_deref()?, source.digest())
            }
        };
        let is_checked = !is_library(path);
        Some(SourceFile { path: path.display().to_string(), digest: digest.into(), is_checked })
    }

    /// Why the file at this path gives no scenarios.
    pub fn error_of(&self, path: &str) -> Option<String> {
        let opened = self.opened.iter().find(|it| it.origin.path() == Path::new(path));
        let report = || self.registry.reports().iter().find(|it| it.path == path)?.error.clone();
        opened.map_or_else(report, |opened| opened.scenarios.as_ref().err().cloned())
    }

    /// All components, with the pack and the file of each.
    pub fn components(&self) -> Vec<Value> {
        let opened = self.opened.iter().flat_map(|opened| {
            let file = opened.origin.path().file_name().unwrap_or_default().to_string_lossy();
            opened.scenarios.iter().flatten().map(move |(info, _)| (info, file.to_string()))
        });
        let registered = self.registry.infos().filter(|info| self.opened(&info.id).is_none());
        let registered = registered.map(|info| {
            let entry = self.registry.get(&info.id);
            (info, entry.map_or("soundstage".into(), |entry| entry.source.name()))
        });
        let describe = |(info, pack): (&ComponentInfo, String)| {
            let (mut component, file) = (json!(info), self.file_of(&info.id));
            component["pack"] = pack.into();
            component["built_in"] = file.is_none().into();
            component["is_checked"] = file.is_some_and(|file| file.is_checked).into();
            component
        };
        opened.chain(registered).map(describe).collect()
    }

    /// What became of each file.
    pub fn packs(&self) -> Vec<Value> {
        let opened = self.opened.iter().map(|Opened { origin, scenarios, .. }| {
            json!({
                "path": origin.path().display().to_string(),
                "status": if scenarios.is_ok() { Status::Loaded } else { Status::Rejected },
                "error": scenarios.as_ref().err(),
                "components": Vec::from_iter(scenarios.iter().flatten().map(|(info, _)| &info.id)),
            })
        });
        opened.chain(self.registry.reports().iter().map(|report| json!(report))).collect()
    }

    fn opened(&self, id: &str) -> Option<(&Opened, &ScenarioSource)> {
        self.opened.iter().find_map(|opened| {
            let (_, source) = opened.scenarios.iter().flatten().find(|(info, _)| info.id == id)?;
            Some((opened, source))
        })
    }

    fn watch(&mut self, paths: Vec<PathBuf>) {
        let new = paths.into_iter().filter(|path| !self.watched.contains_key(path));
        self.watched.extend(Vec::from_iter(new.map(stamped)));
    }

    fn note_change(&mut self) {
        let mut sources = Vec::from_iter(self.registry.entries().map(|entry| &entry.source));
        sources.dedup_by(|a, b| Arc::ptr_eq(a, b));
        let registered = sources.into_iter().flat_map(|source| source.files.clone());
        let opened = self.opened.iter().flat_map(|opened| opened.origin.files());
        self.watch(registered.chain(opened).collect());
        self.revision = digest(format!("{} {:?}", self.revision, self.watched));
    }
}

impl Origin {
    fn path(&self) -> &Path {
        match self {
            Self::File(file) => file.path(),
            Self::Suite(suite) => &suite.path,
        }
    }

    fn files(&self) -> Vec<PathBuf> {
        let parts = yaml::is_yaml(self.path()).then(|| yaml::files_of(self.path()).ok());
        parts.flatten().into_iter().flatten().chain([self.path().into()]).collect()
    }

    fn read(
        &self,
        name: &str,
        registry: &Registry,
    ) -> Result<Vec<(ComponentInfo, ScenarioSource)>> {
        let info = |id: &str, summary: &str, tags: &[String]| ComponentInfo {
            id: id.into(),
            group: group::SCENARIO.into(),
            summary: summary.into(),
            tags: tags.into(),
            ..ComponentInfo::default()
        };
        Ok(match self {
            Self::File(file) => {
                let file = file.read_again()?;
                let tags = file.document_alone()?.metadata.definition.tags;
                vec![(info(name, "A file that you opened.", &tags), ScenarioSource::File(file))]
            }
            Self::Suite(path) => {
                let suite = path.read(registry, None)?;
                let config = &registry.find(group::SUITE, &path.suite)?.info.config;
                let scenarios = suite.select(None)?.into_iter().map(|task| suite.scenario(task));
                Vec::from_iter(scenarios.map(|it| {
                    let info = info(&it.task.id, &it.task.summary, &it.task.tags);
                    (
                        ComponentInfo { config: config.clone(), ..info },
                        ScenarioSource::Suite(it.into()),
                    )
                }))
            }
        })
    }
}

fn found_in(folders: &[PathBuf]) -> Vec<PathBuf> {
    folders.iter().flat_map(|folder| walk(folder)).map(|(path, _)| path).collect()
}

fn stamped(path: PathBuf) -> (PathBuf, Option<(u64, SystemTime)>) {
    let stamp = path.metadata().ok().and_then(|about| Some((about.len(), about.modified().ok()?)));
    (path, stamp)
}
