//! What sets one agent apart from another: how tools are offered, and how a reply is read.

use soundstage_api::model::{Conversation, Message, Reply, ToolSpec};
use soundstage_api::prelude::*;
use soundstage_api::wire::Object;

pub trait Protocol {
    /// A conversation with no messages yet.
    fn open(guidance: String, tools: &[ToolSpec]) -> Conversation;

    /// Reads a reply that is whole and not empty, and removes what is not to stay in the conversation.
    fn read(reply: &mut Reply) -> Step;

    /// The same for a reply that was cut short.
    fn read_cut(_: &mut Reply) -> Step {
        Step::Cut
    }
}

/// What the model wants done.
pub enum Step {
    Calls(Vec<Request>),
    /// Words for the user.
    Answer(String),
    /// The reply ended before it had said what.
    Cut,
    /// Nothing that can be done, and why, in words for the model.
    Malformed(String),
}

/// One call that the model asks for.
pub struct Request {
    /// Only a native call has one.
    pub id: Option<String>,
    pub tool: String,
    pub args: Result<Object>,
}

/// The message that answers the request with this id.
pub fn response(id: Option<String>, outcome: Result<String>) -> Message {
    let is_error = outcome.is_err();
    let text = outcome.unwrap_or_else(|error| format!("Error: {error:#}"));
    match id {
        Some(id) => Message::ToolResult { id, text, is_error },
        None => Message::User(format!("Observation: {text}")),
    }
}

/// Reads a call's arguments. Models write nothing at all for a tool that takes none.
pub fn parse_arguments(text: &str) -> Result<Object> {
    if text.trim().is_empty() {
        return Ok(Object::new());
    }
    serde_json::from_str(text).context("the arguments are not a JSON object")
}
