//! Writing a trace.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use soundstage_api::wire::{ComponentSpec, PackInfo};
use soundstage_are::{Document, completed_events};
use soundstage_engine::{Driver, End};
use soundstage_episode::{Episode, Outcome, Settings};
use soundstage_judge::Verdict;
use soundstage_text_judge::{Answer, Fallback};

use crate::SuppliedFiles;
use crate::files::Seen;
use crate::fingerprint::{Digests, packs_of, state_digests};

/// What stands under `soundstage.run` in a trace.
#[derive(Serialize, Deserialize)]
pub(crate) struct Run {
    /// The version of soundstage.
    pub host: String,
    pub packs: Vec<PackInfo>,
    pub agent: Agent,
    pub oracle: bool,
    pub seed: u64,
    pub settings: Settings,
    pub evaluators: Vec<ComponentSpec>,
    pub soft: Fallback,
    pub answers: Vec<Answer>,
    pub files: Seen,
    pub outcome: Outcome,
    /// The turn, counted from 1, whose judgement ended the episode before its last.
    pub stopped_after_turn: Option<usize>,
    #[serde(default)]
    pub final_states: Digests,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Agent {
    pub name: String,
    /// All that the agent said, in its own form, including what never became a call.
    pub messages: Vec<Value>,
}

/// A finished episode, with all that it took from outside.
pub struct Recording<'a> {
    pub episode: &'a Episode,
    pub outcome: &'a Outcome,
    pub agent: Agent,
    pub soft: Fallback,
    pub answers: Vec<Answer>,
    pub files: &'a SuppliedFiles,
}

impl Recording<'_> {
    /// Writes the trace, as gzip if the name ends in `.gz`. Returns what ARE will not see of it.
    pub fn export(self, path: &Path) -> Result<Vec<String>> {
        let (scenario, world) = (self.episode.scenario(), self.episode.world());
        let (mut document, warnings) = Document::of(scenario)?;
        document.completed_events = completed_events(world, world.log());
        document.metadata.simulation.insert("agent_id".into(), self.agent.name.as_str().into());
        document.metadata.simulation.insert("model_id".into(), Value::Null);
        let decision = if self.outcome.verdict == Verdict::Pass { "Valid" } else { "Invalid" };
        document.metadata.annotation.insert("validation_decision".into(), decision.into());

        let run = Run {
            host: env!("CARGO_PKG_VERSION").into(),
            packs: packs_of(scenario),
            agent: self.agent,
            oracle: self.episode.driver() == Driver::Oracle,
            seed: scenario.seed,
            settings: self.episode.settings(),
            evaluators: scenario.added_evaluators.clone(),
            soft: self.soft,
            answers: self.answers,
            files: self.files.seen().clone(),
            outcome: self.outcome.clone(),
            stopped_after_turn: (world.end() == Some(&End::TurnFailed)).then(|| world.replies()),
            final_states: state_digests(world),
        };
        document.soundstage.get_or_insert_default().run = Some(serde_json::to_value(run)?);

        let mut bytes = serde_json::to_vec(&document)?;
        bytes.push(b'\n');
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz")) {
            let mut packer = GzEncoder::new(Vec::new(), Compression::default());
            packer.write_all(&bytes)?;
            bytes = packer.finish()?;
        }
        write_atomically(path, &bytes)?;
        Ok(warnings)
    }
}

/// The file is complete or absent, and whoever has the old one open keeps it. Missing folders are made.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> Result<()> {
        // Renaming onto a device or a pipe would replace it.
        if fs::metadata(path).is_ok_and(|about| !about.is_file()) {
            return Ok(fs::write(path, bytes)?);
        }
        let folder = std::path::absolute(path)?.with_file_name("");
        fs::create_dir_all(&folder)?;
        // Opened here rather than by tempfile, so that it gets the usual permissions.
        let create = |path: &Path| fs::File::create_new(path);
        let mut file = tempfile::Builder::new().make_in(folder, create)?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
