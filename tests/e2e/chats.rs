//! `export`. `tests/trainers` loads its files with `datasets` and a chat template.

use std::fs;

use scripted_model::Server;
use serde_json::{Value, json};

use crate::models::{by_step, seen, step_of, with_model};
use crate::support::{Sandbox, assert_mentions, column, scenario_file};

const FIND: &str = "scenario_find_image_file";
const LIST: &str = "SandboxLocalFileSystem__ls";

fn lines(sandbox: &Sandbox, file: &str) -> Vec<Value> {
    let text = fs::read_to_string(sandbox.path(file)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn export(sandbox: &Sandbox, words: &str) -> crate::support::Output {
    sandbox.run(&Vec::from_iter(["export"].into_iter().chain(words.split(' '))))
}

/// Lists the files, and then names the picture or not.
fn finder(is_right: bool) -> Server {
    by_step(move |step, request| match step {
        0 => request.reply("", &[(LIST, json!({"path": "."}))]),
        _ if is_right => request.reply(&seen(request, "photo_", ".png"), &[]),
        _ => request.reply("There is none.", &[]),
    })
}

fn bench(sandbox: &Sandbox, model: &Server, out: &str, more: &[&str]) {
    let (args, url) = ([&["bench", FIND, "--out", out], more].concat(), model.url());
    assert_eq!(sandbox.run(&with_model(&args, &url)).json()["runs"][0]["overall"]["error"], 0);
}

#[test]
fn a_line_is_the_last_request_and_its_reply() {
    let (sandbox, model) = (Sandbox::new(), finder(true));
    bench(&sandbox, &model, "run", &[]);
    let request = model.requests().into_iter().find(|it| step_of(it) == 1).unwrap();

    export(&sandbox, "run --format openai --out openai.jsonl").exits(0);
    let [line] = &lines(&sandbox, "openai.jsonl")[..] else { panic!() };
    let (reply, before) = line["messages"].as_array().unwrap().split_last().unwrap();
    assert_eq!(line.as_object().unwrap().len(), 2);
    assert_eq!(line["tools"], request.body["tools"]);
    for at in [0, 1, 3] {
        assert_eq!(before[at], request.messages()[at]);
    }
    assert_eq!(before[2]["tool_calls"], request.messages()[2]["tool_calls"]);
    assert_mentions(&reply["content"], &["photo_"]);

    export(&sandbox, "run --out chat.jsonl").exits(0);
    let line = &lines(&sandbox, "chat.jsonl")[0];
    assert_eq!(line["messages"][2]["tool_calls"][0]["function"]["arguments"], json!({"path": "."}));
    assert_eq!((&line["scenario"], &line["verdict"]), (&json!(FIND), &json!("pass")));
}

#[test]
fn any_providers_run_gives_the_same_shape() {
    let sandbox = Sandbox::new();
    bench(&sandbox, &finder(true), "run", &["--provider", "anthropic"]);
    export(&sandbox, "run --out chat.jsonl").exits(0);
    let roles = ["system", "user", "assistant", "tool", "assistant"];
    assert_eq!(column(&lines(&sandbox, "chat.jsonl")[0]["messages"], "role"), roles);
}

#[test]
fn verdicts_choose_and_pairs_begin_where_two_episodes_part() {
    let sandbox = Sandbox::new();
    bench(&sandbox, &finder(true), "good", &[]);
    bench(&sandbox, &finder(false), "bad", &["--runs", "2"]);
    bench(&sandbox, &finder(false), "other", &["--seed", "5"]);

    let all = export(&sandbox, "good bad --out all.jsonl").exits(0);
    assert_mentions(&all.stdout, &["3 conversations", "2 fail", "1 pass"]);
    assert_mentions(&all.stderr, &["--verdict pass"]);
    export(&sandbox, "good bad --verdict pass --out pass.jsonl").exits(0);
    assert_eq!(column(&lines(&sandbox, "pass.jsonl").into(), "verdict"), ["pass"]);

    export(&sandbox, "good bad other --pairs --out pairs.jsonl").exits(0);
    let pairs = lines(&sandbox, "pairs.jsonl");
    assert_eq!(pairs.len(), 2);
    assert_eq!(column(&pairs[0]["prompt"], "role"), ["system", "user", "assistant", "tool"]);
    assert_mentions(&pairs[0]["chosen"], &["photo_"]);
    assert_eq!(column(&pairs[0]["rejected"], "content"), ["There is none."]);

    export(&sandbox, "good bad --pairs --format openai --out dpo.jsonl").exits(0);
    let pair = &lines(&sandbox, "dpo.jsonl")[0];
    assert_eq!(pair["preferred_output"], pairs[0]["chosen"]);
    assert_eq!(pair["input"]["tools"], pairs[0]["tools"]);

    for (words, cure) in [("bad --verdict pass", "report"), ("good other --pairs", "--runs")] {
        let refused = export(&sandbox, &format!("{words} --out none.jsonl")).exits(2);
        assert_mentions(&refused.stderr, &["nothing to export", cure]);
    }
    assert!(!sandbox.path("none.jsonl").exists());
    assert_mentions(&export(&sandbox, "good --out all.jsonl").exits(2).stderr, &["there already"]);
    assert_eq!(lines(&sandbox, "all.jsonl").len(), 3);
}

#[test]
fn the_oracle_waits_hears_the_user_and_answers_as_a_model_would() {
    let sandbox = Sandbox::new();
    let ids = ["life_await_time", "life_talk_booking", "tutorial_scenario", "inbox_triage"];
    let flags = ["--oracle", "--system-prompt", "Be brief.", "--out", "run"];
    sandbox.run(&[&["bench"], &ids[..], &flags].concat()).exits(0);
    let printed = export(&sandbox, "run --out oracle.jsonl --json").exits(0).json();
    assert_eq!(printed["lines"], 3);
    assert_mentions(&printed["left_out"], &["an id that nothing has shown", ids[3]]);

    let lines = lines(&sandbox, "oracle.jsonl");
    let of = |id: &str| &lines.iter().find(|line| line["scenario"] == id).unwrap()["messages"];
    assert_mentions(of(ids[0]), &["Be brief.", "wait_for_notification", "Notification from"]);
    assert_mentions(of(ids[1]), &["When is it", "Let us do it", "add_calendar_event"]);
    assert!(!of(ids[1]).to_string().contains(r#""tag":null"#));
    let last = of(ids[2]).as_array().unwrap().last().unwrap();
    assert_eq!(*last, json!({"role": "assistant", "content": "Done."}));
}

#[test]
fn every_family_has_an_oracle_that_a_model_could_follow() {
    let sandbox = Sandbox::new();
    sandbox.run(&["bench", "families", "--oracle", "--seed", "2", "--out", "run"]).exits(0);
    let printed = export(&sandbox, "run ./run --force --out all.jsonl --json").exits(0).json();
    assert_eq!(printed, json!({"lines": 48, "verdicts": {"pass": 48}, "left_out": {}}));
}

#[test]
fn a_programs_calls_are_shown_as_a_model_would_have_seen_them() {
    let sandbox = Sandbox::new();
    sandbox.write("agent.sh", "read -r task; echo '{\"say\": \"Done\"}'");
    sandbox.write("task.json", scenario_file("task", "Say that it is done."));
    sandbox.run(&["bench", "task.json", "--agent-cmd", "sh agent.sh", "--out", "run"]).exits(0);
    export(&sandbox, "run --out chat.jsonl").exits(0);
    let messages = &lines(&sandbox, "chat.jsonl")[0]["messages"];
    assert_mentions(&messages[1], &["Say that it is done."]);
    assert_eq!(messages[2]["content"], "Done");

    sandbox.run(&["bench", "task.json", "--agent", "noop", "--out", "idle"]);
    assert_mentions(&export(&sandbox, "idle --out idle.jsonl").exits(2).stderr, &["did nothing"]);
}

#[test]
fn test_sets_are_refused_unless_skipped_or_forced() {
    let mut tagged: Value = serde_json::from_str(&scenario_file("exam", "Finish.")).unwrap();
    tagged["metadata"]["definition"]["tags"] = json!(["held_out"]);
    let of_gaia2 = scenario_file("scenario_universe_21_abc", "Finish.");
    for (file, named) in [(tagged.to_string(), "`exam` is tagged `held_out`"), (of_gaia2, "Gaia2")]
    {
        let sandbox = Sandbox::new();
        sandbox.write("set/test.json", file);
        sandbox.write("set/train.json", scenario_file("lesson", "Finish."));
        sandbox.run(&["bench", "set", "--oracle", "--out", "run"]).exits(0);

        assert_mentions(
            &export(&sandbox, "run --out a.jsonl").exits(2).stderr,
            &[named, "--force"],
        );
        assert!(!sandbox.path("a.jsonl").exists());
        export(&sandbox, "run --skip-held-out --out a.jsonl").exits(0);
        assert_eq!(column(&lines(&sandbox, "a.jsonl").into(), "scenario"), ["lesson"]);
        export(&sandbox, "run --force --out b.jsonl").exits(0);
        assert_eq!(lines(&sandbox, "b.jsonl").len(), 2);
    }
}

#[test]
fn a_trace_that_names_no_tools_gets_those_of_its_world() {
    let sandbox = Sandbox::new();
    bench(&sandbox, &finder(true), "run", &[]);
    export(&sandbox, "run --out new.jsonl").exits(0);

    // As the first release wrote it.
    let path = fs::read_dir(sandbox.path("run/traces")).unwrap().next().unwrap().unwrap().path();
    let packed = flate2::read::GzDecoder::new(fs::File::open(&path).unwrap());
    let mut trace: Value = serde_json::from_reader(packed).unwrap();
    let head = trace["soundstage"]["run"]["agent"]["messages"][0].as_object_mut().unwrap();
    head.remove("tools").unwrap();
    fs::write(path, crate::support::gzip(trace.to_string().as_bytes())).unwrap();
    export(&sandbox, "run --out old.jsonl").exits(0);
    assert_eq!(lines(&sandbox, "old.jsonl"), lines(&sandbox, "new.jsonl"));
}
