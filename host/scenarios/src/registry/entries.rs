//! All components from all sources, by id.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};

use anyhow::{Result, anyhow, bail, ensure};
use soundstage_api::wire::{ComponentInfo, group};
use soundstage_api::{Pack, suggest};
use soundstage_engine::{AppClass, Broke, Catalog, Component};
use soundstage_episode::Agent;

use crate::registry::{
    FileReport, PackSource, Pinned, PinnedLibrary, Scanner, Status, library, walk,
};

#[derive(Default)]
pub struct Registry {
    entries: BTreeMap<String, Entry>,
    reports: Vec<FileReport>,
    warnings: Vec<String>,
    pinned: Pinned,
}

pub struct Entry {
    pub info: ComponentInfo,
    pub source: Arc<PackSource>,
    class: OnceLock<Arc<AppClass>>,
}

impl Registry {
    /// Of two components with one id, the earlier folder's wins, and built-in packs come last.
    pub fn scan(folders: &[PathBuf], built_in: &[Pack], scanner: Scanner) -> Result<Self> {
        let mut seen = HashSet::new();
        let found = folders.iter().flat_map(|folder| walk(folder));
        let (reachable, unreachable): (Vec<_>, Vec<_>) = found
            .filter(|(path, _)| seen.insert(std::path::absolute(path).ok()))
            .partition(|(_, error)| error.is_none());
        let paths: Vec<PathBuf> = reachable.into_iter().map(|(path, _)| path).collect();
        let findings = scanner.examine_all(&paths)?;

        let (mut registry, cache) = (Self::default(), Some(Arc::new(scanner.cache)));
        let mut firsts = HashMap::new();
        for (path, finding) in paths.iter().zip(findings) {
            let report = match finding {
                Ok((digest, contents)) => match firsts.get(&digest) {
                    Some(first) => registry.copy_report(*first, path),
                    None => {
                        firsts.insert(digest.clone(), registry.reports.len());
                        let source = PackSource::of_file(path.clone(), digest, contents);
                        registry.add_file(path, PackSource { cache: cache.clone(), ..source })
                    }
                },
                Err(error) => FileReport::new(path, Status::Rejected, Some(format!("{error:#}"))),
            };
            registry.reports.push(report);
        }
        let unreachable = unreachable
            .into_iter()
            .map(|(path, error)| FileReport::new(&path, Status::Rejected, error));
        registry.reports.extend(unreachable);
        registry.with_built_in(built_in)
    }

    /// The packs of another process's scan.
    pub fn of_pinned(libraries: Vec<PinnedLibrary>, built_in: &[Pack]) -> Result<Self> {
        let mut registry = Self::default();
        for PinnedLibrary { copy, path, digest, contents } in libraries {
            let held = File::open(&copy).ok().map(|file| (copy.into(), file)).into();
            registry.add(PackSource { held, ..PackSource::of_file(path.into(), digest, contents) });
        }
        registry.with_built_in(built_in)
    }

    fn with_built_in(mut self, packs: &[Pack]) -> Result<Self> {
        for pack in packs {
            let loaded = library::register(|registry| pack.register_with(registry))?;
            let (pack, components) = (Some(loaded.info.clone()), loaded.infos());
            self.add(PackSource {
                pack,
                components,
                loaded: Ok(loaded).into(),
                ..PackSource::default()
            });
        }
        Ok(self)
    }

    fn copy_report(&self, first: usize, path: &Path) -> FileReport {
        let first = &self.reports[first];
        FileReport {
            path: path.display().to_string(),
            components: Vec::new(),
            copy_of: Some(first.path.clone()),
            ..first.clone()
        }
    }

    fn add_file(&mut self, path: &Path, source: PackSource) -> FileReport {
        let (name, version) =
            (Some(source.name()), source.pack.as_ref().map(|pack| pack.version.clone()));
        let (components, clashes) = self.add(source);
        let status = if components.is_empty() && !clashes.is_empty() {
            Status::Rejected
        } else {
            Status::Loaded
        };
        let error =
            (!clashes.is_empty()).then(|| format!("{}; rename or remove one", clashes.join("; ")));
        FileReport { name, version, components, ..FileReport::new(path, status, error) }
    }

