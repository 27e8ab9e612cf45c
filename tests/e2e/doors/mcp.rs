//! `mcp`, as a client without a library would speak to it.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::thread;

use serde_json::{Value, json};

use super::client::{BOOK, MEETING, Server, meeting};
use crate::support::{Sandbox, assert_mentions, column};

struct Client {
    process: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Client {
    fn start(sandbox: &Sandbox, args: &[&str]) -> Self {
        let mut command = sandbox.command(&[&["mcp"], args].concat());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = command.spawn().unwrap();
        let lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let mut client = Self { process, lines };
        let about = json!({"name": "test", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about});
        assert_mentions(&client.ask("initialize", hello)["instructions"], &["get_task"]);
        client.send(r#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#);
        client
    }

    fn send(&mut self, line: &str) {
        writeln!(self.process.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(
            &json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string(),
        );
        self.receive()["result"].take()
    }

    fn receive(&mut self) -> Value {
        serde_json::from_str(&self.lines.next().unwrap().unwrap()).unwrap()
    }

    /// What a model would read.
    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let result = self.ask("tools/call", json!({"name": tool, "arguments": arguments}));
        let told: Value =
            serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
        assert_eq!(result["isError"], told["error"].is_string());
        told
    }

    /// Closes its input, and gives its exit code.
    fn leave(mut self) -> Option<i32> {
        self.process.wait().unwrap().code()
    }
}

fn overall(sandbox: &Sandbox, folder: &str) -> Value {
    sandbox.run(&["report", folder, "--json"]).exits(0).json()["runs"][0]["overall"].take()
}

#[test]
fn a_client_gets_the_task_waits_acts_and_is_judged() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(&sandbox, &["tutorial_environment"]);
    let tools = client.ask("tools/list", json!({}))["tools"].take();
    let reads = |name| {
        let place = column(&tools, "name").iter().position(|its| *its == name).unwrap();
        tools[place]["annotations"]["readOnlyHint"] == true
    };
    assert!(reads("EmailClientV2__list_emails") && !reads("EmailClientV2__send_email"));

    // The task comes with the first result, whichever tool that is of.
    let first = client.call("EmailClientV2__list_emails", json!({}));
    assert_mentions(&first["notifications"], &["An invoice will come today"]);
    assert_mentions(&client.call("get_task", json!({}))["task"], &["An invoice will come today"]);
    client.send("not JSON");
    assert_mentions(&client.call("fly", json!({}))["error"], &["no tool `fly`"]);
    assert_mentions(&client.call("wait", json!({"second": 1}))["error"], &["`seconds`"]);
    assert_mentions(
        &client.call("wait", json!({}))["notifications"],
        &["billing@supplier.example"],
    );

    let found = client.call("EmailClientV2__search_emails", json!({"query": "1042"}));
    let forward =
        json!({"email_id": found["result"][0]["email_id"], "recipients": ["accounts@company.com"]});
    client.call("EmailClientV2__forward_email", forward);
    assert_eq!(client.call("finish", json!({}))["verdict"], "pass");
    assert_eq!(overall(&sandbox, "runs/mcp")["pass"], 1);
    assert_eq!(client.call("wait", json!({}))["error"], "the episode is over");
    assert_eq!(client.leave(), Some(0));
    assert_mentions(&sandbox.run(&["judge", "runs/mcp"]).exits(0).stdout, &["PASS"]);
}

#[test]
fn a_client_that_leaves_is_judged_unless_it_only_looked() {
    let sandbox = Sandbox::new();
    let mut looker = Client::start(&sandbox, &[MEETING, "--export", "trace.json"]);
    looker.ask("tools/list", json!({}));
    assert_eq!(looker.leave(), Some(0));
    assert!(!sandbox.path("trace.json").exists());

    let mut leaver = Client::start(&sandbox, &[MEETING, "--export", "trace.json"]);
    leaver.call(BOOK, meeting("Lunch"));
    assert_eq!(leaver.leave(), Some(1));
    assert_mentions(&sandbox.run(&["replay", "trace.json"]).exits(0).stdout, &["verdict fail"]);
    assert!(!sandbox.path("runs").exists());
}

#[test]
fn episodes_that_end_together_all_reach_the_run_folder() {
    let sandbox = Sandbox::new();
    thread::scope(|scope| {
        for title in ["Team Standup", "Lunch", "Team Standup", "Tea"] {
            let mut client = Client::start(&sandbox, &[MEETING, "--out", "all"]);
            scope.spawn(move || (client.call(BOOK, meeting(title)), client.leave()));
        }
    });
    let overall = overall(&sandbox, "all");
    assert_eq!((&overall["pass"], &overall["fail"]), (&json!(2), &json!(2)));

    sandbox.run(&["bench", MEETING, "--oracle", "--out", "other"]).exits(0);
    assert_mentions(
        &sandbox.run(&["mcp", MEETING, "--out", "other"]).exits(2).stderr,
        &["`bench`"],
    );
    assert_mentions(&sandbox.run(&["mcp", "missing.json"]).exits(2).stderr, &["missing.json"]);
}

#[test]
fn a_pack_that_prints_is_not_heard_and_one_that_crashes_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.add_pack("workbench");
    let config = r#"{"place": "build", "how": "print"}"#;
    let mut client = Client::start(&sandbox, &["breaks", "--config", config]);
    let told = client.call("Hazard__trip", json!({"how": "exit"}));
    assert_eq!((&told["done"], &told["verdict"]), (&json!(true), &json!("error")));
    assert_mentions(&told["error"], &["crashed"]);
    assert_eq!(client.leave(), Some(3));
    assert_eq!(overall(&sandbox, "runs/mcp")["error"], 1);
}

