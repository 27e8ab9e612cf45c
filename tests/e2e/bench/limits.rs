//! What is the agent's doing is judged, what is ours is an `error`, and neither depends on load.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use scripted_model::{Response, Server};
use serde_json::{Value, json};

use super::{counts, quiz, with_quizzes};
use crate::models::{ANSWER, answer, by_step, with_model};
use crate::support::{Sandbox, assert_mentions};

fn run(agent: &str, server: &Server) -> Value {
    with_quizzes().run(&with_model(&["run", "data/a.json", "-a", agent], &server.url())).json()
}

fn cut(text: &str) -> Response {
    Response::new(
        200,
        json!({"choices": [{"message": {"content": text}, "finish_reason": "length"}]}),
    )
}

fn action(tool: &str, content: &str) -> String {
    format!("Action:\n{}", json!({"action": tool, "action_input": {"content": content}}))
}

#[test]
fn a_context_that_the_agent_filled_is_a_limit_and_a_first_request_that_is_too_long_an_error() {
    let full = || Response::new(400, json!({"error": {"code": "context_length_exceeded"}}));
    let read = Response::call("AgentUserInterface__get_all_messages", json!({}));
    let filled = run("default", &Server::play([read, full()]));
    assert_eq!([&filled["verdict"], &filled["limit"]], ["fail", "context"]);
    assert_eq!(run("default", &Server::play([full()]))["verdict"], "error");
}

#[test]
fn a_run_of_cut_replies_ends_the_episode_and_is_counted_apart() {
    let server = Server::with(|_| cut("Well"));
    let outcome = run("default", &server);
    assert_eq!([&outcome["verdict"], &outcome["limit"]], ["fail", "cut_replies"]);
    assert_eq!(
        ([&outcome["cut"], &outcome["malformed"]], server.requests().len()),
        ([&json!(3), &json!(0)], 3)
    );
    let report = with_quizzes().run(&["bench", "data", "-m", "m", "--endpoint", &server.url()]);
    assert_mentions(&report.stdout, &["cut short or refused: 9", "max_tokens"]);
}

#[test]
fn a_call_that_the_server_could_not_parse_costs_one_malformed_step() {
    let slip =
        Response::new(400, json!({"error": {"code": "tool_use_failed", "message": "Bad call"}}));
    let server = Server::play([slip, answer("Yes")]);
    let outcome = run("default", &server);
    assert_eq!((&outcome["verdict"], &outcome["malformed"]), (&json!("pass"), &json!(1)));
    assert_mentions(&server.requests()[1].body, &["could not be parsed", "Bad call"]);
}

#[test]
fn thinking_is_neither_said_nor_done() {
    assert_eq!(
        run("default", &Server::play([Response::chat("<think>No?</think>\nYes")]))["verdict"],
        "pass"
    );
    let (draft, meant) = (action(ANSWER, "No"), action(ANSWER, "Yes"));
    for text in [format!("<think>{draft}</think>{meant}"), format!("{draft}\n</think>\n{meant}")] {
        assert_eq!(run("react", &Server::play([Response::chat(&text)]))["verdict"], "pass");
    }
    let script = [
        cut(&format!("<think>{draft}")),
        cut(&format!("{meant}<end_action>\nObservation: and so")),
    ];
    assert_eq!(run("react", &Server::play(script))["verdict"], "pass");
}

#[test]
fn thinking_takes_a_second_unless_it_is_measured_and_then_a_local_server_has_no_queue() {
    let (open, most) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
    let server = by_step({
        let most = most.clone();
        move |_, _| {
            most.fetch_max(open.fetch_add(1, SeqCst) + 1, SeqCst);
            std::thread::sleep(Duration::from_millis(30));
            open.fetch_sub(1, SeqCst);
            answer("Yes")
        }
    });
    // The thought, and the call.
    assert_eq!(run("default", &server)["ended"]["time"], 2.0);
    for flags in [
        &["--thinking", "measured"][..],
        &["--max-time", "600"],
        &["--leaderboard", "-a", "default"],
    ] {
        let args = [&["bench", "data", "--runs", "2"], flags].concat();
        with_quizzes().run(&with_model(&args, &server.url())).exits(1);
        assert_eq!(most.load(SeqCst), 1, "{flags:?}");
    }
}

