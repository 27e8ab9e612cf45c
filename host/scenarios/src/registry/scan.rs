//! Walks folders, and finds out what each file holds.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use soundstage_api::wire::{ComponentInfo, PackInfo, group};
use soundstage_formats::{digest, side_by_side};
use walkdir::{DirEntry, WalkDir};

use crate::registry::{Cache, library, sniff};

const MAX_LIBRARY_BYTES: u64 = 1 << 30;
/// How many files are looked at side by side, so that packs that hang do not take turns.
const AT_ONCE: usize = 8;

/// What a good file holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contents {
    /// Absent for a scenario file.
    pub pack: Option<PackInfo>,
    pub components: Vec<ComponentInfo>,
}

impl Contents {
    /// This runs the library's code, so it is for a probe alone.
    pub fn by_running(library: &Path) -> Result<Self> {
        let pack = library::open(library)?;
        Ok(Self { components: pack.infos(), pack: Some(pack.info) })
    }
}

/// What a file holds, or why it was rejected.
pub type Finding = Result<Contents, String>;

/// Has another process try a library. An `Err` may be the machine's doing, such as a slow first load, and
/// is not remembered.
type Probe = dyn Fn(&Path) -> Result<Finding> + Send + Sync;

pub struct Scanner {
    pub cache: Cache,
    pub probe: Box<Probe>,
    /// Look again at files that were rejected before, in case the cause lay outside the file.
    pub retry_rejected: bool,
}

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    endings.iter().any(|ending| name.ends_with(ending))
}

pub fn is_library(path: &Path) -> bool {
    has_ending(path, &[".so", ".dll", ".dylib"])
}

pub fn is_scenario_file(path: &Path) -> bool {
    has_ending(path, &[".json", ".json.gz"])
}

/// What to say of a file that lies where AgentSociety keeps its modules, and so was meant to be found.
pub fn python_module_refusal(path: &Path) -> Option<String> {
    let kind = path.parent()?.file_name()?.to_str()?.strip_suffix('s')?;
    let is_module = has_ending(path, &[".py"]) && !has_ending(path, &["__init__.py"]);
    (is_module && matches!(kind, "agent" | "env")).then(|| {
        format!("it is Python, and a module is a Rust pack; start one with `soundstage new NAME --kind {kind}`")
    })
}

/// The libraries and scenario files under a folder, in the order of their names, each with its error if
/// it cannot be reached or is no use.
pub fn walk(folder: &Path) -> impl Iterator<Item = (PathBuf, Option<String>)> {
    let is_skipped = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        // A pack's own trial runs are full of JSON files that are no scenarios.
        let is_packs_runs =
            name == "runs" && entry.path().with_file_name("soundstage-api").is_dir();
        let is_spare = entry.file_type().is_dir()
            && (matches!(&*name, "examples" | "target") || is_packs_runs);
        entry.depth() > 0 && (name.starts_with('.') || is_spare)
    };
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    entries.filter_entry(move |entry| !is_skipped(entry)).filter_map(|entry| match entry {
        Ok(entry) => {
            let is_wanted = !entry.file_type().is_dir() && (is_library(entry.path()) || is_scenario_file(entry.path()));
            let refusal = python_module_refusal(entry.path());
            (is_wanted || refusal.is_some()).then(|| (entry.into_path(), refusal))
        }
        // A link back to a folder above has no I/O error, and leads to nothing new.
        Err(error) => {
            let (path, cause) = (error.path()?, error.io_error()?);
            let is_missing_root = error.depth() == 0 && cause.kind() == std::io::ErrorKind::NotFound;
            let message = match path.is_symlink() {
                true => format!("it is a link that leads nowhere ({cause}); build the pack again, or remove the link"),
                false => format!("it cannot be read ({cause}); check its permissions"),
            };
            (!is_missing_root).then(|| (path.into(), Some(message)))
        }
    })
}

