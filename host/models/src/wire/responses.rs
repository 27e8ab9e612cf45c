//! OpenAI's Responses.

use serde_json::{Value, json};

use super::{lacks, messages, of_type, refused, text_of, truncated, usage};
use crate::conversation::{Conversation, Reply};
use crate::error::Error;

pub fn request(model: &str, conversation: &Conversation) -> Value {
    let mut request = json!({"model": model, "input": messages(conversation)});
    if !conversation.system.is_empty() {
        request["instructions"] = json!(conversation.system);
    }
    request
}

pub fn reply(body: &Value) -> Result<Reply, Error> {
    match (body["status"].as_str(), body["incomplete_details"]["reason"].as_str()) {
        (_, Some(reason @ "content_filter")) => return Err(refused(reason)),
        (_, Some(reason)) | (Some(reason @ ("incomplete" | "failed" | "cancelled")), _) => {
            return Err(truncated(reason));
        }
        _ if !body["output"].is_array() => return Err(lacks("output")),
        _ => {}
    }
    let contents = || of_type(&body["output"], "message").map(|message| &message["content"]);
    if let Some(part) = contents().flat_map(|parts| of_type(parts, "refusal")).next() {
        return Err(refused(part["refusal"].as_str().unwrap_or("refusal")));
    }
    let text = contents().map(|parts| text_of(parts, "output_text")).collect();
    let usage = usage(&body["usage"]["input_tokens"], &body["usage"]["output_tokens"]);
    Ok(Reply { text, usage })
}