#[test]
fn a_run_says_first_that_it_needs_a_judge_model() {
    let (sandbox, server) = (with_quizzes(), by_step(|_, _| answer("Yes")));
    let told = sandbox.run(&with_model(&["bench", "data"], &server.url())).stderr;
    assert_mentions(told.lines().next().unwrap(), &["judge model", "3 of 3 scenarios"]);
    let soft = sandbox.run(&with_model(&["bench", "data", "--soft", "reject"], &server.url()));
    assert!(!soft.stderr.contains("judge model"), "{}", soft.stderr);
}

#[test]
fn a_failure_after_reading_a_file_without_contents_is_an_error_until_it_is_supplied() {
    let sandbox = Sandbox::new();
    for (id, reply) in [("needs", "Secret"), ("guesses", "Nothing")] {
        let mut scenario: Value = serde_json::from_str(&quiz(id, "Search", reply)).unwrap();
        let root = json!({"type": "directory", "children": [{"name": "note.txt", "type": "file"}]});
        let files = json!({"name": "Files", "class_name": "SandboxLocalFileSystem", "app_state": {"files": root}});
        scenario["apps"].as_array_mut().unwrap().push(files);
        sandbox.write(&format!("data/{id}.json"), scenario.to_string());
    }
    let server = by_step(|step, request| match step {
        0 => Response::call("Files__cat", json!({"path": "note.txt"})),
        _ if request.body.to_string().contains("Secret") => answer("Secret"),
        _ => answer("Nothing"),
    });
    let bench = |flags: &[&str]| {
        let (asked, url) = (server.requests().len(), server.url());
        let args =
            [&["bench", "data", "--soft", "reject", "--out", "r", "--resume"], flags].concat();
        (sandbox.run(&with_model(&args, &url)), server.requests().len() - asked)
    };

    let (first, _) = bench(&[]);
    assert_eq!(counts(&first), [1, 0, 0, 1, 0]);
    assert!(
        first.stderr.find("no contents in 2 of 2").unwrap() < first.stderr.find("bench:").unwrap()
    );
    assert_mentions(&sandbox.run(&["report", "r"]).stdout, &["--files DIR --out r --resume"]);
    assert_mentions(
        &sandbox.run(&["judge", "r", "--soft", "reject"]).stdout,
        &["1 pass, 0 fail, 0 undecided, 1 error"],
    );
    let rows = || std::fs::read_to_string(sandbox.path("r/results.jsonl")).unwrap();
    let before = rows();
    assert_eq!((bench(&[]).1, rows()), (0, before));

    sandbox.write("given/note.txt", "Secret");
    let (supplied, asked) = bench(&["--files", "given"]);
    assert_eq!((counts(&supplied), asked), ([2, 0, 0, 0, 0], 1));
    sandbox.write("given/note.txt", "Another");
    assert_mentions(&bench(&["--files", "given"]).0.exits(2).stderr, &["note.txt under --files"]);
}

#[test]
fn a_plan_beyond_the_limit_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "many.jsonl",
        String::from_iter((0..101).map(|n| quiz(&format!("q{n}"), "Search", "Yes") + "\n")),
    );
    let refused =
        sandbox.run(&["bench", "many.jsonl", "-o", "--runs", "10000", "--dry-run"]).exits(2);
    assert_mentions(&refused.stderr, &["1010000 episodes", "limit of 1000000"]);
}

/// Its allocator takes the thread that loads it for the main one. A lost worker would fail the test.
#[test]
fn a_pack_with_its_own_allocator_outlives_the_thread_that_first_used_it() {
    let sandbox = Sandbox::new();
    sandbox.add_pack("standard_apps");
    let args = ["bench", "scenario_find_image_file", "-o", "--runs", "10", "--jobs", "1", "--json"];
    assert_eq!(counts(&sandbox.run(&args).exits(0)), [10, 0, 0, 0, 0]);
}
