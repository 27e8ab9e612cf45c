//! The lines of `play`.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_mentions, call};
use crate::workbench::{bare, play, wait, write};

const SCENARIO: &str = "email_management_scenario";

fn keys(line: &Value) -> Vec<&str> {
    line.as_object().unwrap().keys().map(String::as_str).collect()
}

fn feed(input: impl AsRef<[u8]>) -> Vec<Value> {
    let output = Sandbox::new().feed(&["play", SCENARIO], input).exits(1);
    output.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn each_line_in_gets_one_line_out() {
    let played = play(&["desk"], &[write("a"), bare("Notebook__fumble"), wait(1.0)]);
    assert_eq!(keys(&played.opening), ["time", "tools", "notifications"]);
    assert_eq!(keys(&played.opening["tools"][0]), ["name", "description", "parameters"]);
    assert_eq!(keys(&played.answers[0]), ["result", "time", "notifications", "done"]);
    assert_eq!(keys(&played.answers[1]), ["error", "time", "notifications", "done"]);
    assert_eq!(keys(&played.answers[2]), ["time", "notifications", "done"]);
    assert_eq!(keys(&played.outcome)[..3], ["scenario", "verdict", "reasons"]);
}

#[test]
fn finish_is_the_same_as_the_end_of_input() {
    assert_eq!(feed("{\"finish\": true}\n{\"wait\": 1}\n"), feed(""));
}

#[test]
fn blank_lines_and_other_line_endings_are_taken() {
    assert_eq!(
        feed("\u{feff}{\"wait\": 1}\r\n\n  \n{\"wait\": 2}"),
        feed("{\"wait\":1}\n{\"wait\":2}\n")
    );
}

#[test]
fn a_bad_line_is_an_error_that_takes_no_time() {
    let long = vec![b'x'; 17 << 20];
    let (lines, messages): (Vec<&[u8]>, Vec<_>) = [
        (&b"hello"[..], "not a JSON object"),
        (b"{\"call\": ", "EOF"),
        (b"{}", "a line does one thing"),
        (br#"{"call": "a", "wait": 1}"#, "a line does one thing"),
        (br#"{"finish": false}"#, "a line does one thing"),
        (br#"{"tool": "a"}"#, "unknown field `tool`"),
        (br#"{"call": "a", "args": []}"#, "expected a map"),
        (br#"{"wait": "long"}"#, "cannot wait for"),
        (br#"{"wait": -1}"#, "cannot wait for -1 seconds"),
        (b"\xff\xfe", "not UTF-8"),
        (&long, "longer than the limit"),
    ]
    .into_iter()
    .unzip();
    let answers = feed(lines.join(&b'\n'));
    assert_eq!(answers.len(), lines.len() + 2);
    for (answer, message) in answers[1..].iter().zip(messages) {
        assert_mentions(&answer["error"], &[message]);
        assert_eq!((&answer["time"], &answer["done"]), (&answers[0]["time"], &json!(false)));
    }
}

#[test]
fn a_wait_beyond_the_calendar_ends_the_episode() {
    assert_eq!(play(&["desk"], &[wait(1e300)]).answers[0]["done"], true);
}

#[test]
fn debug_keeps_the_episode_open() {
    let played = play(&["short", "--debug"], &[wait(100.0), bare("Notebook__read")]);
    assert_eq!(played.answers[1]["result"], json!(["last", "too late"]));
    assert_eq!(played.answers[1]["done"], false);
}

#[test]
fn the_same_seed_and_actions_give_the_same_bytes_in_two_processes() {
    let input = format!(
        "{}\n{}\n",
        call("EmailClientV2__send_email", json!({"recipients": ["a@example.org"]})),
        bare("EmailClientV2__list_emails"),
    );
    let take = |seed| {
        let sandbox = Sandbox::new();
        let output =
            sandbox.feed(&["play", SCENARIO, "--seed", seed, "--export", "out.json"], &input);
        (output.stdout, std::fs::read(sandbox.path("out.json")).unwrap())
    };
    assert_eq!(take("7"), take("7"));
    let id = |seed| take(seed).0.lines().nth(1).unwrap().to_owned();
    assert_ne!(id("7"), id("8"));
}
