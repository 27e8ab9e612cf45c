//! Anthropic's messages.

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use soundstage_api::model::{Conversation, Reply, Usage};

use super::calls::{CallReader, SentCall};
use super::json::text_of;
use super::tools::{Names, declaration};
use super::turns::{Part, ToolResult, Turn, UserTurn, is_blank, turns};
use super::{cut_short, lacks, whole};
use crate::error::{Error, ErrorKind};
use crate::spec::ModelSpec;

const VERSION_VARIABLE: &str = "ANTHROPIC_VERSION";

/// Later versions refuse a temperature.
const DEFAULT_VERSION: &str = "2023-06-01";

/// A longer reply may take over ten minutes, and a connection that is silent for so long gets dropped.
const MOST_TOKENS_UNSTREAMED: u64 = 21_333;

const CUT_SHORT: [&str; 4] = ["max_tokens", "pause_turn", "refusal", "schema_enforcement_failed"];

pub fn version(variable: impl Fn(&str) -> Option<String>) -> Result<String> {
    let set = variable(VERSION_VARIABLE);
    let version = set.as_deref().map_or(DEFAULT_VERSION, str::trim);
    ensure!(
        version.bytes().all(|byte| byte.is_ascii_graphic()),
        "{VERSION_VARIABLE} does not hold a version such as `{DEFAULT_VERSION}`"
    );
    Ok(version.to_owned())
}

pub fn request(spec: &ModelSpec, conversation: &Conversation) -> Value {
    let names = Names::of(&conversation.tools);
    let messages = messages(conversation, &names);
    // The format demands a limit, and thinking counts towards it.
    let max_tokens = match spec.reasoning_effort.as_deref() {
        Some("xhigh" | "max") => 64_000,
        Some("high") => 32_000,
        _ => 16_000,
    };
    let mut request = json!({"model": spec.model, "max_tokens": max_tokens, "messages": messages});
    if !is_blank(&conversation.system) {
        request["system"] = json!(conversation.system);
    }
    if !conversation.tools.is_empty() {
        let tools = conversation.tools.iter().map(|tool| declaration(tool, &names, "input_schema"));
        request["tools"] = tools.collect();
    }
    match spec.reasoning_effort.as_deref() {
        None => {}
        Some("none") => request["thinking"] = json!({"type": "disabled"}),
        Some(effort) => {
            request["thinking"] = json!({"type": "adaptive"});
            request["output_config"] = json!({"effort": effort});
        }
    }
    request
}

pub fn stream_if_long(request: &mut Value) {
    let is_long = request["max_tokens"].as_u64().is_some_and(|most| most > MOST_TOKENS_UNSTREAMED);
    if is_long && request.get("stream").is_none() {
        request["stream"] = json!(true);
    }
}

/// The roles alternate.
fn messages(conversation: &Conversation, names: &Names) -> Vec<Value> {
    let mut messages: Vec<(&str, Vec<Value>)> = Vec::new();
    for turn in turns(&conversation.messages) {
        let (role, blocks) = match turn {
            Turn::Assistant(reply) => ("assistant", assistant(reply, names)),
            Turn::User(turn) => ("user", user(&turn)),
        };
        match messages.last_mut() {
            Some((last_role, content)) if *last_role == role => content.extend(blocks),
            _ => messages.push((role, blocks)),
        }
    }
    messages.into_iter().map(|(role, blocks)| json!({"role": role, "content": blocks})).collect()
}

fn user(turn: &UserTurn) -> Vec<Value> {
    let parts = turn.parts.iter().map(|part| match part {
        Part::Text(text) => json!({"type": "text", "text": text}),
        Part::Image(image) => {
            let data = image.bytes.to_base64();
            let source = json!({"type": "base64", "media_type": image.media_type, "data": data});
            json!({"type": "image", "source": source})
        }
    });
    turn.results.iter().map(tool_result).chain(parts).collect()
}

fn tool_result(ToolResult { id, text, is_error }: &ToolResult) -> Value {
    let mut block = json!({"type": "tool_result", "tool_use_id": id});
    if !is_blank(text) {
        block["content"] = json!(text);
    }
    if *is_error {
        block["is_error"] = json!(true);
    }
    block
}

fn assistant(reply: &Reply, names: &Names) -> Vec<Value> {
    if let Value::Array(blocks) = &reply.raw {
        return blocks.clone();
    }
    let text = (!is_blank(&reply.text)).then(|| json!({"type": "text", "text": reply.text}));
    let calls = reply
        .calls
        .iter()
        .map(|call| tool_use(SentCall::of(call, names), json!({"type": "tool_use"})));
    text.into_iter().chain(calls).collect()
}

fn tool_use(echo: SentCall, mut block: Value) -> Value {
    block["id"] = json!(echo.id);
    block["name"] = json!(echo.name);
    block["input"] = echo.input.into();
    block
}

pub fn reply(body: &Value, mut reader: CallReader) -> Result<Reply, Error> {
    if body["stop_reason"] == "model_context_window_exceeded" {
        return Err(Error::new(ErrorKind::ContextOverflow, "the reply filled the context"));
    }
    let blocks = body["content"].as_array().ok_or_else(|| lacks("content"))?;
    let text = text_of(&body["content"], "text");
    Ok(if CUT_SHORT.iter().any(|reason| body["stop_reason"] == *reason) {
        cut_short(text)
    } else {
        let echoes = blocks.iter().filter_map(|block| match block["type"].as_str() {
            // The server sends empty text, but does not take it back.
            Some("text") if block["text"].as_str().is_none_or(is_blank) => None,
            Some("tool_use") => {
                let echo = reader.read(&block["id"], &block["name"], &block["input"]);
                Some(tool_use(echo, block.clone()))
            }
            _ => Some(block.clone()),
        });
        let raw = echoes.collect();
        whole(text, reader.calls, raw)
    })
}

/// Here `input_tokens` leaves out what was written to or read from the cache.
pub fn usage(counts: &Value) -> Option<Usage> {
    let count = |name: &str| counts[name].as_u64();
    let [read, written] = ["cache_read_input_tokens", "cache_creation_input_tokens"]
        .map(|name| count(name).unwrap_or(0));
    let input_tokens = count("input_tokens")?.saturating_add(read).saturating_add(written);
    let mut usage = Usage::new(input_tokens, count("output_tokens")?);
    (usage.cached_tokens, usage.cache_write_tokens) = (read, written);
    Some(usage)
}
