//! Seats an agent in an episode: a pack's, or a program that speaks JSON lines.
//!
//! The driver enforces the limits, charges thinking time to the world, and shows the agent its tools
//! as the noise and Agent2Agent modes change them. It does no I/O: models and programs are reached
//! through [`Outside`], so the same answers give the same episode.

mod driver;
pub mod lines;
mod pace;
mod toolbox;

use serde::{Deserialize, Serialize};
use serde_json::json;
use soundstage_api::model::{Conversation, Reply};
use soundstage_api::wire::{ComponentSpec, Notification, Object};
use soundstage_engine::Driver;
use soundstage_episode::Episode;

pub use driver::{Driven, drive};

/// Who plays, and under what conditions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Casting {
    pub agent: Agent,
    pub system_prompt: Option<String>,
    pub thinking: Thinking,
    pub limits: Limits,
    /// The seed of tool failures and stray events, if there are to be any.
    pub noise: Option<u64>,
    pub experts: Option<Experts>,
}

impl Casting {
    /// Under the usual conditions.
    pub fn of(agent: Agent) -> Self {
        let (thinking, limits) = (Thinking::Measured, Limits::default());
        Self { agent, system_prompt: None, thinking, limits, noise: None, experts: None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Agent {
    /// The two that the host plays itself, since one needs the plan and the other no code.
    Oracle,
    Noop,
    Pack(ComponentSpec),
    /// A command line.
    Program(String),
}

impl Agent {
    /// The ids and summaries of the agents that no pack registers.
    pub const NATIVE: [(&str, &str); 2] = [
        ("noop", "Does nothing, while the world goes on."),
        ("oracle", "Makes the scenario's own oracle steps."),
    ];

    pub fn named(spec: ComponentSpec) -> Self {
        match spec.id.as_str() {
            "oracle" => Self::Oracle,
            "noop" => Self::Noop,
            _ => Self::Pack(spec),
        }
    }

    /// With the defaults of its config.
    pub fn unconfigured(id: &str) -> Self {
        Self::named(ComponentSpec { id: id.into(), config: json!({}) })
    }

    /// Who makes the agent's calls, as the engine knows it.
    pub fn driver(&self) -> Driver {
        if *self == Self::Oracle { Driver::Oracle } else { Driver::Agent }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Oracle => "oracle",
            Self::Noop => "noop",
            Self::Pack(spec) => &spec.id,
            Self::Program(command) => command,
        }
    }
}

/// The world time that passes while an agent thinks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Thinking {
    /// As long as the answer really took, without retries and queues.
    Measured,
    Fixed(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// By default 80 calls of a model, or 1,000 moves of an agent that has none.
    pub steps: Option<u64>,
    pub tokens: Option<u64>,
    /// Of real thinking time.
    pub seconds: f64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { steps: None, tokens: None, seconds: 1860.0 }
    }
}

/// Agent2Agent: a share of the apps can be reached only by asking another agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Experts {
    pub share: f64,
    pub agent: ComponentSpec,
}

/// All that an agent takes from outside the episode.
pub trait Outside {
    fn think(&self, is_expert: bool, conversation: Conversation)
    -> Result<Timed<Reply>, Interrupt>;

    /// Sends the agent's program a line, and waits at most `patience` seconds for its next. `None` is
    /// the end of its output, or of that patience.
    fn converse(&self, line: String, patience: f64) -> Result<Timed<Option<String>>, Interrupt>;

    /// What an agent is told first, if it takes over in the middle of an episode.
    fn backstory(&self) -> Vec<Notification> {
        Vec::new()
    }

    /// Here and in [`Self::after_move`], a person who watches may hold the agent, and act in its world.
    /// Tells whether a call is still to be made: a wait is not, once they have ended it.
    fn before_move(&self, _: &mut Episode, _: Intent) -> Result<bool, Interrupt> {
        Ok(true)
    }

    /// `news` is what the agent is about to be told.
    fn after_move(
        &self,
        _: &mut Episode,
        _refusal: Option<&str>,
        _news: &[Notification],
    ) -> Result<(), Interrupt> {
        Ok(())
    }
}

/// What an agent is about to do in the world.
pub enum Intent<'a> {
    Call { tool: &'a str, args: &'a Object },
    Idle,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Timed<T> {
    pub value: T,
    pub seconds: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Interrupt {
    /// The model, the program or the agent's code failed. The verdict is `error`.
    Failed(String),
    /// The batch is stopping. The episode has no verdict, and can be resumed.
    Paused,
}
