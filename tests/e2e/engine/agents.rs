//! What an agent is told, what it can reach, and how its turns go.

use serde_json::{Value, json};

use crate::support::{assert_mentions, call, column};
use crate::workbench::{bare, play, wait, write};

fn wait_for_notification(timeout: u32) -> Value {
    call("SystemApp__wait_for_notification", json!({"timeout": timeout}))
}

fn answer() -> Value {
    call("AgentUserInterface__send_message_to_user", json!({"content": "Done"}))
}

#[test]
fn an_episode_opens_at_the_task() {
    let opening = play(&["announcement"], &[]).opening;
    assert_eq!(opening["time"], 10.0);
    assert_eq!(
        opening["notifications"],
        json!([{"time": 10.0, "kind": "user", "app": "AgentUserInterface", "text": "Listen"}])
    );
}

#[test]
fn the_level_decides_which_notifications_come() {
    for (level, expected) in [
        ("low", &["alarm"][..]),
        ("medium", &["alarm", "normal"]),
        ("high", &["alarm", "normal", "minor"]),
    ] {
        let played = play(&["announcement", "--notifications", level], &[wait(100.0), wait(1.0)]);
        assert_eq!(column(&played.opening["notifications"], "text"), ["Listen"]);
        assert_eq!(column(&played.answers[0]["notifications"], "text"), expected);
        assert_eq!(played.answers[1]["notifications"], json!([]), "each comes once");
    }
}

#[test]
fn waiting_ends_at_a_notification_or_at_the_timeout() {
    let lines = [wait_for_notification(10), wait_for_notification(86_400)];
    let answers = play(&["announcement"], &lines).answers;
    assert_eq!(answers[0]["time"], 20.0);
    assert_eq!(column(&answers[0]["notifications"], "kind"), ["timeout"]);
    assert_eq!(answers[1]["time"], 40.0);
    assert_eq!(column(&answers[1]["notifications"], "text"), ["alarm", "normal"]);
}

#[test]
fn a_plain_wait_is_exact_and_a_call_takes_one_step() {
    let lines = [wait(50.5), bare("Notebook__read")];
    let answers = play(&["announcement", "--step-seconds", "7"], &lines).answers;
    assert_eq!([&answers[0]["time"], &answers[1]["time"]], [60.5, 67.5]);
}

#[test]
fn an_agent_reaches_only_agent_tools() {
    let lines = [
        bare("Notebook__announce"),
        bare("AgentUserInterface__send_message_to_agent"),
        json!({"state": "Notebook"}),
    ];
    let played = play(&["announcement"], &lines);
    let tools = column(&played.opening["tools"], "name");
    assert!(tools.contains(&"Notebook__write") && !tools.contains(&"Notebook__announce"));
    assert_mentions(&played.answers[0]["error"], &["there is no tool `Notebook__announce`"]);
    assert_mentions(&played.answers[1]["error"], &["there is no tool"]);
    assert_mentions(&played.answers[2]["error"], &["--debug"]);

    let debugged = play(&["announcement", "--debug"], &lines);
    assert!(debugged.answers.iter().all(|answer| answer["error"].is_null()));
}

#[test]
fn the_next_turn_follows_the_answer_and_uses_the_agents_own_results() {
    let lines = [wait(100.0), write("one"), answer(), wait(30.0), write("two"), answer()];
    let played = play(&["two_turns"], &lines);
    let answers = &played.answers;
    assert_eq!(answers[0]["notifications"], json!([]));
    assert_eq!(answers[2]["done"], false);
    assert_eq!(answers[3]["notifications"][0]["time"], 131.0);
    assert_eq!(answers[3]["notifications"][0]["text"], answers[1]["result"]["id"]);
    assert_eq!(answers[5]["done"], true);
    assert_eq!(played.outcome["verdict"], "pass", "{}", played.outcome);
}

#[test]
fn a_failed_turn_is_the_last() {
    let played = play(&["two_turns"], &[write("wrong"), answer()]);
    assert_eq!(played.answers[1]["done"], true);
    assert_eq!(played.outcome["verdict"], "fail");
    assert_eq!(played.outcome["ended"]["cause"], "turn 1 did not pass");
    assert_eq!(
        played.outcome["unfired"],
        json!([{"id": "second_task", "waiting_for": "the answer to turn 1 (`done`)"}])
    );
}
