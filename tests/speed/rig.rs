//! What every measurement stands on: the world, and the standard apps as a loaded library.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use anyhow::{Result, ensure};
use soundstage_engine::{NoFiles, PlayedBy};
use soundstage_episode::judge::{Ruling, Verdict};
use soundstage_episode::{Build, Episode, Scenario, Settings};
use soundstage_scenarios::registry::{Cache, Registry, Scanner};
use soundstage_worker::Launcher;

use crate::mail::Mail;

pub const BINARY: &str = env!("CARGO_BIN_EXE_soundstage");
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A folder that outlives the run, so that what is built there is built once.
pub fn scratch(name: &str) -> Result<PathBuf> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("speed").join(name);
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// The command, with its built-in packs alone.
pub fn soundstage() -> Result<Command> {
    let mut command = Command::new(BINARY);
    command.env("SOUNDSTAGE_PLUGINS", scratch("no-plugins")?);
    command.env("SOUNDSTAGE_CACHE", scratch("cache")?);
    Ok(command)
}

pub fn library_name(pack: &str) -> String {
    format!("{DLL_PREFIX}{pack}{DLL_SUFFIX}")
}

pub struct Rig {
    /// The scenario, uncompressed.
    pub file: PathBuf,
    pub bytes: Vec<u8>,
    /// It has no built-in pack, so every call crosses into a library.
    pub registry: Registry,
}

impl Rig {
    pub fn new(file: PathBuf) -> Result<Self> {
        let scanner = Scanner {
            cache: Cache::at(&scratch("cache")?)?.into(),
            ..Launcher::of(BINARY).scanner(true)?
        };
        let registry = Registry::scan(&[scratch("plugins")?], &[], scanner)?;
        Ok(Self { bytes: fs::read(&file)?, file, registry })
    }

    /// Nothing if the world has no email in an inbox.
    pub fn mail(&self) -> Result<Option<Mail>> {
        Ok(Mail::find(&soundstage_scenarios::are::decode(&self.bytes)?))
    }

    pub fn builder(&self) -> Build<'_> {
        let (catalog, files) = (&self.registry, Arc::new(NoFiles));
        Build { catalog, files, seed: None, noise: None, evaluators: Vec::new() }
    }

    pub fn scenario(&self) -> Result<Arc<Scenario>> {
        Ok(soundstage_scenarios::are::decode(&self.bytes)?.to_scenario(&self.builder())?.into())
    }

    pub fn episode(&self) -> Result<Episode> {
        self.episode_of(&self.bytes)
    }

    /// Its calls take no time, so that any number of them fit.
    pub fn episode_of(&self, file: &[u8]) -> Result<Episode> {
        let scenario = soundstage_scenarios::are::decode(file)?.to_scenario(&self.builder())?;
        let settings = Settings { step_seconds: 0.0, ..Settings::default() };
        Ok(Episode::start(scenario.into(), settings, Arc::new(Ruling::Undecided)))
    }
}

/// An episode that the oracle has played, and that is not yet judged.
pub fn played_out(scenario: &Arc<Scenario>) -> Episode {
    let judge = Arc::new(Ruling::Accept);
    let mut episode =
        Episode::at_start(scenario.clone(), PlayedBy::Oracle, Settings::default(), judge);
    episode.play_out();
    episode
}

/// Starts an episode, has the oracle play it, and judges it. It must pass.
pub fn play(scenario: &Arc<Scenario>) -> Result<()> {
    let outcome = played_out(scenario).finish();
    ensure!(outcome.verdict == Verdict::Pass, "the oracle does not pass: {:?}", outcome.reasons);
    Ok(())
}
