//! Anthropic's messages.

use serde_json::{Value, json};

use super::{lacks, messages, refused, text_of, truncated, usage};
use crate::conversation::{Conversation, Reply, Usage};
use crate::error::Error;

pub const VERSION: &str = "2023-06-01";

/// The format demands a limit. This one leaves room for thinking, yet needs no streaming.
const MAX_TOKENS: u32 = 8192;

pub fn request(model: &str, conversation: &Conversation) -> Value {
    let mut request =
        json!({"model": model, "max_tokens": MAX_TOKENS, "messages": messages(conversation)});
    if !conversation.system.is_empty() {
        request["system"] = json!(conversation.system);
    }
    request
}

pub fn reply(body: &Value) -> Result<Reply, Error> {
    match body["stop_reason"].as_str() {
        Some(reason @ ("max_tokens" | "model_context_window_exceeded" | "pause_turn")) => {
            Err(truncated(reason))
        }
        Some(reason @ "refusal") => Err(refused(reason)),
        _ if !body["content"].is_array() => Err(lacks("content")),
        _ => Ok(Reply { text: text_of(&body["content"], "text"), usage: total(&body["usage"]) }),
    }
}

/// Here `input_tokens` leaves out what was written to or read from the cache.
fn total(counts: &Value) -> Option<Usage> {
    let uncached = usage(&counts["input_tokens"], &counts["output_tokens"])?;
    let input_tokens = ["cache_creation_input_tokens", "cache_read_input_tokens"]
        .into_iter()
        .filter_map(|name| counts[name].as_u64())
        .fold(uncached.input_tokens, u64::saturating_add);
    Some(Usage { input_tokens, ..uncached })
}
