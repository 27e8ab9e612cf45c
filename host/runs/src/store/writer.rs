//! Writing a run folder.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use soundstage_formats::files::lines::{self, Appender};
use soundstage_formats::files::{
    Survives, gzip, remove, remove_temporaries, write_json, write_surviving,
};
use soundstage_worker::{Journal, Played};

use crate::store::row::latest_rows;
use crate::store::{Manifest, Planned, Row, Seconds, is_run_folder, layout};

/// How long a writer that was killed may keep its lock, while it frees memory or waits for the disk.
const LOCK_WAIT: Duration = Duration::from_secs(3);

/// The one writer of a run folder.
#[derive(Debug)]
pub struct RunWriter {
    folder: PathBuf,
    results: Mutex<Results>,
    /// The system releases it however the process ends, so no stale lock ever needs removing.
    _lock: File,
}

#[derive(Debug)]
struct Results {
    file: Appender,
    latest: HashMap<String, Row>,
    /// By scenario, the digest of the last world that a pack built for it.
    worlds: HashMap<String, String>,
}

/// What an episode leaves in a run folder.
pub struct EpisodeResult<'a> {
    pub row: Row,
    /// As JSON.
    pub trace: Option<&'a [u8]>,
    /// The digest of the world that the trace names, and its bytes, which are asked for only if it is new.
    pub world: Option<(&'a str, ReadWorld<'a>)>,
}

type ReadWorld<'a> = Box<dyn FnOnce() -> Result<Vec<u8>> + 'a>;

impl From<Row> for EpisodeResult<'_> {
    fn from(row: Row) -> Self {
        Self { row, trace: None, world: None }
    }
}

impl<'a> EpisodeResult<'a> {
    pub fn of(key: &str, Played { outcome, trace, world, files, spent, .. }: &'a Played) -> Self {
        Self {
            row: Row {
                world: world.as_ref().map(|(digest, _)| digest.clone()),
                files: files.clone(),
                judge_tokens: spent.judge_tokens,
                cost: spent.cost,
                user_cost: spent.user_cost,
                seconds: Seconds {
                    model: spent.model_seconds,
                    judge: spent.judge_seconds,
                    simulation: spent.simulation_seconds,
                    user: spent.user_seconds,
                },
                ..Row::of(key, outcome)
            },
            trace: trace.as_ref().map(|trace| trace.get().as_bytes()),
            world: world.as_ref().and_then(|(digest, json)| {
                let json = json.as_ref()?;
                Some((&**digest, Box::new(|| Ok(json.get().into())) as _))
            }),
        }
    }
}

/// The error of a folder that another process is writing.
#[derive(Debug)]
pub struct InUse(PathBuf);

impl fmt::Display for InUse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "another process is writing the run in {}; wait for it to end, or choose another --out",
            self.0.display()
        )
    }
}

impl RunWriter {
    /// Starts a run in a folder that is missing or empty.
    pub fn create(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        make_folder(folder)?;
        let refuse_used = |used: bool| {
            ensure!(!used, "{} is not empty; choose another --out", folder.display());
            Ok(())
        };
        refuse_used(!is_empty(folder)?)?;
        let writer = Self::open(folder)?;
        // A whole run may have come and gone between the look and the lock.
        refuse_used(is_run_folder(folder))?;
        Ok(writer)
    }

    /// Starts a run in a new folder under `parent`: `stem`, or else `stem-2`, `stem-3` and so on.
    pub fn create_fresh(parent: impl AsRef<Path>, stem: &str) -> Result<Self> {
        let (parent, stem) = (parent.as_ref(), soundstage_formats::files::readable_name(stem));
        make_folder(parent)?;
        let (mut folder, mut number) = (parent.join(&stem), 1_u64);
        // Of several processes that make one folder, only one succeeds.
        while let Err(error) = fs::create_dir(&folder) {
            if error.kind() != ErrorKind::AlreadyExists {
                return Err(error).with_context(|| cannot_make(&folder));
            }
            number += 1;
            folder = parent.join(format!("{stem}-{number}"));
        }
        Self::open(&folder)
    }

    /// Continues the run in `folder`, or starts one if none has begun there.
    pub fn resume(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        make_folder(folder)?;
        if folder.join(layout::MANIFEST).exists() {
            Manifest::read(folder)?;
        } else {
            ensure!(
                is_empty(folder)? || folder.join(layout::LOCK).is_file(),
                "{} holds files but no run to resume; choose another --out",
                folder.display()
            );
        }
        let writer = Self::open(folder)?;
        for place in [folder, &folder.join(layout::WORLDS), &folder.join(layout::TRACES)] {
            remove_temporaries(place);
        }
        Ok(writer)
    }

