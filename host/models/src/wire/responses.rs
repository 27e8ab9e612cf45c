//! OpenAI's Responses.

use serde_json::{Value, json};
use soundstage_api::model::{Conversation, Reply};

use super::calls::{CallReader, SentCall};
use super::json::{data_url, of_type, text_of};
use super::tools::{Names, declaration};
use super::turns::{Part, Turn, UserTurn, is_blank, turns};
use super::{broke_off, cut_short, lacks, whole};
use crate::error::Error;
use crate::spec::ModelSpec;

pub fn request(spec: &ModelSpec, conversation: &Conversation) -> Value {
    let names = Names::of(&conversation.tools);
    let mut input = Vec::new();
    for turn in turns(&conversation.messages) {
        match turn {
            Turn::Assistant(reply) => input.extend(assistant(reply, &names)),
            Turn::User(turn) => input.extend(user(&turn)),
        }
    }
    let mut request = json!({"model": spec.model, "input": input});
    if !conversation.system.is_empty() {
        request["instructions"] = json!(conversation.system);
    }
    if !conversation.tools.is_empty() {
        let tools = conversation.tools.iter().map(|tool| {
            let mut tool = declaration(tool, &names, "parameters");
            tool["type"] = json!("function");
            // A strict tool has no optional parameters.
            tool["strict"] = json!(false);
            tool
        });
        request["tools"] = tools.collect();
    }
    if let Some(effort) = &spec.reasoning_effort {
        request["reasoning"] = json!({"effort": effort});
    }
    request
}

fn user(turn: &UserTurn) -> impl Iterator<Item = Value> {
    let results = (turn.results.iter())
        .map(|it| json!({"type": "function_call_output", "call_id": it.id, "output": it.text}));
    let content = turn.content(|part| match part {
        Part::Text(text) => json!({"type": "input_text", "text": text}),
        Part::Image(image) => {
            json!({"type": "input_image", "image_url": data_url(image), "detail": "auto"})
        }
    });
    results.chain(content.map(|content| json!({"role": "user", "content": content})))
}

fn assistant(reply: &Reply, names: &Names) -> Vec<Value> {
    if let Value::Array(items) = &reply.raw {
        return items.clone();
    }
    let message =
        (!is_blank(&reply.text)).then(|| json!({"role": "assistant", "content": reply.text}));
    let calls = (reply.calls.iter())
        .map(|call| function_call(SentCall::of(call, names), json!({"type": "function_call"})));
    message.into_iter().chain(calls).collect()
}

fn function_call(echo: SentCall, mut item: Value) -> Value {
    item["call_id"] = json!(echo.id);
    item["name"] = json!(echo.name);
    item["arguments"] = json!(echo.arguments);
    item
}

pub fn reply(body: &Value, mut reader: CallReader) -> Result<Reply, Error> {
    if let Some(status @ ("failed" | "cancelled")) = body["status"].as_str() {
        return Err(broke_off(status));
    }
    let output = &body["output"];
    let items = output.as_array().ok_or_else(|| lacks("output"))?;
    let contents = || of_type(output, "message").map(|message| &message["content"]);
    let text: String = contents().map(|parts| text_of(parts, "output_text")).collect();
    let refusal = contents().flat_map(|parts| of_type(parts, "refusal")).next();

    Ok(if let Some(part) = refusal {
        cut_short(text + part["refusal"].as_str().unwrap_or_default())
    } else if body["status"] == "incomplete" || body["incomplete_details"]["reason"].is_string() {
        cut_short(text)
    } else {
        let echoes = items.iter().map(|item| match item["type"].as_str() {
            Some("function_call") => {
                let echo = reader.read(&item["call_id"], &item["name"], &item["arguments"]);
                function_call(echo, item.clone())
            }
            _ => item.clone(),
        });
        let raw = echoes.collect();
        whole(text, reader.calls, raw)
    })
}
