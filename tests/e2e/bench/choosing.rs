//! Packs, patterns, tags, seeds, and only what failed.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use super::{command, counts, files_in, play_sums, with_sums};
use crate::support::{Sandbox, assert_mentions, column};

fn planned(sandbox: &Sandbox, words: &str) -> Vec<String> {
    let rows = command(sandbox, &format!("bench {words} --dry-run --json")).exits(0).json();
    assert!(rows.as_array().unwrap().iter().all(|row| row["error"].is_null()), "{rows}");
    column(&rows, "scenario").into_iter().map(String::from).collect()
}

fn rows(sandbox: &Sandbox, run: &str) -> Vec<Value> {
    let text = fs::read_to_string(sandbox.path(run).join("results.jsonl")).unwrap();
    text.lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn a_pack_a_pattern_or_tags_alone_are_a_suite() {
    let sandbox = with_sums(12);
    let support = ["support_address", "support_refund", "support_refusal"];
    assert_eq!(planned(&sandbox, "'support_*'"), support);
    assert_eq!(planned(&sandbox, "support_address 'support_*' '*_refu?d'"), support);
    assert_eq!(planned(&sandbox, "examples --tags support"), support);
    assert_eq!(planned(&sandbox, "'sums.yaml#1?'"), ["sums#10", "sums#11", "sums#12"]);
    let pack = planned(&sandbox, "examples");
    assert!(pack.contains(&"tutorial_app".into()) && !pack.contains(&"extraction-eval".into()));

    for file in ["sums.yaml", "tasks.csv"] {
        sandbox.write(&format!("plugins/{file}"), fs::read(sandbox.path(file)).unwrap());
    }
    assert_eq!(planned(&sandbox, "--tags odd,size=small"), ["sums#1", "sums#3"]);
    assert_eq!(planned(&sandbox, "'sums#?2'"), ["sums#12"]);

    for (words, hint) in [
        ("'suport_*'", "no scenario's id matches `suport_*`"),
        ("'sums.yaml#x*'", "no task of sums.yaml matches"),
        ("standard-apps", "has no scenario"),
        ("--tags nothing", "the tags that were asked for"),
        ("", "SCENARIO"),
    ] {
        assert_mentions(&command(&sandbox, &format!("bench {words} -o")).exits(2).stderr, &[hint]);
    }
    assert!(!sandbox.path("runs").exists());
}

#[test]
fn seeds_are_different_worlds_that_resume_and_shard_like_any() {
    let sandbox = Sandbox::new();
    let bench =
        |flags: &str| command(&sandbox, &format!("bench inbox_triage -o --json {flags}")).exits(0);
    let first = bench("--seeds 3 --seed 5 --runs 2 --out r").json()["runs"][0].take();
    assert_eq!([&first["k"], &first["seeds"], &first["overall"]["scenarios"]], [2, 3, 3]);
    assert_eq!(files_in(&sandbox, "r/worlds"), 3);
    let named = rows(&sandbox, "r").into_iter().map(|row| {
        assert_eq!((&row["scenario"], &row["tags"][0]), (&json!("inbox_triage"), &json!("email")));
        (row["seed"].as_u64().unwrap(), row["run"].as_u64().unwrap())
    });
    assert_eq!(BTreeSet::from_iter(named), [(5, 1), (5, 2), (6, 1), (6, 2), (7, 1), (7, 2)].into());

    // More seeds add only their own episodes, and one seed is the world that `--seed` gives.
    let more = bench("--seeds 4 --seed 5 --runs 2 --out r --resume");
    assert!(!more.stderr.contains("warning"), "{}", more.stderr);
    assert_eq!((counts(&more), rows(&sandbox, "r").len()), ([8, 0, 0, 0, 0], 8));
    bench("--seed 7 --out one");
    let one = rows(&sandbox, "one").remove(0);
    assert!(
        rows(&sandbox, "r")
            .iter()
            .any(|row| row["key"] == one["key"] && row["world"] == one["world"])
    );

    for part in 1..=2 {
        bench(&format!("--seeds 4 --seed 5 --runs 2 --shard {part}/2 --out parts/{part}"));
    }
    let merged = command(&sandbox, "report parts/1 parts/2 --baseline r --json").exits(0).json();
    assert_eq!(
        (&merged["comparison"]["scenarios"], &merged["runs"][1]["overall"]["pass"]),
        (&json!(4), &json!(8))
    );
}

#[test]
fn only_what_failed_is_played_again_and_is_no_full_score() {
    let sandbox = with_sums(5);
    play_sums(&sandbox, "pfpep", "sums.yaml --seeds 2 --seed 3 --out first").exits(3);
    let again = play_sums(&sandbox, "ppppp", "--only-failed first --out again").exits(0);
    assert_mentions(&again.stdout, &["NOT A FULL SCORE", "did not pass in first, 4 of 10 tasks"]);
    let tasks = rows(&sandbox, "again")
        .into_iter()
        .map(|row| format!("{} {}", row["scenario"].as_str().unwrap(), row["seed"]));
    assert_eq!(
        Vec::from_iter(BTreeSet::from_iter(tasks)),
        ["sums#2 3", "sums#2 4", "sums#4 3", "sums#4 4"]
    );
    assert_eq!(
        planned(&sandbox, "sums.yaml --only-failed first --seed 4 --tags size=small --runs 2"),
        ["sums#2"; 2]
    );

    let report = command(&sandbox, "report again --json").exits(0).json();
    assert_eq!(report["runs"][0]["only_failed"], json!({"run": "first", "tasks": 10}));
    for flags in ["--format csv", "--format csv --episodes"] {
        let csv = command(&sandbox, &format!("report again {flags}")).exits(0).stdout;
        assert_mentions(&csv, &["only_failed_in", ",first"]);
    }
    assert!(!sandbox.path("again/benchmark_stats.json").exists());
    for words in ["report again --min-pass 0.5", "report first --baseline again"] {
        assert_mentions(&command(&sandbox, words).exits(2).stderr, &["only what failed in first"]);
    }
    let shrunk = play_sums(&sandbox, "ppppp", "--only-failed first --out first --resume").exits(2);
    assert_mentions(&shrunk.stderr, &["holds a full run"]);
    assert_mentions(
        &command(&sandbox, "bench --only-failed again -o").exits(0).stderr,
        &["nothing failed"],
    );
    assert!(!sandbox.path("runs").exists());
}

#[test]
fn a_failure_is_played_again_with_its_config() {
    let sandbox = Sandbox::new();
    let config = r#"--config '{"invoice_after_hours": 2}'"#;
    command(&sandbox, &format!("bench tutorial_environment {config} --seed 9 -a noop --out first"))
        .exits(1);
    command(&sandbox, "bench --only-failed first -o --out again").exits(0);
    assert_eq!(rows(&sandbox, "again")[0]["world"], rows(&sandbox, "first")[0]["world"]);
    let by = command(&sandbox, "report again --by invoice_after_hours --json").exits(0).json();
    assert_eq!(by["runs"][0]["by"][0]["groups"][0]["name"], "2");
}
