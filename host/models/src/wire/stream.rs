//! Anthropic's stream of events, joined into the message that it stands for.

use serde_json::{Value, json};

use super::broke_off;
use crate::error::Error;
use crate::status::{check_count, without_lone_surrogates};

pub fn is_events(body: &str) -> bool {
    body.trim_start().starts_with("event:") || body.trim_start().starts_with("data:")
}

/// The body that the server would have sent without streaming: a message, or an error.
pub fn join(events: &str) -> Result<String, Error> {
    let (mut message, mut blocks) = (serde_json::Map::new(), Vec::<Value>::new());
    for data in events.lines().filter_map(|line| line.strip_prefix("data:")) {
        check_count(data)?;
        let event: Value = serde_json::from_str(&without_lone_surrogates(data)).unwrap_or_default();
        let fields = |name: &str| event[name].as_object().cloned().unwrap_or_default();
        match event["type"].as_str().unwrap_or_default() {
            "error" => return Ok(event.to_string()),
            "message_start" => message = fields("message"),
            "content_block_start" => blocks.push(fields("content_block").into()),
            "content_block_delta" => {
                let block =
                    event["index"].as_u64().and_then(|index| blocks.get_mut(index as usize));
                extend(block.ok_or_else(|| broke_off("a block is missing"))?, &event["delta"]);
            }
            "message_delta" => {
                message.extend(fields("delta"));
                if let Value::Object(counts) = message.entry("usage").or_insert(json!({})) {
                    counts
                        .extend(fields("usage").into_iter().filter(|(_, count)| !count.is_null()));
                }
            }
            "message_stop" => {
                message.insert("content".into(), blocks.into_iter().map(with_input).collect());
                return Ok(Value::from(message).to_string());
            }
            _ => {}
        }
    }
    Err(broke_off("the stream ended early"))
}

fn extend(block: &mut Value, delta: &Value) {
    for field in ["text", "thinking", "signature", "partial_json"] {
        match (delta[field].as_str(), block.get_mut(field)) {
            (Some(more), Some(Value::String(text))) => text.push_str(more),
            (Some(first), _) => block[field] = first.into(),
            (None, _) => {}
        }
    }
}

/// Arguments that are no JSON stay text, and the agent gets them as they were written.
fn with_input(mut block: Value) -> Value {
    let written = block.as_object_mut().and_then(|fields| fields.shift_remove("partial_json"));
    if let Some(written) = written.filter(|written| written != "") {
        block["input"] = written;
    }
    block
}
