//! Tool calls, as a model writes them and as they may go back to its server.

use std::collections::HashSet;

use serde_json::{Map, Value};
use soundstage_api::model::{Conversation, Message, ToolUse};

use super::tools::Names;

/// Reads the calls of one reply.
pub struct CallReader<'a> {
    names: Names<'a>,
    earlier_ids: HashSet<&'a str>,
    pub calls: Vec<ToolUse>,
}

impl<'a> CallReader<'a> {
    pub fn after(conversation: &'a Conversation) -> CallReader<'a> {
        let earlier_calls = conversation.messages.iter().flat_map(|message| match message {
            Message::Assistant(reply) => reply.calls.as_slice(),
            _ => &[],
        });
        let earlier_ids = earlier_calls.map(|call| call.id.as_str()).collect();
        CallReader { names: Names::of(&conversation.tools), earlier_ids, calls: Vec::new() }
    }

    /// Takes down a call, and returns the form in which it may go back.
    pub fn read(&mut self, id: &Value, name: &Value, arguments: &Value) -> SentCall {
        let id = match id.as_str() {
            Some(id) if !id.is_empty() && !self.has(id) => id.to_owned(),
            _ => self.make_up_id(),
        };
        let arguments = match arguments {
            Value::String(text) if !text.trim().is_empty() => text.clone(),
            Value::String(_) | Value::Null => "{}".to_owned(),
            other => other.to_string(),
        };
        let name = self.names.original(name.as_str().unwrap_or_default());
        let call = ToolUse { id, name, arguments };
        let echo = SentCall::of(&call, &self.names);
        self.calls.push(call);
        echo
    }

    fn has(&self, id: &str) -> bool {
        self.calls.iter().any(|call| call.id == id)
    }

    /// It depends on the conversation alone, so that the same run gives the same trace.
    fn make_up_id(&self) -> String {
        let mut number = self.earlier_ids.len() + self.calls.len();
        loop {
            number += 1;
            let id = format!("call_{number}");
            if !self.has(&id) && !self.earlier_ids.contains(id.as_str()) {
                return id;
            }
        }
    }
}

/// A call as the history holds it.
pub struct SentCall {
    pub id: String,
    pub name: String,
    /// As written if they are a JSON object. Anything else makes servers fail, and becomes `{}`.
    pub arguments: String,
    /// The same, parsed.
    pub input: Map<String, Value>,
}

impl SentCall {
    pub fn of(call: &ToolUse, names: &Names) -> SentCall {
        let (arguments, input) = match serde_json::from_str(&call.arguments) {
            Ok(input) => (call.arguments.clone(), input),
            Err(_) => ("{}".to_owned(), Map::new()),
        };
        SentCall { id: call.id.clone(), name: names.on_wire(&call.name), arguments, input }
    }
}
