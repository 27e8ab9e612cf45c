//! A conversation for someone else to send or to train on: what a request holds of it, and no setting.

use serde_json::{Map, Value};
use soundstage_api::model::{Conversation, Message};

use super::{anthropic, chat};
use crate::ModelSpec;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// For `apply_chat_template`, which would encode arguments twice if they were text.
    ChatTemplate,
    OpenAi,
    Anthropic,
}

impl Shape {
    /// `messages`, `tools` if there are any, and for Anthropic `system`.
    pub fn of(self, mut conversation: Conversation) -> Map<String, Value> {
        conversation.messages.iter_mut().for_each(drop_raw);
        let request = if self == Self::Anthropic { anthropic::request } else { chat::request };
        let mut request = request(&ModelSpec::default(), &conversation);
        if let (Self::ChatTemplate, Value::Array(messages)) = (self, &mut request["messages"]) {
            for_template(messages);
        }
        let part = |key: &str| Some((key.to_owned(), request.get_mut(key)?.take()));
        ["system", "messages", "tools"].into_iter().filter_map(part).collect()
    }
}

/// One provider's own fields are refused by the next. Thinking within the text stays.
fn drop_raw(message: &mut Message) {
    if let Message::Assistant(reply) = message
        && let Some(text) = std::mem::take(&mut reply.raw)["content"].as_str()
    {
        reply.text = text.into();
    }
}

/// Some templates head a result with its tool's name.
fn for_template(messages: &mut [Value]) {
    let mut names = Map::new();
    for message in messages {
        let calls = message.get_mut("tool_calls").and_then(Value::as_array_mut);
        for call in calls.into_iter().flatten() {
            let id = call["id"].as_str().unwrap_or_default().to_owned();
            let function = &mut call["function"];
            let text = function["arguments"].as_str().unwrap_or_default();
            function["arguments"] = Value::Object(serde_json::from_str(text).unwrap_or_default());
            names.insert(id, function["name"].clone());
        }
        if let Some(name) = message["tool_call_id"].as_str().and_then(|id| names.get(id)) {
            message["name"] = name.clone();
        }
    }
}
