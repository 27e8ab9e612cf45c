//! What the scripted server answers.

use std::io::{self, Write};

use serde_json::{Value, json};
use soundstage_api::model::Usage;

use soundstage_models::Format;

/// What every ready-made reply reports.
pub const USAGE: Usage = Usage::new(100, 10);

#[derive(Clone, Debug)]
pub struct Response {
    status: u16,
    headers: String,
    body: String,
}

impl Response {
    pub fn new(status: u16, body: impl ToString) -> Response {
        Response { status, headers: String::new(), body: body.to_string() }
    }

    /// A finished chat completion.
    pub fn chat(text: &str) -> Response {
        Response::finished(Format::Chat, text, &[], 0)
    }

    /// A chat completion that calls one tool.
    pub fn call(tool: &str, arguments: Value) -> Response {
        Response::finished(Format::Chat, "", &[(tool, arguments)], 0)
    }

    /// Status 429, with leave to try again at once.
    pub fn rate_limited() -> Response {
        let error = json!({"type": "rate_limit_error", "message": "Too many requests."});
        Response::new(429, json!({"error": error})).header("retry-after", "0")
    }

    pub fn header(mut self, name: &str, value: &str) -> Response {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }

    /// `turn` goes into the ids of the calls.
    pub(super) fn finished(
        format: Format,
        text: &str,
        calls: &[(&str, Value)],
        turn: usize,
    ) -> Response {
        let calls = (calls.iter().enumerate())
            .map(|(index, (name, arguments))| (format!("call_{turn}_{index}"), *name, arguments));
        let body = match format {
            Format::Chat => chat(text, calls.collect()),
            Format::Responses => responses(text, calls.collect()),
            Format::Anthropic => anthropic(text, calls.collect()),
        };
        Response::new(200, body)
    }

    pub(super) fn write(&self, mut stream: impl Write) -> io::Result<()> {
        let Response { status, headers, body } = self;
        let head = format!("HTTP/1.1 {status} Scripted\r\ncontent-length: {}\r\n", body.len());
        stream.write_all(format!("{head}{headers}\r\n{body}").as_bytes())
    }
}

/// An id, a tool's name and its arguments.
type Call<'a> = (String, &'a str, &'a Value);

fn chat(text: &str, calls: Vec<Call>) -> Value {
    let reason = if calls.is_empty() { "stop" } else { "tool_calls" };
    let calls = Value::from_iter(calls.into_iter().map(|(id, name, arguments)| {
        let function = json!({"name": name, "arguments": arguments.to_string()});
        json!({"id": id, "type": "function", "function": function})
    }));
    let message = json!({"role": "assistant", "content": text, "tool_calls": calls});
    json!({
        "choices": [{"message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": USAGE.input_tokens, "completion_tokens": USAGE.output_tokens},
    })
}

fn responses(text: &str, calls: Vec<Call>) -> Value {
    let content = json!([{"type": "output_text", "text": text}]);
    let message = json!({"type": "message", "role": "assistant", "content": content});
    let calls = calls.into_iter().map(|(id, name, arguments)| {
        let arguments = arguments.to_string();
        json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments})
    });
    let output = Value::from_iter([message].into_iter().chain(calls));
    json!({"status": "completed", "output": output, "usage": USAGE})
}

fn anthropic(text: &str, calls: Vec<Call>) -> Value {
    let reason = if calls.is_empty() { "end_turn" } else { "tool_use" };
    let calls = (calls.into_iter()).map(
        |(id, name, input)| json!({"type": "tool_use", "id": id, "name": name, "input": input}),
    );
    let content =
        Value::from_iter([json!({"type": "text", "text": text})].into_iter().chain(calls));
    json!({"content": content, "stop_reason": reason, "usage": USAGE})
}
