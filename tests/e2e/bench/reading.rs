//! Breakdowns, criteria, episodes, and what got worse.

use serde_json::Value;

use super::{command, play_sums, with_sums};
use crate::support::assert_mentions;

/// Each group's name, passes, failures and unscored episodes.
fn groups(groups: &Value) -> Vec<String> {
    let line = |it: &Value| {
        format!("{} {} {} {}", it["name"].as_str().unwrap(), it["pass"], it["fail"], it["unscored"])
    };
    groups.as_array().unwrap().iter().map(line).collect()
}

#[test]
fn a_run_is_broken_down_by_tag_setting_criterion_and_episode() {
    let sandbox = with_sums(6);
    let played = play_sums(&sandbox, "pfpeee", "sums.yaml --out r").exits(3);
    assert_eq!(played.stderr.matches("is too odd").count(), 1, "{}", played.stderr);
    assert_mentions(&played.stderr, &["3 episodes in all had an error like that of sums#"]);
    assert_mentions(&played.stdout, &["\ncriterion ", "\ncounts "]);

    let run = command(&sandbox, "report r --by tag,size --by pack --json").exits(0).json()["runs"]
        [0]
    .take();
    assert_eq!(groups(&run["criteria"]), ["counts 2 1 3", "greets 3 0 3"]);
    assert_eq!(
        groups(&run["by"][0]["groups"]),
        ["even 0 1 2", "odd 2 0 1", "size=large 0 0 3", "size=small 2 1 0"]
    );
    assert_eq!(groups(&run["by"][1]["groups"]), ["large 0 0 3", "small 2 1 0"]);
    assert_eq!(groups(&run["by"][2]["groups"]), ["sums 2 1 3"]);
    assert_mentions(
        &command(&sandbox, "report r --by sise").exits(2).stderr,
        &["did you mean `size`"],
    );
    assert_mentions(
        &command(&sandbox, "report r --by tag --format csv").exits(0).stdout,
        &[",by tag,", ",odd,"],
    );

    let sheet = command(&sandbox, "report r --episodes --format csv").exits(0).stdout;
    let lines = Vec::from_iter(sheet.lines());
    assert!(
        lines.len() == 7 && lines[0].ends_with(",criterion_greets,criterion_counts"),
        "{sheet}"
    );
    assert_mentions(lines[2], &[",sums#2,0,1,standard,", ",even; size=small,fail,", ",traces/"]);
    assert!(lines[2].ends_with(",pass,fail") && lines[4].ends_with(",error,error"), "{sheet}");

    // A setting that only whole runs differ in sets them against each other.
    play_sums(&sandbox, "pppppp", "sums.yaml --temperature 0.5 --out warm").exits(0);
    let both = command(&sandbox, "report r warm --by temperature --json").exits(0).json();
    assert_eq!(groups(&both["by"][0]["groups"]), ["0.5 6 0 0", "(none) 2 1 3"]);
}

#[test]
fn a_comparison_lists_all_that_got_worse() {
    let sandbox = with_sums(14);
    play_sums(&sandbox, "pppppppppppppf", "sums.yaml --out before").exits(1);
    play_sums(&sandbox, "ffffffffffffep", "sums.yaml --out after").exits(3);
    let text = command(&sandbox, "report before after").exits(0).stdout;
    let table = Vec::from_iter(text.split("got worse").nth(1).unwrap().lines().skip(2));
    assert_eq!(table.len(), 13, "{text}");
    assert!(
        table.iter().any(|row| row.split_whitespace().eq(["sums#13", "1", "pass", "1", "error"])),
        "{text}"
    );
    assert_mentions(&text, &["Worse: 13. Better: 1.", "Got better: sums#14."]);
}
