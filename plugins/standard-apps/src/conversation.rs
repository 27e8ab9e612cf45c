use soundstage_api::prelude::*;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct UserConversation {}

/// A talk between the agent and a user who answers.
#[app]
impl UserConversation {
    /// Speak to the user, who then answers.
    #[tool(callers(agent), ends_turn)]
    pub fn send_message_to_user(
        &self,
        /// What to tell or ask the user.
        _content: String,
    ) {
    }

    /// Speak to the agent as the user.
    #[tool(callers(user), opens_turn, read)]
    pub fn send_message_to_agent(
        &mut self,
        ctx: &mut Context,
        /// What the user says.
        content: String,
    ) {
        ctx.user_says(content, Vec::new());
    }

    /// End the conversation as the user.
    #[tool(callers(user), ends_conversation, read)]
    pub fn end_conversation(
        &mut self,
        ctx: &mut Context,
        /// What the user says on leaving.
        #[default("")]
        last_words: String,
    ) {
        if !last_words.is_empty() {
            ctx.user_says(last_words, Vec::new());
        }
    }

    /// Note what the agent wrote beside its calls. The user does not see it.
    #[tool(callers(agent), aside)]
    pub fn note_aside(
        &self,
        /// The words.
        _content: String,
    ) {
    }
}
