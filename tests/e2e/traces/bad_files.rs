//! A bad file is bad input with a message that says where, and never a crash.

use serde_json::{Value, json};

use crate::story::{self, FILE};
use crate::support::{Sandbox, assert_mentions, gzip};

fn edited(pointer: &str, value: Value) -> String {
    let mut scenario = story::scenario();
    *scenario.pointer_mut(pointer).unwrap() = value;
    scenario.to_string()
}

#[track_caller]
fn assert_refused(contents: impl AsRef<[u8]>, parts: &[&str]) {
    let sandbox = Sandbox::new();
    sandbox.write("bad.json", contents);
    for command in ["run", "replay"] {
        let stderr = sandbox.run(&[command, "bad.json"]).exits(2).stderr;
        assert_mentions(&stderr, &[&["bad.json"], parts].concat());
    }
    assert_mentions(&sandbox.run(&["judge", "bad.json"]).exits(2).stdout, parts);
    assert_mentions(&sandbox.run(&["check", "bad.json"]).exits(1).stdout, parts);
}

#[test]
fn empty_and_truncated_files() {
    let whole = story::scenario().to_string().into_bytes();
    assert_refused("", &["empty"]);
    assert_refused(&whole[..200], &["cut short"]);
    assert_refused(&gzip(&whole)[..200], &["gzip"]);
}

#[test]
fn another_version_or_another_kind_of_file() {
    assert_refused(edited("/version", json!("are_simulation_v2")), &["v2", "are_simulation_v1"]);
    for other in ["[]", r#"{"name": "x"}"#, "{\"row\": 1}\n{\"row\": 2}\n"] {
        assert_refused(other, &["not a scenario or a trace"]);
    }
}

#[test]
fn a_value_of_the_wrong_type() {
    assert_refused(edited("/events/2/dependencies", json!("invite")), &["events[2].dependencies"]);
    assert_refused(edited("/metadata/definition/start_time", json!("noon")), &["start_time"]);
    let mistyped = json!({"name": "content", "value": "many", "value_type": "int"});
    assert_refused(edited("/events/0/action/args/0", mistyped), &["`task`", "`content`", "`int`"]);
}

#[test]
fn a_bad_trace_among_good_ones_is_a_row_of_its_own() {
    let sandbox = story::sandbox();
    sandbox.run(&["run", FILE, "--oracle", "--export", "traces/good.json"]).exits(0);
    let mut trace = story::load(&sandbox, "traces/good.json");
    trace["completed_events"][1]["action"]["function"] = json!("send_pigeon");
    story::save(&sandbox, "traces/bad.json", &trace);

    let rows = sandbox.run(&["judge", "traces", "--json"]).exits(2).json();
    assert_eq!([&rows[0]["verdict"], &rows[1]["verdict"]], ["error", "pass"]);
    assert_mentions(&rows[0]["reasons"], &["`invite`", "send_pigeon"]);
}

#[test]
fn a_completed_event_is_never_dropped_for_the_spelling_of_its_type() {
    let sandbox = story::sandbox();
    sandbox.run(&["run", FILE, "--oracle", "--export", "trace.json"]).exits(0);
    let mut trace = story::load(&sandbox, "trace.json");
    trace["metadata"]["definition"]["seed"] = json!(0.0);
    for (spelling, code) in [("agent ", 0), ("ROBOT", 2)] {
        trace["completed_events"][1]["event_type"] = json!(spelling);
        story::save(&sandbox, "trace.json", &trace);
        sandbox.run(&["judge", "trace.json"]).exits(code);
    }
}
