use serde::{Deserialize, Serialize};

use crate::model::{Conversation, Message};

/// A question for [`Lab::ask`](super::Lab::ask). The provider, the endpoint and the key are the user's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Prompt {
    /// All that the model is shown.
    pub conversation: Conversation,
    /// By default the one that the user named for the run.
    pub model: Option<String>,
    /// It holds unless the user has set one for the run. By default the provider's.
    pub temperature: Option<f64>,
}

impl Prompt {
    /// One message from the user.
    pub fn new(text: impl Into<String>) -> Self {
        Conversation::new("", [Message::User(text.into())]).into()
    }

    /// With this system message.
    pub fn system(mut self, text: impl Into<String>) -> Self {
        self.conversation.system = text.into();
        self
    }

    /// For this model.
    pub fn model(self, name: impl Into<String>) -> Self {
        Self { model: Some(name.into()), ..self }
    }

    /// At this temperature.
    pub fn temperature(self, temperature: f64) -> Self {
        Self { temperature: Some(temperature), ..self }
    }
}

impl From<Conversation> for Prompt {
    fn from(conversation: Conversation) -> Self {
        Self { conversation, ..Self::default() }
    }
}
