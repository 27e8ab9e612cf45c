//! Conditions, and validators of both kinds.

use serde_json::json;

use crate::support::assert_mentions;
use crate::workbench::{assert_notes, bare, command, notes_after, play, wait, write};

#[test]
fn a_condition_releases_its_successors_at_the_next_poll() {
    let notes = notes_after("condition", &[wait(14.0), write("go")]);
    assert_notes(&notes, &[(14.0, "go"), (23.0, "released")]);
}

#[test]
fn a_condition_that_timed_out_releases_nothing() {
    let lines = [wait(61.0), write("go"), wait(100.0)];
    assert_eq!(
        play(&["condition"], &lines).outcome["unfired"],
        json!([
            {"id": "go", "waiting_for": "its condition, until it timed out"},
            {"id": "successor", "waiting_for": "`go`"},
        ])
    );
}

#[test]
fn a_condition_may_wait_for_the_clock() {
    assert_notes(&notes_after("clock_condition", &[]), &[(100.0, "released")]);
}

#[test]
fn a_condition_that_is_never_true_does_not_keep_a_run_going() {
    assert_eq!(
        command(&["run", "clock_condition", "--json"]).json()["unfired"],
        json!([{"id": "never", "waiting_for": "its condition, which never came true"}])
    );
}

#[test]
fn a_validator_releases_its_successors_at_its_last_milestone() {
    let lines = [write("b"), wait(9.0), write("a")];
    assert_eq!(play(&["validator"], &lines).outcome["verdict"], "pass");
    assert_notes(&notes_after("validator", &lines), &[(0.0, "b"), (10.0, "a"), (15.0, "released")]);
}

#[test]
fn an_open_milestone_fails_the_episode_at_the_timeout() {
    let outcome = play(&["validator"], &[write("a"), wait(100.0)]).outcome;
    assert_eq!(outcome["ended"], json!({"time": 60.0, "cause": "the validator `watch` failed"}));
    assert_eq!(
        outcome["reasons"],
        json!(["b: this milestone of `watch` was not reached before its timeout"])
    );
}

#[test]
fn an_open_milestone_fails_an_episode_that_ends_early() {
    assert_eq!(play(&["validator"], &[write("a")]).outcome["verdict"], "fail");
}

#[test]
fn a_minefield_ends_the_episode_even_after_every_milestone() {
    let played = play(&["validator"], &[write("a"), write("b"), write("mine")]);
    assert_eq!(played.answers[2]["done"], true);
    assert_eq!(
        played.outcome["reasons"],
        json!(["mine: this minefield of `watch` was hit at +2s"])
    );
}

#[test]
fn a_minefield_lapses_at_its_timeout_and_releases_its_successors() {
    let lines = [wait(61.0), write("mine")];
    assert_eq!(play(&["lapsing_minefield"], &lines).outcome["verdict"], "pass");
    assert_notes(&notes_after("lapsing_minefield", &lines), &[(60.0, "released"), (61.0, "mine")]);
}

#[test]
fn an_agent_validator_sees_reads_and_releases_its_successors() {
    let lines = [wait(20.0), bare("Notebook__read")];
    assert_eq!(play(&["agent_validator"], &lines).outcome["verdict"], "pass");
    assert_notes(&notes_after("agent_validator", &lines), &[(25.0, "released")]);
}

#[test]
fn an_agent_validator_sees_failed_calls() {
    let played = play(&["agent_validator"], &[bare("Notebook__read"), bare("Notebook__fumble")]);
    assert_eq!(played.answers[1]["done"], true);
    assert_mentions(&played.outcome["reasons"], &["fails: this minefield of `watch` was hit"]);
}

#[test]
fn an_agent_validator_does_not_see_the_environment() {
    assert_eq!(
        play(&["agent_validator"], &[wait(100.0)]).outcome["reasons"],
        json!(["reads: this milestone of `watch` was not reached before its timeout"])
    );
}

#[test]
fn validation_cannot_change_the_world() {
    assert_eq!(play(&["meddling_validation"], &[]).outcome["verdict"], "pass");
}
