//! The conversation between the user and the agent.

use serde::{Deserialize, Serialize};

use crate::handle;
use crate::wire::Object;

/// The conversation between the user and the agent. Nearly every scenario needs it.
#[handle(class = "AgentUserInterface")]
pub trait UserInterface {
    /// The user writes to the agent, which opens a turn.
    fn send_message_to_agent(
        content: String,
        attachments: Option<Vec<String>>,
        base64_utf8_encoded_attachment_contents: Option<Vec<Object>>,
    ) -> String;
    /// The agent answers the user, which ends the turn.
    fn send_message_to_user(content: String);
    fn get_last_message_from_user() -> Option<Message>;
    fn get_last_message_from_agent() -> Option<Message>;
    fn get_last_unread_messages() -> Vec<Message>;
    /// Newest first.
    fn get_all_messages() -> Vec<Message>;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub sender: Sender,
    pub content: String,
    #[serde(default)]
    pub attachments: Vec<String>,
    pub timestamp: f64,
    pub time_read: Option<f64>,
    pub id: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sender {
    User,
    Agent,
}
