//! What passes between the parent and a worker, as JSON lines. Each line in but `Forget` has one line
//! out.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use soundstage_api::experiment::Prompt;
use soundstage_api::model::{Conversation, Reply};
use soundstage_api::wire::{Caller, ComponentSpec};
use soundstage_driver::{Casting, Interrupt, Timed};
use soundstage_engine::{Kind, World};
use soundstage_episode::{Outcome, Settings};
use soundstage_judge::{Question, call_text, value_text};
use soundstage_procedure::Procedure;
use soundstage_text_judge::{Consultation, Fallback};

use crate::review::{Review, Reviewed};
use crate::scene::{Act, Scene};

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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Locator {
    Pack(String),
    File(PathBuf),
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
    Played(Box<Report>),
    /// The scenario or the agent could not be built from what the user gave.
    Refused(String),
    Paused,
}

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub outcome: Outcome,
    pub trace: Option<String>,
    /// The digest and the text of the world that a linked trace of a pack's scenario names.
    pub world: Option<(String, String)>,
    /// What ARE will not see of a whole trace.
    pub unseen: Vec<String>,
    /// The start, and all that happened after it.
    pub timeline: Option<(f64, Vec<Moment>)>,
}

impl Finished {
    pub(crate) fn broken(task: &Task, how: String) -> Self {
        Self::Played(Report::broken(task, how).into())
    }
}

impl Report {
    pub(crate) fn broken(task: &Task, how: String) -> Self {
        Self::of(Outcome::broken(&task.name, task.seed.unwrap_or(0), how))
    }

    pub(crate) fn of(outcome: Outcome) -> Self {
        Self { outcome, trace: None, world: None, unseen: Vec::new(), timeline: None }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Moment {
    pub time: f64,
    pub who: String,
    pub what: String,
}

/// Every call, and every other event that happened, in order.
pub fn timeline(world: &World) -> Vec<Moment> {
    let calls = world.log().iter().map(|entry| {
        let who = match entry.caller {
            Caller::Agent if entry.event.is_some() => "oracle",
            Caller::Agent => "agent",
            Caller::User => "user",
            _ => "world",
        };
        let answer = match &entry.outcome {
            Ok(result) if result.text() == "null" => String::new(),
            Ok(result) => format!("  → {}", value_text(&result.value(), 48)),
            Err(error) => format!("  ✗ {error}"),
        };
        Moment {
            time: entry.time,
            who: who.into(),
            what: call_text(world.cast(), entry.target, &entry.args) + &answer,
        }
    });
    let others = world.plan().events.iter().enumerate().filter_map(|(at, event)| {
        let (who, what) = match event.kind {
            Kind::Condition(_) => ("when", "came true"),
            Kind::Validator(_) | Kind::AgentValidator(_) => ("check", "is satisfied"),
            Kind::Stop => ("stop", "ends the episode"),
            _ => return None,
        };
        Some(Moment {
            time: world.time_of(at)?,
            who: who.into(),
            what: format!("`{}` {what}", event.id),
        })
    });
    let mut moments: Vec<_> = calls.chain(others).collect();
    moments.sort_by(|a, b| a.time.total_cmp(&b.time));
    moments
}

#[derive(Serialize, Deserialize)]
pub(crate) enum ToWorker {
    Start(u64, Box<Task>),
    Answer(u64, Result<Input, Interrupt>),
    /// Starts an episode that the parent plays itself.
    Hold(u64, Box<Task>),
    Act(u64, Act),
    /// With the name of the parent's judge model.
    Review(u64, Box<Review>, Option<String>),
    /// Episodes that nobody will ask about again.
    Forget(Vec<u64>),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum FromWorker {
    Ask(Need),
    /// A held episode waits for an act. The first comes with its tools, as JSON.
    Show(Scene, Option<String>),
    Done(Finished),
    Reviewed(Reviewed),
}

/// Something that an episode takes from outside.
#[derive(Serialize, Deserialize)]
pub enum Need {
    Think {
        is_expert: bool,
        conversation: Conversation,
    },
    /// A procedure's question to a model, which is answered as `Think` is.
    Prompt(Prompt),
    Converse {
        line: String,
        patience: f64,
    },
    Judge(Question),
}

/// The answer to the [`Need`] of the same name. A run folder's journals hold these.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    Think(Timed<Reply>),
    Converse(Timed<Option<String>>),
    Judge(Consultation),
}
