//! What goes to a language model and what comes back, whatever its provider.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Bytes;
use crate::wire::Role;

/// All that a model is shown in one request.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Conversation {
    /// Not sent if it is empty.
    pub system: String,
    /// Oldest first.
    pub messages: Vec<Message>,
    /// The tools that the model may call natively.
    pub tools: Vec<ToolSpec>,
}

impl Conversation {
    /// A conversation with no tools.
    pub fn new(system: impl Into<String>, messages: impl IntoIterator<Item = Message>) -> Self {
        Self { system: system.into(), messages: messages.into_iter().collect(), tools: Vec::new() }
    }

    /// Its further messages, if they are all that it differs in from an earlier one. A host and its packs
    /// pass on only those, or each step would cost as much as all before it.
    #[doc(hidden)]
    pub fn added_since(&self, earlier: &Self) -> Option<&[Message]> {
        let added = self.messages.strip_prefix(&earlier.messages[..])?;
        (self.system == earlier.system && self.tools == earlier.tools).then_some(added)
    }
}

/// One message of a [`Conversation`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Message {
    /// Text for the model: a task, a notification, a result in a text protocol.
    User(String),
    /// A picture for the model, in the user's name. It may follow a tool's result.
    Image(Image),
    /// What the model said, sent back as it was received.
    Assistant(Reply),
    /// The answer to one of the calls in the last [`Message::Assistant`]. Each call needs one, before
    /// any other message.
    ToolResult {
        /// The [`ToolUse::id`].
        id: String,
        /// The result or the error.
        text: String,
        /// Whether it is an error.
        is_error: bool,
    },
}

/// A picture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Image {
    /// Such as `image/png`.
    pub media_type: String,
    /// The file.
    pub bytes: Bytes,
}

/// A tool as an agent is told of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ToolSpec {
    /// `App__tool`, or `tool` in a scenario with bare names.
    pub name: String,
    /// What it does.
    pub description: String,
    /// A JSON schema of type `object`.
    pub parameters: Value,
    /// Whether it answers the user or waits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
    /// It answers the user, and a model that can do so in plain words is not to be shown it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_implied: bool,
}

impl ToolSpec {
    /// A tool with no role.
    pub fn new(name: impl Into<String>, description: impl Into<String>, parameters: Value) -> Self {
        Self { name: name.into(), description: description.into(), parameters, ..Self::default() }
    }
}

/// What a model said.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Reply {
    /// Its words, without hidden reasoning.
    pub text: String,
    /// The tools that it calls. Always empty if it was cut short.
    pub calls: Vec<ToolUse>,
    /// It ran into a limit on tokens, or refused to answer.
    pub cut_short: bool,
    /// The server could not parse the call that the model wrote, and gave this reason in its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unparsed_call: Option<String>,
    /// `None` if the server did not say, which is not the same as zero.
    pub usage: Option<Usage>,
    /// The provider's own form of it, reasoning included. If it is not null, it is what is sent back.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub raw: Value,
}

impl Reply {
    /// A reply that is only these words.
    pub fn of_text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// A model's call of a tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolUse {
    /// What its [`Message::ToolResult`] must name.
    pub id: String,
    /// The [`ToolSpec::name`], or whatever the model made up.
    pub name: String,
    /// As the model wrote them, which need not be JSON.
    pub arguments: String,
}

/// Tokens spent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Usage {
    /// Cached tokens included.
    pub input_tokens: u64,
    /// Hidden reasoning included.
    pub output_tokens: u64,
    /// Those of the input that were read from the provider's cache.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub cached_tokens: u64,
    /// Those of the input that were written to it, where the provider charges for that.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub cache_write_tokens: u64,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl Usage {
    /// So many tokens in, and so many out.
    pub const fn new(input_tokens: u64, output_tokens: u64) -> Self {
        Self { input_tokens, output_tokens, cached_tokens: 0, cache_write_tokens: 0 }
    }

    /// Input and output together.
    pub fn total(self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        self.input_tokens = self.input_tokens.saturating_add(more.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(more.output_tokens);
        self.cached_tokens = self.cached_tokens.saturating_add(more.cached_tokens);
        self.cache_write_tokens = self.cache_write_tokens.saturating_add(more.cache_write_tokens);
    }
}
