//! A model's conversation as a trace holds it: `{system, tools}`, and then each message.

use serde::Deserialize;
use serde_json::{Value, json};
use soundstage_api::model::{Conversation, Message};

pub fn write(conversation: &Conversation) -> Vec<Value> {
    let head = json!({"system": conversation.system, "tools": conversation.tools});
    let messages = conversation.messages.iter().map(|message| json!(message));
    std::iter::once(head).chain(messages).collect()
}

/// Also tells whether its tools are known, which in the first release they were not. `None` if these are
/// the lines of another kind of agent.
pub fn read(stored: &[Value]) -> Option<(Conversation, bool)> {
    let (head, rest) = stored.split_first().filter(|(head, _)| head["system"].is_string())?;
    let mut conversation = Conversation::deserialize(head).ok()?;
    conversation.messages =
        rest.iter().map(|it| Message::deserialize(it).ok()).collect::<Option<_>>()?;
    Some((conversation, head.get("tools").is_some()))
}
