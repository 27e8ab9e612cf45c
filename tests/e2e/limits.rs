//! Input that would never end, or fill the memory, is refused at every door, under a cap on memory.

use std::io::Write;
use std::process::{Command, Stdio};

use scripted_model::Response;
use serde_json::{Value, json};
use tungstenite::Message;

use crate::doors::client::Server;
use crate::story::{event, user_says};
use crate::support::{Output, Sandbox, assert_mentions, gzip, mcp_lines, scenario_file};

/// 1 GiB for each process. It counts what is written to, so address space that is only reserved is free.
/// A minute of CPU time tells a refusal from a command that grinds on, however busy the machine is.
fn capped(sandbox: &Sandbox, line: &str) -> Command {
    sandbox.limited("ulimit -d 1048576 -t 60", line)
}

#[track_caller]
fn assert_refused(sandbox: &Sandbox, line: &str, code: i32, cause: &str) {
    let output = Output::of(&mut capped(sandbox, line)).exits(code);
    assert_mentions(&(output.stdout + &output.stderr), &[cause]);
}

/// 4 GiB of this text, in a few megabytes.
fn bomb(text: &str) -> Vec<u8> {
    gzip(text.repeat((1 << 20) / text.len()).as_bytes()).repeat(4096)
}

fn nested(levels: usize) -> String {
    "[".repeat(levels) + &"]".repeat(levels)
}

/// Just under 8 MiB, which would take 700 MiB once it is parsed.
fn crowded() -> String {
    format!("[{}0]", "[0],".repeat(2_000_000))
}

#[test]
fn a_gzip_bomb() {
    let sandbox = Sandbox::new();
    sandbox.write("bomb.json.gz", bomb(" "));
    sandbox.write("bomb.jsonl.gz", bomb(" "));
    assert_refused(&sandbox, "show bomb.json.gz", 2, "larger than the limit of 256 MiB");
    assert_refused(&sandbox, "bench bomb.jsonl.gz -o", 3, "longer than the limit of 256 MiB");
}

#[test]
#[ignore = "unpacks gigabytes"]
fn a_gzip_bomb_at_the_other_doors() {
    const CAUSE: &str = "limit of 256 MiB";
    let (sandbox, bomb) = (Sandbox::new(), bomb(" "));
    sandbox.write("a/bomb.json.gz", &bomb);
    for command in ["run", "play", "mcp", "replay", "judge", "install"] {
        assert_refused(&sandbox, &format!("{command} a/bomb.json.gz"), 2, CAUSE);
    }
    assert_refused(&sandbox, "check a/bomb.json.gz", 1, CAUSE);
    assert_refused(&sandbox, "bench a -o", 3, CAUSE);
    assert_refused(&sandbox, "packs --plugins a", 0, CAUSE);
    let page = Server::of(capped(&sandbox, "gui"));
    let part = &bomb[..bomb.len() / 8];
    assert_mentions(&page.request("POST /api/uploads?name=bomb.json.gz", &[], part).body, &[CAUSE]);
}

#[test]
fn a_parquet_bomb() {
    let sandbox = Sandbox::new();
    let bomb = include_bytes!("../../host/scenarios/tests/fixtures/bomb.parquet");
    sandbox.write("bomb.parquet", bomb);
    let cause = "bomb.parquet#1 (run 1): it is larger than the limit of 256 MiB";
    assert_refused(&sandbox, "bench bomb.parquet -o", 3, cause);
}

