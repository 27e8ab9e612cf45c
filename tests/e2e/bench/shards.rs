//! `bench --shard`, and `report` on the parts.

use std::fs;

use serde_json::{Value, json};

use super::{counts, files_in, quiz, with_quizzes};
use crate::support::{Output, Sandbox, assert_mentions};

fn bench(sandbox: &Sandbox, out: &str, more: &[&str]) -> Output {
    sandbox.run(&[&["bench", "--oracle", "--json", "--out", out], more].concat())
}

/// A report without what differs from one playing to the next.
fn figures(output: &Output) -> Value {
    fn strip(value: &mut Value) {
        if let Some(fields) = value.as_object_mut() {
            fields.retain(|name, _| name != "folder" && name != "seconds");
            fields.values_mut().for_each(strip);
        }
        value.as_array_mut().into_iter().flatten().for_each(strip);
    }
    let mut report = output.json();
    strip(&mut report);
    report
}

#[test]
fn merged_shards_equal_the_run_of_one_process() {
    let sandbox = with_quizzes();
    sandbox.write("data/torn.json", "{");
    let benchmark = ["data", "tutorial_events", "--runs", "2"];
    let whole = bench(&sandbox, "whole", &benchmark).exits(3);
    assert_eq!(counts(&whole), [8, 0, 0, 2, 0]);
    let played = ["1", "2", "3"].map(|index| {
        let flags = [&benchmark[..], &["--shard", &format!("{index}/3")]].concat().join(" ");
        let part =
            bench(&sandbox, &format!("parts/{index}"), &flags.split(' ').collect::<Vec<_>>());
        counts(&part).iter().sum::<u64>()
    });
    assert_eq!(played, [4, 3, 3]);

    let parts = ["report", "--json", "parts/3", "parts/1", "parts/2"];
    assert_eq!(figures(&sandbox.run(&parts).exits(0)), figures(&whole));
    let merged = sandbox.run(&[&parts[..], &["--out", "merged"]].concat()).exits(0);
    assert_eq!(figures(&merged), figures(&whole));
    let read = |path: String| fs::read_to_string(sandbox.path(&path)).unwrap();
    for file in ["manifest.json", "output.jsonl"] {
        assert_eq!(read(format!("merged/{file}")), read(format!("whole/{file}")));
    }
    fs::remove_dir_all(sandbox.path("parts")).unwrap();
    let verdicts = |run| sandbox.run(&["judge", run]).stdout.matches("PASS").count();
    assert_eq!(verdicts("merged"), 8);
}

#[test]
fn a_missing_shard_is_named_and_can_be_played_into_the_merged_folder() {
    let sandbox = with_quizzes();
    bench(&sandbox, "one", &["data", "--shard", "1/3"]).exits(0);
    assert_eq!(files_in(&sandbox, "one/worlds"), 1);
    // Another machine has the scenarios somewhere else.
    fs::rename(sandbox.path("data"), sandbox.path("elsewhere")).unwrap();
    bench(&sandbox, "three", &["elsewhere", "--shard", "3/3"]).exits(0);

    let table = sandbox.run(&["report", "one", "three"]).exits(1);
    assert_mentions(&table.stdout, &["missing shards: 2/3"]);
    let report = sandbox.run(&["report", "one", "three", "--json", "--out", "all"]).exits(1);
    assert_mentions(&report.stderr, &["shard 2/3 is missing"]);
    assert_eq!(report.json()["runs"][0]["missing_shards"], json!(["2/3"]));
    assert_eq!(counts(&report), [2, 0, 0, 0, 1]);

    assert_eq!(counts(&bench(&sandbox, "all", &["elsewhere", "--resume"]).exits(0))[0], 3);
    assert_eq!(fs::read_to_string(sandbox.path("all/results.jsonl")).unwrap().lines().count(), 3);
}

#[test]
fn shards_that_do_not_belong_together_are_refused() {
    let sandbox = with_quizzes();
    bench(&sandbox, "first", &["data", "--shard", "1/2"]).exits(0);
    bench(&sandbox, "twin", &["data", "--shard", "1/2"]).exits(0);
    bench(&sandbox, "seeded", &["data", "--shard", "2/2", "--seed", "1"]).exits(0);
    bench(&sandbox, "longer", &["data", "--shard", "2/2", "--runs", "2"]).exits(0);
    bench(&sandbox, "empty", &["data", "--shard", "5/5"]).exits(0);
    bench(&sandbox, "whole", &["data"]).exits(0);
    sandbox.write("data/a.json", quiz("a", "Search", "Maybe"));
    bench(&sandbox, "edited", &["data", "--shard", "2/2"]).exits(0);
    for (other, why) in [
        ("twin", "both shard 1/2"),
        ("seeded", "`seed`, from 0 to"),
        ("longer", "3 and 6"),
        ("empty", "one of 5"),
        ("edited", "`scenario.a`"),
        ("whole", "a whole run"),
    ] {
        let refused = sandbox.run(&["report", "first", other, "--out", "merged"]).exits(2);
        assert_mentions(&refused.stderr, &[other, why]);
        assert!(!sandbox.path("merged").exists());
    }
    for (shard, why) in
        [("0/2", "from 1/2 to 2/2"), ("3/2", "from 1/2"), ("2", "I/N"), ("1/0", "1 to")]
    {
        assert_mentions(
            &bench(&sandbox, "no", &["data", "--shard", shard]).exits(2).stderr,
            &[why],
        );
    }
}