    fn open(folder: &Path) -> Result<Self> {
        let lock = lock(folder)?;
        let path = folder.join(layout::RESULTS);
        let bytes = lines::read_whole_lines(&path)?;
        let file = Appender::new(path, bytes.len() as u64, Survives::PowerCut);
        let results =
            Mutex::new(Results { file, latest: latest_rows(&bytes), worlds: HashMap::new() });
        Ok(Self { folder: folder.into(), results, _lock: lock })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn set_manifest(&self, manifest: &Manifest) -> Result<()> {
        write_json(&self.folder.join(layout::MANIFEST), manifest)
    }

    /// The last row of each key, from earlier runs and this one.
    pub fn rows(&self) -> HashMap<String, Row> {
        self.results.lock().latest.clone()
    }

    pub fn add(&self, planned: &Planned, result: EpisodeResult) -> Result<Row> {
        self.add_with(planned, result, Survives::PowerCut, |_| Ok(()))
    }

    /// Writes the world, the trace that names it, whatever `other_files` makes of the row, and last the
    /// row. So after a kill, nothing names a file that is not there.
    pub(crate) fn add_with(
        &self,
        planned: &Planned,
        EpisodeResult { row, trace, world }: EpisodeResult,
        survives: Survives,
        other_files: impl FnOnce(&Row) -> Result<()>,
    ) -> Result<Row> {
        if let Some((digest, read)) = world.filter(|(digest, _)| !self.has_world(digest)) {
            self.put_world(digest, &read()?)?;
        }
        if let Some(digest) = &row.world {
            self.results.lock().worlds.insert(planned.scenario.clone(), digest.clone());
        }
        let put = |json| self.put_gzip(layout::trace(planned), json, survives);
        let row = Row { trace: trace.map(put).transpose()?, ..row.named(planned) };
        other_files(&row)?;
        self.append(&row, survives).map(|()| row)
    }

    /// For a row whose files are there already. It is on disk when this returns, in place of any earlier
    /// one of its key.
    pub fn add_row(&self, row: &Row) -> Result<()> {
        self.append(row, Survives::PowerCut)
    }

    fn append(&self, row: &Row, survives: Survives) -> Result<()> {
        if !self.has_row(row) {
            let mut results = self.results.lock();
            results.file.append_surviving(row, survives)?;
            results.latest.insert(row.key.clone(), row.clone());
        }
        Ok(())
    }

    pub(crate) fn has_row(&self, row: &Row) -> bool {
        self.results.lock().latest.get(&row.key) == Some(row)
    }

    /// Stores a world unless it is there already. Returns its path, relative to the folder.
    pub fn put_world(&self, digest: &str, bytes: &[u8]) -> Result<String> {
        match self.has_world(digest) {
            true => Ok(layout::world(digest)),
            false => self.put_gzip(layout::world(digest), bytes, Survives::PowerCut),
        }
    }

    /// The digest of the last world that was added for this scenario.
    pub(crate) fn last_world(&self, Planned { scenario, .. }: &Planned) -> Option<String> {
        self.results.lock().worlds.get(scenario).cloned()
    }

    fn has_world(&self, digest: &str) -> bool {
        self.folder.join(layout::world(digest)).is_file()
    }

    /// An episode's journal. Only one may be in use for a key at a time.
    pub fn journal(&self, key: &str) -> Result<Journal> {
        Journal::open(self.folder.join(layout::journal(key)))
    }

    pub fn has_journal(&self, key: &str) -> bool {
        self.folder.join(layout::journal(key)).is_file()
    }

    /// Gives an episode's journal, if it has one, to another key.
    pub fn move_journal(&self, from: &str, to: &str) -> Result<()> {
        let [from, to] = [from, to].map(|key| self.folder.join(layout::journal(key)));
        match fs::rename(&from, to) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            moved => moved.with_context(|| format!("cannot move {}", from.display())),
        }
    }

    /// Removes an episode's journal, if it has one.
    pub fn drop_journal(&self, key: &str) -> Result<()> {
        remove(&self.folder.join(layout::journal(key)))
    }

    fn put_gzip(&self, relative: String, bytes: &[u8], survives: Survives) -> Result<String> {
        write_surviving(&self.folder.join(&relative), &gzip(bytes), survives)?;
        Ok(relative)
    }
}

fn lock(folder: &Path) -> Result<File> {
    let path = folder.join(layout::LOCK);
    let cannot_lock = || format!("cannot lock {}; choose another --out", path.display());
    let file = File::options()
        .write(true)
        .create(true)
        .truncate(false)
        .open(&path)
        .with_context(cannot_lock)?;
    let began = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error).with_context(cannot_lock),
            Err(TryLockError::WouldBlock) => {
                ensure!(began.elapsed() < LOCK_WAIT, InUse(folder.into()))
            }
        }
        thread::sleep(Duration::from_millis(10));
    }
}

fn make_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| cannot_make(folder))
}

fn cannot_make(folder: &Path) -> String {
    format!("cannot make the folder {}; choose another --out", folder.display())
}

/// A command that failed at its first write has left its lock.
fn is_empty(folder: &Path) -> Result<bool> {
    let mut entries =
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    Ok(entries.all(|entry| entry.is_ok_and(|entry| entry.file_name() == layout::LOCK)))
}
