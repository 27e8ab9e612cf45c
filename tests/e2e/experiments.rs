//! Experiments: their files, interviews, runs and reports.

mod files;
mod interview;
mod reports;
mod runs;
#[cfg(unix)]
mod story;

use std::fs;

use serde_json::Value;

use crate::support::{Output, Sandbox};

/// ADGTK's documented example.
const DOCUMENTED: &str = "\
factory_id: my-scenario
init_config:
  model: gpt-4o
  temperature: 0.7
  dataset_id: my-dataset
  evaluator:
    factory_id: my-evaluator
    factory_init: true
    init_config: {}
";

/// With the test pack, `a.yaml` and its data set.
fn laboratory() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.add_pack("laboratory");
    sandbox.write("a.yaml", DOCUMENTED);
    sandbox.write("datasets/my-dataset.csv", "answer,expected\nred fox,red dog\n007,007\n");
    sandbox
}

/// `experiment run --json` with these words, none of which has a space.
fn run(sandbox: &Sandbox, words: &str) -> Output {
    let args = ["experiment", "run", "--json"].into_iter().chain(words.split_whitespace());
    sandbox.run(&args.collect::<Vec<_>>())
}

fn variants(report: &Value) -> &[Value] {
    report["variants"].as_array().unwrap()
}

fn means(report: &Value, figure: &str) -> Vec<f64> {
    variants(report).iter().map(|its| its["figures"][figure]["mean"].as_f64().unwrap()).collect()
}

/// Of the variant's first trial.
fn trial_file(variant: &Value, name: &str) -> String {
    let [run, trial] = [variant, &variant["trials"][0]].map(|its| its["folder"].as_str().unwrap());
    format!("{run}/{trial}/{name}")
}

#[track_caller]
fn read(sandbox: &Sandbox, path: &str) -> String {
    fs::read_to_string(sandbox.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}
