//! The user's mailbox.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::null_as_default;
use crate::{Map, handle};

/// The user's mailbox, with the folders `INBOX`, `SENT`, `DRAFT` and `TRASH`.
///
/// A tool that makes or moves an email returns its id.
#[handle(class = "EmailClientV2")]
pub trait EmailClient {
    /// One page of a folder, newest first. It has 10 emails unless `limit` says otherwise, so count
    /// with `total_emails`.
    fn list_emails(
        folder_name: Option<String>,
        offset: Option<usize>,
        limit: Option<usize>,
    ) -> EmailPage;
    fn get_email_by_id(email_id: String, folder_name: Option<String>) -> Email;
    fn get_email_by_index(idx: usize, folder_name: Option<String>) -> Email;
    fn search_emails(query: String, folder_name: Option<String>) -> Vec<Email>;
    fn send_email(
        recipients: Option<Vec<String>>,
        subject: Option<String>,
        content: Option<String>,
        cc: Option<Vec<String>>,
        attachment_paths: Option<Vec<String>>,
    ) -> String;
    fn reply_to_email(
        email_id: String,
        folder_name: Option<String>,
        content: Option<String>,
        attachment_paths: Option<Vec<String>>,
    ) -> String;
    fn forward_email(
        email_id: String,
        recipients: Option<Vec<String>>,
        folder_name: Option<String>,
    ) -> String;
    fn move_email(
        email_id: String,
        source_folder_name: Option<String>,
        dest_folder_name: Option<String>,
    ) -> String;
    fn delete_email(email_id: String, folder_name: Option<String>) -> String;
    /// Returns the paths of the saved files.
    fn download_attachments(
        email_id: String,
        folder_name: Option<String>,
        path_to_save: Option<String>,
    ) -> Vec<String>;

    /// Someone writes to the user. Notifies.
    fn send_email_to_user_only(
        sender: String,
        subject: Option<String>,
        content: Option<String>,
    ) -> String;
    /// A recipient answers an email in `SENT`. Notifies.
    fn reply_to_email_from_user(
        sender: String,
        email_id: String,
        content: Option<String>,
        attachment_paths: Option<Vec<String>>,
    ) -> String;
    /// An unread email appears in a folder. Notifies.
    fn create_and_add_email(
        sender: String,
        recipients: Option<Vec<String>>,
        subject: Option<String>,
        content: Option<String>,
        folder_name: Option<String>,
    ) -> String;

    /// Set-up: an earlier email, already read.
    fn create_and_add_email_with_time(
        sender: String,
        recipients: Option<Vec<String>>,
        subject: Option<String>,
        content: Option<String>,
        email_time: Option<String>,
        folder_name: Option<String>,
    ) -> String;
    /// Set-up: stores a whole record. A timestamp of 0 means now.
    fn add_email(email: Email, folder_name: Option<String>) -> String;
    /// Set-up: `add_email` to the inbox.
    fn send_email_to_user(email: Email) -> String;
    /// Set-up: the user's own address, which is `user@example.com` at first.
    fn set_user_email(user_email: String);
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Email {
    pub sender: String,
    #[serde(deserialize_with = "null_as_default")]
    pub recipients: Vec<String>,
    #[serde(deserialize_with = "null_as_default")]
    pub subject: String,
    #[serde(deserialize_with = "null_as_default")]
    pub content: String,
    #[serde(deserialize_with = "null_as_default")]
    pub email_id: String,
    /// The email that this one answers or forwards.
    pub parent_id: Option<String>,
    #[serde(deserialize_with = "null_as_default")]
    pub cc: Vec<String>,
    /// From file name to contents in base64.
    #[serde(deserialize_with = "null_as_default")]
    pub attachments: Map<String, String>,
    pub timestamp: f64,
    #[serde(deserialize_with = "null_as_default")]
    pub is_read: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EmailPage<E = Email> {
    pub emails: Vec<E>,
    pub emails_range: (usize, usize),
    pub total_returned_emails: usize,
    pub total_emails: usize,
}
