//! `replay` finds no difference in a true trace, and the first one in an edited trace.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::story::{self, FILE, assert_replays};
use crate::support::{Sandbox, assert_mentions, shared};

fn files_in(folder: &Path) -> Vec<String> {
    let files = fs::read_dir(folder).unwrap();
    let mut files: Vec<_> = files.map(|file| file.unwrap().path().display().to_string()).collect();
    files.sort();
    assert!(!files.is_empty());
    files
}

fn assert_oracle_round_trip(sandbox: &Sandbox, scenario: &str) {
    let run = sandbox.run(&["run", scenario, "--oracle", "--json", "--export", "trace.json"]);
    assert_eq!(story::judged(sandbox, &["trace.json"]), run.exits(0).json(), "{scenario}");
    assert_replays(sandbox, "trace.json");
}

#[test]
fn every_bundled_scenario_replays_with_the_oracle_and_with_no_agent() {
    let sandbox = Sandbox::new();
    for scenario in story::bundled(&sandbox) {
        assert_oracle_round_trip(&sandbox, &scenario);
        sandbox.run(&["run", &scenario, "--export", "trace.json"]).exits(1);
        assert_replays(&sandbox, "trace.json");
    }
}

#[test]
fn every_reference_scenario_replays() {
    let Some(folder) = shared("scenarios") else { return };
    let sandbox = Sandbox::new();
    for scenario in [files_in(&folder.join("scenarios")), files_in(&folder.join("large"))].concat()
    {
        assert_oracle_round_trip(&sandbox, &scenario);
    }
}

#[test]
fn every_reference_trace_of_ares_replays() {
    let Some(folder) = shared("scenarios/traces") else { return };
    let sandbox = Sandbox::new();
    files_in(&folder).iter().for_each(|trace| assert_replays(&sandbox, trace));
}

/// The difference that `replay` finds in a right run of the story, once one of its calls is edited.
fn difference_after(function: &str, edit: impl FnOnce(&mut Value)) -> Value {
    let sandbox = story::sandbox();
    let lines = story::whole_run(&sandbox, story::first_turn());
    sandbox.play(&[FILE, "--export", "trace.json"], &lines);
    let mut trace = story::load(&sandbox, "trace.json");
    let mut events = trace["completed_events"].as_array_mut().unwrap().iter_mut();
    edit(events.find(|event| event["action"]["function"] == function).unwrap());
    story::save(&sandbox, "trace.json", &trace);

    assert_mentions(&sandbox.run(&["replay", "trace.json"]).exits(1).stdout, &["DIFFERENT"]);
    sandbox.run(&["replay", "trace.json", "--json"]).json()["difference"].take()
}

fn set_argument(event: &mut Value, name: &str, text: &str) {
    let mut args = event["action"]["args"].as_array_mut().unwrap().iter_mut();
    *args.find(|argument| argument["name"] == name).unwrap() = json!({"name": name, "value": text});
}

#[test]
fn an_edited_result_is_found() {
    let edit = |event: &mut Value| event["metadata"]["return_value"] = json!("forged");
    let difference = difference_after("add_calendar_event", edit);
    assert_mentions(&difference["place"], &["the result of call 3", "add_calendar_event"]);
    assert_eq!(difference["recorded"], r#""forged""#);
}

#[test]
fn an_edited_argument_of_an_event_is_found() {
    let edit = |event: &mut Value| set_argument(event, "content", "Gladly!");
    let difference = difference_after("reply_to_email_from_user", edit);
    assert_mentions(&difference["place"], &["the arguments of call 6"]);
    assert_mentions(&difference, &["Gladly!", "Not today."]);
}

#[test]
fn an_edited_argument_of_the_agents_is_found_by_what_it_does() {
    let edit = |event: &mut Value| set_argument(event, "event_id", "unknown");
    let refused = difference_after("delete_calendar_event", edit);
    assert_mentions(&refused["place"], &["the outcome of call 8"]);

    // Neither the result nor the verdict shows this one.
    let unseen = difference_after("send_email", |event| set_argument(event, "subject", "LUNCH"));
    assert_eq!(unseen["place"], "the final state of app `Mail`");
}

#[test]
fn an_edited_time_is_found() {
    let edit = |event: &mut Value| {
        event["event_time"] = json!(event["event_time"].as_f64().unwrap() + 0.5);
    };
    let difference = difference_after("reply_to_email_from_user", edit);
    assert_mentions(&difference["place"], &["the time of call 6"]);
}

#[test]
fn a_trace_without_our_keys_is_replayed_by_success_and_failure() {
    let sandbox = story::sandbox();
    sandbox.run(&["run", FILE, "--oracle", "--export", "trace.json"]).exits(0);
    let mut trace = story::load(&sandbox, "trace.json");
    trace["soundstage"].take();
    trace["completed_events"].as_array_mut().unwrap().iter_mut().for_each(|event| {
        event["soundstage"].take();
    });
    // Another seed makes other ids, as another program would.
    trace["metadata"]["definition"]["seed"] = json!(5);
    story::save(&sandbox, "trace.json", &trace);
    let replay = sandbox.run(&["replay", "trace.json", "--json"]).exits(0).json();
    assert_eq!((&replay["exact"], &replay["verdict"]), (&json!(false), &json!("pass")));

    set_argument(&mut trace["completed_events"][7], "event_id", "unknown");
    story::save(&sandbox, "trace.json", &trace);
    assert_mentions(&sandbox.run(&["replay", "trace.json"]).exits(1).stdout, &["call 8"]);
}
