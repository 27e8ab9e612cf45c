//! What is retried, what is not, and how it is told.

use std::net::TcpListener;
use std::thread;

use scripted_model::{Response, Server};
use serde_json::json;
use soundstage_api::model::{Conversation, Message, Reply};
use soundstage_models::{Client, Error, ErrorKind, ModelSpec};

fn ask(spec: &ModelSpec) -> Result<Reply, Error> {
    let conversation = Conversation::new("", [Message::User("Hi".into())]);
    Ok(Client::new(spec).unwrap().complete(&conversation)?.reply)
}

/// The outcome, and the number of requests that it took.
fn play(script: impl IntoIterator<Item = Response>) -> (Result<Reply, Error>, usize) {
    let server = Server::play(script);
    (ask(&server.spec("m", None)), server.requests().len())
}

fn failure(status: u16, error_type: &str) -> Response {
    let body = json!({"error": {"type": error_type, "message": "Not now."}});
    Response::new(status, body).header("retry-after", "0")
}

#[test]
fn what_can_clear_is_retried() {
    let routed = Response::new(200, json!({"error": {"code": 502}})).header("retry-after-ms", "1");
    let invited = failure(400, "").header("x-should-retry", "true");
    let statuses = [408, 409, 429, 500, 529].map(|status| failure(status, ""));
    let broken_off = json!({"choices": [{"message": {"content": "He"}, "finish_reason": "error"}]});
    let broken_off = Response::new(200, broken_off).header("retry-after", "0");
    let others = [routed, invited, broken_off, failure(200, "overloaded_error")];
    for first in statuses.into_iter().chain(others) {
        let (reply, requests) = play([first, Response::chat("Hello")]);
        assert_eq!((reply.unwrap().text.as_str(), requests), ("Hello", 2));
    }
}

#[test]
fn what_cannot_clear_is_not_retried() {
    use ErrorKind::*;
    let cases = [
        (failure(400, ""), BadRequest),
        (failure(404, ""), NotFound),
        (failure(422, ""), BadRequest),
        (failure(401, ""), Denied),
        (failure(403, ""), Denied),
        (failure(400, "API_KEY_INVALID"), Denied),
        (Response::new(403, "This model requires moderation"), BadRequest),
        (failure(400, "array_above_max_length"), ToolsRefused),
        (Response::new(400, "You have reached your specified API usage limits"), QuotaSpent),
        (failure(402, ""), QuotaSpent),
        (failure(429, "insufficient_quota").header("x-should-retry", "true"), QuotaSpent),
        (failure(429, "enforced_spend_limit_reached"), QuotaSpent),
        (failure(400, "exceed_context_size_error"), ContextOverflow),
        (failure(503, "").header("x-should-retry", "false"), Overloaded),
        (Response::new(429, "").header("retry-after", "3600"), Overloaded),
        (Response::chat(&"a".repeat(9 << 20)), Malformed),
    ];
    for (response, kind) in cases {
        let (reply, requests) = play([response]);
        let error = reply.unwrap_err();
        assert_eq!((error.kind, requests), (kind, 1));
        assert_eq!(error.is_fatal(), matches!(kind, Denied | QuotaSpent | NotFound));
    }
}

#[test]
fn retries_end_with_the_cause_and_a_cure() {
    for (status, tries) in [(500, 6), (429, 17)] {
        let (reply, requests) = play(vec![failure(status, ""); 20]);
        let error = reply.unwrap_err().to_string();
        assert_eq!(requests, tries);
        let told = format!("completions: HTTP {status}: Not now (tried {tries} times); try again");
        assert!(error.contains(&told), "{error}");
    }
}

#[test]
fn a_page_of_error_becomes_one_short_line() {
    let error = play([Response::new(404, "é\u{1b}\r\n".repeat(9000))]).0.unwrap_err().to_string();
    assert!(error.chars().count() < 500 && !error.contains(char::is_control), "{error}");
}

#[test]
fn a_server_that_hangs_up_is_soon_given_up() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = Some(listener.local_addr().unwrap().to_string());
    thread::spawn(move || listener.incoming().for_each(drop));
    let error = ask(&ModelSpec { model: "m".into(), endpoint, ..Default::default() }).unwrap_err();
    assert_eq!(error.kind, ErrorKind::Unreachable);
    assert!(error.to_string().contains("tried 3 times"), "{error}");
}
