//! Faults that are refused before the run, by name.

use serde_json::json;

use crate::support::{Output, assert_mentions};
use crate::workbench::command;

fn run_with(fault: &str) -> Output {
    command(&["run", "refused", "--oracle", "--config", &json!({"fault": fault}).to_string()])
}

#[track_caller]
fn assert_refused(fault: &str, parts: &[&str]) {
    let output = run_with(fault).exits(2);
    assert_eq!(output.stdout, "", "nothing was played");
    assert_mentions(&output.stderr, parts);
}

#[test]
fn the_scenario_passes_without_a_fault() {
    run_with("none").exits(0);
}

#[test]
fn an_unsound_graph_is_refused() {
    assert_refused("cycle", &["dependency cycle: `follower` needs `culprit` needs `follower`"]);
    assert_refused("unknown dependency", &["`culprit`", "`openning`; did you mean `opening`?"]);
    assert_refused("duplicate id", &["event `opening`: duplicate id"]);
    assert_refused("placeholder", &["`culprit`", "names no event; did you mean `opening`?"]);
    assert_refused("oracle dependency", &["`culprit`", "the oracle step `step`"]);
}

#[test]
fn a_misspelt_call_is_refused() {
    assert_refused("app", &["`culprit`", "`Notbook`; did you mean `Notebook`?"]);
    assert_refused("tool", &["`culprit`", "`raed`; did you mean `read`?"]);
    assert_refused("argument", &["`culprit`", "`txet`; did you mean `text`?"]);
    assert_refused("missing argument", &["`culprit`", "missing argument `text`"]);
    assert_refused("argument type", &["`culprit`", "argument `text` must be of type"]);
    assert_refused("oracle tool", &["agents cannot call `Notebook__announce`"]);
}

#[test]
fn an_impossible_time_is_refused() {
    assert_refused("negative delay", &["event `culprit`: its delay"]);
    assert_refused("endless delay", &["event `culprit`: its delay"]);
    assert_refused("milliseconds", &["`culprit`", "not in Unix seconds"]);
    assert_refused("polling", &["`every_ticks` must be at least 1"]);
    assert_refused("tick", &["a tick must last"]);
    assert_refused("endless tick", &["a tick must last"]);
    assert_refused("duration", &["the duration must be"]);
}

#[test]
fn a_faulty_set_up_is_refused() {
    assert_refused("duplicate app", &["two apps are named `Notebook`"]);
    assert_refused("late start", &["set the start before adding any app"]);
    assert_refused("set-up", &["refusals.rs:", "`Notebook__fumble`: the pen broke"]);
    assert_refused("evaluator", &["did you mean `call_budget`?"]);
}

#[test]
fn a_wrong_config_is_refused() {
    let refusal =
        |scenario, config| command(&["run", scenario, "--config", config]).exits(2).stderr;
    assert_mentions(&refusal("refused", "{}"), &["missing field `fault`"]);
    assert_mentions(&refusal("refused", r#"{"fault": 1}"#), &["at `fault`"]);
    assert_mentions(&refusal("desk", r#"{"size": 1}"#), &["unknown field `size`"]);
    assert_mentions(&refusal("desk", "[]"), &["expected a JSON object"]);
}
