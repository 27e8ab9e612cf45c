//! Episodes over OpenEnv's routes.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::{fs, thread};

use scripted_model::{Response, Server as Model};
use serde_json::{Value, json};
use tungstenite::Message;

use super::client::{BOOK, MEETING, Server, Socket, call, ending, meeting};
use crate::models::ANSWER;
use crate::support::{Sandbox, assert_mentions, column, scenario_file};

#[test]
fn an_episode_is_played_judged_and_exported() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, &["serve", "--export", "traces"]);
    let mut socket = server.connect();
    let opening = socket.ask("reset", json!({"scenario": MEETING, "episode_id": "mine"}));
    assert_mentions(&opening["observation"]["task"], &["Put it in my calendar"]);
    assert!(column(&opening["observation"]["tools"], "name").contains(&BOOK));

    for (action, error) in [
        (call("Calendar__add", json!({})), json!("tool_not_found")),
        (call("AgentUserInterface__send_message_to_agent", json!({})), json!("tool_not_found")),
        (call(BOOK, json!({"title": 3})), json!("invalid_args")),
        (
            call("CalendarApp__get_calendar_event", json!({"event_id": "x"})),
            json!("execution_error"),
        ),
        (call(BOOK, meeting("Team Standup")), Value::Null),
    ] {
        let reply = socket.step(action);
        assert_eq!(reply["observation"]["error"]["error_type"], error, "{reply}");
        assert_eq!((&reply["reward"], &reply["done"]), (&json!(0.0), &json!(false)));
    }
    let state = socket.ask("state", Value::Null);
    assert_eq!((&state["episode_id"], &state["step_count"]), (&json!("mine"), &json!(5)));
    let last = socket.finish();
    assert_eq!(ending(&last), ("pass", Some(1.0)));
    assert_eq!(last["observation"]["terminated"], true);
    assert_eq!(socket.step(json!({"type": "wait"}))["code"], "EXECUTION_ERROR");

    let trace = fs::read_dir(sandbox.path("traces")).unwrap().next().unwrap().unwrap().path();
    assert_mentions(&sandbox.run(&["replay", trace.to_str().unwrap()]).exits(0).stdout, &["pass"]);
}

#[test]
fn a_wait_brings_the_next_notification_and_a_limit_truncates() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, &["serve"]);
    let config = json!({"invoice_after_hours": 2});
    let mut socket = server.connect();
    let reset = json!({"scenario": "tutorial_environment", "config": config, "max_steps": 3});
    let start = socket.ask("reset", reset)["observation"]["time"].as_f64().unwrap();
    assert_eq!(
        socket.step(json!({"type": "wait", "seconds": 60}))["observation"]["time"],
        start + 60.0
    );
    let woken = socket.step(json!({"type": "wait"}))["observation"].take();
    assert_eq!(woken["time"], start + 7200.0);
    assert_mentions(&woken["notifications"], &["billing@supplier.example"]);

    let last = socket.step(json!({"type": "wait", "seconds": 0}));
    assert_eq!(ending(&last), ("fail", Some(0.0)));
    let observation = &last["observation"];
    assert_eq!(
        (&observation["terminated"], &observation["truncated"]),
        (&json!(false), &json!(true))
    );
}

#[test]
fn a_verdict_that_says_nothing_of_the_agent_has_no_reward() {
    let sandbox = Sandbox::new();
    sandbox.write("data/quiz.json", scenario_file("quiz", "Say that you are done."));
    let answer = |flags: &[&str]| {
        let server = Server::start(&sandbox, &[&["serve", "data"], flags].concat());
        server.playing(Value::Null).step(call(ANSWER, json!({"content": "It is finished."})))
    };
    assert_eq!(ending(&answer(&[])), ("undecided", None));
    assert_eq!(ending(&answer(&["--soft", "accept"])), ("pass", Some(1.0)));
    let judge = Model::with(|_| Response::new(401, "no"));
    let flags = ["--judge-model", "scripted", "--judge-endpoint", &judge.url()];
    assert_eq!(ending(&answer(&flags)), ("error", None));
}

#[test]
fn clients_choose_from_the_catalogue_and_never_by_path() {
    let sandbox = Sandbox::new();
    for id in ["a", "b", "c"] {
        sandbox.write(&format!("data/{id}.json"), scenario_file(id, &format!("Task {id}")));
    }
    let secret = sandbox.write("secret.json", scenario_file("secret", "Hidden"));
    let server = Server::start(&sandbox, &["serve", "data"]);
    fs::remove_dir_all(sandbox.path("data")).unwrap();

    let slice = server.post("/soundstage/task_range", json!({"split": "all", "start": -2})).body;
    assert_eq!(column(&slice["tasks"], "scenario"), ["b", "c"]);
    assert_eq!(server.post("/soundstage/num_tasks", json!({"split": "all"})).body["num_tasks"], 3);
    let mut socket = server.connect();
    for (reset, task) in [
        (json!({"scenario": "b"}), "Task b"),
        (json!({"task_index": 2}), "Task c"),
        (json!({"seed": 4}), "Task b"),
        (json!({}), "Task a"),
        (json!({}), "Task b"),
    ] {
        assert_eq!(socket.ask("reset", reset)["observation"]["task"], task);
    }
    for name in [secret.to_str().unwrap(), "secret.json", "./secret.json", MEETING] {
        let refusal = socket.ask("reset", json!({"scenario": name}));
        assert_mentions(&refusal["message"], &["this server has no scenario"]);
    }
}

