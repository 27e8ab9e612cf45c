//! A run folder that grows by an episode at a time. A client starts its servers with the same
//! arguments again and again, and several at once.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;
use soundstage_engine::digest;
use soundstage_runner::Report;
use soundstage_store::{FORMAT, InUse, Manifest, Planned, Row, Run, Store, is_run_folder};

const KIND: &str = "mcp";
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

    pub fn add(self, Report { outcome, trace, .. }: &Report) -> Result<()> {
        let store = lock(&self.folder)?;
        let mut manifest = manifest(&self.folder)?;
        let scenario = outcome.scenario.clone();
        let earlier = manifest.episodes.iter().filter(|planned| planned.scenario == scenario);
        let run = earlier.count() as u32 + 1;
        let key = digest(json!([scenario, run]).to_string());
        let name = format!("{scenario}_run_{run}");
        let trace = trace.as_ref().map(|trace| store.put_trace(&name, trace.as_bytes()));
        store
            .add_row(&Row { trace: trace.transpose()?, ..soundstage_runner::row(&key, outcome) })?;
        let source = self.source;
        manifest.episodes.push(Planned { key, scenario, run, source, ..Planned::default() });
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
    if !is_run_folder(folder) {
        let host = env!("CARGO_PKG_VERSION").into();
        let (kind, agent, settings) = (KIND.into(), KIND.into(), json!({}));
        return Ok(Manifest { format: FORMAT, kind, host, agent, settings, ..Manifest::default() });
    }
    let manifest = Run::open(folder)?.manifest;
    ensure!(
        manifest.kind == KIND,
        "{} holds a run of `{}`; choose another --out",
        folder.display(),
        manifest.kind
    );
    Ok(manifest)
}
