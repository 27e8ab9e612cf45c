//! From the sources that the user names to the scenarios that pass the filters.

mod copiers;
pub mod patterns;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use copiers::Copiers;
pub use copiers::Keep;
pub use patterns::EVERY_SCENARIO;
use soundstage_formats::digest;

use crate::datasets::{self, Record, capability};
use crate::registry::{Cache, Entry, Registry, is_part, is_scenario_file, walk, walk_for};
use crate::suite::{SuitePath, SuiteScenario};
use crate::{Named, ScenarioFile, ScenarioSource, yaml};

/// Of scenarios that cannot be read, or that repeat an id. Each is kept, to be a row of the results.
const MAX_UNPLAYABLE: usize = 10_000;

/// Which of the sources' scenarios are wanted. An empty list is no filter.
#[derive(Clone, Default)]
pub struct Selection {
    pub capabilities: Vec<&'static str>,
    pub tags: Vec<String>,
    /// Of the suites among them.
    pub split: Option<String>,
    pub limit: Option<u32>,
}

pub struct Item {
    pub id: String,
    pub source: String,
    pub capability: Option<String>,
    pub tags: Vec<String>,
    /// The name of its pack, or of its suite.
    pub pack: Option<String>,
    pub found: Result<Found, String>,
}

pub struct Found {
    pub source: ScenarioSource,
    /// A file's own.
    pub seed: Option<u64>,
    /// The components whose code it runs; `None` if that is known only once it is built.
    pub classes: Option<Vec<String>>,
}

/// All that is needed of a scenario file before it is played.
#[derive(Clone)]
struct Header {
    id: String,
    tags: Vec<String>,
    seed: Option<u64>,
    classes: Option<Vec<String>>,
}

pub struct Gatherer<'a> {
    registry: &'a Registry,
    selection: Selection,
    /// By the file's digest. A shard goes through its sources twice, and decodes them only once.
    headers: RefCell<HashMap<String, Header>>,
}

impl<'a> Gatherer<'a> {
    pub fn new(registry: &'a Registry, selection: Selection) -> Self {
        Self { registry, selection, headers: RefCell::default() }
    }

    /// A file that cannot be read, or whose id came before, is an item too, so that it is counted.
    pub fn gather(&self, sources: &[String], keep: Keep) -> Result<Vec<Item>> {
        let (mut items, copies) = Copiers::work(keep, |copiers| {
            let (items, firsts) = Default::default();
            Pass { gatherer: self, copiers, items, firsts, passed_over: 0 }.over(sources)
        })?;
        let found = items.iter_mut().flat_map(|item| &mut item.found);
        for file in found.filter_map(|found| found.source.world_file_mut()) {
            let copy = copies.get(&file.digest).cloned().unwrap_or_default();
            *file = ScenarioFile::copy(copy, std::mem::take(&mut file.digest));
        }
        Ok(items)
    }

    /// The same, with the copies in a temporary folder.
    pub fn gather_into(&self, sources: &[String], folder: &Path) -> Result<Vec<Item>> {
        self.gather(sources, &|digest, bytes| {
            let path = folder.join(digest);
            fs::write(&path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
            Ok(path)
        })
    }

    fn header(&self, digest: &str, bytes: &[u8]) -> Result<Header> {
        if let Some(known) = self.headers.borrow().get(digest) {
            return Ok(known.clone());
        }
        let document = crate::are::decode(bytes)?;
        let is_data =
            document.soundstage.as_ref().is_none_or(|ours| !ours.needs_pack && ours.plan.is_none());
        let header = Header {
            id: document.id().into(),
            classes: is_data.then(|| document.classes().map(String::from).collect()),
            seed: document.metadata.definition.seed,
            tags: document.metadata.definition.tags,
        };
        self.headers.borrow_mut().insert(digest.into(), header.clone());
        Ok(header)
    }
}

/// What one source stands for.
enum Wanted<'a> {
    One(Named<'a>),
    Several(Vec<&'a Entry>),
}

fn yaml_file(entry: &Entry) -> Option<&Path> {
    entry.source.scenario_file().filter(|file| yaml::is_yaml(file))
}

/// One way through some sources.
struct Pass<'a> {
    gatherer: &'a Gatherer<'a>,
    copiers: &'a Copiers,
    items: Vec<Item>,
    /// Where each id was first seen.
    firsts: HashMap<String, String>,
    passed_over: usize,
}

impl Pass<'_> {
    fn over(mut self, sources: &[String]) -> Result<Vec<Item>> {
        let registry = self.gatherer.registry;
        let look_up = |source| Named::look_up(registry, source, Path::new(""));
        let wanted = sources.iter().map(|source| match patterns::scenarios(registry, source)? {
            Some(entries) => Ok(Wanted::Several(entries)),
            None => look_up(source).map(Wanted::One),
        });
        let wanted = wanted.collect::<Result<Vec<_>>>()?;
        let has_suite = |wanted: &Wanted| match wanted {
            Wanted::One(named) => matches!(named, Named::Suite(_)),
            Wanted::Several(entries) => entries.iter().any(|entry| yaml_file(entry).is_some()),
        };
        ensure!(
            self.gatherer.selection.split.is_none() || wanted.iter().any(has_suite),
            "--split is for a suite, and none is named; a data set on the hub has its split in its address"
        );
        for wanted in wanted {
            match wanted {
                Wanted::One(named) => self.read_named(named)?,
                Wanted::Several(entries) => self.read_entries(entries)?,
            }
        }
        ensure!(
            self.passed_over == 0 || !self.firsts.is_empty(),
            "none of the {} scenarios has the capability and the tags that were asked for; `bench --dry-run` without those shows what there is",
            self.passed_over
        );
        Ok(self.items)
    }

