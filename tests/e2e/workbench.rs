//! Plays the scenarios of the `workbench` pack.

use serde_json::{Value, json};

use crate::support::{Output, Sandbox, call, library};

/// Runs a command with the pack as its only plugin.
pub fn command(args: &[&str]) -> Output {
    Sandbox::new().run(&[args, &["--plugins", library("workbench").to_str().unwrap()]].concat())
}

/// What `play` printed: the opening, one answer for each line in, and the outcome.
pub struct Played {
    pub opening: Value,
    pub answers: Vec<Value>,
    pub outcome: Value,
}

pub fn play(args: &[&str], lines: &[Value]) -> Played {
    let pack = library("workbench");
    let args = [args, &["--plugins", pack.to_str().unwrap()]].concat();
    let mut answers = Sandbox::new().play(&args, lines);
    let (opening, outcome) = (answers.remove(0), answers.pop().unwrap());
    assert_eq!(answers.len(), lines.len(), "{outcome}");
    Played { opening, answers, outcome }
}

/// The time and the text of each note, long after these lines were played.
pub fn notes_after(scenario: &str, lines: &[Value]) -> Vec<(f64, String)> {
    let lines = [lines, &[wait(1000.0), json!({"state": "Notebook"})]].concat();
    let state = play(&[scenario, "--debug"], &lines).answers.pop().unwrap();
    let notes = state["result"]["notes"].as_array().unwrap().iter();
    notes
        .map(|note| (note["time"].as_f64().unwrap(), note["text"].as_str().unwrap().into()))
        .collect()
}

#[track_caller]
pub fn assert_notes(notes: &[(f64, String)], expected: &[(f64, &str)]) {
    let notes: Vec<_> = notes.iter().map(|(time, text)| (*time, text.as_str())).collect();
    assert_eq!(notes, expected);
}

pub fn write(text: &str) -> Value {
    call("Notebook__write", json!({"text": text}))
}

/// A call that takes no arguments.
pub fn bare(tool: &str) -> Value {
    json!({"call": tool})
}

pub fn wait(seconds: f64) -> Value {
    json!({"wait": seconds})
}
