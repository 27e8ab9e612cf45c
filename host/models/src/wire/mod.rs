//! The wire formats. Requests hold no setting that the user did not give, since newer models refuse
//! the likes of `temperature`. Replies are read loosely, since compatible servers add and omit fields.

mod anthropic;
mod calls;
mod chat;
mod json;
mod responses;
pub(crate) mod shown;
pub(crate) mod stream;
pub(crate) mod thoughts;
pub(crate) mod tools;
mod turns;

use anyhow::Result;
use serde_json::Value;
use soundstage_api::model::{Conversation, Reply, ToolUse, Usage};

use self::calls::CallReader;
use crate::error::{Error, ErrorKind};
use crate::key::Key;
use crate::spec::ModelSpec;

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

    pub fn headers(
        self,
        key: Option<&Key>,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Vec<(&'static str, String)>> {
        let secret = key.map(Key::secret);
        Ok(match self {
            Format::Chat | Format::Responses => {
                Vec::from_iter(secret.map(|secret| ("authorization", format!("Bearer {secret}"))))
            }
            Format::Anthropic => {
                let key = secret.map(|secret| ("x-api-key", secret.to_owned()));
                let version = ("anthropic-version", anthropic::version(variable)?);
                key.into_iter().chain([version]).collect()
            }
        })
    }

    pub fn request(self, spec: &ModelSpec, conversation: &Conversation) -> Value {
        let mut request = match self {
            Format::Chat => chat::request(spec, conversation),
            Format::Responses => responses::request(spec, conversation),
            Format::Anthropic => anthropic::request(spec, conversation),
        };
        if let Some(temperature) = spec.temperature {
            request["temperature"] = temperature.into();
        }
        if let Value::Object(fields) = &mut request {
            json::merge(fields, &spec.extra);
        }
        if self == Format::Anthropic {
            anthropic::stream_if_long(&mut request);
        }
        request
    }

    /// Changes a request whose reply is wanted only for its counts.
    pub fn ask_for_little(self, request: &mut Value) {
        let field = if self == Format::Responses { "max_output_tokens" } else { "max_tokens" };
        request[field] = 16.into();
    }

    pub fn usage(self, body: &Value) -> Option<Usage> {
        match self {
            Format::Chat => json::usage(&body["usage"], "prompt", "completion"),
            Format::Responses => json::usage(&body["usage"], "input", "output"),
            Format::Anthropic => anthropic::usage(&body["usage"]),
        }
    }

    /// Reads the response to the request that was made of `conversation`.
    pub fn reply(self, body: &Value, conversation: &Conversation) -> Result<Reply, Error> {
        let reader = CallReader::after(conversation);
        let mut reply = match self {
            Format::Chat => chat::reply(body, reader),
            Format::Responses => responses::reply(body, reader),
            Format::Anthropic => anthropic::reply(body, reader),
        }?;
        thoughts::remove(&mut reply, conversation);
        reply.usage = self.usage(body);
        Ok(reply)
    }
}

fn whole(text: String, calls: Vec<ToolUse>, raw: Value) -> Reply {
    let mut reply = Reply::of_text(text);
    reply.calls = calls;
    reply.raw = raw;
    reply
}

/// Only its words go back: servers refuse half a call or unsigned reasoning.
fn cut_short(text: String) -> Reply {
    let mut reply = Reply::of_text(text);
    reply.cut_short = true;
    reply
}

fn lacks(field: &str) -> Error {
    Error::new(ErrorKind::NoReply, format!("the response has no `{field}`"))
}

/// The server's failure, unlike a reply that is cut short, and so worth another try.
fn broke_off(reason: &str) -> Error {
    Error::new(ErrorKind::Unavailable, format!("the server broke off its reply ({reason})"))
}

/// The `usage` of a reply in any of the formats.
pub fn usage(counts: &Value) -> Option<soundstage_api::model::Usage> {
    let of_responses =
        || counts.get("input_tokens_details").and(json::usage(counts, "input", "output"));
    json::usage(counts, "prompt", "completion")
        .or_else(of_responses)
        .or_else(|| anthropic::usage(counts))
}
