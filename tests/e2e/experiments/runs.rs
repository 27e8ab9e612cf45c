//! What a run does, and what it leaves.

use scripted_model::{Response, Server};
use serde_json::{Value, json};

use super::{laboratory, means, read, run, trial_file, variants};
use crate::support::{Sandbox, assert_mentions, column, expect_lost_workers, scenario_file};

#[test]
fn components_of_one_pack_serve_the_procedures_of_another() {
    let sandbox = laboratory();
    sandbox.add_pack("example_pack");
    sandbox.write("datasets/mixed.csv", "answer,expected\nred fox,Red dog!\n[1],[1]\nA  b,a b\n");
    let lenient = "{factory_id: exact-match, init_config: {lenient: true}}";
    let sweep = format!("sweep:\n  evaluator: [exact-match, {lenient}, token-f1, valid-json]");
    sandbox.write("b.yaml", format!("factory_id: my-scenario\n{sweep}"));
    let report = run(&sandbox, "b --no-builtin --set dataset_id=mixed").exits(0).json();
    assert_eq!(means(&report, "score"), [1.0, 2.0, 2.5, 1.0].map(|sum| sum / 3.0));

    let words = "extraction-eval --no-builtin --set agent=my-agent --sweep agent.k=24,3";
    let report = run(&sandbox, words).exits(3).json();
    assert_eq!(report["variants"][0]["figures"]["n"]["mean"], 24.0);
    assert_mentions(
        &report["variants"][1]["trials"][0]["reasons"],
        &["my-agent", "out of patience"],
    );
}

#[test]
fn a_trial_leaves_its_record_however_it_ends() {
    expect_lost_workers();
    let sandbox = laboratory();
    let report =
        run(&sandbox, "mishap -j 1 --sweep how=error,panic,abort,fail,pass,mute").exits(3).json();
    let hung = run(&sandbox, "mishap --set how=hang --pack-timeout 8").exits(3).json();
    let expected = [
        ("error", "the sample is spoilt"),
        ("error", "the flask broke"),
        ("error", "a pack crashed"),
        ("fail", "too cold"),
        ("pass", ""),
        ("undecided", "it gave no verdict"),
        ("error", "a pack hung"),
    ];
    for (variant, (verdict, reason)) in
        variants(&report).iter().chain(variants(&hung)).zip(expected)
    {
        let file = |name| read(&sandbox, &trial_file(variant, name));
        let result: Value = serde_json::from_str(&file("conclusion/result.json")).unwrap();
        assert_eq!(
            [&result["verdict"], &result["packs"]["laboratory"]["version"]],
            [verdict, env!("CARGO_PKG_VERSION")]
        );
        assert_mentions(
            &file("conclusion/report.md"),
            &[reason, "opening: so far so good", "early.value"],
        );
        assert!(
            file("metrics/early.csv").starts_with("metric,step,item,value,seconds\nvalue,0,,1.5,")
        );
        assert_mentions(&file("config.yaml"), &["factory_id: mishap", "how: "]);
        assert_eq!(variant["figures"]["early.value"].is_null(), verdict == "error");
    }
    run(&sandbox, "mishap --sweep how=pass,fail").exits(1);
}

#[test]
fn the_flags_of_a_model_set_the_run_section_even_where_no_flag_names_it() {
    let flags = "--temperature 0.5 --reasoning-effort low --model-arg top_p=0.9 --provider ollama";
    let trials = run(&laboratory(), &format!("a --dry-run {flags}")).exits(0).json();
    let expected = serde_json::json!({
        "provider": "ollama", "temperature": 0.5, "reasoning_effort": "low", "model_args": {"top_p": 0.9},
    });
    assert_eq!(trials[0]["config"]["run"], expected);

    let sandbox = laboratory();
    sandbox.write("b.yaml", format!("{}run: {{model_args: {{seed: 3}}}}\n", super::DOCUMENTED));
    let trials = run(&sandbox, "b --dry-run --model-arg top_p=0.9").exits(0).json();
    let merged = serde_json::json!({"seed": 3, "top_p": 0.9});
    assert_eq!(trials[0]["config"]["run"]["model_args"], merged);
}

