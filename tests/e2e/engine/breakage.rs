//! A pack that breaks gives the verdict `error`: never a crash, a pass or the agent's failure.

use serde_json::json;

use crate::support::{Output, assert_mentions, call, expect_lost_workers};
use crate::workbench::{bare, command, play};

fn config(place: &str, how: &str) -> String {
    json!({"place": place, "how": how}).to_string()
}

fn run(place: &str, how: &str) -> Output {
    command(&["run", "breaks", "--oracle", "--json", "--config", &config(place, how)])
}

#[track_caller]
fn assert_error(place: &str, how: &str, parts: &[&str]) {
    let outcome = run(place, how).exits(3).json();
    assert_eq!(outcome["verdict"], "error", "{how} in {place}");
    assert_mentions(&outcome["reasons"], parts);
}

#[test]
fn a_panic_is_an_error_that_names_the_pack_and_the_line() {
    let places = "build set-up tool nested wake rollback condition milestone validation";
    for place in places.split(' ') {
        assert_error(place, "panic", &["pack `workbench`", "breakage.rs:", "out of cheese"]);
    }
}

#[test]
fn code_that_judges_or_is_woken_may_not_fail() {
    for place in ["wake", "condition", "milestone", "validation"] {
        assert_error(place, "error", &["pack `workbench`", "out of cheese"]);
    }
}

#[test]
fn a_stack_overflow_or_an_exit_is_an_error() {
    expect_lost_workers();
    for place in ["build", "tool", "validation"] {
        for how in ["overflow", "exit"] {
            assert_error(place, how, &["a pack crashed or ended the process"]);
        }
    }
}

/// Only a state that is no longer in any world is dropped, so the verdict cannot depend on it.
#[test]
fn a_panic_in_dropping_an_old_state_is_contained() {
    assert_eq!(run("drop", "panic").exits(0).json()["verdict"], "pass");
}

#[test]
fn a_panic_ends_an_episode_in_play() {
    let lines = [call("Hazard__trip", json!({"how": "panic"})), bare("Notebook__read")];
    let played = play(&["breaks", "--config", &config("nowhere", "panic")], &lines);
    assert_eq!(played.answers[0]["done"], true);
    assert_eq!(played.answers[1]["error"], "the episode is over");
    assert_eq!(played.outcome["verdict"], "error");
}

#[test]
fn play_ends_with_a_verdict_when_its_pack_exits() {
    expect_lost_workers();
    let output = command(&["play", "breaks", "--config", &config("build", "exit")]).exits(3);
    assert_eq!(output.json()["verdict"], "error");
}

#[test]
fn show_survives_a_pack_that_crashes() {
    let output = command(&["show", "breaks", "--config", &config("build", "overflow")]).exits(3);
    assert_mentions(&output.stderr, &["a pack crashed"]);
}

#[test]
fn what_a_pack_prints_goes_to_standard_error() {
    let output = run("tool", "print").exits(0);
    assert_eq!(output.json()["verdict"], "pass");
    assert_mentions(&output.stderr, &["hello from the pack"]);
}