#[cfg(unix)]
#[test]
fn over_http_the_episode_outlives_connections_and_ctrl_c_saves_it() {
    let sandbox = Sandbox::new();
    let mut server = Server::start(&sandbox, &["mcp", MEETING, "--http"]);
    let headers = ["Content-Type: application/json", "Accept: application/json, text/event-stream"];
    let params = json!({"name": BOOK, "arguments": meeting("Team Standup")});
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    let reply = server.request("POST /mcp", &headers, request.to_string()).body;
    assert_eq!(reply["result"]["isError"], false, "{reply}");
    assert_eq!(server.interrupt(), Some(0));
    assert_eq!(overall(&sandbox, "runs/mcp")["pass"], 1);
}

#[test]
fn a_batch_is_answered_as_one_in_order_over_both_transports() {
    let request = |id, tool, arguments| {
        let params = json!({"name": tool, "arguments": arguments});
        json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params})
    };
    let notice = json!({"jsonrpc": "2.0", "method": "notifications/roots/list_changed"});
    let batch = json!([
        request("book", BOOK, meeting("Team Standup")),
        notice,
        {"id": "junk"},
        {"jsonrpc": "2.0", "id": "unknown", "method": "fly"},
        request("finish", "finish", json!({})),
    ]);
    let check = |answers: Value| {
        assert_eq!(column(&answers, "id"), ["book", "junk", "unknown", "finish"]);
        assert_eq!([1, 2].map(|at| answers[at]["error"]["code"].clone()), [-32600, -32601]);
        assert_eq!(answers[3]["result"]["structuredContent"]["verdict"], "pass");
    };
    let sandbox = Sandbox::new();
    let mut client = Client::start(&sandbox, &[MEETING]);
    for line in [json!([notice]), json!([]), batch.clone()] {
        client.send(&line.to_string());
    }
    assert_mentions(&client.receive()["error"], &["1 to 1000"]);
    check(client.receive());
    assert_eq!(client.leave(), Some(0));

    let server = Server::start(&sandbox, &["mcp", MEETING, "--http"]);
    let headers = ["Content-Type: application/json", "Accept: application/json, text/event-stream"];
    assert_eq!(server.request("POST /mcp", &headers, json!([notice]).to_string()).status, 202);
    check(server.request("POST /mcp", &headers, batch.to_string()).body);
}

#[test]
fn a_picture_is_sent_once_as_an_image() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(&sandbox, &["scenario_find_image_file"]);
    let cat =
        json!({"name": "SandboxLocalFileSystem__cat", "arguments": {"path": "photo_4717.png"}});
    let result = client.ask("tools/call", cat);
    assert_eq!(column(&result["content"], "type"), ["text", "image"]);
    assert_eq!(result["content"][1]["mimeType"], "image/png");
    assert!(result["content"][1]["data"].as_str().unwrap().starts_with("iVBOR"));
    assert_eq!(result.to_string().matches("iVBOR").count(), 1);
    assert_eq!(client.leave(), Some(1));
}

#[test]
fn no_schema_holds_null_and_null_is_still_accepted() {
    let sandbox = crate::story::sandbox();
    let mut client = Client::start(&sandbox, &[crate::story::FILE]);
    let tools = client.ask("tools/list", json!({}))["tools"].to_string();
    assert_mentions(&tools, &["Contacts__add_new_contact"]);
    for null in ["\"null\"", ":null", ",null", "\"type\":["] {
        assert!(!tools.contains(null), "{null}");
    }
    let contact = json!({"first_name": "A", "last_name": "B", "age": null, "gender": null});
    assert!(client.call("Contacts__add_new_contact", contact)["result"].is_string());
    assert_mentions(&client.call("wait", json!({"seconds": "30"}))["datetime"], &["09:00:3"]);
    assert_eq!(client.leave(), Some(1));
}