#[test]
fn a_bomb_of_small_things() {
    let sandbox = Sandbox::new();
    sandbox.write("rows.jsonl.gz", bomb("{}\n"));
    assert_refused(&sandbox, "bench rows.jsonl.gz -o", 2, "limit of 10000 scenarios");
    sandbox.write("blanks.jsonl.gz", bomb("\n"));
    assert_refused(&sandbox, "bench blanks.jsonl.gz -o", 3, "limit of 1000000 lines");
    let values = gzip("[0],".repeat(1 << 18).as_bytes()).repeat(24);
    sandbox.write("values.json.gz", [gzip(br#"{"context": ["#), values, gzip(b"0]}")].concat());
    assert_refused(&sandbox, "show values.json.gz", 2, "limit of 10000000 values");
    sandbox.write("set.json", format!("[{}0]", "[0],".repeat(5_000_000)));
    let experiment = "experiment run extraction-eval --set dataset_id=set.json";
    assert_refused(&sandbox, experiment, 2, "limit of 5000000 values");
}

#[test]
fn yaml_that_multiplies_or_nests() {
    let sandbox = Sandbox::new();
    let laughs = (1..40).map(|n| format!("- &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1));
    for (text, cause) in [
        ("- &a0 ha\n".to_owned() + &laughs.collect::<String>(), "with its aliases written out"),
        ("- ".repeat(100_000), "nested more than 64 deep"),
        (nested(100_000), "recursion limit"),
        (format!("[{}0]", "0,".repeat(15 << 20)), "1000000 values"),
    ] {
        sandbox.write("a.yaml", text);
        assert_refused(&sandbox, "experiment run a.yaml", 2, cause);
        assert_refused(&sandbox, "society run --config a.yaml --steps a.yaml", 2, cause);
    }
}

#[test]
fn a_file_of_deep_json() {
    let (sandbox, deep) = (Sandbox::new(), nested(100_000));
    let scenario = scenario_file("deep", "DEEP").replace(r#""DEEP""#, &deep);
    sandbox.write("deep.json", &scenario);
    sandbox.write("deep.jsonl", &scenario);
    for (line, code) in [
        ("run deep.json", 2),
        ("replay deep.json", 2),
        ("judge deep.json", 2),
        ("check deep.json", 1),
        ("bench deep.jsonl -o", 3),
        ("experiment run extraction-eval --set dataset_id=deep.jsonl", 2),
    ] {
        assert_refused(&sandbox, line, code, "recursion limit");
    }
    let state = format!(r#""name":"Contacts","app_state":{{"contacts":{deep}}}"#);
    let apps = format!(r#""apps":[{{{state}}},"#);
    sandbox.write("state.json", scenario_file("deep", "a").replace(r#""apps":["#, &apps));
    assert_refused(&sandbox, "run state.json", 2, "Contacts");
}

#[test]
fn an_endless_line() {
    let sandbox = Sandbox::new();
    for (line, code, cause) in [
        ("play tutorial_app", 2, "limit of 16 MiB"),
        ("mcp tutorial_app", 2, "limit of 8 MiB"),
        ("experiment build a", 2, "limit of 16 MiB"),
        ("run tutorial_app --agent-cmd 'cat /dev/zero'", 3, "limit of 16 MiB"),
        ("run tutorial_app --system-prompt @/dev/zero", 2, "larger than the limit"),
        ("society run --config /dev/zero --steps /dev/zero", 2, "limit of 32 MiB"),
        ("judge /dev/zero", 2, "limit of 256 MiB"),
    ] {
        let zeros = std::fs::File::open("/dev/zero").unwrap();
        let output = Output::of(capped(&sandbox, line).stdin(zeros)).exits(code);
        assert_mentions(&(output.stdout + &output.stderr), &[cause]);
    }

    // Text with no end, and no length to go by.
    let mut command = capped(&sandbox, "society run --config /dev/stdin --steps /dev/stdin");
    let child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while child.stdin.as_ref().unwrap().write_all(&[b'a'; 1 << 16]).is_ok() {}
    let stderr = child.wait_with_output().unwrap().stderr;
    assert_mentions(&String::from_utf8_lossy(&stderr), &["32 MiB"]);
}

#[test]
fn a_request_that_never_ends() {
    let sandbox = Sandbox::new();
    for (line, path) in [("serve", "/reset"), ("mcp tutorial_app --http", "/mcp"), ("gui", "/")] {
        let server = Server::of(capped(&sandbox, line));
        let mut stream = server.stream();
        let head = format!("POST {path} HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked");
        write!(stream, "{head}\r\n\r\n").unwrap();
        let chunk = format!("10000\r\n{}\r\n", " ".repeat(0x10000));
        let sent = (0..4096).take_while(|_| stream.write_all(chunk.as_bytes()).is_ok()).count();
        assert!(sent < 4096, "{line} read 256 MiB");
        assert_eq!(server.request("POST /", &["Content-Length: 9000000"], "").status, 413);
    }
}

/// The doors through which an agent calls tools.
struct Doors {
    sandbox: Sandbox,
    trainers: Server,
    mcp: Server,
}

impl Doors {
    fn open() -> Self {
        let sandbox = Sandbox::new();
        let chat = json!({"messages": [{"content": "a".repeat(200)}]});
        let scenario = json!({
            "version": "are_simulation_v1",
            "metadata": {"definition": {"scenario_id": "a", "duration": 1e8}},
            "apps": [
                {"name": "AgentUserInterface"},
                {"name": "Chats", "app_state": {"conversations": {"c": chat}}},
                {"name": "ReminderApp"},
            ],
            "events": [event("USER", "task", None, 0.0, &user_says("Look around."))],
        });
        sandbox.write("a.json", scenario.to_string());
        let [trainers, mcp] =
            ["serve a.json", "mcp a.json --http"].map(|line| Server::of(capped(&sandbox, line)));
        Self { sandbox, trainers, mcp }
    }

    fn feed(&self, line: &str, input: &str) -> String {
        let input = std::fs::File::open(self.sandbox.write("input", input)).unwrap();
        let output = Output::of(capped(&self.sandbox, line).stdin(input));
        output.stdout + &output.stderr
    }

    /// What each door says to a search whose query is this JSON.
    fn search(&self, query: &str) -> [(&str, String); 7] {
        const TOOL: &str = "Chats__regex_search";
        let fill = |message: Value| message.to_string().replace(r#""QUERY""#, query);
        let args = json!({"query": "QUERY"});
        let line = fill(json!({"call": TOOL, "args": args})) + "\n";

        let [hello, call] = mcp_lines("tools/call", json!({"name": TOOL, "arguments": args}));
        let call = fill(call);
        let accept =
            ["Content-Type: application/json", "Accept: application/json, text/event-stream"];

        let action = json!({"type": "call_tool", "tool_name": TOOL, "arguments": args});
        let session = self.trainers.post("/reset", json!({})).body["metadata"]["session_id"].take();
        let step = fill(json!({"session_id": session, "action": action}));
        let mut socket = self.trainers.playing(Value::Null);
        socket.0.send(Message::text(fill(json!({"type": "step", "data": action})))).unwrap();

        let function = json!({"name": TOOL, "arguments": fill(args)});
        let calls = json!([{"id": "1", "type": "function", "function": function}]);
        let reply =
            json!({"choices": [{"message": {"tool_calls": calls}, "finish_reason": "tool_calls"}]});
        let model = scripted_model::Server::with(move |_| Response::new(200, &reply));
        let run = format!("run a.json --max-steps 2 --model any --endpoint {}", model.url());
        let outcome = self.feed(&run, "");

        self.sandbox.write("call", &line);
        let program = "run a.json --agent-cmd 'sh -c \"read -r _; cat call; head -n 1 >&2\"'";
        [
            ("play", self.feed("play a.json", &line)),
            ("a program", self.feed(program, "")),
            ("mcp", self.feed("mcp a.json", &format!("{hello}\n{call}\n"))),
            ("mcp --http", self.mcp.request("POST /mcp", &accept, call).body.to_string()),
            ("serve", self.trainers.request("POST /step", &[], step).body.to_string()),
            ("a WebSocket", socket.read().to_string()),
            ("a model", outcome + &model.requests().last().unwrap().body.to_string()),
        ]
    }

    #[track_caller]
    fn assert_all_refuse(&self, query: &str, cause: &str) {
        for (door, answer) in self.search(query) {
            assert!(answer.contains(cause), "{door} does not say {cause:?}: {answer:.3000}");
        }
    }
}

#[test]
fn a_call_that_is_too_deep_too_crowded_or_too_costly() {
    let doors = Doors::open();
    doors.assert_all_refuse(&nested(100), "deeper than the limit of 64");
    doors.assert_all_refuse(&nested(100_000), " limit");
    doors.assert_all_refuse(&crowded(), "limit of 1000000 values");
    doors.assert_all_refuse(r#""(a+)+\\1b""#, "too costly");
}

#[test]
fn a_message_that_is_too_long_costs_only_itself() {
    let (doors, padding) = (Doors::open(), " ".repeat(17 << 20));
    let played = doors.feed("play a.json", &format!("{{\"wait\": 1{padding}}}\n{{\"wait\": 5}}\n"));
    let answers: Vec<_> = played.lines().collect();
    assert_mentions(answers[1], &["limit of 16 MiB", r#""time":0.0"#]);
    assert_mentions(answers[2], &[r#""time":5.0"#]);

    let ping =
        |id, padding| format!(r#"{{"jsonrpc": "2.0", "id": {id}, "method": "ping"{padding}}}"#);
    let served = doors.feed("mcp a.json", &format!("{}\n{}\n", ping(1, &*padding), ping(2, "")));
    let answers: Vec<_> = served.lines().collect();
    assert_mentions(answers[0], &[r#""id":1"#, "limit of 8 MiB"]);
    assert_mentions(answers[1], &[r#""id":2,"result""#]);
}

#[test]
fn a_models_response_that_is_too_large_or_too_crowded() {
    let sandbox = Sandbox::new();
    for (body, cause) in [(" ".repeat(9 << 20), "over 8 MiB"), (crowded(), "1000000 values")] {
        let model = scripted_model::Server::with(move |_| Response::new(200, &body));
        let run = format!("run tutorial_app --model any --endpoint {}", model.url());
        assert_refused(&sandbox, &run, 3, cause);
    }
}

#[test]
fn a_reminder_that_repeats_without_end() {
    let reminder = json!({
        "title": "Again", "description": "", "due_datetime": "1970-01-01 00:01:00",
        "repetition_unit": "second", "repetition_value": 1,
    });
    let add = json!({"call": "ReminderApp__add_reminder", "args": reminder});
    let played = Doors::open().feed("play a.json", &format!("{add}\n{}\n", json!({"wait": 1e7})));
    let waited: Value = played.lines().nth(2).unwrap().parse().unwrap();
    assert_eq!(waited["notifications"].as_array().unwrap().len(), 1 + 100);
}

#[test]
fn a_condition_that_is_polled_for_ever() {
    let sandbox = Sandbox::new();
    sandbox.add_pack("unruly");
    let outcome = Output::of(&mut capped(&sandbox, "run polls_for_ever -o --json")).exits(0).json();
    assert_eq!(outcome["unfired"][0]["id"], "never");
}

#[test]
#[ignore = "wakes an app a million times"]
fn an_app_that_wakes_for_ever() {
    let sandbox = Sandbox::new();
    sandbox.add_pack("unruly");
    let run = "run wakes_for_ever -o --pack-timeout 600";
    assert_refused(&sandbox, run, 3, "1000000 times in a row");
}
