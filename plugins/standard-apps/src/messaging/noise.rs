//! Chatter from spare conversations.

use soundstage_api::Call;
use soundstage_api::apps::messaging::{Conversation, Message};
use soundstage_api::prelude::*;

use super::conversations::Conversations;
use crate::noise::{own_call, shuffled};

const MESSAGES_PER_CONVERSATION: usize = 4;

/// Where the two apps' tools differ.
pub struct Dialect<C> {
    /// The parameter of `create_and_add_message` that says who writes.
    pub sender: &'static str,
    /// A conversation as `add_conversation` takes it.
    pub record: fn(&Conversation) -> C,
}

impl<C: Serialize> Dialect<C> {
    /// Has the first messages of the spare conversations arrive, one at each delay.
    pub fn schedule(
        &self,
        ctx: &mut Context,
        existing: &Conversations,
        mut spare: Conversations,
        delays: &[f64],
    ) -> Result<()> {
        spare.adopt_keys_as_ids();
        let mut delays = delays.iter().copied();
        for conversation in shuffled(ctx, spare.iter()) {
            let id = &conversation.conversation_id;
            let known = existing.get(id).ok();
            let participants = &known.unwrap_or(conversation).participant_ids;
            let messages = (conversation.messages.iter())
                .filter(|message| participants.contains(&message.sender_id))
                .take(MESSAGES_PER_CONVERSATION);
            for (position, (message, delay)) in messages.zip(&mut delays).enumerate() {
                if position == 0 && known.is_none() {
                    ctx.schedule(delay, self.opening(ctx, conversation))?;
                }
                ctx.schedule(delay, self.arrival(ctx, id, message))?;
            }
        }
        Ok(())
    }

    fn opening(&self, ctx: &Context, conversation: &Conversation) -> Call {
        let empty =
            Conversation { messages: List::default(), last_updated: 0.0, ..conversation.clone() };
        own_call(ctx, "add_conversation").arg("conversation", (self.record)(&empty))
    }

    fn arrival(&self, ctx: &Context, conversation_id: &str, message: &Message) -> Call {
        own_call(ctx, "create_and_add_message")
            .arg("conversation_id", conversation_id)
            .arg(self.sender, &message.sender_id)
            .arg("content", &message.content)
    }
}
