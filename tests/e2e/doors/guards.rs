//! Who is let in. Every request here goes over loopback to the test's own server.

use serde_json::Value;
use tungstenite::Message;
use tungstenite::client::IntoClientRequest;

use super::client::{MEETING, Server};
use crate::support::{Sandbox, assert_mentions};

#[test]
fn foreign_hosts_and_origins_are_refused() {
    let sandbox = Sandbox::new();
    for door in [&["serve"][..], &["mcp", MEETING]] {
        let server = Server::start(&sandbox, &[door, &["--allow-host", "Trainer"]].concat());
        assert!(server.address.starts_with("127.0.0.1:") && server.token.is_none());
        let own_origin = format!("Origin: http://{}", server.address);
        for (headers, is_refused) in [
            (&["Host: localhost:9"][..], false),
            (&["Host: [::1]"], false),
            (&["Host: trainer:8001"], false),
            (&[&own_origin], false),
            (&["Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: document"], false),
            (&["Host: evil.example"], true),
            (&["Host: localhost.evil.example"], true),
            (&["Host: evil.example@localhost"], true),
            (&["Host: 192.0.2.1"], true),
            (&["Host: evil.example", "Origin: http://evil.example"], true),
            (&["Origin: http://evil.example"], true),
            (&["Origin: http://127.0.0.1:9"], true),
            (&["Origin: null"], true),
            (&["Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: image"], true),
        ] {
            for line in ["POST /mcp", "GET /nowhere"] {
                let status = server.request(line, headers, "").status;
                assert_eq!(status == 403, is_refused, "{door:?} {line} {headers:?}: {status}");
            }
        }
    }
}

#[test]
fn a_page_of_another_origin_cannot_open_the_websocket() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, &["serve"]);
    let mut request = format!("ws://{}/ws", server.address).into_client_request().unwrap();
    request.headers_mut().insert("origin", "http://evil.example".parse().unwrap());
    assert_mentions(&tungstenite::client(request, server.stream()).unwrap_err(), &["403"]);
}

#[test]
fn any_other_address_needs_a_token() {
    let sandbox = Sandbox::new();
    let [server, other] =
        [(); 2].map(|()| Server::start(&sandbox, &["serve", "--host", "0.0.0.0"]));
    let token = server.token.as_ref().unwrap();
    assert!(token.len() >= 32 && server.token != other.token);
    let status = |headers: &[&str]| server.request("GET /health", headers, "").status;
    let bearer = format!("Authorization: Bearer {token}");
    assert_eq!(status(&[]), 401);
    assert_eq!(status(&[&bearer[..bearer.len() - 1]]), 401);
    assert_eq!(status(&[&bearer]), 200);
    assert_eq!(status(&[&bearer, "Host: 192.0.2.1:8001"]), 200);
    assert_eq!(status(&[&bearer, "Host: evil.example"]), 403);
    let unshown = tungstenite::client(format!("ws://{}/ws", server.address), server.stream());
    assert_mentions(&unshown.unwrap_err(), &["401"]);
}

#[test]
fn a_browser_trades_the_token_for_a_cookie() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, &["serve", "--token", "sesame"]);
    assert_eq!(server.get("/health?token=sesam").status, 401);
    assert_eq!(server.get("/health?token=sesame").status, 200);
    // `me:sesame`
    assert_eq!(
        server.request("GET /health", &["Authorization: Basic bWU6c2VzYW1l"], "").status,
        200
    );

    let visit = server.request("GET //health?a=1&token=sesame", &["Accept: text/html"], "");
    assert_mentions(&visit.head, &["303", "location: /health?a=1\r\n", "HttpOnly"]);
    let cookie = visit.head.split("set-cookie: ").nth(1).unwrap().split(';').next().unwrap();
    let cookies = format!("Cookie: other=1; {cookie}");
    assert_eq!(server.request("GET /health", &[&cookies], "").status, 200);
}

#[test]
fn messages_are_bounded() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, &["serve", MEETING]);
    let refusal = server.request("POST /reset", &["Content-Length: 9000000"], "");
    assert_eq!(refusal.status, 413);
    assert_mentions(&refusal.body, &["8 MiB"]);

    let mut socket = server.playing(Value::Null);
    let padded =
        |mebibytes: usize| format!(r#"{{"type": "state"}}{}"#, " ".repeat(mebibytes << 20));
    socket.0.send(Message::text(padded(1))).unwrap();
    assert_eq!(socket.read()["scenario"], MEETING);
    // The server may hang up before all of it is sent.
    let _ = socket.0.send(Message::text(padded(8)));
    server.await_sessions(0);
}

#[test]
fn a_port_that_is_taken_is_bad_usage() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, &["serve"]);
    let port = server.address.rsplit(':').next().unwrap();
    assert_mentions(&sandbox.run(&["serve", "--port", port]).exits(2).stderr, &[port, "--port 0"]);
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_a_server_that_has_clients() {
    let sandbox = Sandbox::new();
    let mut server = Server::start(&sandbox, &["serve", MEETING]);
    let (mut socket, _silent) = (server.playing(Value::Null), server.stream());
    assert_eq!(server.interrupt(), Some(0));
    assert!(socket.0.read().is_err());
}
