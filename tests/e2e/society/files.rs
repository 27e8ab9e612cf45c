//! The files that go in, as people write them, and those that come out, as others read them.

use std::path::Path;
use std::process::Command;

use serde_json::json;
use soundstage_runs::society::Steps;

use super::{steps, village, with_village};
use crate::support::{Output, ROOT, Sandbox, assert_mentions};

const YAML: [&str; 7] =
    ["society", "run", "--json", "--config", "config.yaml", "--steps", "steps.yaml"];

#[test]
fn agentsocietys_own_form_is_read() {
    let sandbox = Sandbox::new();
    let agent = |id, name| json!({"agent_id": id, "agent_type": "CommonerAgent", "kwargs": {"id": id, "name": name, "max_react_turns": 3}});
    let config = json!({
        "env_modules": [{"module_type": "AdvancedEnv", "kwargs": {}}],
        "agents": [agent(12, "Bo"), agent(4, "Ada")],
        "codegen_router": {"final_summary_enabled": true},
    });
    sandbox.write("init_config.json", format!("\u{feff}{config:#}"));
    let steps = "start_t: '2026-03-01T09:00:00+01:00'\n\nsteps:\n  - type: run\n    num_steps: 2\n    tick: 900\n  \
        - type: questionnaire\n    questionnaire_id: wealth\n    questions:\n      \
        - {id: taken, prompt: How much?, response_type: float}\n";
    sandbox.write("steps.yaml", steps.replace('\n', "\r\n"));
    let args = [
        "--config",
        "init_config.json",
        "--steps",
        "steps.yaml",
        "--run-dir",
        "run",
        "--replay-disable",
    ];
    sandbox.run(&[&["society", "run"], &args[..]].concat()).exits(0);

    let agent = sandbox.agent_file("run", 4);
    assert_eq!(
        (&agent["name"], &agent["current_time"]),
        (&json!("Ada"), &json!("2026-03-01T08:30:00"))
    );
    let poll = sandbox.json_file("run/artifacts/questionnaire_step_1_20260301_083000.json");
    let told = poll["responses"][0]["answers"][0]["parsed_value"].as_f64().unwrap();
    assert!((told - agent["state"]["wealth"].as_f64().unwrap()).abs() < 0.06, "{poll}");
}

#[test]
fn quotes_remarks_and_a_type_left_out_change_nothing() {
    const CONFIG: &str = "seed: '7'
env_modules: [{module_type: AdvancedEnv, kwargs: {total_resources: '500', quota: '9'}}]
agents:
  - {agent_type: CommonerAgent, kwargs: {id: '4', appetite: '2.5'}, comment: hungry}
validation: [{evaluator: fair_shares, config: {max_ratio: '2'}}]";
    const STEPS: &str = "steps:
  - {type: intervene, call: AdvancedEnv__set_quota, args: {quota: '1'}}
  - {num_steps: '3', tick: '60', owner: me}
  - {questionnaire_id: q, target_agent_ids: [], questions: [{id: a, prompt: b}]}";
    let sandbox = Sandbox::new();
    let [quoted, plain] = [("quoted", "'"), ("plain", "")].map(|(out, quote)| {
        sandbox.write("config.yaml", CONFIG.replace('\'', quote));
        sandbox.write("steps.yaml", STEPS.replace('\'', quote));
        let run = sandbox.run(&[&YAML[..], &["--out", out]].concat()).exits(0);
        assert_mentions(&run.stderr, &["config.yaml:4", "`agents.0.comment`", "ignored"]);
        let pool = sandbox.json_file(&format!("{out}/env/AdvancedEnv/state/ENV_STATE.json"));
        (sandbox.agent_file(out, 4), pool)
    });
    assert_eq!(quoted, plain);
    assert_eq!(quoted.0["current_time"], "1970-01-01T00:03:00");
    let warnings =
        Steps::of(&soundstage_formats::config::Node::read(&sandbox.path("steps.yaml")).unwrap())
            .unwrap()
            .warnings;
    assert_mentions(&warnings.concat(), &["steps.yaml:3", "`owner`"]);
}

