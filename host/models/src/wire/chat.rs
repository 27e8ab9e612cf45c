//! OpenAI's chat completions, which most servers speak.

use serde_json::{Value, json};

use super::{lacks, messages, refused, text_of, truncated, usage};
use crate::conversation::{Conversation, Reply};
use crate::error::Error;

pub fn request(model: &str, conversation: &Conversation) -> Value {
    let mut messages = messages(conversation);
    if !conversation.system.is_empty() {
        messages.insert(0, json!({"role": "system", "content": conversation.system}));
    }
    json!({"model": model, "messages": messages})
}

pub fn reply(body: &Value) -> Result<Reply, Error> {
    let choice = &body["choices"][0];
    let message = &choice["message"];
    if !message.is_object() {
        return Err(lacks("choices[0].message"));
    }
    if let Some(refusal) = message["refusal"].as_str().filter(|refusal| !refusal.is_empty()) {
        return Err(refused(refusal));
    }
    match choice["finish_reason"].as_str() {
        Some(reason @ ("length" | "model_length" | "error")) => return Err(truncated(reason)),
        Some(reason @ "content_filter") => return Err(refused(reason)),
        _ => {}
    }
    let text = match &message["content"] {
        Value::String(text) => text.clone(),
        parts => text_of(parts, "text"),
    };
    let usage = usage(&body["usage"]["prompt_tokens"], &body["usage"]["completion_tokens"]);
    Ok(Reply { text, usage })
}
