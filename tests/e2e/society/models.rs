//! Agents and a coordinator that ask a model.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Condvar, Mutex, mpsc};
use std::time::Duration;

use scripted_model::{Request, Response, Server};
use serde_json::{Value, json};

use super::resume::{assert_alike, kill, start};
use super::{steps, village, with_village};
use crate::support::{Sandbox, assert_mentions};

const TIMEOUT: Duration = Duration::from_secs(300);

fn last_words(request: &Request) -> &str {
    request.messages().last().unwrap()["content"].as_str().unwrap_or_default()
}

fn echo(request: &Request) -> Response {
    Response::chat(&last_words(request).to_uppercase())
}

fn flags(url: &str) -> [&str; 4] {
    ["--model", "m", "--endpoint", url]
}

fn thinkers(count: usize) -> Sandbox {
    let sandbox = with_village();
    let profiles: Vec<_> =
        (0..count).flat_map(|_| [json!({"habit": "think"}), json!({})]).collect();
    sandbox.plan_society(&village(&profiles), &[steps(3)]);
    sandbox
}

#[test]
fn waits_overlap_and_the_order_of_the_answers_changes_nothing() {
    const THINKERS: usize = 4;
    let sandbox = thinkers(THINKERS);
    // It answers nobody until all have asked, and then the last first.
    let (tally, changed) = (Mutex::new((0, 0)), Condvar::new());
    let reversing = Server::with(move |request| {
        let mut tally = tally.lock().unwrap();
        let (round, place) = (tally.0 / THINKERS, tally.0 % THINKERS);
        tally.0 += 1;
        changed.notify_all();
        let end = (round + 1) * THINKERS;
        let waits =
            |(asked, answered): &mut (usize, usize)| *asked < end || *answered < end - 1 - place;
        let (mut tally, wait) = changed.wait_timeout_while(tally, TIMEOUT, waits).unwrap();
        tally.1 += 1;
        changed.notify_all();
        if wait.timed_out() { Response::new(401, "they did not overlap") } else { echo(request) }
    });
    let outcome = sandbox.run_society("at-once", &flags(&reversing.url())).exits(0).json();
    assert_eq!(
        (&outcome["model_calls"], &outcome["tokens"]["input_tokens"]),
        (&json!(12), &json!(1200))
    );

    let plain = Server::with(echo);
    sandbox.run_society("in-turn", &[&flags(&plain.url())[..], &["--jobs", "1"]].concat()).exits(0);
    assert_alike(&sandbox, ["at-once", "in-turn"], &[1, 2]);
    assert!(sandbox.notices("at-once").contains(&"3: WHAT DOES 3 SAY?".into()));
}

#[test]
fn the_replay_has_the_order_of_all_rows_and_the_question_of_each_answer() {
    let (sandbox, server) = (with_village(), Server::with(echo));
    let ask = |question| json!({"type": "ask", "question": question, "target_agent_ids": [1]});
    let entries = [steps(1), ask("Who?"), ask("Why?"), steps(1)];
    sandbox.plan_society(&village(&[json!({"habit": "think"})]), &entries);
    // It understands neither, and an error belongs to its question too.
    sandbox.run_society("run", &flags(&server.url())).exits(3);

    let history = sandbox.history("run", 1);
    let tables = ["thoughts", "calls", "acts"].map(|table| history[table].as_array().unwrap());
    let mut rows = Vec::from_iter(tables.into_iter().flatten());
    rows.sort_by_key(|row| row["sequence"].as_u64().unwrap());
    assert!(rows.windows(2).all(|two| two[0]["sequence"] != two[1]["sequence"]), "{history}");
    let rounds = Vec::from_iter(rows.chunk_by(|one, next| one["round"] == next["round"]));
    let ends = rounds.iter().filter(|round| round[0]["step"] != 0).map(|round| {
        let last = round[round.len() - 1];
        json!([last["step"], last["question"]])
    });
    assert_eq!(Value::from_iter(ends), json!([[1, null], [1, "Who?"], [1, "Why?"], [2, null]]));
}

