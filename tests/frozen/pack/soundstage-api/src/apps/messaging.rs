//! Chats between people who have user ids.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::null_as_default;
use crate::{List, Map, handle};

/// Chats between people who have user ids. A tool that changes a conversation returns its id.
#[handle(class = "MessagingAppV2")]
pub trait Messaging {
    fn get_user_id(user_name: String) -> Option<String>;
    fn get_user_name_from_id(user_id: String) -> Option<String>;
    /// From name to id, the best match first.
    fn lookup_user_id(user_name: String) -> Map<String, String>;
    fn send_message(
        user_id: String,
        content: Option<String>,
        attachment_path: Option<String>,
    ) -> String;
    fn send_message_to_group_conversation(
        conversation_id: String,
        content: Option<String>,
        attachment_path: Option<String>,
    ) -> String;
    fn create_group_conversation(user_ids: Vec<String>, title: Option<String>) -> String;
    fn add_participant_to_conversation(conversation_id: String, user_id: String) -> String;
    fn remove_participant_from_conversation(conversation_id: String, user_id: String) -> String;
    fn change_conversation_title(conversation_id: String, title: String) -> String;
    fn get_existing_conversation_ids(user_ids: Vec<String>) -> Vec<String>;
    fn list_recent_conversations(
        offset: Option<usize>,
        limit: Option<usize>,
        offset_recent_messages_per_conversation: Option<usize>,
        limit_recent_messages_per_conversation: Option<usize>,
    ) -> Vec<Conversation>;
    fn list_conversations_by_participant(
        user_id: String,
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
        min_date: Option<String>,
        max_date: Option<String>,
    ) -> MessagePage;
    /// Returns conversation ids.
    fn search(query: String, min_date: Option<String>, max_date: Option<String>) -> Vec<String>;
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

    /// A participant writes. Notifies.
    fn create_and_add_message(conversation_id: String, sender_id: String, content: String);

    /// Set-up: makes a person known, and returns their user id.
    fn add_user(user_name: String, user_id: Option<String>) -> String;
    /// Set-up: says who the user is, and returns their user id. At first it is `Me`, with the id `me`.
    fn set_current_user(user_name: String, user_id: Option<String>) -> String;
    /// Set-up: says what user ids are.
    fn set_mode(mode: Mode);
    /// Set-up: the id of the user's conversation with one person, which is started if need be.
    fn open_conversation(user_id: String) -> String;
    /// Set-up: stores a whole record, in place of any conversation with its id.
    fn add_conversation(conversation: Conversation) -> String;
    /// Set-up: a participant wrote at this time, by default now. Returns the message's id.
    fn add_message(
        conversation_id: String,
        sender_id: String,
        content: String,
        timestamp: Option<f64>,
    ) -> String;
}

/// What user ids are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Mode {
    /// Opaque ids: only people whom the app knows can be written to.
    #[default]
    Name,
    /// Phone numbers: anyone can be written to.
    PhoneNumber,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Conversation {
    /// The user's is among them.
    #[serde(alias = "participants", deserialize_with = "null_as_default")]
    pub participant_ids: Vec<String>,
    #[serde(deserialize_with = "null_as_default")]
    pub messages: List<Message>,
    pub title: Option<String>,
    #[serde(deserialize_with = "null_as_default")]
    pub conversation_id: String,
    #[serde(deserialize_with = "null_as_default")]
    pub last_updated: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Message {
    #[serde(alias = "sender")]
    pub sender_id: String,
    #[serde(deserialize_with = "null_as_default")]
    pub message_id: String,
    pub timestamp: f64,
    #[serde(deserialize_with = "null_as_default")]
    pub content: String,
    /// The contents of the attached file, in base64.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attachment: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attachment_name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MessagePage<M = Message> {
    pub messages: Vec<M>,
    pub metadata: MessagePageInfo,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MessagePageInfo {
    pub message_range: (usize, usize),
    /// The number of messages between the dates that were asked for.
    pub conversation_length: usize,
    pub conversation_id: String,
    pub conversation_title: Option<String>,
}
