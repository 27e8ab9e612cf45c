//! All that an episode takes from outside. The same answers give the same episode.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use soundstage_api::Bytes;
use soundstage_api::experiment::Prompt;
use soundstage_api::model::{Conversation, Reply};
use soundstage_engine::Json;

use crate::judge::{Consultation, Question};
use crate::{Observation, OfferedTool};

/// The one way out: to models in any role, the judge, the agent's program or client, and files.
pub trait Inputs: Send + Sync {
    /// Blocks until there is an answer.
    fn ask(&self, request: Request) -> Result<Input, Interrupt>;

    /// For a request that a model answers.
    fn ask_model(&self, request: Request) -> Result<Timed<Reply>, Interrupt> {
        match self.ask(request)? {
            Input::Think(reply) | Input::UserThink(reply) => Ok(reply),
            _ => Err(Interrupt::mismatch()),
        }
    }
}

/// Stored journals hold digests of this JSON, so its names stay.
#[derive(Serialize, Deserialize)]
pub enum Request {
    Think {
        is_expert: bool,
        conversation: Arc<Conversation>,
    },
    /// To the model that plays the user.
    UserThink(Conversation),
    /// A procedure's question to a model, which is answered as `Think` is.
    Prompt(Prompt),
    Judge(Question),
    /// The next move of an agent that is outside the host.
    Act(Box<Turn>),
    File(String),
    FileSize(String),
    /// Whatever a job and the one who started it have agreed on.
    Client(Json),
}

/// What an outside agent is shown before it moves. Its answer to one that is `done` is not heard.
#[derive(Serialize, Deserialize)]
pub struct Turn {
    /// Only with the first.
    pub offer: Option<Offer>,
    pub observation: Observation,
    /// Of real thinking time, if that is limited.
    pub seconds_left: Option<f64>,
}

/// What an agent has to work with.
#[derive(Clone, Serialize, Deserialize)]
pub struct Offer {
    pub tools: Vec<OfferedTool>,
    /// The scenario's.
    pub instructions: Option<String>,
}

/// The answer to the [`Request`] of the same name.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    Think(Timed<Reply>),
    UserThink(Timed<Reply>),
    Judge(Box<Consultation>),
    /// One of the [`lines`](crate::lines), or `None` if the agent has no more.
    Act(Timed<Option<String>>),
    /// `None` for a file that was not supplied.
    File(Option<Bytes>),
    FileSize(Option<u64>),
    Client(Json),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Timed<T> {
    pub value: T,
    pub seconds: f64,
}

/// Why there is no answer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Interrupt {
    /// The model, the program or the agent's code failed. The verdict is `error`.
    Failed(String),
    /// The conversation does not fit into the model's context.
    ContextFull(String),
    /// The run is stopping. The episode has no verdict, and can be resumed.
    Paused,
}

impl Interrupt {
    pub fn mismatch() -> Self {
        Self::Failed("the journal answers another question; delete it".into())
    }

    pub fn into_message(self) -> String {
        match self {
            Self::Failed(message) | Self::ContextFull(message) => message,
            Self::Paused => "the run was paused".into(),
        }
    }
}