#[test]
fn more_agents_than_may_wait_all_get_their_own_answers() {
    let (sandbox, server) = (with_village(), Server::with(echo));
    let mut config = village(&[json!({"habit": "think"})]);
    config["agents"][0]["count"] = json!(1100);
    sandbox.plan_society(&config, &[json!({"type": "run", "num_steps": 1, "tick": 0.5})]);
    sandbox.run_society("run", &flags(&server.url())).exits(0);
    let notices = sandbox.notices("run");
    assert_eq!(notices.len(), 1100);
    assert!((1..=1100).all(|id| notices.contains(&format!("{id}: WHAT DOES {id} SAY?"))));
}

#[test]
fn a_resumed_run_does_not_ask_again_what_was_answered() {
    let (sandbox, (word, moment)) = (thinkers(5), mpsc::channel());
    let (asked, (release, held)) = (AtomicUsize::new(0), mpsc::channel::<()>());
    let held = Mutex::new(held);
    let server = Server::with(move |request| {
        if asked.fetch_add(1, SeqCst) == 7 {
            word.send(()).unwrap();
            let _ = held.lock().unwrap().recv();
        }
        echo(request)
    });
    let url = server.url();
    let flags = [&flags(&url)[..], &["--jobs", "1"]].concat();
    let child = start(&sandbox, "broken", &flags);
    moment.recv_timeout(TIMEOUT).unwrap();
    let journal = sandbox.path("broken/journals/move-2.jsonl");
    while std::fs::read_to_string(&journal).unwrap_or_default().matches('\n').count() < 2 {
        std::thread::sleep(Duration::from_millis(2));
    }
    kill(child);
    drop(release);

    assert_mentions(
        &sandbox.run_society("broken", &["--resume"]).exits(2).stderr,
        &["--model again"],
    );
    sandbox.run_society("broken", &[&flags[..], &["--resume"]].concat()).exits(0);
    assert_eq!(server.requests().len(), 15 + 1);
    sandbox.run_society("unbroken", &flags).exits(0);
    assert_alike(&sandbox, ["broken", "unbroken"], &[1, 2]);
}

