//! An episode to play, and what came of it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use soundstage_api::wire::ComponentSpec;
use soundstage_episode::driver::Casting;
use soundstage_episode::{Outcome, Settings};
use soundstage_models::judge::Fallback;

use crate::Moment;
use crate::procedure::Procedure;

/// One episode to play.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    /// The scenario as the user knows it, for when it cannot tell its own id.
    pub name: String,
    pub scenario: Locator,
    /// For a scenario that drives its own run. It has no use for an agent, a judge or a trace.
    pub procedure: Option<Procedure>,
    pub config: Option<Value>,
    pub seed: Option<u64>,
    /// In place of a file's own.
    pub duration: Option<f64>,
    pub files: Option<PathBuf>,
    pub settings: Settings,
    pub evaluators: Vec<ComponentSpec>,
    pub soft: Fallback,
    pub casting: Casting,
    /// For the trace.
    pub model: Option<String>,
    pub trace: TraceForm,
    pub timeline: bool,
}

impl Task {
    /// With the scenario's own config and seed, the usual settings, and no trace.
    pub fn new(name: &str, scenario: Locator, casting: Casting) -> Self {
        Self {
            name: name.into(),
            scenario,
            procedure: None,
            config: None,
            seed: None,
            duration: None,
            files: None,
            settings: Settings::default(),
            evaluators: Vec::new(),
            soft: Fallback::default(),
            casting,
            model: None,
            trace: TraceForm::None,
            timeline: false,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Locator {
    Pack(String),
    File(PathBuf),
}

impl Locator {
    /// A registered scenario: its file if it is one, and else its pack's.
    pub fn of(id: &str, file: Option<&Path>) -> Self {
        file.map_or_else(|| Self::Pack(id.into()), |file| Self::File(file.into()))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TraceForm {
    None,
    Whole,
    /// Without its world, which a run folder keeps once under this digest. A pack's world has none yet.
    Linked(Option<String>),
}

#[derive(Serialize, Deserialize)]
pub enum Finished {
    Played(Box<Played>),
    /// The scenario or the agent could not be built from what the user gave.
    Refused(String),
    Paused,
}

/// An episode that has its verdict, and whatever else its task asked for.
#[derive(Serialize, Deserialize)]
pub struct Played {
    pub outcome: Outcome,
    pub trace: Option<String>,
    /// The digest and the text of the world that a linked trace of a pack's scenario names.
    pub world: Option<(String, String)>,
    /// The digest of each file that was read from `--files`.
    pub files: BTreeMap<String, String>,
    /// What ARE will not see of a whole trace.
    pub unseen: Vec<String>,
    /// The start, and all that happened after it.
    pub timeline: Option<(f64, Vec<Moment>)>,
}

impl Finished {
    pub(crate) fn broken(task: &Task, how: String) -> Self {
        Self::Played(Played::broken(task, how).into())
    }
}

impl Played {
    pub(crate) fn broken(task: &Task, how: String) -> Self {
        Self::of(Outcome::broken(&task.name, task.seed.unwrap_or(0), how))
    }

    pub fn of(outcome: Outcome) -> Self {
        Self {
            outcome,
            trace: None,
            world: None,
            files: BTreeMap::new(),
            unseen: Vec::new(),
            timeline: None,
        }
    }
}