    fn read_named(&mut self, named: Named) -> Result<()> {
        match named {
            _ if self.is_full() => Ok(()),
            Named::Suite(mut path) => match path.id.take_if(|id| patterns::is_pattern(id)) {
                Some(pattern) => self.read_matching(&path, &pattern),
                None => self.read_suite(&path, &|_| true),
            },
            Named::Pack(Entry { info, source, .. }) => {
                let pack = ScenarioSource::Pack(info.id.clone());
                let found = || Ok(Found { source: pack, seed: None, classes: None });
                self.offer(
                    &info.id,
                    source.describe(),
                    &info.tags,
                    None,
                    Some(source.name()),
                    found,
                )
            }
            Named::Files(path) if walk(&path).any(|(file, _)| yaml::is_yaml(&file)) => {
                self.read_mixed(&path)
            }
            Named::Files(path) => {
                SuitePath::refuse_near_miss(self.gatherer.registry, &path)?;
                self.read(&path.display().to_string())
            }
        }
    }

    /// Patterns may overlap, so what has come before is no duplicate here.
    fn read_entries(&mut self, mut entries: Vec<&Entry>) -> Result<()> {
        entries.retain(|entry| !self.firsts.contains_key(&entry.info.id));
        let ids = HashSet::<&str>::from_iter(entries.iter().map(|entry| &*entry.info.id));
        let mut read = HashSet::new();
        for entry in &entries {
            match (yaml_file(entry), entry.source.scenario_file()) {
                (Some(file), _) if self.is_full() || !read.insert(file) => {}
                (Some(file), _) => {
                    let path = SuitePath { suite: yaml::SUITE.into(), path: file.into(), id: None };
                    self.read_suite(&path, &|id| ids.contains(id))?;
                }
                (None, Some(file)) => self.read_named(Named::Files(file.into()))?,
                (None, None) => self.read_named(Named::Pack(entry))?,
            }
        }
        Ok(())
    }

    /// `PATH#PATTERN`
    fn read_matching(&mut self, path: &SuitePath, pattern: &str) -> Result<()> {
        let offered = |pass: &Self| pass.items.len() + pass.passed_over;
        let before = offered(self);
        self.read_suite(path, &|id| {
            patterns::matches(pattern, id.split_once('#').map_or(id, |it| it.1))
        })?;
        let path = path.path.display();
        ensure!(
            offered(self) > before,
            "no task of {path} matches `{pattern}`; `soundstage list {path}` shows those there are"
        );
        Ok(())
    }

    fn is_full(&self) -> bool {
        self.gatherer.selection.limit.is_some_and(|limit| self.firsts.len() >= limit as usize)
    }