#[test]
fn a_providers_failure_stops_the_run_but_one_refused_request_is_one_agents_error() {
    let (sandbox, is_down) = (thinkers(2), Arc::new(AtomicBool::new(true)));
    let server = Server::with({
        let is_down = is_down.clone();
        move |request| match last_words(request) {
            _ if is_down.load(SeqCst) => Response::new(401, "no such key"),
            "What does 3 say?" => {
                Response::new(400, json!({"error": {"code": "context_length_exceeded"}}))
            }
            _ => echo(request),
        }
    });
    let url = server.url();
    let flags = [&flags(&url)[..], &["--resume"]].concat();
    assert_mentions(
        &sandbox.run_society("run", &flags).exits(3).stderr,
        &["the model failed", "--resume"],
    );
    assert_eq!(sandbox.outcome("run")["finished"], false);

    is_down.store(false, SeqCst);
    let outcome = sandbox.run_society("run", &flags).exits(3).json();
    assert_eq!((&outcome["finished"], &outcome["errors"]["count"]), (&json!(true), &json!(3)));
    assert_mentions(&outcome["errors"]["first"][0], &[r#""agent":3"#, "context"]);
}

#[test]
fn plain_language_becomes_calls_for_agents_and_for_the_coordinator() {
    let server = Server::with(|request| {
        let (messages, calls) =
            (request.messages(), |calls: &[(&str, Value)]| request.reply("", calls));
        let results = messages
            .iter()
            .filter(|it| it["role"] == "tool")
            .map(|it| it["content"].as_str().unwrap());
        let (results, words) = (results.collect::<Vec<_>>(), last_words(request));
        let raise = |amount| ("SimpleEnv__increment", json!({"amount": amount}));
        match words {
            _ if !results.is_empty() => request.reply(&results.join("\n"), &[]),
            "Who is there?" => calls(&[
                ("list_agents", json!({"profile": {"name": "Bo"}})),
                ("ask_agents", json!({"agent_ids": [2], "message": "Your name?"})),
                ("ask_agents", json!({"agent_ids": [9], "message": "And yours?"})),
                raise(50),
            ]),
            "Limit the harvest." => calls(&[("AdvancedEnv__set_quota", json!({"quota": 2}))]),
            _ if words.contains("next 60 seconds") => calls(&[raise(3)]),
            _ if words.contains("Are you happy?") => {
                request.reply(r#"{"reason": "Sun", "answer": "yes"}"#, &[])
            }
            _ => request.reply("I am Bo.", &[]),
        }
    });
    let sandbox = Sandbox::new();
    let config = json!({
        "env_modules": [{"module_type": "SimpleEnv"}, {"module_type": "AdvancedEnv"}],
        "agents": [{"agent_type": "PersonAgent"}, {"agent_type": "AdvancedAgent", "kwargs": {"name": "Bo"}}],
    });
    let happy = json!({"id": "happy", "prompt": "Are you happy?", "response_type": "choice", "choices": ["Yes", "No"]});
    let entries = [
        json!({"type": "run", "num_steps": 2, "tick": 60}),
        json!({"type": "ask", "question": "Who is there?"}),
        json!({"type": "intervene", "instruction": "Limit the harvest."}),
        json!({"type": "questionnaire", "questionnaire_id": "mood", "questions": [happy]}),
    ];
    sandbox.plan_society(&config, &entries);
    assert_mentions(
        &sandbox.run_society("run", &[]).exits(2).stderr,
        &["`PersonAgent` needs a model"],
    );
    let outcome = sandbox.run_society("run", &flags(&server.url())).exits(0).json();

    assert_eq!(outcome["statistics"]["SimpleEnv.get_count"], 6.0);
    assert_mentions(&sandbox.agent_file("run", 1)["state"]["recent"][1], &["new_value", "6"]);
    let answer = sandbox.text("run/artifacts/ask_step_1_19700101_000200.md");
    assert_mentions(
        &answer,
        &[r#""count":1"#, "I am Bo.", "no agent 9", "no tool `SimpleEnv__increment`"],
    );
    assert_eq!(sandbox.json_file("run/env/AdvancedEnv/state/ENV_STATE.json")["quota"], 2.0);
    assert_eq!(
        sandbox.agent_file("run", 2)["state"]["memories"][0],
        "Asked: Your name? Answered: I am Bo."
    );
    let poll = sandbox.json_file("run/artifacts/questionnaire_step_3_19700101_000200.json");
    let Value::Array(responses) = &poll["responses"] else { panic!("{poll}") };
    assert_eq!((responses.len(), &responses[1]["agent_name"]), (2, &json!("Bo")));
    assert_mentions(&responses[1]["answers"][0], &[r#""parsed_value":"Yes""#, r#""reason":"Sun""#]);
}

#[test]
fn a_budget_stops_a_society_and_covers_every_resume() {
    let (sandbox, server) = (thinkers(2), Server::with(echo));
    let url = server.url();
    let run = |more: &[&str]| {
        sandbox.run_society("run", &[&flags(&url)[..], &["--jobs", "1", "--resume"], more].concat())
    };
    for _ in 0..2 {
        assert_mentions(
            &run(&["--token-budget", "330"]).exits(1).stderr,
            &["--token-budget 330 is spent"],
        );
        assert_eq!(server.requests().len(), 3);
    }
    assert_mentions(
        &run(&["--temperature", "1"]).exits(2).stderr,
        &["other settings", "--on-change keep"],
    );
    run(&[]).exits(0);
    assert_eq!(server.requests().len(), 6);
}
