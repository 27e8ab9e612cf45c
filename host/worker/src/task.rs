//! An episode to play, and what came of it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use soundstage_episode::{
    Agent, DEFAULT_MOVES, DEFAULT_THOUGHTS, Limits, Outcome, Rules, Settings,
};
use soundstage_models::judge::Fallback;
use soundstage_scenarios::{BuildOptions, ScenarioSource};

use crate::procedure::Procedure;
use crate::{Moment, Spent};

/// One episode to play. [`RunOptions::task`](crate::options::RunOptions::task) makes it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    /// The scenario as the user knows it, for when it cannot tell its own id.
    pub name: String,
    pub source: ScenarioSource,
    /// For a scenario that drives its own run. It has no use for an agent, a judge or a trace.
    pub procedure: Option<Procedure>,
    pub build: BuildOptions,
    pub files: Option<PathBuf>,
    pub settings: Settings,
    pub rules: Rules,
    pub soft: Fallback,
    pub agent: Agent,
    pub system_prompt: Option<String>,
    /// For the trace.
    pub model: Option<String>,
    pub trace: TraceForm,
    /// The digest of a world that the run folder has already, and that may be this episode's.
    pub stored_world: Option<String>,
    pub timeline: bool,
}

impl Task {
    /// Who plays and under what rules, the same whether or not a default was spelt out. Stored runs are
    /// keyed by digests of this JSON.
    pub fn agent_identity(&self) -> Value {
        let asks_model = self.model.is_some() && matches!(self.agent, Agent::Pack(_));
        let usual = if asks_model { DEFAULT_THOUGHTS } else { DEFAULT_MOVES };
        let Rules { thinking, limits, experts, .. } = &self.rules;
        let (steps, seconds) = (limits.steps.or(Some(usual)), self.rules.time_limit());
        json!({
            "agent": self.agent,
            "system_prompt": self.system_prompt,
            "thinking": thinking,
            "limits": Limits { steps, seconds, ..*limits },
            "noise": self.build.noise,
            "experts": experts,
        })
    }

    /// For an episode in which a pack broke.
    pub fn broken(&self, how: impl ToString) -> Outcome {
        Outcome::broken(&self.name, self.build.seed.unwrap_or(0), how.to_string())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TraceForm {
    None,
    Whole,
    /// Without its world, which a run folder keeps once under this digest. A pack's world has none yet.
    Linked(Option<String>),
}

/// An episode that has its verdict, and whatever else its task asked for.
#[derive(Serialize, Deserialize)]
pub struct Played {
    pub outcome: Outcome,
    pub trace: Option<Box<RawValue>>,
    /// The digest of the world that a linked trace of a pack's scenario names; and that world, unless it
    /// is the task's `stored_world`.
    pub world: Option<(String, Option<Box<RawValue>>)>,
    /// The digest of each file that was read from `--files`.
    pub files: BTreeMap<String, String>,
    /// What ARE will not see of a whole trace.
    pub unseen: Vec<String>,
    /// The start, and all that happened after it.
    pub timeline: Option<(f64, Vec<Moment>)>,
    /// Only the parent knows it.
    #[serde(skip)]
    pub spent: Spent,
}

impl Played {
    pub fn of(outcome: Outcome) -> Self {
        let (trace, world, files, unseen, timeline, spent) = Default::default();
        Self { outcome, trace, world, files, unseen, timeline, spent }
    }
}
