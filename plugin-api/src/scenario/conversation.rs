//! Setting the stage for a conversation.

use anyhow::Result;
use serde::Serialize;

use super::Stage;
use crate::Persona;
use crate::apps::UserConversation;
use crate::wire::{ComponentSpec, ConversationSpec};

const SCRIPTED_USER: &str = "scripted_user";
const MODEL_USER: &str = "model_user";

impl Stage<'_> {
    /// Has the agent talk with this person until they end it. A model plays them under `--user-model`, and
    /// otherwise a script does. They speak first, unless an event gives the first message.
    ///
    /// The oracle speaks through the handle, and its steps may be the user's calls too.
    pub fn converse(&mut self, persona: Persona) -> Result<UserConversation> {
        self.conversation().model_user = Some(MODEL_USER.into());
        let id = if persona.prompt.is_some() { MODEL_USER } else { SCRIPTED_USER };
        self.converse_with(id, persona)
    }

    /// The same with a [user](macro@crate::user) of any pack.
    pub fn converse_with(&mut self, id: &str, config: impl Serialize) -> Result<UserConversation> {
        let config = serde_json::to_value(config)?;
        self.conversation().user = Some(ComponentSpec { id: id.into(), config });
        self.add::<UserConversation>()
    }

    /// A conversation in which nobody answers. The agent ends it, with a tool marked `ends_conversation`.
    pub fn converse_with_nobody(&mut self) -> Result<UserConversation> {
        self.conversation().user = None;
        self.add::<UserConversation>()
    }

    /// Cuts the conversation short after so many messages, or so many failed calls, of both sides together.
    /// Calls that are sent at once are one message, and their results another.
    pub fn limit_conversation(&mut self, messages: u64, errors: u64) {
        let conversation = self.conversation();
        (conversation.max_messages, conversation.max_errors) = (Some(messages), Some(errors));
    }

    fn conversation(&mut self) -> &mut ConversationSpec {
        self.script.plan.conversation.get_or_insert_default()
    }
}
