//! `--min-pass`, `--baseline` and `--junit`.

use std::fs;

use serde_json::json;

use super::{command, play_sums, with_sums};
use crate::support::{Output, assert_mentions};

#[test]
fn a_least_rate_is_of_all_planned_episodes() {
    let sandbox = with_sums(10);
    play_sums(&sandbox, "ppppppppfe", "sums.yaml --out r --min-pass 0.8").exits(0);
    command(&sandbox, "report r --min-pass 80%").exits(0);
    let failed = command(&sandbox, "report r --min-pass 0.85").exits(1);
    assert_mentions(&failed.stdout, &["FAIL --min-pass", "8 of 10 episodes", "takes 9", "1 error"]);
    let failed = command(&sandbox, "report r --min-pass 0.85 --json").exits(1);
    assert_eq!(
        (&failed.json()["gates"][0]["passed"], &failed.json()["kind"]),
        (&json!(false), &json!("bench"))
    );
    assert_mentions(&failed.stderr, &["FAIL --min-pass"]);
    for words in [
        "report r --min-pass 80",
        "report --min-pass 0.8",
        "bench sums.yaml -o --shard 1/2 --min-pass 1",
    ] {
        command(&sandbox, words).exits(2);
    }

    // All that was played has passed.
    command(&sandbox, "bench sums.yaml -o --out cut").exits(0);
    let rows = fs::read_to_string(sandbox.path("cut/results.jsonl")).unwrap();
    sandbox.write("cut/results.jsonl", String::from_iter(rows.split_inclusive('\n').take(5)));
    let cut = command(&sandbox, "report cut --min-pass 0.8").exits(1);
    assert_mentions(
        &cut.stdout,
        &["5 of 10 episodes passed", "It has stopped", "--out cut --resume"],
    );
}

#[test]
fn only_a_real_fall_fails_against_a_baseline() {
    let sandbox = with_sums(8);
    play_sums(&sandbox, "pppppppf", "sums.yaml --out base").exits(1);
    for (letters, code, finding) in [
        ("fppppppp", 0, "no fall"),
        ("ffpppppf", 0, "25.0% of the time"),
        ("fffffppf", 1, "3.1% of the time"),
        ("eeeeeppf", 1, "5 error"),
    ] {
        let flags = format!("sums.yaml --out {letters} --baseline base");
        let played = play_sums(&sandbox, letters, &flags).exits(code);
        assert_mentions(&Vec::from_iter(played.stdout.split_whitespace()).join(" "), &[finding]);
        command(&sandbox, &format!("report {letters} --baseline base")).exits(code);
    }
    // Errors in the baseline do not lower the bar.
    command(&sandbox, "report fffffppf --baseline eeeeeppf").exits(1);

    // Seeds and repeats are evidence, and too little of it is no pass.
    for (more, is_too_few) in [("", true), ("--seeds 5", false), ("--runs 3", false)] {
        let out = more.replace([' ', '-'], "");
        command(&sandbox, &format!("bench sums.yaml#1 -o {more} --out good{out}")).exits(0);
        let words = format!("bench sums.yaml#1 -a noop {more} --out bad{out} --baseline good{out}");
        let played = command(&sandbox, &words).exits(1);
        let printed = Vec::from_iter(played.stdout.split_whitespace()).join(" ");
        assert_eq!(printed.contains("too few"), is_too_few);
    }
    let apart = command(&sandbox, "bench tutorial_app -o --out apart --baseline base").exits(2);
    assert_mentions(&apart.stderr, &["no task in common"]);
    assert!(!sandbox.path("apart/results.jsonl").exists());
}

#[test]
fn fewer_or_easier_tasks_open_no_gate_and_leave_no_green_file() {
    let sandbox = with_sums(3);
    command(&sandbox, "bench sums.yaml -o --out base --junit junit.xml").exits(0);
    let fewer =
        command(&sandbox, "bench sums.yaml#1 -o --baseline base --junit junit.xml").exits(2);
    assert_mentions(&fewer.stderr, &["lacks `sums#2`"]);
    assert!(!sandbox.path("junit.xml").exists());
    let family =
        |level| format!(r#"bench life_count_emails -o --config '{{"difficulty": {level}}}'"#);
    command(&sandbox, &format!("{} --out hard", family(3))).exits(0);
    let easier = command(&sandbox, &format!("{} --baseline hard", family(1))).exits(2);
    assert_mentions(&easier.stderr, &["different configs"]);
}

#[test]
fn a_junit_file_has_each_gate_and_episode_and_replaces_only_its_own() {
    let sandbox = with_sums(3);
    command(&sandbox, "bench sums.yaml -o --out base").exits(0);
    play_sums(&sandbox, "pfe", "sums.yaml --out 'a<&\"b' --junit out/junit.xml").exits(3);
    command(&sandbox, "report 'a<&\"b' --min-pass 0.5 --junit out/junit.xml").exits(1);
    let script = "import xml.etree.ElementTree as X
root = X.parse('out/junit.xml').getroot()
print(*(root.get(key) for key in ('tests', 'failures', 'errors')))
for suite in root:
    for case in suite: print(suite.get('name'), case.get('name'), *(it.tag for it in case))";
    let read = Output::of(&mut sandbox.program("python3", &["-c", script])).exits(0).stdout;
    let expected = [
        "4 2 1",
        "gates --min-pass failure",
        "a<&\"b sums#1 (run 1)",
        "a<&\"b sums#2 (run 1) failure",
        "a<&\"b sums#3 (run 1) error",
    ];
    assert_eq!(Vec::from_iter(read.lines()), expected);

    let junit = || fs::read_to_string(sandbox.path("out/junit.xml")).unwrap();
    command(&sandbox, "bench sums.yaml -o --dry-run --junit out/junit.xml").exits(0);
    assert!(junit().contains("sums#2"));
    command(&sandbox, "bench --only-failed base -o --junit out/junit.xml").exits(0);
    assert!(junit().contains(r#"tests="0""#));

    let before = fs::read(sandbox.path("tasks.csv")).unwrap();
    command(&sandbox, "bench sums.yaml -o --out never --junit tasks.csv").exits(2);
    assert!(
        fs::read(sandbox.path("tasks.csv")).unwrap() == before && !sandbox.path("never").exists()
    );
}

#[test]
fn a_mistyped_run_is_not_taken_for_the_pages_name() {
    let sandbox = with_sums(1);
    command(&sandbox, "bench sums.yaml -o --out runs/good").exits(0);
    let refused = command(&sandbox, "report --html runs/typo runs/good").exits(2);
    assert_mentions(&refused.stderr, &["runs/typo", "no such run folder"]);
    assert!(!sandbox.path("runs/typo").exists());
    command(&sandbox, "report --html page.html runs/good --min-pass 1").exits(0);
    command(&sandbox, "report --html runs/good runs/good").exits(0);
    assert!(sandbox.path("page.html").is_file() && sandbox.path("report.html").is_file());
}
