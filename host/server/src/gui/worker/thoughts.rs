//! What a model wrote, from a trace that does not say which calls it led to.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use soundstage_api::model::{Message, Reply};
use soundstage_api::wire::Caller;
use soundstage_engine::{Log, World};
use soundstage_episode::{Thinker, Thought};

/// A conversation has no times, so each reply goes before the call that it names. What is left over comes
/// at the `end`.
pub fn of_messages(messages: &[Value], log: &Log, end: &World) -> Vec<Thought> {
    let replies = messages.iter().filter_map(|message| match Message::deserialize(message) {
        Ok(Message::Assistant(reply)) => Some(reply),
        _ => None,
    });
    let (apps, calls) = (end.apps(), log.iter().enumerate());
    let mut calls = calls.filter(|(_, entry)| entry.caller == Caller::Agent).peekable();
    let place = |reply: Reply| {
        let (after, time) =
            calls.peek().map_or((log.len(), end.now()), |(place, entry)| (*place, entry.time));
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
        Thought::new(Thinker::Agent, time, after, &reply)
    };
    replies.map(place).collect()
}

/// The model's outputs among ARE's records, each of which is JSON inside a string.
pub fn of_are(world_logs: &[Box<RawValue>], log: &Log) -> Vec<Thought> {
    #[derive(Deserialize)]
    struct Record {
        log_type: String,
        timestamp: f64,
        content: String,
    }
    let records = world_logs.iter().filter_map(|record| {
        serde_json::from_str::<Record>(&serde_json::from_str::<String>(record.get()).ok()?).ok()
    });
    let place = |Record { timestamp, content, .. }| {
        let after = log.iter().take_while(|entry| entry.time < timestamp).count();
        Thought::new(Thinker::Agent, timestamp, after, &Reply::of_text(content))
    };
    records.filter(|record| record.log_type == "llm_output").map(place).collect()
}