    fn read(&mut self, source: &str) -> Result<()> {
        if self.is_full() {
            return Ok(());
        }
        let mut kept = Ok(());
        crate::datasets::read(source, &Cache::downloads(), &mut |record| {
            kept = self.add(record).and_then(|()| self.check_unplayable());
            if kept.is_err() || self.is_full() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        kept
    }

    /// A folder with scenarios in YAML, whose own JSON is no scenario file.
    fn read_mixed(&mut self, folder: &Path) -> Result<()> {
        let is_data = |file: &Path| is_scenario_file(file) || datasets::has_rows(file);
        let (suites, others): (Vec<_>, Vec<_>) =
            walk_for(folder, is_data).map(|it| it.0).partition(|it| yaml::is_yaml(it));
        let mut parts = Vec::new();
        for path in suites {
            parts.extend(yaml::files_of(&path)?);
            self.read_suite(&SuitePath { suite: yaml::SUITE.into(), path, id: None }, &|_| true)?;
        }
        let is_own = |file: &&PathBuf| is_data(file) && !is_part(file, &parts);
        others.iter().filter(is_own).try_for_each(|file| self.read(&file.display().to_string()))
    }

    /// `is_wanted` is given each task's `NAME#ID`.
    fn read_suite(&mut self, path: &SuitePath, is_wanted: &dyn Fn(&str) -> bool) -> Result<()> {
        let (suite, copiers) = (path.read(self.gatherer.registry, None)?, self.copiers);
        let mut unkept = suite.shared.bytes();
        for task in suite.select(self.gatherer.selection.split.as_deref())? {
            if self.is_full() {
                break;
            }
            let (own, digest) = (suite.task(task), suite.shared.digest.clone());
            if !is_wanted(&own.id) {
                continue;
            }
            let tagged = task.tags.iter().find_map(|tag| capability(tag));
            let group = Some(tagged.unwrap_or(&suite.name).into());
            let (id, pack) = (own.id.clone(), Some(suite.name.clone()));
            self.offer(&id, suite.address(task), &task.tags, group, pack, || {
                unkept
                    .take()
                    .map(|bytes| copiers.hand_over(digest.clone(), bytes.into()))
                    .transpose()?;
                let scenario =
                    SuiteScenario { task: own, shared: ScenarioFile::copy(PathBuf::new(), digest) };
                Ok(Found {
                    source: ScenarioSource::Suite(scenario.into()),
                    seed: None,
                    classes: None,
                })
            })?;
        }
        Ok(())
    }

    fn check_unplayable(&self) -> Result<()> {
        if self.items.len() - self.firsts.len() <= MAX_UNPLAYABLE {
            return Ok(());
        }
        let first = self.items.iter().find_map(|item| item.found.as_ref().err());
        let first = first.cloned().unwrap_or_default();
        bail!("more than the limit of {MAX_UNPLAYABLE} scenarios cannot be played; first, {first}")
    }

    fn add(&mut self, Record { source, capability, bytes }: Record) -> Result<()> {
        let read = bytes.and_then(|bytes| {
            let digest = digest(&bytes);
            Ok((self.gatherer.header(&digest, &bytes)?, digest, bytes))
        });
        let (Header { id, tags, seed, classes }, digest, bytes) = match read {
            Ok(read) => read,
            Err(error) => {
                let found = Err(format!("{source}: {error:#}"));
                let (id, tags, pack) = (source.clone(), Vec::new(), None);
                self.items.push(Item { id, source, capability, tags, pack, found });
                return Ok(());
            }
        };
        let copiers = self.copiers;
        self.offer(&id, source, &tags, capability, None, || {
            copiers.hand_over(digest.clone(), bytes)?;
            // Its path is known once the file has been kept.
            let source = ScenarioSource::File(ScenarioFile::copy(PathBuf::new(), digest));
            Ok(Found { source, seed, classes })
        })
    }

    fn offer(
        &mut self,
        id: &str,
        source: String,
        tags: &[String],
        placed: Option<String>,
        pack: Option<String>,
        found: impl FnOnce() -> Result<Found>,
    ) -> Result<()> {
        let own = placed.or_else(|| tags.iter().find_map(|tag| capability(tag)).map(String::from));
        let Selection { capabilities, tags: wanted, .. } = &self.gatherer.selection;
        let is_same = |tag: &String, wanted: &String| {
            tag.eq_ignore_ascii_case(wanted.trim())
                || capability(tag).is_some_and(|its| Some(its) == capability(wanted))
        };
        let matches = (capabilities.is_empty()
            || own.as_deref().is_some_and(|own| capabilities.contains(&own)))
            && wanted.iter().all(|wanted| tags.iter().any(|tag| is_same(tag, wanted)));
        if !matches {
            self.passed_over += 1;
            return Ok(());
        }
        let found = match self.firsts.get(id) {
            // A suite and one of its tasks were both named.
            Some(first) if *first == source && source.contains('#') => return Ok(()),
            Some(first) => Err(format!(
                "duplicate id `{id}`: {source} repeats the id of {first}; rename or remove one"
            )),
            None => {
                self.firsts.insert(id.into(), source.clone());
                Ok(found()?)
            }
        };
        self.items.push(Item {
            id: id.into(),
            source,
            capability: own,
            tags: tags.into(),
            pack,
            found,
        });
        Ok(())
    }
}
