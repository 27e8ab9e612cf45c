//! OpenAI's chat completions, which most servers speak.

use serde_json::{Map, Value, json};
use soundstage_api::model::{Conversation, Reply};

use super::calls::{CallReader, SentCall};
use super::json::{data_url, text_of};
use super::tools::{Names, declaration};
use super::turns::{Part, Turn, UserTurn, turns};
use super::{broke_off, cut_short, lacks, whole};
use crate::error::{Error, ErrorKind};
use crate::spec::ModelSpec;

pub fn request(spec: &ModelSpec, conversation: &Conversation) -> Value {
    let names = Names::of(&conversation.tools);
    let mut messages = Vec::new();
    if !conversation.system.is_empty() {
        messages.push(json!({"role": "system", "content": conversation.system}));
    }
    for turn in turns(&conversation.messages) {
        match turn {
            Turn::Assistant(reply) => messages.push(assistant(reply, &names)),
            Turn::User(turn) => messages.extend(user(&turn)),
        }
    }
    let mut request = json!({"model": spec.model, "messages": messages});
    if !conversation.tools.is_empty() {
        let functions = conversation.tools.iter().map(|it| declaration(it, &names, "parameters"));
        request["tools"] =
            functions.map(|it| json!({"type": "function", "function": it})).collect();
    }
    if let Some(effort) = &spec.reasoning_effort {
        request["reasoning_effort"] = json!(effort);
    }
    request
}

fn user(turn: &UserTurn) -> impl Iterator<Item = Value> {
    let results = (turn.results.iter())
        .map(|result| json!({"role": "tool", "tool_call_id": result.id, "content": result.text}));
    let content = turn.content(|part| match part {
        Part::Text(text) => json!({"type": "text", "text": text}),
        Part::Image(image) => json!({"type": "image_url", "image_url": {"url": data_url(image)}}),
    });
    results.chain(content.map(|content| json!({"role": "user", "content": content})))
}

fn assistant(reply: &Reply, names: &Names) -> Value {
    if reply.raw.is_object() {
        return reply.raw.clone();
    }
    let mut message = json!({"role": "assistant", "content": reply.text});
    if !reply.calls.is_empty() {
        let calls = reply.calls.iter().map(|call| tool_call(SentCall::of(call, names), Map::new()));
        message["tool_calls"] = calls.collect();
    }
    message
}

/// Keeps the other fields that a call came with, such as the signature of a thought.
fn tool_call(echo: SentCall, received: Map<String, Value>) -> Value {
    let mut call = Value::Object(received);
    call["id"] = json!(echo.id);
    call["type"] = json!("function");
    call["function"] = json!({"name": echo.name, "arguments": echo.arguments});
    call
}

pub fn reply(body: &Value, reader: CallReader) -> Result<Reply, Error> {
    let choice = &body["choices"][0];
    let message = &choice["message"];
    let text = match &message["content"] {
        Value::String(text) => text.clone(),
        parts => text_of(parts, "text"),
    };
    let refusal = message["refusal"].as_str().filter(|refusal| !refusal.is_empty());
    // Gemini goes on after a colon, and may then leave out the message.
    let reason = choice["finish_reason"].as_str().unwrap_or_default().to_lowercase();
    let mut reply = match (reason.split(':').next().unwrap_or_default(), refusal) {
        _ if reason.contains("malformed_function_call") => {
            return Err(Error::new(ErrorKind::UnparsedCall, reason));
        }
        ("error" | "insufficient_system_resource", _) => return Err(broke_off(&reason)),
        (_, Some(refusal)) => cut_short(text + refusal),
        ("length" | "model_length" | "content_filter", _) => cut_short(text),
        _ => {
            let fields = message.as_object().ok_or_else(|| lacks("choices[0].message"))?;
            return Ok(finished(text, fields.clone(), reader));
        }
    };
    // DeepSeek refuses a history in which a reply lacks this.
    if let Some(reasoning) = message.get("reasoning_content") {
        reply.raw =
            json!({"role": "assistant", "content": reply.text, "reasoning_content": reasoning});
    }
    Ok(reply)
}

fn finished(text: String, mut message: Map<String, Value>, mut reader: CallReader) -> Reply {
    let received = message.shift_remove("tool_calls").unwrap_or_default();
    let echoes = received.as_array().into_iter().flatten().map(|call| {
        let function = &call["function"];
        let echo = reader.read(&call["id"], &function["name"], &function["arguments"]);
        tool_call(echo, call.as_object().cloned().unwrap_or_default())
    });
    let echoes: Vec<_> = echoes.collect();
    // Servers that send an empty list do not all take one back.
    if !echoes.is_empty() {
        message.insert("tool_calls".into(), echoes.into());
    }
    message.insert("role".into(), "assistant".into());
    whole(text, reader.calls, message.into())
}
