//! A run folder that grows by an episode at a time. A client starts its servers with the same
//! arguments again and again, and several at once.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Value, json};
use soundstage_formats::digest;
use soundstage_runs::row;
use soundstage_runs::store::{InUse, Manifest, Planned, Row, Run, Store, is_run_folder, kind};
use soundstage_worker::Played;

/// Others hold the folder only while they add an episode.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Ledger {
    folder: PathBuf,
    source: String,
    judge: Value,
}

impl Ledger {
    /// Fails now, rather than after the episode, if the folder is not fit.
    pub fn open(folder: PathBuf, source: &str, judge: Value) -> Result<Self> {
        manifest(&folder, &judge)?;
        lock(&folder)?;
        Ok(Self { folder, source: source.into(), judge })
    }

    pub fn add(self, Played { outcome, trace, .. }: &Played) -> Result<()> {
        let store = lock(&self.folder)?;
        let mut manifest = manifest(&self.folder, &self.judge)?;
        let scenario = outcome.scenario.clone();
        let earlier = manifest.episodes.iter().filter(|planned| planned.scenario == scenario);
        let run = earlier.count() as u32 + 1;
        let key = digest(json!([scenario, run]).to_string());
        let planned = Planned { key, scenario, run, source: self.source, ..Planned::default() };
        let trace =
            trace.as_ref().map(|trace| store.put_trace(&planned.trace_name(), trace.as_bytes()));
        store.add_row(&Row { trace: trace.transpose()?, ..row(&planned.key, outcome) })?;
        manifest.episodes.push(planned);
        store.set_manifest(&manifest)
    }
}

fn lock(folder: &Path) -> Result<Store> {
    let began = Instant::now();
    loop {
        match Store::resume(folder) {
            Err(error) if error.is::<InUse>() && began.elapsed() < PATIENCE => {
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
