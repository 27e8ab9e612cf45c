//! What goes to a model and what comes back, whatever the wire format.
//!
//! The types are non-exhaustive so that tools, calls and their results can join them.

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Conversation {
    /// Not sent if it is empty.
    pub system: String,
    pub messages: Vec<Message>,
}

impl Conversation {
    pub fn new(system: impl Into<String>, messages: impl IntoIterator<Item = Message>) -> Self {
        Conversation { system: system.into(), messages: messages.into_iter().collect() }
    }
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Message {
    User(String),
    Assistant(String),
}

/// A reply that the model finished. One that was cut short or refused is an error.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reply {
    pub text: String,
    /// `None` if the server did not say, which is not the same as zero.
    pub usage: Option<Usage>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Usage {
    /// Cached tokens included.
    pub input_tokens: u64,
    /// Hidden reasoning included.
    pub output_tokens: u64,
}
