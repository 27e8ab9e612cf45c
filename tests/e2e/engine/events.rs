//! When events happen, and what is said of those that do not.

use serde_json::json;

use crate::support::assert_mentions;
use crate::workbench::{assert_notes, bare, command, notes_after, play, wait};

#[test]
fn events_follow_delays_absolute_times_and_joins() {
    assert_notes(
        &notes_after("timing", &[]),
        &[
            (100.0, "past"),
            (110.0, "root"),
            (110.5, "quick"),
            (120.0, "absolute"),
            (140.0, "slow"),
            (140.0, "overdue"),
            (142.0, "join"),
        ],
    );
}

#[test]
fn ties_go_in_the_order_of_the_plan_and_a_stop_goes_last() {
    assert_notes(&notes_after("ties", &[]), &[(5.0, "first"), (5.0, "second"), (5.0, "third")]);
    assert_eq!(command(&["run", "ties", "--json"]).json()["unfired"], json!([]));
}

#[test]
fn a_placeholder_takes_a_result_or_fails_its_own_event() {
    let notes = notes_after("placeholders", &[]);
    assert_notes(&notes, &[(0.0, "original"), (1.0, "original"), (4.0, "goes on")]);
    assert_mentions(
        &command(&["run", "placeholders"]).stdout,
        &["the result of `note` has no `colour`", "needs the result of `failed`"],
    );
}

#[test]
fn a_stop_ends_the_episode_and_what_never_fired_is_listed() {
    let outcome = command(&["run", "stopped", "--json"]).json();
    assert_eq!(outcome["ended"], json!({"time": 10.0, "cause": "`curtain` stopped it"}));
    assert_eq!(
        outcome["unfired"],
        json!([
            {"id": "late", "waiting_for": "its time, +20s; the episode ended at +10s"},
            {"id": "later", "waiting_for": "`late`"},
        ])
    );
    let text = command(&["run", "stopped"]).stdout;
    assert_mentions(&text, &["Never fired:", "`later` waited for `late`"]);
}

#[test]
fn the_duration_includes_its_last_instant() {
    let played = play(&["short"], &[wait(60.0), bare("Notebook__read"), bare("Notebook__read")]);
    assert_eq!(played.answers[0]["done"], false);
    assert_eq!(played.answers[1]["result"], json!(["last"]));
    assert_eq!(played.answers[1]["done"], true);
    assert_eq!(played.answers[2]["error"], "the episode is over");
    assert_eq!(played.outcome["ended"]["time"], 60.0);
    assert_eq!(played.outcome["unfired"][0]["id"], "too_late");
}

#[test]
fn a_long_chain_of_events_runs_to_its_end() {
    let outcome = command(&["run", "long_chain", "--oracle", "--json"]).exits(0).json();
    assert_eq!(outcome["reasons"], json!(["every_link: met"]));
}

#[test]
fn a_scenario_that_nothing_judges_is_undecided() {
    let outcome = command(&["run", "desk", "--oracle", "--json"]).exits(1).json();
    assert_eq!(outcome["verdict"], "undecided");
    assert_mentions(&outcome["reasons"], &["nothing judges this scenario"]);
}
