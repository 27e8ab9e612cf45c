//! Sessions are limited, and come back.

use serde_json::{Value, json};

use super::client::{MEETING, Server};
use crate::support::{Sandbox, assert_mentions};

#[test]
fn a_full_server_says_so_until_a_client_leaves() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, &["serve", MEETING, "--max-sessions", "2"]);
    let (dropped, mut polite) = (server.playing(Value::Null), server.playing(Value::Null));

    let refusal = server.connect().ask("reset", Value::Null);
    assert_eq!(refusal["code"], "CAPACITY_REACHED");
    assert_eq!((&refusal["active_sessions"], &refusal["max_sessions"]), (&json!(2), &json!(2)));
    assert_eq!(server.post("/reset", json!({})).status, 503);
    let rpc = server.post("/mcp", json!({"method": "openenv/session/create", "id": 1})).body;
    assert_mentions(&rpc["error"]["message"], &["full", "--max-sessions"]);

    drop(dropped);
    server.await_sessions(1);
    let _next = server.playing(Value::Null);
    polite.send("close", Value::Null);
    server.await_sessions(1);
}

#[test]
fn an_http_session_gives_way_once_it_is_closed_or_finished() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, &["serve", MEETING, "--max-sessions", "1"]);
    let open = || {
        let reply = server.post("/reset", json!({}));
        assert_eq!(reply.status, 200, "{}", reply.body);
        reply.body["metadata"]["session_id"].as_str().unwrap().to_owned()
    };
    assert_eq!(server.post("/reset", json!({"scenario": "none"})).status, 422);

    let first = open();
    assert_eq!(server.post("/reset", json!({"session_id": first})).status, 200);
    assert_eq!(server.post("/close", json!({"session_id": first})).status, 200);
    assert_eq!(server.get(&format!("/state?session_id={first}")).status, 404);

    let second = open();
    assert_eq!(server.post("/reset", json!({})).status, 503);
    assert_eq!(server.post("/step", json!({"action": {"type": "finish"}})).status, 422);
    server.post("/step", json!({"session_id": second, "action": {"type": "finish"}}));
    assert_eq!(server.get(&format!("/state?session_id={second}")).body["verdict"], "fail");
    open();
}

#[test]
fn idle_clients_lose_their_sessions() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, &["serve", MEETING, "--idle-timeout", "1"]);
    let mut silent = server.connect();
    let id = server.post("/reset", json!({})).body["metadata"]["session_id"].take();
    assert_mentions(&silent.read(), &["SESSION_ERROR", "idle"]);
    server.await_sessions(0);
    assert_eq!(server.post("/reset", json!({"session_id": id})).status, 404);
}