#[test]
fn a_column_of_no_type_holds_numbers_only_if_its_commas_show_it() {
    let sandbox = Sandbox::new();
    sandbox.write("people.csv", "income,friends\n\"1,250.50\",\"2,3\"\n\"2,000\",\"100,200\"\n");
    let agents = "agents: [{agent_type: CommonerAgent, profiles: people.csv}]";
    sandbox.write("config.yaml", format!("env_modules: [{{module_type: AdvancedEnv}}]\n{agents}"));
    sandbox.write("steps.yaml", "steps: [{num_steps: 1}]");
    sandbox.run(&[&YAML[..], &["--out", "run"]].concat()).exits(0);
    assert_eq!(
        [1, 2].map(|id| sandbox.agent_file("run", id)["profile"].clone()),
        [
            json!({"income": 1250.5, "friends": "2,3"}),
            json!({"income": 2000, "friends": "100,200"})
        ]
    );
}

#[test]
fn profiles_are_read_as_spreadsheets_save_them() {
    let sandbox = with_village();
    let clean = "id,name,zip,votes,from,age\n7,\"Lee, Jo\",1234,true,0.5,41\n3,42,007,false,,\n";
    let german = "id;name;zip;votes;from;age;\n7;Lee, Jo;1234;TRUE;0,5;41;\n3; 42 ;007;FALSE";
    let mut config = village(&[json!({"habbit": "post"}), json!({})]);
    config["agents"][0]["profiles"] = json!("people.csv");
    sandbox.plan_society(&config, &[steps(1)]);
    for (at, file) in [clean, german].iter().enumerate() {
        let out = at.to_string();
        sandbox.write("people.csv", file);
        assert_mentions(
            &sandbox.run_society(&out, &[]).exits(0).stderr,
            &["`habbit`", "did you mean `habit`"],
        );
        let profiles = [7, 3, 8].map(|id| sandbox.agent_file(&out, id)["profile"].clone());
        let expected = [
            json!({"habbit": "post", "id": 7, "name": "Lee, Jo", "zip": "1234", "votes": true, "from": 0.5, "age": 41}),
            json!({"habbit": "post", "id": 3, "name": "42", "zip": "007", "votes": false}),
            json!({}),
        ];
        assert_eq!(profiles, expected, "file {at}");
    }
}

