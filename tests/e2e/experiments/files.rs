//! The files that people have, and what is refused before anything runs.

use scripted_model::{Response, Server};
use serde_json::json;

use super::{DOCUMENTED, laboratory, means, run, variants};
use crate::support::{Sandbox, assert_mentions, column, expect_lost_workers};

/// As ADGTK's builder writes one, with the wrong `factory_id` on its list.
const BUILT: &str = "\
attribute: experiment
description: free text
factory_id: null
factory_init: true
init_config:
  attribute: scenario
  factory_id: survey
  factory_init: true
  init_config:
  - {attribute: title, factory_id: null, factory_init: false, init_config: 2024}
  - {attribute: verbose, factory_id: null, factory_init: false, init_config: True}
  - {attribute: prompt, init_config: \"one\\ntwo\"}
  - {attribute: labels, factory_id: null, factory_init: false, init_config: [a, b]}
  - attribute: counters
    factory_id: chain
    factory_init: true
    init_config:
    - {attribute: counters, factory_id: tally, factory_init: false, init_config: null}
    - {attribute: counters, factory_id: tally, factory_init: false, init_config: null}
    - attribute: counters
      factory_id: chain
      factory_init: true
      init_config:
      - {attribute: inner, factory_id: tally, factory_init: true, init_config: [{attribute: step, init_config: 3}]}
";

#[test]
fn the_documented_shape_runs_in_its_long_and_short_forms() {
    let sandbox = laboratory();
    sandbox.write(
        "long.yaml",
        format!("description: a\nattribute: B\nfactory_init: true\n{DOCUMENTED}"),
    );
    let settings = json!({"dataset_id": "my-dataset", "evaluator": "my-evaluator"});
    sandbox.write(
        "short.json",
        json!({"factory_id": "my-scenario", "init_config": settings}).to_string(),
    );

    let report = run(&sandbox, "a.yaml long short").exits(0).json();
    assert_eq!(means(&report, "score"), [1.0; 3]);
    for variant in variants(&report) {
        assert_eq!(variant["trials"][0]["tags"], json!({"model": "gpt-4o", "temperature": "0.7"}));
    }
}

#[test]
fn the_built_shape_runs_and_each_component_keeps_its_own_state() {
    let sandbox = laboratory();
    sandbox.write("blueprints/built.yaml", BUILT);
    let report = run(&sandbox, "built --sweep counters.2.inner.step=3,5").exits(0).json();
    let metrics = |at: usize| &report["variants"][at]["trials"][0]["metrics"];
    assert_eq!(metrics(0)["seen"], json!([100, true, "one\ntwo", ["a", "b"], []]));
    assert_eq!(metrics(0)["counts"], json!([1, 1, 6, 2, 2, 12]));
    assert_eq!(metrics(1)["counts"], json!([1, 1, 10, 2, 2, 20]));
}

#[test]
fn the_bundled_example_runs_as_adgtk_documents_it() {
    let sandbox = Sandbox::new();
    let settings = "  model: gpt-4o\n  temperature: 0.7\n  dataset_id: invoices\n  \
                    evaluator: {factory_id: exact-match, factory_init: true, init_config: {}}";
    sandbox.write("a.yaml", format!("factory_id: extraction-eval\ninit_config:\n{settings}"));
    assert_eq!(means(&run(&sandbox, "a.yaml").exits(0).json(), "accuracy_mean"), [22.0 / 24.0]);
}

#[test]
fn a_models_text_is_scored_as_the_value_that_it_spells() {
    let server =
        Server::with(|request| Response::chat(request.messages()[1]["content"].as_str().unwrap()));
    let sandbox = Sandbox::new();
    let right = json!([["42", 42], ["42.0", 42], ["2.50", 2.5], ["True", true], ["[1, 2]", [1, 2]], ["{\"a\": \"7\"}", {"a": 7}]]);
    let wrong = json!([
        ["-42", 42],
        [">42", 42],
        ["42%", 42],
        ["007", 7],
        ["3.10", "3.1"],
        ["C#", "C++"],
        ["1", true]
    ]);
    for (name, pairs) in [("right", right), ("wrong", wrong)] {
        let rows = pairs.as_array().unwrap().iter();
        let rows =
            rows.map(|pair| json!({"text": pair[0], "expected": pair[1]}).to_string() + "\n");
        sandbox.write(&format!("datasets/{name}.jsonl"), rows.collect::<String>());
    }
    for scorer in ["exact-match", "token-f1"] {
        let words = format!(
            "extraction-eval --set agent=model-extractor --set evaluator={scorer} \
             --sweep dataset_id=right,wrong --model echo --endpoint {}",
            server.url()
        );
        assert_eq!(means(&run(&sandbox, &words).json(), "accuracy_mean"), [1.0, 0.0], "{scorer}");
    }
}

#[test]
fn a_batch_in_either_shape_outlives_a_member_that_crashes() {
    expect_lost_workers();
    let sandbox = laboratory();
    sandbox.write("blueprints/good.yaml", DOCUMENTED);
    sandbox.write("blueprints/bad.yaml", "factory_id: mishap\ninit_config: {how: abort}");
    sandbox.write("batch/good.yaml", "name: good\nexperiments: [bad, good, good]");
    sandbox.write("batches/all.yaml", "name: all\ndescription: x\njobs:\n- experiment: good");
    let report = run(&sandbox, "batch/good.yaml all").exits(3).json();
    assert_eq!(column(&report["variants"], "label"), ["bad", "good", "good-2", "good-3"]);
    let passes: Vec<_> = variants(&report).iter().map(|its| &its["counts"]["pass"]).collect();
    assert_eq!(passes, [0, 1, 1, 1]);

    sandbox.write("batch/typo.yaml", "experiments:\n- godo");
    assert_mentions(&run(&sandbox, "typo").exits(2).stderr, &["typo.yaml:2", "mean `good`?"]);
}

#[test]
fn a_fault_is_refused_with_its_line_and_the_nearest_name() {
    let sandbox = laboratory();
    for (from, to, expected) in [
        ("0.7", "99", "b.yaml:4: `temperature` must be a number from 0 to 2, not `99`"),
        ("gpt-4o", "gpt4o", "b.yaml:3: `model` must be one of `gpt-4o`, `gpt-4o-mini`, `o3`"),
        ("temperature", "temprature", ":4: unknown key `temprature`; did you mean `temperature`?"),
        ("my-scenario", "my-senario", ":1: no pack has the scenario `my-senario`; did you mean"),
        ("my-evaluator", "my-evaluater", ":7: no pack has the evaluator `my-evaluater`; did you"),
        ("my-evaluator", "call_budget", ":7: the evaluator `call_budget` does not offer `scorer`"),
        ("my-dataset", "my-datset", ":5: there is no data set `my-datset`; did you mean"),
        ("  dataset_id: my-dataset\n", "", "b.yaml:2: `dataset_id` is missing"),
        ("init_config:\n", "init_confg:\n", ":2: unknown key `init_confg`; did you mean"),
        ("{}", "{}\nsweep:\n  temperature:\n  - 1\n  - 3", "b.yaml:13: `temperature` must be"),
        (
            "{}",
            "{}\nsweep: {temperature: [1, 1.0]}",
            ":10: the sweep comes to temperature=1.0 twice",
        ),
        ("{}", "{}\nrun: {agent: react}", ":10: `run.agent` is for a scenario that has a world"),
        ("{}", "{", "this is not YAML"),
    ] {
        sandbox.write("b.yaml", DOCUMENTED.replacen(from, to, 1));
        assert_mentions(&run(&sandbox, "a.yaml b.yaml").exits(2).stderr, &[expected]);
    }
    let hundred = format!("[{}]", vec!["1"; 100].join(","));
    for (words, expected) in [
        ("a --set evaluator.depth=1", "--set evaluator.depth: unknown key `evaluator.depth`"),
        ("a --set model.size=1", "there is no setting `model.size`"),
        ("extraction-eval --set agent=model-extractor", "asks a model; give --provider"),
        ("multi_app_workflow --agent rule-extractor", "`rule-extractor` is for procedures"),
        ("missing.yaml", "there is no file `missing.yaml`"),
        (&format!("a --repeats 10000 --sweep temperature={hundred}"), "at most 100000 trials"),
    ] {
        assert_mentions(&run(&sandbox, words).exits(2).stderr, &[expected]);
    }
    assert!(!sandbox.path("runs").exists());
}

#[test]
fn a_data_set_is_csv_json_or_json_lines() {
    let sandbox = laboratory();
    let row = json!({"answer": "007", "expected": "a,b", "weight": 0.5});
    sandbox.write("datasets/a.csv", "answer,expected,weight\n007,\"a,b\",0.5\n");
    sandbox.write("datasets/b.CSV", "\u{feff}answer;expected;weight\r\n\r\n007;a,b;0.5\r\n;;\r\n");
    sandbox.write("datasets/c.json", json!({"version": 1, "rows": [row]}).to_string());
    sandbox.write("elsewhere/d.jsonl", format!("\u{feff}{row}\r\n\r\n"));
    let report = run(&sandbox, "a --sweep dataset_id=a,b,c,elsewhere/d.jsonl").exits(0).json();
    assert_eq!(means(&report, "score"), [0.5; 4]);

    sandbox.write("datasets/a.csv", "answer,expected\n1,2\n3\n");
    assert_mentions(&run(&sandbox, "a --set dataset_id=a").exits(2).stderr, &["a.csv:3", "1 cell"]);
    sandbox.write("datasets/a.csv", "answer,expected,weight\n1,2,\n3,4,heavy\n");
    assert_mentions(&run(&sandbox, "a --set dataset_id=a").exits(3).stderr, &["a.csv:3", "weight"]);
}

#[test]
fn list_and_show_cover_every_group() {
    let sandbox = laboratory();
    let ids = |args: &[&str]| column(&sandbox.run(args).exits(0).json(), "id").join(" ");
    assert_eq!(ids(&["list", "counter", "--json"]), "chain tally");
    assert_eq!(ids(&["list", "datasets", "--json"]), "invoices");
    assert_eq!(ids(&["list", "agent", "--tags", "extraction,model", "--json"]), "model-extractor");
    let shown = sandbox.run(&["show", "my-scenario"]).exits(0).stdout;
    assert_mentions(&shown, &["a number from 0 to 2 = 0.7", "the group `evaluator`", "`o3`"]);
    assert_mentions(&sandbox.run(&["run", "survey"]).exits(2).stderr, &["experiment run survey"]);
}
