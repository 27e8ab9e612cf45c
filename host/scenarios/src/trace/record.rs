//! Writing a trace.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use soundstage_api::wire::{ComponentSpec, PackInfo};
use soundstage_engine::{End, PlayedBy};
use soundstage_episode::judge::Answer;
use soundstage_episode::{Episode, Outcome, Settings, Thought};
use soundstage_models::judge::Fallback;

use crate::Built;
use crate::are::{Document, completed_events};
use crate::trace::files::Seen;
use crate::trace::fingerprint::{Digests, packs_of, state_digests};

/// What stands under `soundstage.run` in a trace.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Run {
    /// The version of soundstage.
    pub host: String,
    pub packs: Vec<PackInfo>,
    pub agent: Agent,
    /// The first release kept none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub thoughts: Vec<Thought>,
    pub oracle: bool,
    pub seed: u64,
    pub settings: Settings,
    /// The seed of the stray events, if there were any.
    pub noise: Option<u64>,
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

impl Run {
    /// The first release did not name them in the outcome.
    pub fn missing_files(&self) -> Vec<String> {
        if self.host == soundstage_formats::first_release() {
            self.files.missing()
        } else {
            self.outcome.missing_files.clone()
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Agent {
    pub name: String,
    pub model: Option<String>,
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
    pub built: &'a Built,
}

impl Recording<'_> {
    /// The trace, and what ARE will not see of it.
    pub fn whole(self) -> Result<(Document, Vec<String>)> {
        let (mut document, warnings) = Document::of(self.episode.scenario())?;
        document.augmentation.clone_from(&self.built.augmentation);
        Ok((self.write_into(document)?, warnings))
    }

    /// The trace without its world, which a run folder keeps under this digest.
    pub fn linked(self, world: &str) -> Result<Document> {
        let document = Document::linked(self.episode.scenario(), world);
        self.write_into(document)
    }

    fn write_into(self, mut document: Document) -> Result<Document> {
        let (scenario, world) = (self.episode.scenario(), self.episode.world());
        document.completed_events = completed_events(world, world.log());
        document.metadata.simulation.insert("agent_id".into(), self.agent.name.as_str().into());
        document.metadata.simulation.insert("model_id".into(), self.agent.model.clone().into());
        document.set_verdict(self.outcome.verdict);

        let run = Run {
            host: soundstage_formats::HOST.into(),
            packs: packs_of(scenario),
            agent: self.agent,
            thoughts: self.episode.thoughts().iter().map(|it| Thought::clone(it)).collect(),
            oracle: self.episode.played_by() == PlayedBy::Oracle,
            seed: scenario.seed,
            settings: self.episode.settings(),
            noise: scenario.noise,
            evaluators: scenario.added_evaluators.clone(),
            soft: self.soft,
            answers: self.answers,
            files: self.built.files.seen().clone(),
            outcome: self.outcome.clone(),
            stopped_after_turn: (world.end() == Some(&End::TurnFailed)).then(|| world.replies()),
            final_states: state_digests(world),
        };
        document.soundstage.get_or_insert_default().run = Some(serde_json::to_value(run)?);
        Ok(document)
    }
}