impl Scanner {
    pub(crate) fn examine_all(&self, paths: &[PathBuf]) -> Result<Vec<Result<(String, Contents)>>> {
        let mut all = Vec::new();
        side_by_side(
            paths,
            AT_ONCE,
            |path| self.examine(path),
            |_, found| {
                all.push(found);
                Ok(())
            },
        )?;
        Ok(all)
    }

    /// A file's digest and contents. The error is one line: the cause, then the cure.
    pub fn examine(&self, path: &Path) -> Result<(String, Contents)> {
        // The same bytes mean different things under the two kinds of name.
        let kind = if is_library(path) { "library" } else { "scenario" };
        let stamp = stamp(path);
        if let Some(digest) = stamp.as_ref().and_then(|stamp| self.cache.recall::<String>(stamp))
            && let Some(Ok(contents)) = self.cache.recall::<Finding>(&format!("{digest}-{kind}"))
        {
            return Ok((digest, contents));
        }

        let bytes = read(path)?;
        let digest = digest(&bytes);
        stamp.inspect(|stamp| self.cache.note(stamp, &digest));
        let key = format!("{digest}-{kind}");
        let finding = match self.cache.recall::<Finding>(&key) {
            Some(known) if known.is_ok() || !self.retry_rejected => known,
            _ => {
                let finding = match is_library(path) {
                    true => self.probe(&digest, &bytes)?,
                    false => describe_scenario(&bytes),
                };
                self.cache.note(&key, &finding);
                finding
            }
        };
        Ok((digest, finding.map_err(|reason| anyhow!(reason))?))
    }

    fn probe(&self, digest: &str, library: &[u8]) -> Result<Finding> {
        match sniff::check(library) {
            Ok(()) => (self.probe)(&self.cache.copy(digest, library)?),
            Err(error) => Ok(Err(error.to_string())),
        }
    }
}

/// Stands for a file as it is now, so that an unchanged one need not be read. A file that has just
/// been written has none: it could change again within the same tick of the file system's clock.
fn stamp(path: &Path) -> Option<String> {
    const SETTLED: Duration = Duration::from_secs(3);
    let about = fs::metadata(path).ok()?;
    let (modified, changed) = (about.modified().ok()?, last_change(&about)?);
    let facts = format!("{:?}", (fs::canonicalize(path).ok()?, about.len(), modified, changed));
    (changed.elapsed().ok()? > SETTLED).then(|| digest(facts) + "-stamp")
}

/// Unlike the time of modification, which copying and unpacking can set, this always moves on.
#[cfg(unix)]
fn last_change(about: &fs::Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let since = Duration::new(about.ctime().try_into().ok()?, about.ctime_nsec().try_into().ok()?);
    SystemTime::UNIX_EPOCH.checked_add(since)
}

#[cfg(not(unix))]
fn last_change(_: &fs::Metadata) -> Option<SystemTime> {
    None
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |error| anyhow!("it cannot be read ({error}); check its path and permissions");
    let about = fs::metadata(path).map_err(unreadable)?;
    let limit = if is_library(path) { MAX_LIBRARY_BYTES } else { crate::are::MAX_BYTES };
    ensure!(about.is_file(), "it is not a regular file; remove it");
    ensure!(about.len() <= limit, "it is larger than the limit of {} MiB; remove it", limit >> 20);
    fs::read(path).map_err(unreadable)
}

fn describe_scenario(bytes: &[u8]) -> Finding {
    const SUMMARY_LENGTH: usize = 200;
    let document = crate::are::decode(bytes)
        .map_err(|error| format!("{error:#}; mend it, or move it elsewhere"))?;
    let words: Vec<_> = document.task().unwrap_or_default().split_whitespace().collect();
    let scenario = ComponentInfo {
        id: document.id().into(),
        group: group::SCENARIO.into(),
        summary: words.join(" ").chars().take(SUMMARY_LENGTH).collect(),
        tags: document.metadata.definition.tags.clone(),
        ..ComponentInfo::default()
    };
    Ok(Contents { pack: None, components: vec![scenario] })
}
