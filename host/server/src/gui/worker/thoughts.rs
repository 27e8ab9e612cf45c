//! What a model wrote, from a live reply or from a trace.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use soundstage_api::model::{Message, Reply};
use soundstage_api::wire::Caller;
use soundstage_engine::{AppTable, Log};

use super::step::{Step, What};

pub fn of_reply(time: f64, reply: &Reply, seconds: Option<f64>, expert: bool) -> Step {
    let (text, reasoning) = (reply.text.trim().into(), reasoning(&reply.raw).join("\n\n"));
    Step::new(time, What::Thought { text, reasoning, tokens: reply.usage, seconds, expert })
}

/// Each provider has a place of its own for it.
fn reasoning(raw: &Value) -> Vec<&str> {
    match raw {
        Value::Array(parts) => parts.iter().flat_map(reasoning).collect(),
        Value::Object(_) if raw["type"] == "summary_text" => {
            raw["text"].as_str().into_iter().collect()
        }
        Value::Object(_) => {
            let own = ["reasoning_content", "reasoning", "thinking"]
                .iter()
                .find_map(|key| raw[key].as_str());
            own.map(str::trim).into_iter().chain(reasoning(&raw["summary"])).collect()
        }
        _ => Vec::new(),
    }
}

/// A trace keeps the conversation without times, so each reply goes before the call that it names.
/// Those are keyed by the call's place in the log; what is left over comes after the last.
pub fn of_messages(messages: &[Value], log: &Log, apps: &AppTable) -> HashMap<usize, Vec<Reply>> {
    let replies = messages.iter().filter_map(|message| match Message::deserialize(message) {
        Ok(Message::Assistant(reply)) => Some(reply),
        _ => None,
    });
    let mut calls =
        log.iter().enumerate().filter(|(_, entry)| entry.caller == Caller::Agent).peekable();
    let mut placed = HashMap::<_, Vec<_>>::new();
    for reply in replies {
        let place = calls.peek().map_or(log.len(), |(place, _)| *place);
        if reply.calls.is_empty() {
            // In a text protocol the call is in the words; otherwise they are the answer itself.
            calls.next_if(|(_, entry)| {
                let is_answer = entry.full_args(apps).values().any(|value| *value == *reply.text);
                is_answer || reply.text.contains(&apps.full_name(entry.target))
            });
        }
        for call in &reply.calls {
            calls.next_if(|(_, entry)| apps.full_name(entry.target) == call.name);
        }
        placed.entry(place).or_default().push(reply);
    }
    placed
}

/// The model's outputs among ARE's records, each of which is JSON inside a string.
pub fn of_are(world_logs: &[Box<RawValue>]) -> Vec<Step> {
    #[derive(Deserialize)]
    struct Record {
        log_type: String,
        timestamp: f64,
        content: String,
    }
    let records = world_logs.iter().filter_map(|record| {
        serde_json::from_str::<Record>(&serde_json::from_str::<String>(record.get()).ok()?).ok()
    });
    (records.filter(|record| record.log_type == "llm_output"))
        .map(|record| of_reply(record.timestamp, &Reply::of_text(record.content), None, false))
        .collect()
}