    /// Returns the ids that were free, and a message for each source that has some of the others.
    fn add(&mut self, source: PackSource) -> (Vec<String>, Vec<String>) {
        const MAX_NAMED: usize = 3;
        let source = Arc::new(source);
        if source.pack.is_some() && source.path.is_some() {
            self.pinned.0.push(source.clone());
        }
        let (mut added, mut lost) = (Vec::new(), BTreeMap::<String, Vec<String>>::new());
        for info in source.components.iter().cloned() {
            match self.entries.get(&info.id) {
                Some(winner) => {
                    lost.entry(winner.source.describe()).or_default().push(format!("`{}`", info.id))
                }
                None => {
                    added.push(info.id.clone());
                    self.entries.insert(
                        info.id.clone(),
                        Entry { info, source: source.clone(), class: OnceLock::new() },
                    );
                }
            }
        }
        let clashes: Vec<String> = (lost.into_iter())
            .map(|(winner, ids)| {
                let mut named = ids[..ids.len().min(MAX_NAMED)].join(", ");
                if ids.len() > MAX_NAMED {
                    named += &format!(" and {} more", ids.len() - MAX_NAMED);
                }
                format!("duplicate id {named}: {winner} is used, not {}", source.describe())
            })
            .collect();
        self.warnings.extend(clashes.iter().cloned());
        (added, clashes)
    }

    /// In the order of their ids.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values()
    }

    /// Those of the entries, and of the agents that the host plays itself.
    pub fn infos(&self) -> impl Iterator<Item = &ComponentInfo> {
        static NATIVE: LazyLock<[ComponentInfo; 2]> = LazyLock::new(|| {
            Agent::NATIVE.map(|(id, summary)| {
                let (id, group, summary) = (id.into(), group::AGENT.into(), summary.into());
                ComponentInfo { id, group, summary, ..ComponentInfo::default() }
            })
        });
        self.entries().map(|entry| &entry.info).chain(&*NATIVE)
    }

    pub fn get(&self, id: &str) -> Option<&Entry> {
        self.entries.get(id)
    }

    /// One for each file that was looked at.
    pub fn reports(&self) -> &[FileReport] {
        &self.reports
    }

    /// One for each pair of sources that share an id.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    pub fn pinned(&self) -> &Pinned {
        &self.pinned
    }

    pub fn rejected(&self) -> usize {
        self.reports.iter().filter(|report| report.status == Status::Rejected).count()
    }

    /// The component with this id in this group, or an error that suggests the nearest.
    pub fn find(&self, group: &str, id: &str) -> Result<&Entry> {
        match self.get(id) {
            Some(entry) if entry.info.group == group => Ok(entry),
            Some(Entry { info, .. }) => {
                bail!("`{id}` is in the group `{}`, not `{group}`", info.group)
            }
            None => {
                let nearest = |is_in_group: bool| {
                    let among =
                        self.entries().filter(|its| (its.info.group == group) == is_in_group);
                    self.get(suggest::nearest(id, among.map(|its| its.info.id.as_str()))?)
                };
                let mut list = format!("`soundstage list {group}` shows those there are");
                if group == group::SCENARIO {
                    list += "; one that is in a file, as Gaia2's are, is named by its path or its hf:// address";
                }
                let hint = match (nearest(true), nearest(false)) {
                    (Some(Entry { info, .. }), _) => format!("did you mean `{}`?", info.id),
                    (None, Some(Entry { info, .. })) => {
                        format!("{list}, or did you mean the {} `{}`?", info.group, info.id)
                    }
                    (None, None) => list,
                };
                let rejected = if self.rejected() > 0 {
                    " (`soundstage packs` shows files that were rejected)"
                } else {
                    ""
                };
                bail!("no pack has the {group} `{id}`; {hint}{rejected}")
            }
        }
    }
}

impl Catalog for Registry {
    fn component(&self, group: &str, id: &str) -> Result<Arc<Component>> {
        let source = &self.find(group, id)?.source;
        ensure!(source.pack.is_some(), "`{id}` is the file {}, and has no code", source.describe());
        let found = source.load()?.components.iter().find(|component| component.info.id == id);
        let fickle = || {
            anyhow!(Broke(format!(
                "{} registered `{id}` when probed, but not now",
                source.describe()
            )))
        };
        found.cloned().ok_or_else(fickle)
    }

    fn app_class(&self, id: &str) -> Result<Arc<AppClass>> {
        let entry = self.find(group::APP, id)?;
        if let Some(class) = entry.class.get() {
            return Ok(class.clone());
        }
        let class = Arc::new(AppClass::new(self.component(group::APP, id)?)?);
        Ok(entry.class.get_or_init(|| class).clone())
    }
}
