//! Scripted models behind HTTP, for the tests of agents and runs.

use scripted_model::{Request, Response, Server};
use serde_json::{Value, json};

pub const ANSWER: &str = "AgentUserInterface__send_message_to_user";

/// How many replies the model has given in this conversation.
pub fn step_of(request: &Request) -> usize {
    request.messages().iter().filter(|message| message["role"] == "assistant").count()
}

/// A model whose reply depends on the step alone, so it serves any number of episodes at once.
pub fn by_step(script: impl Fn(usize, &Request) -> Response + Send + Sync + 'static) -> Server {
    Server::with(move |request| script(step_of(request), request))
}

pub fn answer(text: &str) -> Response {
    Response::call(ANSWER, json!({"content": text}))
}

/// The first text in the conversation that starts with `prefix` and ends with `suffix`.
pub fn seen(request: &Request, prefix: &str, suffix: &str) -> String {
    let text = Value::from(request.messages()).to_string();
    let start = text.find(prefix).unwrap_or_else(|| panic!("{prefix} is not in {text}"));
    text[start..start + text[start..].find(suffix).unwrap() + suffix.len()].into()
}

/// The flags that make a server the agent's model.
pub fn with_model<'a>(args: &[&'a str], url: &'a str) -> Vec<&'a str> {
    [args, &["--model", "scripted", "--endpoint", url, "--json"]].concat()
}

pub fn tool_names(request: &Request) -> Vec<&str> {
    let tools = request.body["tools"].as_array().into_iter().flatten();
    tools.filter_map(|tool| tool["function"]["name"].as_str()).collect()
}
