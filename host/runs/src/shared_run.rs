//! A run folder that grows by an episode at a time. An MCP client starts its servers with the same
//! arguments again and again, and several at once.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Value, json};
use soundstage_formats::digest;
use soundstage_worker::Played;

use crate::store::{EpisodeResult, InUse, Manifest, Planned, Run, RunWriter, is_run_folder, kind};

/// Others hold the folder only while they add an episode.
const LOCK_WAIT: Duration = Duration::from_secs(60);

pub struct SharedRun {
    folder: PathBuf,
    source: String,
    judge: Value,
}

impl SharedRun {
    /// Fails now, rather than after the episode, if the folder is not fit.
    pub fn open(folder: PathBuf, source: &str, judge: Value) -> Result<Self> {
        manifest(&folder, &judge)?;
        lock(&folder)?;
        Ok(Self { folder, source: source.into(), judge })
    }

    pub fn add_episode(self, played: &Played) -> Result<()> {
        let writer = lock(&self.folder)?;
        let mut manifest = manifest(&self.folder, &self.judge)?;
        let scenario = played.outcome.scenario.clone();
        let earlier = manifest.episodes.iter().filter(|planned| planned.scenario == scenario);
        let run = earlier.count() as u32 + 1;
        let key = digest(json!([scenario, run]).to_string());
        let planned = Planned { key, scenario, run, source: self.source, ..Planned::default() };
        writer.add(&planned, EpisodeResult::of(&planned.key, played))?;
        manifest.episodes.push(planned);
        writer.set_manifest(&manifest)
    }
}

fn lock(folder: &Path) -> Result<RunWriter> {
    let began = Instant::now();
    loop {
        match RunWriter::resume(folder) {
            Err(error) if error.is::<InUse>() && began.elapsed() < LOCK_WAIT => {
                thread::sleep(Duration::from_millis(20))
            }
            opened => return opened,
        }
    }
}

/// Once any episode has been judged with `--soft`, the folder's report says so.
fn manifest(folder: &Path, judge: &Value) -> Result<Manifest> {
    let mut manifest = match is_run_folder(folder) {
        true => Run::open_as(folder, kind::MCP)?.manifest,
        false => Manifest { agent: kind::MCP.into(), ..Manifest::new(kind::MCP) },
    };
    let is_soft = |judge: &Value| judge["soft"] == "accept" || judge["soft"] == "reject";
    if !is_soft(&manifest.settings["judge"]) || judge["soft"] == "accept" {
        manifest.settings = json!({"judge": judge});
    }
    Ok(manifest)
}
