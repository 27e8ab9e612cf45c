//! A talk that has no fixed number of turns.

use crate::handle;

/// What [`Stage::converse`](crate::Stage::converse) adds. It keeps nothing: the talk is in the log.
#[handle(class = "UserConversation")]
pub trait UserConversation {
    /// The agent speaks, and the user answers.
    fn send_message_to_user(content: String);
    fn send_message_to_agent(content: String);
    fn end_conversation(last_words: Option<String>);
    /// What the agent's model wrote beside its calls.
    fn note_aside(content: String);
}
