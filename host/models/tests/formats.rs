//! What each wire format sends, and what it makes of the replies.

use serde_json::{Value, json};
use soundstage_models::scripted::{Request, Response, Server};
use soundstage_models::{Client, Conversation, Error, ErrorKind, Message, Reply, Usage};

const KEY: &str = "sk-0123456789abcdef";

fn exchange(provider: &str, body: Value) -> (Request, Result<Reply, Error>) {
    let server = Server::play([Response::new(200, body)]);
    let client = Client::with_variables(&server.spec("m", Some(provider)), |_| Some(KEY.into()));
    let messages =
        [Message::User("1?".into()), Message::Assistant("1.".into()), Message::User("2?".into())];
    let reply = client.unwrap().complete(&Conversation::new("Count.", messages));
    let [request] = server.requests().try_into().unwrap();
    (request, reply)
}

fn messages() -> [Value; 3] {
    [("user", "1?"), ("assistant", "1."), ("user", "2?")]
        .map(|(role, content)| json!({"role": role, "content": content}))
}

fn assert_is_two(reply: Result<Reply, Error>) {
    let reply = reply.unwrap();
    assert_eq!(reply.text, "True, \"2\".");
    assert_eq!(reply.usage, Some(Usage { input_tokens: 9, output_tokens: 4 }));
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
    let sent =
        json!({"model": "m", "max_tokens": 8192, "system": "Count.", "messages": messages()});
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

#[test]
fn a_reply_that_is_not_whole_is_an_error() {
    use ErrorKind::*;
    let chat =
        |reason| json!({"choices": [{"message": {"content": "2"}, "finish_reason": reason}]});
    let incomplete = |reason| json!({"output": [], "incomplete_details": {"reason": reason}});
    let refusal = json!({"type": "message", "content": [{"type": "refusal", "refusal": "No."}]});
    let cases = [
        ("openai", chat("length"), Truncated),
        ("openai", chat("content_filter"), Refused),
        ("openai", json!({"choices": [{"message": {"refusal": "No."}}]}), Refused),
        ("openai", json!({"choices": []}), Malformed),
        ("openai-responses", incomplete("max_output_tokens"), Truncated),
        ("openai-responses", incomplete("content_filter"), Refused),
        ("openai-responses", json!({"output": [refusal]}), Refused),
        ("openai-responses", json!([]), Malformed),
        ("anthropic", json!({"content": [], "stop_reason": "max_tokens"}), Truncated),
        ("anthropic", json!({"content": [], "stop_reason": "refusal"}), Refused),
        ("anthropic", json!(7), Malformed),
    ];
    for (provider, body, kind) in cases {
        assert_eq!(exchange(provider, body.clone()).1.unwrap_err().kind, kind, "{body}");
    }
}