#[test]
fn bad_input_is_placed_and_explained_before_anything_is_written() {
    const POOL: &str = "env_modules:\n  - module_type: AdvancedEnv\n";
    const ONE: &str = "agents:\n  - agent_type: CommonerAgent\n";
    const STEP: &str = "steps:\n  - {type: run, num_steps: 1}\n";
    let sandbox = Sandbox::new();
    sandbox.write("twice.csv", "id,appetite\n1,2\n\n1,3\n");
    sandbox.write("words.csv", "appetite\n2\nlarge\n");
    sandbox.write("open.csv", "name,appetite\n\"Ann,3\nBob,2\n");
    sandbox.write("empty.csv", "appetite\n");
    let refuses = |config: &str, steps: &str, parts: &[&str]| {
        sandbox.write("config.yaml", config);
        sandbox.write("steps.yaml", steps);
        assert_mentions(&sandbox.run(&YAML).exits(2).stderr, parts);
        assert!(!sandbox.path("runs").exists());
    };
    let configs: [(String, &[&str]); 17] = [
        (String::new(), &["config.yaml", "`env_modules` is missing"]),
        (format!("{POOL}agents: []"), &["config.yaml:3", "`agents`"]),
        (format!("{POOL}{ONE}    cont: 3"), &["config.yaml:5", "did you mean `count`"]),
        (format!("{POOL}{ONE}    count: 1e12"), &["config.yaml:5", "20000000"]),
        (format!("{POOL}{ONE}  - agent_type: Commoner"), &["config.yaml:5", "`CommonerAgent`"]),
        (format!("{POOL}{ONE}    kwargs: {{appetite: big}}"), &["config.yaml:4", "`appetite`"]),
        (format!("{POOL}{ONE}    record: [welth]"), &["config.yaml:4", "`wealth`"]),
        (
            format!("{POOL}{ONE}    agent_id: 1\n    kwargs: {{id: 2}}"),
            &["config.yaml:4", "differ"],
        ),
        (
            format!("{POOL}{ONE}    profiles: twice.csv"),
            &["twice.csv:4", "two agents have the id 1"],
        ),
        (format!("{POOL}{ONE}    profiles: words.csv"), &["words.csv:3", "`appetite`"]),
        (format!("{POOL}{ONE}    profiles: open.csv"), &["open.csv:2", "never closed"]),
        (format!("{POOL}{ONE}    profiles: empty.csv"), &["empty.csv", "no rows"]),
        (
            format!("{POOL}    kwargs: {{total: 5}}\n{ONE}"),
            &["`AdvancedEnv`", "unknown field `total`"],
        ),
        (format!("{POOL}    kwargs: {{total_resources: 0}}\n{ONE}"), &["cannot start", "above 0"]),
        (format!("{POOL}    name: ../up\n{ONE}"), &["`../up` cannot name"]),
        (
            format!("{POOL}{ONE}validation: [{{statistic: get_stock, at_least: 1}}]"),
            &["config.yaml:5", "`AdvancedEnv.get_stock`"],
        ),
        (
            format!("{POOL}{ONE}validation: [{{evaluator: fair_shares, config: {{ratio: 1}}}}]"),
            &["config.yaml:5", "`ratio`"],
        ),
    ];
    configs.iter().for_each(|(config, parts)| refuses(config, STEP, parts));

    let entries: [(&str, &[&str]); 11] = [
        ("{type: rum}", &["did you mean `run`"]),
        ("{num_steps: 1, question: Why?}", &["needs a `type`"]),
        ("{type: run, num_steps: 1, ticks: 60}", &["did you mean `tick`"]),
        ("{type: run, num_steps: 0}", &["`num_steps`"]),
        ("{type: run, num_steps: 1, tick: -1}", &["`tick`"]),
        ("{type: run, num_steps: 9000, tick: 1e9}", &["year 9999"]),
        ("{type: ask, question: Why?}", &["needs a model", "target_agent_ids"]),
        ("{type: ask, question: Why?, target_agent_ids: [2]}", &["no agent 2"]),
        ("{type: intervene, call: AdvancedEnv__set_quote}", &["`AdvancedEnv__set_quota`"]),
        ("{type: intervene, call: AdvancedEnv__set_quota, args: {quota: low}}", &["`quota`"]),
        (
            "{type: questionnaire, questionnaire_id: q, questions: [{id: a, prompt: b, response_type: choice}]}",
            &["`choices`"],
        ),
    ];
    let config = format!("{POOL}{ONE}");
    for (entry, parts) in entries {
        refuses(&config, &format!("{STEP}  - {entry}"), &[&["steps.yaml:3"], parts].concat());
    }
    refuses(&config, &format!("start_t: noon\n{STEP}"), &["steps.yaml:1", "`noon`"]);
}

#[test]
#[ignore = "installs pandas and DuckDB from PyPI"]
fn pandas_and_duckdb_read_the_replay() {
    let venv = Path::new(env!("CARGO_TARGET_TMPDIR")).join("replay");
    let python = venv.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    if !python.exists() {
        Output::of(Command::new("python3").args(["-m", "venv"]).arg(&venv)).exits(0);
    }
    let install = ["-m", "pip", "install", "--quiet", "duckdb", "pandas", "pyarrow"];
    Output::of(Command::new(&python).args(install)).exits(0);

    let page = std::fs::read_to_string(Path::new(ROOT).join("docs/guides/societies.md")).unwrap();
    let block = |language: &str| {
        page.split(&format!("\n```{language}\n")).nth(1).unwrap().split("\n```").next().unwrap()
    };
    let sandbox = Sandbox::new();
    sandbox.shell(block("sh")).exits(0);
    let checks = r#"
assert len(statistics) == 3 * 31 and str(statistics.time.min()) == "2025-01-01 08:00:00"
assert [len(pandas.read_parquet(f"runs/commons/replay/{t}")) for t in ("agents", "thoughts")] == [1000, 0]
assert len(hungry) > 0
"#;
    let mut script = Command::new(python);
    script.args(["-c", &format!("{}{checks}", block("python"))]).current_dir(sandbox.path(""));
    Output::of(&mut script).exits(0);
}
