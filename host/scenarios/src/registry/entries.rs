//! All components from all sources, by id.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};

use anyhow::{Result, anyhow, bail, ensure};
use soundstage_api::abi::{RegistryRef, Reply};
use soundstage_api::wire::{ComponentInfo, group};
use soundstage_api::{Pack, suggest};
use soundstage_engine::{AppClass, Broke, Catalog, Component};
use soundstage_episode::Agent;

use crate::python::{self, Transport};
use crate::registry::scan::{Reader, Waiting};
use crate::registry::{
    FileReport, PackSource, Pinned, PinnedLibrary, Scanner, Status, Withheld, library, walk,
};
use crate::suite::{Contents, ReadSuite};
use crate::yaml;

#[derive(Default)]
pub struct Registry {
    entries: BTreeMap<String, Entry>,
    reports: Vec<FileReport>,
    /// By digest, the place among those of the first file that has it.
    firsts: HashMap<String, usize>,
    warnings: Vec<String>,
    pinned: Pinned,
    /// A registry that was not scanned is where pack code runs, and reads for itself.
    reader: Option<Arc<Reader>>,
}

pub struct Entry {
    pub info: Arc<ComponentInfo>,
    pub source: Arc<PackSource>,
    class: OnceLock<Arc<AppClass>>,
}

type Examined = (PathBuf, Result<PackSource>);

/// Those that cannot be reached come last.
fn examine(folders: &[PathBuf], scanner: &Scanner) -> Result<Vec<Examined>> {
    let mut seen = HashSet::new();
    let found = folders.iter().flat_map(|folder| walk(folder));
    let (reachable, unreachable): (Vec<_>, Vec<_>) = found
        .filter(|(path, _)| seen.insert(std::path::absolute(path).ok()))
        .partition(|(_, error)| error.is_none());
    let paths: Vec<PathBuf> = reachable.into_iter().map(|(path, _)| path).collect();
    let sources = scanner.examine_all(&paths)?;
    let unreachable =
        unreachable.into_iter().map(|(path, why)| (path, Err(anyhow!(why.unwrap_or_default()))));
    let installed = scanner.python.installed(&scanner.cache).into_iter().map(|(path, module)| {
        let source = module.and_then(|module| scanner.examine_module(&path, module));
        (path, source)
    });
    let mut all =
        Vec::from_iter(paths.into_iter().zip(sources).chain(installed).chain(unreachable));
    // A pack's or a scenario's own JSON is no scenario file.
    let parts = all.iter().flat_map(|(_, source)| source).flat_map(|source| source.files.clone());
    let parts: HashSet<PathBuf> = parts.collect();
    all.retain(|(path, source)| {
        source.is_ok() || !path.canonicalize().is_ok_and(|it| parts.contains(&it))
    });
    Ok(all)
}

impl Registry {
    /// Of two components with one id, the earlier folder's wins, and built-in packs come last.
    pub fn scan(folders: &[PathBuf], built_in: &[Pack], scanner: Scanner) -> Result<Self> {
        let mut registry = Self { reader: Some(scanner.reader.clone()), ..Self::default() };
        registry.add_files(examine(folders, &scanner)?);
        registry.with_built_in(built_in)
    }

    /// For a program that runs packs in its own process, and may have some of its `own`. A library that is only `found` takes the place of
    /// no built-in pack, and is not loaded until it is [admitted](PackSource::admit).
    pub fn scan_to_embed(
        own: Vec<Box<dyn Transport>>,
        named: &[PathBuf],
        found: &[PathBuf],
        built_in: &[Pack],
        scanner: Scanner,
        withheld: Withheld,
    ) -> Result<Self> {
        let mut files = examine(&[named, found].concat(), &scanner)?;
        let is_only_found = |(path, source): &mut Examined| {
            source.as_ref().is_ok_and(PackSource::is_library)
                && !named.iter().any(|it| path.starts_with(it))
        };
        let libraries: Vec<_> = files.extract_if(.., is_only_found).collect();
        libraries
            .iter()
            .flat_map(|(_, source)| source)
            .for_each(|it| *it.withheld.lock() = Some(withheld));
        // No other process has those.
        let mut registry =
            Self { reader: own.is_empty().then_some(scanner.reader), ..Self::default() };
        for transport in own {
            registry.add_loaded(|registry| python::register(transport, registry))?;
        }
        registry.add_files(files);
        registry = registry.with_built_in(built_in)?;
        registry.add_files(libraries);
        Ok(registry)
    }

