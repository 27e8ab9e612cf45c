//! Walks folders, and finds out what each file holds.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use std::{fmt, fs};

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use serde_json::json;
use soundstage_api::testing::DATA;
use soundstage_api::wire::{ComponentInfo, PackInfo, SuiteTask, group};
use soundstage_formats::{digest, side_by_side};
use walkdir::{DirEntry, WalkDir};

use crate::python::{self, Module, Program, Python};
use crate::registry::data::DataFolder;
use crate::registry::pack_source::Original;
use crate::registry::{Cache, Copies, Grants, PackSource, Pinned, Rights, Trust, library, sniff};
use crate::suite::{self, ReadSuite};
use crate::yaml;

const MAX_LIBRARY_BYTES: u64 = 1 << 30;
/// How many files are looked at side by side, so that packs that hang do not take turns.
const AT_ONCE: usize = 8;

/// What a good file holds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Contents {
    /// Absent for a scenario file.
    pub pack: Option<PackInfo>,
    pub components: Vec<Arc<ComponentInfo>>,
    /// What the pack says that it needs.
    pub needs: Rights,
}

impl Contents {
    /// This runs the library's code, so it is for a probe alone.
    pub fn by_running(copies: &Copies) -> Result<Self> {
        Ok(library::open(copies)?.contents)
    }
}

/// What a file holds, or why it was rejected.
pub type Finding = Result<Contents, String>;

/// Has another process try a library. An `Err` may be the machine's doing, such as a slow first load, and
/// is not remembered.
type Probe = dyn Fn(Copies, &Rights) -> Result<Finding> + Send + Sync;

/// Has another process, with these libraries, read a suite.
pub(crate) type Reader = dyn Fn(&Pinned, &ReadSuite) -> Result<suite::Contents> + Send + Sync;

pub struct Scanner {
    pub cache: Arc<Cache>,
    pub trust: Trust,
    pub grants: Grants,
    pub python: Python,
    pub probe: Box<Probe>,
    pub reader: Arc<Reader>,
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
    has_ending(path, &[".json", ".json.gz"]) && !has_ending(path, &[".schema.json"])
}

pub fn is_own_scenario_file(path: &Path, parts: &[PathBuf]) -> bool {
    is_scenario_file(path) && !is_part(path, parts)
}

/// Whether it is one of these real paths, which packs or scenarios in YAML read as their own data.
pub fn is_part(path: &Path, parts: &[PathBuf]) -> bool {
    path.canonicalize().is_ok_and(|real| parts.contains(&real))
}

/// A library, or a module in Python that registers.
pub fn is_pack(path: &Path) -> bool {
    is_library(path) || python::defines_pack(path)
}

/// The packs and scenario files under a folder, in the order of their names, each with its error if
/// it cannot be reached or is no use.
pub fn walk(folder: &Path) -> impl Iterator<Item = (PathBuf, Option<String>)> {
    walk_for(folder, is_scenario_file)
}

