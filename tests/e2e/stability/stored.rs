//! What a release stored opens whole, and what a later one stored is refused in plain words.

use std::fs;

use serde_json::Value;

use super::{Pairing, json};
use crate::support::{Sandbox, assert_mentions};

#[test]
fn the_files_of_the_first_release_open() {
    let Some(today) = Pairing::today() else { return };
    open(today);
}

pub fn open(pairing: Pairing) {
    let sandbox = pairing.sandbox("stored/1");
    let printed: Value = serde_json::from_str(&text(&sandbox, "printed.json")).unwrap();
    for (command, then) in printed.as_object().unwrap() {
        assert_holds(&json(&sandbox, command, 0), then, command);
    }

    // A branch from the middle of the stored run comes to the same end.
    sandbox.write("rest.yaml", "steps: [{type: run, num_steps: 2, tick: 3600}]");
    json(&sandbox, "society run --from society --at 2 --steps rest.yaml --out branch", 0);
    for what in ["--agent 2", "--env FrozenHarbourEnv"] {
        let [ours, theirs] = ["branch", "society"]
            .map(|run| json(&sandbox, &format!("society show {run} {what}"), 0));
        assert!(ours.is_object() && ours == theirs, "{ours} is not {theirs}");
    }
    for run in ["bench", "experiment"] {
        sandbox.run(&["report", run, "--html", &format!("{run}.html")]).exits(0);
    }
}

#[test]
fn a_newer_format_is_refused() {
    let Some(today) = Pairing::today() else { return };
    for (file, command) in [
        ("trace.json", "replay trace.json"),
        ("bench/manifest.json", "report bench"),
        ("bench/manifest.json", "bench frozen_watch --oracle --out bench --resume"),
        ("experiment/manifest.json", "report experiment"),
        ("society/manifest.json", "society show society"),
        ("society/checkpoints/latest.jsonl", "society run --out society --resume"),
    ] {
        let sandbox = today.sandbox("stored/1");
        let newer = text(&sandbox, file).replace("\"format\": 1", "\"format\":1");
        let newer = newer.replace("\"format\":1", "\"format\":99");
        sandbox.write(file, &newer);
        let refusal = sandbox.run(&command.split(' ').collect::<Vec<_>>()).exits(2);
        assert_mentions(&refusal.stderr, &[file, "format 99", "upgrade soundstage"]);
        assert_eq!(text(&sandbox, file), newer);
    }
}

fn text(sandbox: &Sandbox, file: &str) -> String {
    fs::read_to_string(sandbox.path(file)).unwrap()
}

/// A later release may print more keys, and word its sentences otherwise.
fn assert_holds(now: &Value, then: &Value, place: &str) {
    match (now, then) {
        (Value::Object(_), Value::Object(fields)) => {
            let is_prose = |key: &str| ["reasons", "warnings"].contains(&key);
            for (key, then) in fields.iter().filter(|(key, _)| !is_prose(key)) {
                assert_holds(&now[key], then, &format!("{place} .{key}"));
            }
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            for (at, (now, then)) in now.iter().zip(then).enumerate() {
                assert_holds(now, then, &format!("{place} [{at}]"));
            }
        }
        // The last digit of a logarithm depends on the platform.
        (Value::Number(now), Value::Number(then)) => {
            let gap = now.as_f64().unwrap() - then.as_f64().unwrap();
            assert!(gap.abs() < 1e-9, "{place}: {now} is not {then}");
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}
