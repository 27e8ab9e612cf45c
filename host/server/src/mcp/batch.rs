//! Several messages in one array, which MCP 2025-03-26 allows and rmcp does not read.

use rmcp::model::{ClientJsonRpcMessage, ErrorData, JsonRpcMessage};
use serde::Deserialize;
use serde_json::{Value, json};

const MAX_MESSAGES: usize = 1000;

pub fn refusal(id: Value, cause: impl std::fmt::Display) -> Value {
    let error = ErrorData::invalid_request(format!("the message is refused: {cause}"), None);
    json!({"jsonrpc": "2.0", "id": id, "error": error})
}

/// The messages, if `json` is a batch.
pub fn parse(json: &[u8]) -> Option<Vec<Value>> {
    serde_json::from_slice(json).ok()
}

/// Has `send` deliver the messages in order. With a request it is given the id, and gives the answer.
/// A batch without requests has no answer.
pub async fn answer<F: Future<Output = Option<Value>>>(
    messages: Vec<Value>,
    send: impl Fn(String, Option<Value>) -> F,
) -> Option<Value> {
    if !(1..=MAX_MESSAGES).contains(&messages.len()) {
        return Some(refusal(Value::Null, format!("a batch holds 1 to {MAX_MESSAGES} messages")));
    }
    let mut answers = Vec::new();
    for message in messages {
        answers.extend(match ClientJsonRpcMessage::deserialize(&message) {
            Ok(JsonRpcMessage::Request(request)) => {
                send(message.to_string(), Some(json!(request.id))).await
            }
            Ok(_) => send(message.to_string(), None).await,
            Err(_) => Some(refusal(message["id"].clone(), "it is not JSON-RPC 2.0")),
        });
    }
    (!answers.is_empty()).then(|| answers.into())
}
