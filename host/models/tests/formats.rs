//! What each wire format sends, and what it makes of the replies.

use scripted_model::{Request, Response, Server};
use serde_json::{Value, json};
use soundstage_api::model::{Conversation, Message, Reply};
use soundstage_models::{Client, Error, ModelSpec};

const KEY: &str = "sk-0123456789abcdef";

fn exchange(provider: &str, body: Value) -> (Request, Result<Reply, Error>) {
    let server = Server::play([Response::new(200, body)]);
    let key = |name: &str| name.ends_with("_KEY").then(|| KEY.to_owned());
    let client = Client::with_variables(&server.spec("m", Some(provider)), key);
    let messages = [
        Message::User("1?".into()),
        Message::Assistant(Reply::of_text("1.")),
        Message::User("2?".into()),
    ];
    let reply = client.unwrap().complete(&Conversation::new("Count.", messages));
    let [request] = server.requests().try_into().unwrap();
    (request, reply.map(|it| it.reply))
}

fn messages() -> [Value; 3] {
    [("user", "1?"), ("assistant", "1."), ("user", "2?")]
        .map(|(role, content)| json!({"role": role, "content": content}))
}

fn assert_is_two(reply: Result<Reply, Error>) {
    let reply = reply.unwrap();
    assert_eq!(reply.text, "True, \"2\".");
    assert_eq!(reply.usage.map(|it| (it.input_tokens, it.output_tokens)), Some((9, 4)));
}

#[test]
fn chat_completions() {
    let body = json!({
        "choices": [{"message": {"content": "True, \"2\".", "refusal": null}, "finish_reason": "eos"}],
        "usage": {"prompt_tokens": 9, "completion_tokens": 4},
    });
    let (request, reply) = exchange("openai", body);
    assert_eq!(request.path, "/v1/chat/completions");
    assert_eq!(request.headers["authorization"], format!("Bearer {KEY}"));
    let mut messages = messages().to_vec();
    messages.insert(0, json!({"role": "system", "content": "Count."}));
    assert_eq!(request.body, json!({"model": "m", "messages": messages}));
    assert_is_two(reply);
}

#[test]
fn responses() {
    let body = json!({
        "status": "completed",
        "error": null,
        "output": [
            {"type": "reasoning", "content": [{"type": "reasoning_text", "text": "Hm."}]},
            {"type": "message", "content": [{"type": "output_text", "text": "True, \"2\"."}]},
        ],
        "usage": {"input_tokens": 9, "output_tokens": 4},
    });
    let (request, reply) = exchange("openai-responses", body);
    assert_eq!(request.path, "/v1/responses");
    assert_eq!(request.headers["authorization"], format!("Bearer {KEY}"));
    assert_eq!(request.body, json!({"model": "m", "instructions": "Count.", "input": messages()}));
    assert_is_two(reply);
}

#[test]
fn anthropic_messages() {
    let body = json!({
        "content": [
            {"type": "thinking", "thinking": "Hm."},
            {"type": "text", "text": "True, "},
            {"type": "text", "text": "\"2\"."},
        ],
        "stop_reason": "end_turn",
        "usage": {
            "input_tokens": 2,
            "cache_creation_input_tokens": 3,
            "cache_read_input_tokens": 4,
            "output_tokens": 4,
        },
    });
    let (request, reply) = exchange("anthropic", body);
    assert_eq!(request.path, "/v1/messages");
    assert_eq!(request.headers["x-api-key"], KEY);
    assert_eq!(request.headers["anthropic-version"], "2023-06-01");
    let messages = messages().map(
        |it| json!({"role": it["role"], "content": [{"type": "text", "text": it["content"]}]}),
    );
    let sent = json!({"model": "m", "max_tokens": 16_000, "system": "Count.", "messages": messages, "cache_control": {"type": "ephemeral"}});
    assert_eq!(request.body, sent);
    assert_is_two(reply);
}

#[test]
fn compatible_servers_may_vary_the_content_and_omit_the_usage() {
    for (content, text) in [(json!(null), ""), (json!([{"type": "text", "text": "2"}]), "2")] {
        let body = json!({"choices": [{"message": {"content": content}}]});
        let reply = exchange("local", body).1.unwrap();
        assert_eq!((reply.text.as_str(), reply.usage), (text, None));
    }
}

/// What is sent for an empty conversation, given a temperature, an effort and these arguments.
fn settings(provider: &str, extra: Value) -> Value {
    let server = Server::with(|request| request.reply("Hello", &[]));
    let spec = ModelSpec {
        temperature: Some(0.5),
        reasoning_effort: Some("low".into()),
        extra: serde_json::from_value(extra).unwrap(),
        ..server.spec("m", Some(provider))
    };
    Client::with_variables(&spec, |_| None).unwrap().complete(&Conversation::default()).unwrap();
    server.requests().remove(0).body
}

#[test]
fn settings_take_each_formats_form_and_arguments_come_last() {
    assert_eq!(
        settings("openai", json!({"seed": 7})),
        json!({"model": "m", "messages": [], "reasoning_effort": "low", "temperature": 0.5, "seed": 7})
    );
    let reasoning = json!({"effort": "low", "summary": "auto"});
    assert_eq!(
        settings("openai-responses", json!({"reasoning": {"summary": "auto"}})),
        json!({"model": "m", "input": [], "reasoning": reasoning, "temperature": 0.5})
    );
    assert_eq!(
        settings("anthropic", json!({"max_tokens": 9, "thinking": null})),
        json!({
            "model": "m",
            "max_tokens": 9,
            "messages": [],
            "temperature": 0.5,
            "output_config": {"effort": "low"},
        })
    );
}