#[test]
fn bad_messages_are_answered_and_the_episode_goes_on() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, &["serve", MEETING]);
    let mut socket = server.connect();
    assert_mentions(&socket.finish()["message"], &["reset first"]);
    socket.ask("reset", Value::Null);
    socket.step(call(BOOK, meeting("Team Standup")));

    let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    let step = |action: Value| json!({"type": "step", "data": action}).to_string();
    let reset = |data: Value| json!({"type": "reset", "data": data}).to_string();
    let deep: Value = serde_json::from_str(&nested(100)).unwrap();
    for (text, code) in [
        ("{".into(), "INVALID_JSON"),
        (nested(100_000), "INVALID_JSON"),
        ("[]".into(), "UNKNOWN_TYPE"),
        (r#"{"type": "dance"}"#.into(), "UNKNOWN_TYPE"),
        (step(json!("finish")), "VALIDATION_ERROR"),
        (step(json!({"type": "call_tool"})), "VALIDATION_ERROR"),
        (step(json!({"type": "wait", "seconds": -1})), "VALIDATION_ERROR"),
        (step(json!({"type": "wait", "seconds": 1e308})), "VALIDATION_ERROR"),
        (reset(json!({"senario": MEETING})), "VALIDATION_ERROR"),
        (reset(json!({"task_index": 1})), "VALIDATION_ERROR"),
        (reset(json!({"config": {"colour": "red"}})), "VALIDATION_ERROR"),
    ] {
        socket.0.send(Message::text(&text)).unwrap();
        assert_eq!(socket.read()["code"], code, "{text:.80}");
    }
    let refused = socket.step(call(BOOK, json!({"title": deep})));
    assert_eq!(refused["observation"]["error"]["error_type"], "invalid_args");
    assert_eq!(ending(&socket.finish()), ("pass", Some(1.0)));
}

#[cfg(target_os = "linux")]
#[test]
fn an_edit_changes_no_episode_that_has_begun_though_its_worker_is_lost() {
    let sandbox = Sandbox::new();
    sandbox.write("a.json", scenario_file("a", "The first task"));
    let mut play = sandbox.command(&["play", "a.json"]);
    let mut play =
        play.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(play.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_mentions(&lines.next().unwrap(), &["The first task"]);

    sandbox.write("a.json", scenario_file("a", "The second task"));
    sandbox.shell(&format!("kill -9 $(cat /proc/{}/task/*/children)", play.id())).exits(0);
    let ask = json!({"call": "AgentUserInterface__get_last_message_from_user"});
    writeln!(play.stdin.take().unwrap(), "{ask}").unwrap();
    assert_mentions(&lines.next().unwrap(), &["The first task"]);
    assert_eq!(play.wait().unwrap().code(), Some(1));
}

#[test]
fn the_openapi_document_names_real_routes_and_whole_schemas() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, &["serve"]);
    let document = server.get("/openapi.json").body;
    for (path, methods) in document["paths"].as_object().unwrap() {
        let method = methods.as_object().unwrap().keys().next().unwrap().to_uppercase();
        let status = server.request(&format!("{method} {path}"), &[], "").status;
        assert!(![404, 405].contains(&status), "{method} {path}: {status}");
    }
    let text = document.to_string();
    let references: Vec<_> = text.split(r##""$ref":"#"##).skip(1).collect();
    assert!(references.len() > 10);
    for pointer in references.iter().map(|rest| rest.split('"').next().unwrap()) {
        assert!(document.pointer(pointer).is_some(), "{pointer}");
    }
}

/// The systems that tests run on may allow no more than 1,024 open files, or even 256.
enum Client {
    Socket(Box<Socket>),
    Http(Value),
}

impl Client {
    fn step(&mut self, server: &Server, action: Value) -> Value {
        match self {
            Self::Socket(socket) => socket.step(action),
            Self::Http(id) => {
                server.post("/step", json!({"session_id": id, "action": action})).body
            }
        }
    }
}

#[test]
fn a_thousand_episodes_at_once_do_not_mix() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, &["serve", MEETING, "--max-sessions", "1000"]);
    let title = |number: usize| match number % 3 {
        0 => "Team Standup".to_owned(),
        _ => format!("Meeting {number}"),
    };
    let open = |number: usize| {
        // A label that all share must not matter.
        let reset = json!({"episode_id": "same"});
        match number % 8 {
            0 => Client::Socket(server.playing(reset).into()),
            _ => Client::Http(server.post("/reset", reset).body["metadata"]["session_id"].take()),
        }
    };
    let mut clients: Vec<_> = (0..1000).map(|number| (number, open(number))).collect();
    let mut in_parallel = |play: &(dyn Fn(usize, &mut Client) + Sync)| {
        thread::scope(|scope| {
            for some in clients.chunks_mut(50) {
                scope.spawn(|| some.iter_mut().for_each(|(number, client)| play(*number, client)));
            }
        })
    };
    in_parallel(&|number, client| drop(client.step(&server, call(BOOK, meeting(&title(number))))));
    assert_eq!(server.get("/metadata").body["active_sessions"], 1000);
    in_parallel(&|number, client| {
        let day =
            json!({"start_datetime": "2024-01-22 09:00:00", "end_datetime": "2024-01-22 09:30:00"});
        let found = client.step(&server, call("CalendarApp__get_calendar_events_from_to", day));
        assert_eq!(column(&found["observation"]["result"]["events"], "title"), [title(number)]);
        let last = client.step(&server, json!({"type": "finish"}));
        assert_eq!(ending(&last).1, Some(f64::from(number % 3 == 0)));
    });
}
