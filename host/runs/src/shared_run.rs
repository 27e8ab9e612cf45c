//! A run folder that grows by an episode at a time. An MCP client starts its servers with the same
//! arguments again and again, and several at once; so does a person start the web page's.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use soundstage_formats::digest;
use soundstage_worker::{Journal, Played};

use crate::store::{
    EpisodeResult, InUse, Manifest, Planned, Run, RunWriter, is_run_folder, layout,
};

/// Others hold the folder only while they add an episode.
const LOCK_WAIT: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct SharedRun {
    pub folder: PathBuf,
    kind: &'static str,
    judge: Value,
}

/// The journal of an episode that has no result yet. No other process can have it meanwhile.
pub struct OpenEpisode {
    pub journal: Journal,
    _lock: File,
}

impl SharedRun {
    /// It writes nothing, and fails if the folder has a run of another [kind](crate::store::kind).
    pub fn at(folder: PathBuf, kind: &'static str, judge: Value) -> Result<Self> {
        let run = Self { folder, kind, judge };
        run.manifest().map(|_| run)
    }

    /// Fails now, rather than after the episode, if the folder is not fit.
    pub fn begin(self) -> Result<Self> {
        self.lock().map(|_| self)
    }

    /// A `key` that the run has already gets the new result. With none, the episode is a new one.
    pub fn add_episode(&self, key: Option<&str>, source: &str, played: &Played) -> Result<()> {
        let writer = self.lock()?;
        let mut manifest = self.manifest()?;
        if let Some(planned) = manifest.episodes.iter().find(|planned| Some(&*planned.key) == key) {
            writer.set_manifest(&manifest)?;
            return writer.add(planned, EpisodeResult::of(&planned.key, played)).map(drop);
        }
        let scenario = played.outcome.scenario.clone();
        let earlier = manifest.episodes.iter().filter(|planned| planned.scenario == scenario);
        let run = earlier.count() as u32 + 1;
        let key = key.map_or_else(|| digest(json!([scenario, run]).to_string()), String::from);
        let planned = Planned { key, scenario, run, source: source.into(), ..Planned::default() };
        writer.add(&planned, EpisodeResult::of(&planned.key, played))?;
        manifest.episodes.push(planned);
        writer.set_manifest(&manifest)
    }

    /// The first entry of each journal, oldest first.
    pub fn open_episodes(&self) -> Vec<Value> {
        let files =
            fs::read_dir(self.folder.join(layout::JOURNALS)).into_iter().flatten().flatten();
        let mut files = Vec::from_iter(files.filter(|file| file.path().is_file()));
        files.sort_by_cached_key(|file| file.metadata().and_then(|about| about.modified()).ok());
        let first_line = |path| BufReader::new(File::open(path).ok()?).lines().next()?.ok();
        files
            .iter()
            .filter_map(|file| serde_json::from_str(&first_line(file.path())?).ok())
            .collect()
    }

    pub fn is_open(&self, key: &str) -> bool {
        self.folder.join(layout::journal(key)).is_file()
    }

    /// With the entries that it has so far.
    pub fn open_episode(&self, key: &str) -> Result<OpenEpisode> {
        let (writer, path) = (self.lock()?, self.lock_of(key));
        let lock = fs::create_dir_all(path.with_file_name("")).and_then(|()| File::create(&path));
        let lock = lock.with_context(|| format!("cannot write {}", path.display()))?;
        ensure!(
            lock.try_lock().is_ok(),
            "another `soundstage gui` has this episode open; go on there, or stop that one"
        );
        Ok(OpenEpisode { journal: writer.journal(key)?, _lock: lock })
    }

    /// Removes its journal.
    pub fn close_episode(&self, key: &str, episode: OpenEpisode) -> Result<()> {
        self.lock()?.drop_journal(key)?;
        drop(episode);
        let _ = fs::remove_file(self.lock_of(key));
        Ok(())
    }

    fn lock_of(&self, key: &str) -> PathBuf {
        self.folder.join(layout::journal(key)).with_extension("lock")
    }

    fn lock(&self) -> Result<RunWriter> {
        let began = Instant::now();
        loop {
            match RunWriter::resume(&self.folder) {
                Err(error) if error.is::<InUse>() && began.elapsed() < LOCK_WAIT => {
                    thread::sleep(Duration::from_millis(20))
                }
                opened => return opened,
            }
        }
    }

    /// Once any episode has been judged with `--soft`, the folder's report says so.
    fn manifest(&self) -> Result<Manifest> {
        let Self { folder, kind, judge } = self;
        let mut manifest = match is_run_folder(folder) {
            true => Run::open_as(folder, kind)?.manifest,
            false => Manifest { agent: (*kind).into(), ..Manifest::new(kind) },
        };
        let is_soft = |judge: &Value| judge["soft"] == "accept" || judge["soft"] == "reject";
        if !is_soft(&manifest.settings["judge"]) || judge["soft"] == "accept" {
            manifest.settings = json!({"judge": judge});
        }
        Ok(manifest)
    }
}
