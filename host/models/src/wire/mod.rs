//! The wire formats. Requests hold nothing optional, since newer models refuse settings such as
//! `temperature`. Replies are read loosely, since compatible servers add and omit fields.

mod anthropic;
mod chat;
mod responses;

use serde_json::{Value, json};

use crate::conversation::{Conversation, Message, Reply, Usage};
use crate::error::{Error, ErrorKind};
use crate::key::Key;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Chat,
    Responses,
    Anthropic,
}

impl Format {
    pub const ALL: [Format; 3] = [Format::Chat, Format::Responses, Format::Anthropic];

    pub fn route(self) -> &'static str {
        match self {
            Format::Chat => "/chat/completions",
            Format::Responses => "/responses",
            Format::Anthropic => "/messages",
        }
    }

    pub fn headers(self, key: Option<&Key>) -> Vec<(&'static str, String)> {
        let secret = key.map(Key::secret);
        match self {
            Format::Chat | Format::Responses => {
                Vec::from_iter(secret.map(|secret| ("authorization", format!("Bearer {secret}"))))
            }
            Format::Anthropic => {
                let key = secret.map(|secret| ("x-api-key", secret.to_owned()));
                key.into_iter().chain([("anthropic-version", anthropic::VERSION.into())]).collect()
            }
        }
    }

    pub fn request(self, model: &str, conversation: &Conversation) -> Value {
        match self {
            Format::Chat => chat::request(model, conversation),
            Format::Responses => responses::request(model, conversation),
            Format::Anthropic => anthropic::request(model, conversation),
        }
    }

    pub fn reply(self, body: &Value) -> Result<Reply, Error> {
        match self {
            Format::Chat => chat::reply(body),
            Format::Responses => responses::reply(body),
            Format::Anthropic => anthropic::reply(body),
        }
    }
}

/// Plain text messages look the same in every format.
fn messages(conversation: &Conversation) -> Vec<Value> {
    let message = |message: &Message| match message {
        Message::User(text) => json!({"role": "user", "content": text}),
        Message::Assistant(text) => json!({"role": "assistant", "content": text}),
    };
    conversation.messages.iter().map(message).collect()
}

/// The items of a list that have this `type`.
fn of_type<'a>(list: &'a Value, name: &'a str) -> impl Iterator<Item = &'a Value> {
    list.as_array().into_iter().flatten().filter(move |item| item["type"] == name)
}

fn text_of(blocks: &Value, block_type: &str) -> String {
    of_type(blocks, block_type).filter_map(|block| block["text"].as_str()).collect()
}

fn usage(input: &Value, output: &Value) -> Option<Usage> {
    Some(Usage { input_tokens: input.as_u64()?, output_tokens: output.as_u64()? })
}

fn lacks(field: &str) -> Error {
    Error::new(ErrorKind::Malformed, format!("the response has no `{field}`"))
}

fn truncated(reason: &str) -> Error {
    Error::new(ErrorKind::Truncated, format!("the reply was cut short ({reason})"))
}

fn refused(reason: &str) -> Error {
    Error::new(ErrorKind::Refused, format!("the model refused ({reason})"))
}
