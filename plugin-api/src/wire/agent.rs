//! What an agent or a user asks of the host, and what it is told.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Caller, Object};
use crate::model::{Conversation, Message, ToolSpec};

/// What an agent knows when it starts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Briefing {
    pub time: f64,
    pub tools: Vec<ToolSpec>,
    pub notifications: Vec<Notification>,
    /// The user's `--system-prompt`.
    pub system_prompt: Option<String>,
    /// The scenario's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instructions: Option<String>,
    /// For a user, the talk so far.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub transcript: Vec<Line>,
    /// Whether the host takes [`Move::ThinkOn`].
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub can_think_on: bool,
}

/// One thing that was said or done in a conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Line {
    /// The agent's words to the user.
    Agent(String),
    /// The user's words to the agent.
    User(String),
    /// What the agent's model wrote beside its calls. The user never sees it.
    Aside(String),
    /// A call of a tool, with its result as text or else its error.
    Call { by: Caller, tool: String, args: Object, result: Result<String, String> },
    /// The conversation was ended, with these last words or none.
    End(String),
}

/// An agent's next move. It is resumed with the [`Answer`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Move {
    Call {
        tool: String,
        args: Object,
    },
    Wait(f64),
    /// Until the next notification.
    Idle,
    Think(Conversation),
    /// About the conversation of its last thought, with these further messages.
    ThinkOn(Vec<Message>),
    /// Its model gave no usable action.
    Malformed,
    /// A user's words, which end its turn.
    Say(String),
    /// A user's last words, which end the conversation.
    End(String),
    Finish,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Answer {
    pub time: f64,
    pub notifications: Vec<Notification>,
    /// A tool's result, or a model's [`crate::model::Reply`].
    pub result: Value,
    pub error: Option<String>,
}

/// Something that the agent is told.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notification {
    /// Unix seconds in the world.
    pub time: f64,
    pub kind: NotificationKind,
    /// The name of the app that it comes from.
    pub app: String,
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NotificationKind {
    /// The user's own words.
    User,
    /// A wait ended with nothing else to tell.
    Timeout,
    /// Anything else, kinds that a later version defines included.
    #[serde(other)]
    Environment,
}
