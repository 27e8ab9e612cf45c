//! Seats an agent in an episode: a pack's, or a program that speaks JSON lines.
//!
//! The driver enforces the limits, charges thinking time to the world, and shows the agent its tools
//! as the noise and Agent2Agent modes change them. It does no I/O: models and programs are reached
//! through [`Outside`], so the same answers give the same episode.

mod driver;
pub mod lines;
mod pace;
mod toolbox;

pub use driver::{Driven, drive};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use soundstage_api::model::{Conversation, Reply};
use soundstage_api::wire::{ComponentSpec, Notification, Object};
use soundstage_engine::Driver;
pub use toolbox::ToolRenaming;

use crate::Episode;

/// ARE's limit on an episode's thinking time.
pub const MEASURED_SECONDS: f64 = 1860.0;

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
        let (thinking, limits) = (Thinking::default(), Limits::default());
        Self { agent, system_prompt: None, thinking, limits, noise: None, experts: None }
    }

    /// The real thinking time at which an episode ends.
    pub fn time_limit(&self) -> Option<f64> {
        self.limits.seconds.or((self.thinking == Thinking::Measured).then_some(MEASURED_SECONDS))
    }

    /// Whether a verdict depends on how long the agent's answers really take.
    pub fn is_timed(&self) -> bool {
        self.time_limit().is_some()
    }

    /// What a result depends on, the same whether or not a default was spelt out.
    pub fn identity(&self, has_model: bool) -> Value {
        let asks_model = has_model && matches!(self.agent, Agent::Pack(_));
        let usual = if asks_model { pace::DEFAULT_STEPS } else { pace::DEFAULT_MOVES };
        let steps = Some(self.limits.steps.unwrap_or(usual));
        let limits = Limits { steps, seconds: self.time_limit(), ..self.limits };
        json!(Self { limits, ..self.clone() })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Agent {
    /// The two that the host plays itself, since one needs the plan and the other no code.
    Oracle,
    Noop,
    Pack(ComponentSpec),
    Program(Program),
}

/// An agent that is outside the host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Program {
    /// What results call it.
    pub name: String,
    /// A command line may hold a key, so it reaches no worker and no file.
    #[serde(skip)]
    pub command: String,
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

    /// One that the host does not start.
    pub fn client(name: &str) -> Self {
        Self::Program(Program { name: name.into(), command: String::new() })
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
            Self::Program(program) => &program.name,
        }
    }
}

/// The world time that passes while an agent thinks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Thinking {
    /// As long as the answer really took, without retries. A server's own queue counts.
    Measured,
    Fixed(f64),
}

/// So that no verdict depends on the load of a machine or a server.
impl Default for Thinking {
    fn default() -> Self {
        Self::Fixed(1.0)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// By default 80 calls of a model, or 1,000 moves of an agent that has none.
    pub steps: Option<u64>,
    pub tokens: Option<u64>,
    /// Of real thinking time; see [`Casting::time_limit`].
    pub seconds: Option<f64>,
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
    /// The conversation does not fit into the model's context.
    ContextFull(String),
    /// The batch is stopping. The episode has no verdict, and can be resumed.
    Paused,
}