#[test]
fn the_config_as_run_gives_the_same_trial_from_anywhere() {
    let sandbox = laboratory();
    let first = run(&sandbox, "a --seed 7 --repeats 2 --sweep model=o3,gpt-4o").exits(0).json();
    let draw = |report: &Value, variant: usize, repeat: usize| {
        report["variants"][variant]["trials"][repeat]["metrics"]["draw"].as_f64().unwrap()
    };
    assert_eq!(draw(&first, 0, 1), draw(&first, 1, 1));
    assert_ne!(draw(&first, 0, 0), draw(&first, 0, 1));

    let file = |name| trial_file(&first["variants"][0], name);
    let digest = "\"blake3\": \"";
    assert_mentions(&read(&sandbox, &file("conclusion/result.json")), &[digest, "other/draw.txt"]);
    let elsewhere = Sandbox::new();
    elsewhere.add_pack("laboratory");
    let again = elsewhere.run(&[
        "experiment",
        "run",
        "--json",
        sandbox.path(&file("config.yaml")).to_str().unwrap(),
    ]);
    let again = again.exits(0).json();
    assert_eq!(draw(&again, 0, 0), draw(&first, 0, 0));
    assert_eq!(again["variants"][0]["trials"][0]["tags"]["model"], "o3");
}

#[test]
fn a_resume_keeps_what_is_unchanged() {
    let sandbox = laboratory();
    let states = |words: &str| {
        column(&run(&sandbox, &format!("{words} --dry-run")).exits(0).json(), "state").join(", ")
    };
    assert_eq!(states("a --sweep temperature=0,1"), "to run, to run");
    assert!(!sandbox.path("runs").exists());
    run(&sandbox, "a --resume").exits(2);

    run(&sandbox, "a --sweep temperature=0,1").exits(0);
    assert_eq!(states("a --resume --sweep temperature=0,0.5,1.0"), "done, to run, done");
    run(&sandbox, "a --resume --sweep temperature=0,0.5,1.0").exits(0);
    assert_eq!(read(&sandbox, "runs/a/results.jsonl").lines().count(), 3);

    sandbox.write("datasets/my-dataset.csv", "answer,expected\na,bc\n");
    let changed = run(&sandbox, "a --resume --out runs/a --set temperature=0").exits(0);
    assert_eq!(means(&changed.json(), "score"), [0.0]);
    assert_mentions(&changed.stderr, &["3 earlier results will not count"]);
    assert_mentions(&run(&sandbox, "a --out runs/a").exits(2).stderr, &["--resume"]);
}

#[test]
fn a_simulated_scenario_is_an_experiment_too() {
    let sandbox = Sandbox::new();
    sandbox.write("in/quiz.json", scenario_file("quiz", "Say done."));
    sandbox.write("in/file.yaml", "factory_id: quiz.json\nrun: {agent: oracle}");
    sandbox.write(
        "office.yaml",
        "factory_id: tutorial_environment
init_config: {invoice_after_hours: 2}
run:
  evaluators: [{factory_id: call_budget, init_config: {max_calls: 50}}]
sweep:
  run.agent: [oracle, noop]
  run.evaluators.0.max_calls: [50, 0]",
    );
    let report = run(&sandbox, "office in/file.yaml --out out").exits(1).json();
    let verdicts: Vec<_> =
        variants(&report).iter().map(|its| &its["trials"][0]["verdict"]).collect();
    assert_eq!(json!(verdicts), json!(["pass", "fail", "fail", "fail", "pass"]));
    assert_eq!(means(&report, "calls")[2..], [0.0, 0.0, 1.0]);

    let result = read(&sandbox, &trial_file(&report["variants"][0], "conclusion/result.json"));
    let result: Value = serde_json::from_str(&result).unwrap();
    sandbox.run(&["replay", &format!("out/{}", result["trace"].as_str().unwrap())]).exits(0);
}

#[test]
fn the_users_temperature_and_model_are_the_ones_that_are_sent() {
    let (sandbox, server) = (Sandbox::new(), Server::with(|_| Response::chat("{}")));
    let own = "{agent: model-extractor, sample: 1, model: own, temperature: 0.3}";
    sandbox.write("e.yaml", format!("factory_id: extraction-eval\ninit_config: {own}"));
    let words = |flags: &str| format!("e.yaml --jobs 1 --endpoint {} {flags}", server.url());
    let sent = |flags: &str| {
        let before = server.requests().len();
        run(&sandbox, &words(flags)).exits(1);
        let requests = server.requests().split_off(before).into_iter();
        Vec::from_iter(
            requests.map(|it| format!("{} {}", it.body["model"], it.body["temperature"])),
        )
        .join(", ")
    };
    assert_eq!(sent(""), r#""own" 0.3"#);
    assert_eq!(sent("--temperature 0 --model mine"), r#""mine" 0.0"#);
    assert_eq!(sent("--sweep run.temperature=0,1"), r#""own" 0.0, "own" 1.0"#);
    for fixed in ["--temperature 0", "--model-arg temperature=0"] {
        let refused = run(&sandbox, &words(&format!("{fixed} --sweep temperature=1,2")));
        assert_mentions(&refused.exits(2).stderr, &["`temperature` would never be sent"]);
    }
}
