//! Chats between people who are known by name alone.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::messaging::MessagePage;
use crate::handle;

/// Chats between people who are known by name alone; the user is `Me`. Gaia2's files use
/// [`Messaging`](super::Messaging) instead.
#[handle(class = "MessagingApp")]
pub trait MessagingV1 {
    /// Returns the conversation's id.
    fn create_conversation(participants: Vec<String>, title: Option<String>) -> String;
    /// Returns the message's id.
    fn send_message(conversation_id: String, content: Option<String>) -> String;
    /// Returns the message's id.
    fn send_attachment(conversation_id: String, filepath: String) -> String;
    fn add_participant_to_conversation(conversation_id: String, participant: String) -> String;
    fn remove_participant_from_conversation(conversation_id: String, participant: String)
    -> String;
    fn list_recent_conversations(
        offset: Option<usize>,
        limit: Option<usize>,
        offset_recent_messages_per_conversation: Option<usize>,
        limit_recent_messages_per_conversation: Option<usize>,
    ) -> Vec<Conversation>;
    fn list_conversations_by_participant(
        participant: String,
        offset: Option<usize>,
        limit: Option<usize>,
        offset_recent_messages_per_conversation: Option<usize>,
        limit_recent_messages_per_conversation: Option<usize>,
    ) -> Vec<Conversation>;
    /// Newest first.
    fn read_conversation(
        conversation_id: String,
        offset: Option<usize>,
        limit: Option<usize>,
    ) -> MessagePage<Message>;
    fn search(
        query: String,
        min_date: Option<String>,
        max_date: Option<String>,
    ) -> Vec<Conversation>;
    /// Returns conversation ids.
    fn regex_search(
        query: String,
        min_date: Option<String>,
        max_date: Option<String>,
    ) -> Vec<String>;
    /// Returns the path of the saved file.
    fn download_attachment(
        conversation_id: String,
        message_id: String,
        download_path: Option<String>,
    ) -> String;

    /// A participant writes. Notifies, and returns the conversation's id.
    fn create_and_add_message(conversation_id: String, sender: String, content: String) -> String;

    /// Set-up: stores a whole record, in place of any conversation with its id. Returns that id.
    fn add_conversation(conversation: Conversation) -> String;
    /// Set-up: a participant wrote at this time, by default now. Notifies nobody, and returns the
    /// message's id.
    fn add_message(
        conversation_id: String,
        sender: String,
        content: String,
        timestamp: Option<f64>,
    ) -> String;
    /// Set-up: a participant wrote at this date, by default now. Returns the conversation's id.
    fn add_message_with_time(
        conversation_id: String,
        sender: String,
        content: String,
        message_time: Option<String>,
    ) -> String;
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Conversation {
    pub participants: Vec<String>,
    pub messages: Vec<Message>,
    pub title: Option<String>,
    pub conversation_id: String,
    pub last_updated: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Message {
    pub sender: String,
    pub message_id: String,
    pub timestamp: f64,
    pub content: String,
    /// The contents of the attached file, in base64.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attachment: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attachment_name: Option<String>,
}
