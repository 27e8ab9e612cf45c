//! Preference pairs: a passing and a failing conversation of one task, from where they part.

use serde_json::{Value, json};
use soundstage_models::Shape;

use super::Record;

/// What two conversations of one task have in common: the tools, and all before the first reply.
pub fn opening(record: &Record) -> Value {
    let before = messages(record).iter().take_while(|message| !is_reply(message));
    json!([record.get("tools"), Vec::from_iter(before)])
}

/// `None` unless they part at a reply: otherwise chance made the difference, or one merely stopped.
pub fn pair(shape: Shape, passing: &Record, failing: &Record) -> Option<Record> {
    let (good, bad) = (messages(passing), messages(failing));
    let at = good.iter().zip(bad).position(|(good, bad)| meaning(good) != meaning(bad))?;
    if !is_reply(&good[at]) || !is_reply(&bad[at]) {
        return None;
    }
    let (mut shared, mut pair) = (passing.clone(), Record::new());
    if shape == Shape::OpenAi {
        // It takes one reply on each side, and the fault may be in any that follows.
        if at + 1 < bad.len() {
            return None;
        }
        shared["messages"] = good[..at].into();
        pair.insert("input".into(), shared.into());
        pair.insert("preferred_output".into(), json!([good[at]]));
        pair.insert("non_preferred_output".into(), json!([bad[at]]));
    } else {
        pair.insert("prompt".into(), good[..at].into());
        pair.insert("chosen".into(), good[at..].into());
        pair.insert("rejected".into(), bad[at..].into());
        pair.extend(shared.shift_remove_entry("tools"));
    }
    Some(pair)
}

fn messages(record: &Record) -> &[Value] {
    record["messages"].as_array().map_or(&[], Vec::as_slice)
}

fn is_reply(message: &Value) -> bool {
    message["role"] == "assistant"
}

/// A message without the ids of its calls, which a server makes up, and the spacing of their arguments.
fn meaning(message: &Value) -> Value {
    let calls = message["tool_calls"].as_array().into_iter().flatten().map(|call| {
        let given = &call["function"]["arguments"];
        let parsed = given.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
        json!([call["function"]["name"], parsed.as_ref().unwrap_or(given)])
    });
    json!([message["role"], message["content"], Vec::from_iter(calls)])
}