/// [`walk`], with another test for a scenario file.
pub fn walk_for(
    folder: &Path,
    is_scenario_file: fn(&Path) -> bool,
) -> impl Iterator<Item = (PathBuf, Option<String>)> {
    let is_skipped = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        // A pack's own trial runs and its data are full of JSON files that are no scenarios.
        let is_packs = matches!(&*name, "runs" | DATA)
            && entry.path().with_file_name("soundstage-api").is_dir()
            || entry.path().extension().is_some_and(|ending| ending == DATA);
        let is_spare = entry.file_type().is_dir()
            && (matches!(&*name, "examples" | "target")
                || is_packs
                || entry.path().join("pyvenv.cfg").exists());
        entry.depth() > 0 && (name.starts_with('.') || is_spare)
    };
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    entries.filter_entry(move |entry| !is_skipped(entry)).filter_map(move |entry| match entry {
        Ok(entry) => {
            let kinds = [is_pack, is_scenario_file, yaml::is_scenario];
            let is_wanted = !entry.file_type().is_dir() && kinds.iter().any(|is| is(entry.path()));
            let refusal = python::refusal(entry.path());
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
    pub(crate) fn examine_all(&self, paths: &[PathBuf]) -> Result<Vec<Result<PackSource>>> {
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

    /// The error is one line: the cause, then the cure.
    pub fn examine(&self, path: &Path) -> Result<PackSource> {
        if has_ending(path, &[".py"]) {
            return self.examine_module(path, Module::at(path)?);
        } else if yaml::is_yaml(path) {
            return examine_yaml(path);
        }
        let stamp = stamp(path);
        let file = match stamp.as_ref().and_then(|stamp| self.cache.recall(stamp)) {
            Some(known) => known,
            None => {
                let digest = digest(read(path)?);
                stamp.inspect(|stamp| self.cache.note(stamp, &digest));
                digest
            }
        };
        let source = PackSource { path: Some(path.into()), digest: file, ..PackSource::default() };
        if is_library(path) {
            return self.examine_library(path, source);
        }
        let describe = || Ok(describe_scenario(&read_same(path, &source.digest)?));
        Ok(PackSource {
            contents: self.recall(format!("{}-scenario", source.digest), describe)?,
            ..source
        })
    }

    fn examine_library(&self, path: &Path, mut source: PackSource) -> Result<PackSource> {
        let (file, data) =
            (source.digest.clone(), DataFolder::of(path, &self.grants, &self.cache)?);
        if let Some(data) = &data {
            source.digest = digest(format!("{file} {}", data.digest));
        }
        source.original =
            Some(Original { cache: self.cache.clone(), digest: file.clone(), data, python: None });
        self.try_pack(path, source, "", || Ok(sniff::check(&read_same(path, &file)?)))
    }

    pub(crate) fn examine_module(&self, path: &Path, module: Module) -> Result<PackSource> {
        let interpreter = self.python.interpreter(&self.cache)?.clone();
        let files = DataFolder::of_files(module.root.clone(), module.files()?, &self.cache)?;
        let (data, stamp, Module { root, name, function }) =
            (module.data_folder().into(), interpreter.stamp(), module);
        let own = digest(json!([files.digest, name, function]).to_string());
        let mut source = PackSource {
            path: Some(path.into()),
            files: files.paths(),
            digest: own.clone(),
            ..PackSource::default()
        };
        let program =
            Program { interpreter, original: root.display().to_string(), module: name, function };
        // Its tracebacks name its folder, and what it can import depends on what is installed.
        let setting = json!([stamp, program.original]).to_string();
        let (cache, python) = (self.cache.clone(), Some((program, data)));
        source.original = Some(Original { cache, digest: own, data: Some(files), python });
        self.try_pack(path, source, &setting, || Ok(Ok(())))
    }

    /// Finds its grant, and has it probed unless a `look` at it finds a fault.
    fn try_pack(
        &self,
        path: &Path,
        mut source: PackSource,
        setting: &str,
        look: impl FnOnce() -> Result<Result<()>>,
    ) -> Result<PackSource> {
        let Trust { given, is_unconfined, waiting_in, named } = &self.trust;
        let kept = self.grants.of(path, &source.digest);
        let is_in = |folders: &[PathBuf]| folders.iter().any(|folder| path.starts_with(folder));
        ensure!(kept.is_some() || !is_in(waiting_in) || is_in(named), Waiting);
        source.granted = kept.map_or(given.clone(), |kept| kept | given);

        // With other rights, it may register other things.
        let key = format!(
            "{}-{}",
            source.digest,
            digest(json!([source.granted, is_unconfined, setting]).to_string())
        );
        source.contents = self.recall(key, || match look()? {
            Ok(()) => (self.probe)(source.copies()?, &source.granted),
            Err(error) => Ok(Err(error.to_string())),
        })?;
        Ok(source)
    }

    fn recall(&self, key: String, find: impl FnOnce() -> Result<Finding>) -> Result<Contents> {
        let finding = match self.cache.recall::<Finding>(&key) {
            Some(known) if known.is_ok() || !self.retry_rejected => known,
            _ => find().inspect(|finding| self.cache.note(&key, finding))?,
        };
        finding.map_err(|reason| anyhow!(reason))
    }
}

/// The error of a library that is not run until the user says so.
#[derive(Debug)]
pub(crate) struct Waiting;

impl fmt::Display for Waiting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            "this system cannot confine packs, and this one was only found in the current folder; if you trust \
             it, `soundstage install` it, or name its folder with --plugins",
        )
    }
}

pub(crate) fn read_same(path: &Path, then: &str) -> Result<Vec<u8>> {
    let bytes = read(path)?;
    ensure!(digest(&bytes) == then, "it changed while this command ran; run it again");
    Ok(bytes)
}

/// Stands for a file as it is now, so that an unchanged one need not be read. A file that has just
/// been written has none: it could change again within the same tick of the file system's clock.
pub(crate) fn stamp(path: &Path) -> Option<String> {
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

fn read(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |error| anyhow!("it cannot be read ({error}); check its path and permissions");
    let about = fs::metadata(path).map_err(unreadable)?;
    let limit = if is_library(path) { MAX_LIBRARY_BYTES } else { crate::are::MAX_BYTES };
    ensure!(about.is_file(), "it is not a regular file; remove it");
    ensure!(about.len() <= limit, "it is larger than the limit of {} MiB; remove it", limit >> 20);
    fs::read(path).map_err(unreadable)
}

/// It is read anew each time, since an edit to its table must show at once.
fn examine_yaml(path: &Path) -> Result<PackSource> {
    let (name, tasks, mut files) = yaml::list(path)?;
    files.push(path.canonicalize()?);
    files.sort();
    let digests = files.iter().map(|file| read(file).map(digest)).collect::<Result<String>>()?;
    let scenario = |task: SuiteTask<()>| ComponentInfo {
        id: suite::task_id(&name, &task.id),
        group: group::SCENARIO.into(),
        summary: task.summary,
        tags: task.tags,
        ..ComponentInfo::default()
    };
    let contents = Contents {
        components: tasks.into_iter().map(scenario).map(Arc::new).collect(),
        ..Contents::default()
    };
    Ok(PackSource {
        contents,
        path: Some(path.into()),
        files,
        digest: digest(digests + &name),
        ..PackSource::default()
    })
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
    Ok(Contents { pack: None, components: vec![scenario.into()], needs: Rights::new() })
}
