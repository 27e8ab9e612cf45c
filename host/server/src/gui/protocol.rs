//! What the server and an episode's job say to each other.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use soundstage_api::wire::Caller;
use soundstage_engine::Json;
use soundstage_episode::{Agent, Input, Interrupt, Outcome, Request, Rules};
use soundstage_worker::Task;

/// The job.
#[derive(Clone, Serialize, Deserialize)]
pub struct Opening {
    pub task: Task,
    pub mode: Mode,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Play,
    /// The scenario's file is a trace, and its run is shown.
    Review,
    /// The same, but its world is played anew, with the files and the noise that the run had.
    Revisit,
}

/// All that moves an episode on. The same commands give the same episode.
#[derive(Clone, Serialize, Deserialize)]
pub enum Command {
    SetPlayer(Box<PlayerChange>),
    /// Lets the agent make its next move, or the next thing happen. In the user's turn, the scenario's
    /// user takes it.
    Step,
    /// A move of the person in the agent's part, as one of the [lines](soundstage_episode::lines).
    Act {
        time: f64,
        line: String,
    },
    /// As the user or the environment.
    Call(Call),
    /// The calls of another episode's log, each made unless the world has made it by itself.
    Retrace {
        calls: Vec<Option<Call>>,
        until: f64,
    },
    Answer(Result<Input, Interrupt>),
    Finish,
}

/// Who has the agent's part from here on, and under what rules.
#[derive(Clone, Serialize, Deserialize)]
pub struct PlayerChange {
    pub agent: Agent,
    pub is_person: bool,
    pub system_prompt: Option<String>,
    pub rules: Rules,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Call {
    pub time: f64,
    pub caller: Caller,
    pub tool: String,
    pub args: Json,
}

/// A question that changes nothing.
#[derive(Serialize, Deserialize)]
#[serde(tag = "at", rename_all = "snake_case")]
pub enum Look {
    /// The apps and their tools.
    About,
    App {
        step: usize,
        app: usize,
    },
    /// A call's arguments and result, uncut.
    Call {
        step: usize,
    },
    Graph {
        step: usize,
    },
    Verdict,
    Trace,
    /// What a run folder keeps of it.
    Played,
    /// The [`BranchPoint`] to a step.
    BranchPoint {
        step: usize,
        by_calls: bool,
    },
}

/// How a branch gets to a step.
#[derive(Serialize, Deserialize)]
pub struct BranchPoint {
    /// How many of the episode's own commands lead there.
    pub commands: usize,
    /// If it was asked for: one command that leads there whoever plays.
    pub retrace: Option<Command>,
    /// The episode would end there, unless it is kept open.
    pub is_end: bool,
    /// For a step in the midst of a wait, its time. The last of the commands would lead past it.
    pub amid_wait: Option<f64>,
}

#[derive(Serialize, Deserialize)]
pub struct Progress {
    /// Those that are new.
    pub steps: Vec<Box<RawValue>>,
    pub now: f64,
    pub waiting: Waiting,
}

#[derive(Serialize, Deserialize)]
pub enum Waiting {
    /// `due` is the time of what [`Command::Step`] would let happen, if anything.
    Ready {
        due: Option<f64>,
    },
    /// For a [`Command::Call`] of the person as the user, or for [`Command::Step`].
    UsersTurn,
    Needs(Request),
    Over(Box<Outcome>),
}
