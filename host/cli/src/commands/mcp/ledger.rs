//! A run folder that grows by an episode at a time. A client starts its servers with the same
//! arguments again and again, and several at once.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::json;
use soundstage_engine::digest;
use soundstage_runner::{Played, row};
use soundstage_store::{InUse, Manifest, Planned, Row, Run, Store, is_run_folder, kind};

/// Others hold the folder only while they add an episode.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Ledger {
    folder: PathBuf,
    source: String,
}

impl Ledger {
    /// Fails now, rather than after the episode, if the folder is not fit.
    pub fn open(folder: PathBuf, source: &str) -> Result<Self> {
        manifest(&folder)?;
        lock(&folder)?;
        Ok(Self { folder, source: source.into() })
    }

    pub fn add(self, Played { outcome, trace, .. }: &Played) -> Result<()> {
        let store = lock(&self.folder)?;
        let mut manifest = manifest(&self.folder)?;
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

fn manifest(folder: &Path) -> Result<Manifest> {
    if is_run_folder(folder) {
        return Ok(Run::open_as(folder, kind::MCP)?.manifest);
    }
    Ok(Manifest { agent: kind::MCP.into(), settings: json!({}), ..Manifest::new(kind::MCP) })
}