    /// The packs of another process's scan.
    pub fn of_pinned(
        libraries: Vec<PinnedLibrary>,
        built_in: &[Pack],
        withheld: Withheld,
    ) -> Result<Self> {
        let mut registry = Self::default();
        for library in libraries {
            registry.add(PackSource::of_pinned(library, withheld));
        }
        registry.with_built_in(built_in)
    }

    pub fn with_built_in(mut self, packs: &[Pack]) -> Result<Self> {
        for pack in packs.iter().chain([&yaml::PACK]) {
            self.add_loaded(|registry| pack.register_with(registry))?;
        }
        Ok(self)
    }

    fn add_loaded(&mut self, pack: impl FnOnce(&RegistryRef<'_>) -> Reply) -> Result<()> {
        let mut loaded = library::register(Default::default(), pack)?;
        let contents = std::mem::take(&mut loaded.contents);
        self.add(PackSource { contents, loaded: Ok(loaded).into(), ..PackSource::default() });
        Ok(())
    }

    fn add_files(&mut self, files: Vec<Examined>) {
        for (path, source) in files {
            let report = match source {
                Ok(source) => match self.firsts.get(&source.digest) {
                    Some(first) => self.copy_report(*first, &path),
                    None => {
                        self.firsts.insert(source.digest.clone(), self.reports.len());
                        self.add_file(&path, source)
                    }
                },
                Err(error) => {
                    let status =
                        if error.is::<Waiting>() { Status::Waiting } else { Status::Rejected };
                    FileReport::new(&path, status, Some(format!("{error:#}")))
                }
            };
            self.reports.push(report);
        }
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
            (Some(source.name()), source.contents.pack.as_ref().map(|pack| pack.version.clone()));
        let (needs, granted) = (source.contents.needs.clone(), source.granted.clone());
        let (components, clashes) = self.add(source);
        let status = if components.is_empty() && !clashes.is_empty() {
            Status::Rejected
        } else {
            Status::Loaded
        };
        let error =
            (!clashes.is_empty()).then(|| format!("{}; rename or remove one", clashes.join("; ")));
        FileReport {
            name,
            version,
            components,
            needs,
            granted,
            ..FileReport::new(path, status, error)
        }
    }

    /// Returns the ids that were free, and a message for each source that has some of the others.
    fn add(&mut self, source: PackSource) -> (Vec<String>, Vec<String>) {
        const MAX_NAMED: usize = 3;
        let source = Arc::new(source);
        if source.is_library() {
            self.pinned.0.push(source.clone());
        }
        let (mut added, mut lost) = (Vec::new(), BTreeMap::<String, Vec<String>>::new());
        for info in source.contents.components.iter().cloned() {
            match self.entries.get(&info.id) {
                Some(winner) => {
                    let mut files = self.reports.iter_mut().filter(|_| source.path.is_none());
                    if let Some(file) = files.find(|file| file.components.contains(&info.id)) {
                        file.replaces.push(info.id.clone());
                    }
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
        self.entries().map(|entry| &*entry.info).chain(&*NATIVE)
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

    pub(crate) fn read_suite(&self, read: &ReadSuite) -> Result<Contents> {
        self.reader.as_ref().map_or_else(|| read.run(self), |reader| reader(&self.pinned, read))
    }

    /// How many files have this status.
    pub fn count(&self, status: Status) -> usize {
        self.reports.iter().filter(|report| report.status == status).count()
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
                let unused = self.reports.iter().filter(|report| report.status != Status::Loaded);
                let rejected = match &Vec::from_iter(unused)[..] {
                    [] => String::new(),
                    [only] => format!(
                        "\n`soundstage packs` says why {} is not used: {}",
                        only.path,
                        only.error.as_deref().unwrap_or_default()
                    ),
                    _ => " (`soundstage packs` shows files that were rejected, or are waiting)"
                        .into(),
                };
                bail!("no pack has the {group} `{id}`; {hint}{rejected}")
            }
        }
    }
}

impl Catalog for Registry {
    fn component(&self, group: &str, id: &str) -> Result<Arc<Component>> {
        let source = &self.find(group, id)?.source;
        ensure!(
            source.contents.pack.is_some(),
            "`{id}` is the file {}, and has no code",
            source.describe()
        );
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
