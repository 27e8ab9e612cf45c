//! `experiment build`, answered by a script.

use serde_json::json;

use super::{laboratory, read, run};
use crate::support::assert_mentions;

#[test]
fn every_kind_of_question_is_asked_and_bad_answers_are_asked_again() {
    let sandbox = laboratory();
    let answers = [
        &["poll", "All: kinds", "survy", "survey"][..],
        &["", "wrong", "<", "# 1"],
        &["-2", "1.5", "-1"],
        &["perhaps", "y"],
        &["Be brief.", "", "  Really.", "."],
        &["d", "2", "more", "c", ""],
        &["y", "7", "0.5", "n"],
        &["chain", "chain", "tally", "4", "y", "tally", "", "done"],
        &["sample=1,2", "samples=1,2", "", "0", "2"],
    ];
    let built = sandbox.feed(&["experiment", "build"], answers.concat().join("\r\n")).exits(0);
    assert_mentions(
        &built.stderr,
        &[
            "did you mean `survey`?",
            "this needs an answer",
            "Use -1 for all.",
            "`samples` must be a whole number of -1 or more, not `1.5`",
            "`labels.0` must be one of `a`, `b`, `c`",
            "`weights.0` must be a number from 0 to 1",
            "counters.0.inner.inner.step [1]: 4",
            "unknown key `sample`; did you mean `samples`?",
        ],
    );
    let report = run(&sandbox, "poll.yaml").exits(0).json();
    let last = &report["variants"][1]["trials"][1];
    assert_eq!(last["tags"]["title"], "# 1");
    assert_eq!(
        last["metrics"]["seen"],
        json!([2, true, "Be brief.\n\n  Really.", ["b", "c"], [0.5]])
    );
    assert_eq!(last["metrics"]["counts"], json!([16, 1, 32, 2]));

    sandbox.run(&["experiment", "build", "copy", "--from", "poll.yaml", "--defaults"]).exits(0);
    assert_eq!(read(&sandbox, "copy.yaml"), read(&sandbox, "poll.yaml"));
}

#[test]
fn an_existing_file_gives_the_defaults_and_is_never_lost() {
    let sandbox = laboratory();
    let before = read(&sandbox, "a.yaml");
    let build = |answer| sandbox.run(&["experiment", "build", "a", "-y", "--set", answer]);
    assert_mentions(&build("temperature=9").exits(2).stderr, &["from 0 to 2"]);
    assert_mentions(&build("temprature=1").exits(2).stderr, &["did you mean `temperature`?"]);
    let cut_short = sandbox.feed(&["experiment", "build", "a"], "\n\n").exits(2);
    assert_mentions(&cut_short.stderr, &["the answers ended at `model`"]);
    assert_eq!(read(&sandbox, "a.yaml"), before);

    build("temperature=1.5").exits(0);
    assert_mentions(&read(&sandbox, "a.yaml"), &["temperature: 1.5", "factory_id: my-evaluator"]);
    assert_mentions(&build("temperature=1").exits(0).stderr, &["a.yaml.2.bak"]);
    assert_eq!(read(&sandbox, "a.yaml.bak"), before);
}
