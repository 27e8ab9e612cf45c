//! Which suite a path is for. No pack's code runs for that.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde::de::IgnoredAny;
use soundstage_api::wire::Sources;
use walkdir::{DirEntry, WalkDir};

use super::{ReadSuite, Suite};
use crate::registry::{Entry, Registry};
use crate::{are, yaml};

/// A file or a folder that a suite reads.
#[derive(Clone)]
pub struct SuitePath {
    /// The component's id.
    pub suite: String,
    pub path: PathBuf,
    /// Of the one task that is meant.
    pub id: Option<String>,
}

impl SuitePath {
    /// `name` is `PATH` or `PATH#ID`, from `folder`.
    pub fn find(registry: &Registry, name: &str, folder: &Path) -> Result<Option<Self>> {
        if let Some(dropped) = Self::of_dropped(registry, name) {
            return Ok(Some(dropped));
        }
        if registry.get(name).is_some() {
            return Ok(None);
        }
        let parts = name.match_indices('#').map(|(at, _)| (&name[..at], Some(&name[at + 1..])));
        let mut readings = [(name, None)].into_iter().chain(parts);
        let Some((path, id)) =
            readings.find(|(path, _)| !path.is_empty() && folder.join(path).exists())
        else {
            return Ok(None);
        };
        let path = folder.join(path);
        let has =
            |file: &String| path.join(file).is_file() || path.join(format!("{file}.gz")).is_file();
        let own_name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_named =
            |ending: &String| own_name.trim_end_matches(".gz").ends_with(&ending.to_lowercase());
        let found = only_suite(registry, &path, |sources| match path.is_dir() {
            true => sources.folders.iter().any(|files| !files.is_empty() && files.iter().all(has)),
            false => sources.endings.iter().any(is_named),
        })?;
        if found.is_none() && id.is_some() {
            bail!(
                "{}: no suite reads it, so it has no task to name with `#`; `soundstage list suite` shows those there are",
                path.display()
            );
        }
        Ok(found.map(|suite| Self { id: id.map(String::from), ..suite }))
    }

    /// For the id of a scenario in a YAML file in the plugin folders, or of the suite that it is in.
    fn of_dropped(registry: &Registry, name: &str) -> Option<Self> {
        let (start, own) = (format!("{name}#"), registry.get(name));
        let entry =
            own.or_else(|| registry.entries().find(|entry| entry.info.id.starts_with(&start)))?;
        let path = entry.source.scenario_file().filter(|file| yaml::is_yaml(file))?;
        let id = own.and(name.split_once('#')).map(|(_, id)| id.into());
        Some(Self { suite: yaml::SUITE.into(), path: path.into(), id })
    }

    /// A suite's files are no scenario files, so its folder must be named, and none above or file in it.
    pub fn refuse_near_miss(registry: &Registry, path: &Path) -> Result<()> {
        const DEPTH: usize = 4;
        let below = WalkDir::new(path).max_depth(DEPTH).sort_by_file_name().into_iter();
        let below =
            below.filter_entry(|it| it.file_type().is_dir()).flatten().map(DirEntry::into_path);
        let folders = below.chain(path.parent().filter(|_| path.is_file()).map(PathBuf::from));
        let folders = folders.map(|folder| folder.display().to_string());
        let is_suite = |it: &String| matches!(Self::find(registry, it, Path::new("")), Ok(Some(_)));
        let suites = Vec::from_iter(folders.filter(is_suite));
        ensure!(
            suites.is_empty(),
            "{}: a suite is named by its own folder: {}",
            path.display(),
            suites.join(" ")
        );
        Ok(())
    }

    /// For a file of another program's results.
    pub fn of_results(registry: &Registry, path: &Path) -> Result<Option<Self>> {
        let keys = || -> Option<HashMap<String, IgnoredAny>> {
            serde_json::from_str(&are::read_text(path).ok()?).ok()
        };
        let Some(keys) = path.is_file().then(keys).flatten() else { return Ok(None) };
        only_suite(registry, path, |Sources { results, .. }| {
            !results.is_empty() && results.iter().all(|key| keys.contains_key(key))
        })
    }

    /// The real paths of all that its reader, `entry`, may have unasked.
    pub fn files(&self, entry: &Entry) -> Result<Vec<PathBuf>> {
        let source = self.path.canonicalize()?;
        let folder = source.parent().filter(|_| !source.is_dir()).unwrap_or(&source);
        // A stranger's pack could name any folder as nearby.
        let nearby = entry.info.sources.iter().filter(|_| entry.source.path.is_none());
        let nearby = nearby.flat_map(|sources| &sources.nearby);
        let mut files = match &*self.suite {
            yaml::SUITE => yaml::files_of(&self.path)?,
            _ => nearby.flat_map(|it| folder.join(it).canonicalize()).collect(),
        };
        files.push(source);
        Ok(files)
    }

    /// `files` is looked in for what the source lacks.
    pub fn read(&self, registry: &Registry, files: Option<&Path>) -> Result<Suite> {
        let read = || {
            let entry = registry.find(soundstage_api::wire::group::SUITE, &self.suite)?;
            Suite::new(self, registry.read_suite(&ReadSuite::new(self, entry, files)?)?)
        };
        let shown = self.path.display().to_string();
        read().map_err(|error| {
            if error.to_string().starts_with(&shown) { error } else { error.context(shown) }
        })
    }
}

/// A dropped pack's suite wins over a built-in one, as its ids do.
fn only_suite(
    registry: &Registry,
    path: &Path,
    reads: impl Fn(&Sources) -> bool,
) -> Result<Option<SuitePath>> {
    let all = registry.entries().filter(|entry| entry.info.sources.as_ref().is_some_and(&reads));
    let (dropped, built_in): (Vec<&Entry>, _) = all.partition(|entry| entry.source.path.is_some());
    match (&dropped[..], &built_in[..]) {
        ([], []) => Ok(None),
        ([only], _) | ([], [only]) => {
            Ok(Some(SuitePath { suite: only.info.id.clone(), path: path.into(), id: None }))
        }
        ([one, other, ..], _) | ([], [one, other, ..]) => bail!(
            "{}: both of the suites `{}` and `{}` would read it; remove the pack of one",
            path.display(),
            one.info.id,
            other.info.id
        ),
    }
}
