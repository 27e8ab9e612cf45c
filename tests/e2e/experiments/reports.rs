//! Comparisons, sheets and plots.

use serde_json::{Value, json};

use super::{laboratory, read, run, trial_file};
use crate::support::{Sandbox, assert_mentions, column};

#[test]
fn variants_are_compared_item_by_item() {
    let sandbox = Sandbox::new();
    let words = "extraction-eval --sweep agent.total=labelled,largest --repeats 2 --out out";
    let report = run(&sandbox, words).exits(1).json();
    let figure = |at: usize| &report["variants"][at]["figures"]["eval.accuracy"];
    // Wilson's interval for 22 of 24: a repeat that changes nothing adds no evidence.
    assert_mentions(figure(0), &[r#""n":24"#, "[0.7415", ",0.9768"]);
    assert_eq!(figure(1)["difference"]["mean"], -3.0 / 24.0);

    let table = sandbox.run(&["report", "out"]).exits(0).stdout;
    assert_mentions(&table, &["agent.total=largest", "0.742 to 0.977", "-0.125", "0.85 passes"]);
    assert_mentions(&read(&sandbox, "out/items.csv"), &["\neval.accuracy,4,1.0,0.0\n"]);
    assert_mentions(&read(&sandbox, "out/plots/eval.accuracy.svg"), &["<rect", ">0.917<"]);
    let sheet = sandbox.run(&["report", "out", "--format", "csv"]).exits(0).stdout;
    assert_eq!((sheet.lines().count(), &sheet), (5, &read(&sandbox, "out/trials.csv")));
}

#[test]
fn items_of_different_data_are_not_paired() {
    let sandbox = Sandbox::new();
    sandbox.write("datasets/mine.csv", "text,expected\nnothing,here\n");
    let report = run(&sandbox, "extraction-eval --sweep dataset_id=invoices,mine").exits(1).json();
    let figures = &report["variants"][1]["figures"];
    assert_eq!(figures["accuracy_mean"]["difference"]["mean"], -22.0 / 24.0);
    assert_eq!(figures["eval.accuracy"]["n"], 1);
    assert!(figures["eval.accuracy"]["difference"].is_null());
}

#[test]
fn runs_are_listed_and_compared_with_each_other() {
    let sandbox = laboratory();
    assert_mentions(&sandbox.run(&["report"]).exits(0).stdout, &["no runs"]);
    run(&sandbox, "a --sweep temperature=0,1").exits(0);
    run(&sandbox, "a --sweep temperature=0,1 --set evaluator=exact-match").exits(0);
    sandbox.run(&["bench", "multi_app_workflow", "--oracle"]).exits(0);
    let listed = sandbox.run(&["report", "--json"]).exits(0).json();
    assert_eq!(column(&listed, "kind"), ["experiment", "experiment", "bench"]);

    let both = sandbox.run(&["report", "runs/a", "runs/a-2", "--out", "both", "--json"]);
    let second = &both.exits(0).json()["variants"][2];
    assert_eq!(second["label"], "runs/a-2: temperature=0");
    assert_eq!(second["figures"]["score"]["difference"]["mean"], -0.5);
    assert_eq!(read(&sandbox, "both/plots/score.svg").matches("<polyline").count(), 2);
    assert_mentions(&sandbox.run(&["report", "runs/a", "runs/bench"]).exits(2).stderr, &["apart"]);
}

#[test]
fn text_never_becomes_a_formula_or_markup() {
    let sandbox = laboratory();
    sandbox.write("datasets/=sum.csv", "answer,expected\n=cmd|' /C calc'!A0,x\n@a,x\n");
    sandbox.write("datasets/+<b>.csv", "answer,expected\n-1+1,x\n");
    let report = run(&sandbox, "a --sweep dataset_id='=sum','+<b>' --out out").exits(0).json();
    let tracker = trial_file(&report["variants"][0], "metrics/given.csv");
    for sheet in ["out/trials.csv", "out/summary.csv", "out/items.csv", &tracker] {
        let sheet = read(&sandbox, sheet);
        let is_formula =
            |cell: &str| cell.starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err();
        assert!(sheet.contains("'=") && !sheet.split([',', '\n', '"']).any(is_formula), "{sheet}");
    }
    assert_mentions(&read(&sandbox, "out/plots/score.svg"), &["+&lt;b&gt;"]);
    assert_mentions(&read(&sandbox, "out/report.md"), &[r"+\<b\>"]);
}

/// Changes the lines of a file.
fn edit(sandbox: &Sandbox, path: &str, change: impl FnMut(&str) -> Option<String>) {
    let lines: Vec<_> = read(sandbox, path).lines().filter_map(change).collect();
    sandbox.write(path, lines.join("\n") + "\n");
}

fn ends(figure: &Value) -> Value {
    json!([figure["mean"], figure["upper"], figure["unscored"]])
}

#[test]
fn a_trial_that_broke_stays_in_every_mean() {
    let sandbox = laboratory();
    let first = run(&sandbox, "a --sweep temperature=0,1 --repeats 2 --out out").exits(0).json();
    let broken = first["variants"][1]["trials"][1]["folder"].as_str().unwrap();
    edit(&sandbox, "out/results.jsonl", |row| match row.contains(&broken["trials/".len()..]) {
        true => Some(row.replace(r#""pass""#, r#""error""#)),
        false => Some(row.into()),
    });
    let variant = sandbox.run(&["report", "out", "--json"]).json()["variants"][1].take();
    let (rate, figures) = (&variant["pass_rate"], &variant["figures"]);
    assert_eq!([&rate["value"], &rate["upper"]], [0.5, 1.0]);
    assert_eq!(ends(&figures["score"]), json!([0.5, 1.0, 1]));
    assert_eq!(ends(&figures["given.score"]), json!([0.5, 1.0, 2]));
    let difference = &figures["score"]["difference"];
    assert_eq!([&difference["mean"], &difference["lower"]], [0.0, -0.5]);
    assert_mentions(
        &sandbox.run(&["report", "out"]).stdout,
        &["50% to 100%", "0.500 to 1", "1 of 2 trials unscored", "--out out --resume"],
    );
}

#[test]
fn items_that_a_trial_skipped_stay_in_its_mean() {
    let sandbox = Sandbox::new();
    let words = "extraction-eval --sweep temperature=0,1 --out out";
    let first = run(&sandbox, words).exits(0).json();
    let mut wrong = 0;
    edit(&sandbox, &trial_file(&first["variants"][1], "record.jsonl"), |line| {
        let is_wrong = line.contains(r#""accuracy""#) && line.contains(r#""value":0.0"#);
        wrong += usize::from(is_wrong);
        let is_slow = line.contains(r#""latency_ms","item":"1""#);
        (!is_wrong && !is_slow).then(|| line.into())
    });
    assert_eq!(wrong, 2);
    let figures = sandbox.run(&["report", "out", "--json"]).json()["variants"][1]["figures"].take();
    assert_eq!(ends(&figures["eval.accuracy"]), json!([22.0 / 24.0, 1.0, 2]));
    assert_eq!(figures["eval.accuracy"]["difference"]["mean"], 0.0);
    assert_eq!(figures["eval.latency_ms"]["unscored"], 1);

    let sampled = run(&sandbox, "extraction-eval --sweep sample=6,24").json();
    let figure = &sampled["variants"][0]["figures"]["eval.accuracy"];
    assert_eq!([&figure["n"], &figure["unscored"]], [6, 0]);
}

#[test]
fn a_mean_that_lacks_a_value_of_any_size_is_unknown() {
    let sandbox = laboratory();
    let first = run(&sandbox, "mishap --set how=pass --repeats 2 --out out").exits(0).json();
    edit(&sandbox, &trial_file(&first["variants"][0], "record.jsonl"), |_| None);
    let report = sandbox.run(&["report", "out", "--json"]).json();
    let figure = &report["variants"][0]["figures"]["early.value"];
    assert_eq!((ends(figure), &figure["scored_mean"]), (json!([null, null, 1]), &json!(1.5)));
}
