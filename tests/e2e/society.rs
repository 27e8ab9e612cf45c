//! Societies, from their files to their plots.

mod faults;
mod files;
mod models;
mod resume;

use std::fs;

use serde_json::{Value, json};

use crate::support::{Output, Sandbox, assert_mentions, column};

const RUN: [&str; 7] =
    ["society", "run", "--json", "--config", "config.json", "--steps", "steps.json"];

fn with_village() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.add_pack("village");
    sandbox
}

/// A square with a villager for each profile.
fn village(profiles: &[Value]) -> Value {
    let agents = profiles.iter().map(|kwargs| json!({"agent_type": "Villager", "kwargs": kwargs}));
    json!({"env_modules": [{"module_type": "Square"}], "agents": agents.collect::<Vec<_>>()})
}

fn steps(count: u64) -> Value {
    json!({"type": "run", "num_steps": count})
}

impl Sandbox {
    fn plan_society(&self, config: &Value, entries: &[Value]) {
        self.write("config.json", format!("{config:#}"));
        self.write("steps.json", format!("{:#}", json!({"steps": entries})));
    }

    fn run_society(&self, out: &str, flags: &[&str]) -> Output {
        self.run(&[&RUN[..], &["--out", out], flags].concat())
    }

    fn text(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    fn json_file(&self, path: &str) -> Value {
        serde_json::from_str(&self.text(path)).unwrap()
    }

    fn agent_file(&self, run: &str, id: u64) -> Value {
        self.json_file(&format!("{run}/agents/agent_{id:04}/AGENT.json"))
    }

    fn notices(&self, run: &str) -> Vec<String> {
        let state = self.json_file(&format!("{run}/env/Square/state/ENV_STATE.json"));
        serde_json::from_value(state["notices"].clone()).unwrap()
    }

    fn outcome(&self, run: &str) -> Value {
        self.run(&["society", "show", run, "--json"]).exits(0).json()
    }

    fn statistics(&self, run: &str) -> Value {
        self.run(&["report", run, "--json"]).exits(0).json()["runs"][0]["statistics"].take()
    }

    fn history(&self, run: &str, id: u64) -> Value {
        self.run(&["society", "show", run, "--history", "--agent", &id.to_string()]).exits(0).json()
    }
}

#[test]
fn the_examples_behave_alike_built_in_and_as_a_library() {
    let sandbox = Sandbox::new();
    let config = json!({
        "env_modules": [
            {"module_type": "SimpleEnv", "kwargs": {"initial_value": 7}},
            {"module_type": "AdvancedEnv", "kwargs": {"total_resources": 100, "regeneration_rate": 0.01}},
        ],
        "agents": [
            {"agent_type": "SimpleAgent", "kwargs": {"name": "Ada"}},
            {"agent_type": "AdvancedAgent", "record": ["mood"]},
            {"agent_type": "CommonerAgent", "count": 2, "kwargs": {"appetite": 4}},
        ],
    });
    sandbox.plan_society(&config, &[steps(20)]);
    let outcome = sandbox.run_society("built-in", &[]).exits(0).json();
    assert_eq!((&outcome["verdict"], &outcome["finished"]), (&Value::Null, &json!(true)));
    assert_eq!(outcome["statistics"]["SimpleEnv.get_count"], 7.0);

    let history = |id| sandbox.history("built-in", id);
    assert_mentions(
        &history(1)["acts"][0]["said"],
        &["Ada sees", "SimpleEnv__get_counter", "agent_id"],
    );
    let moods = history(2)["state"].clone();
    let mut moods = column(&moods, "value");
    moods.dedup();
    assert_eq!(moods, [r#""calm""#, r#""happy""#, r#""calm""#, r#""dejected""#]);
    let pool = sandbox.json_file("built-in/env/AdvancedEnv/state/ENV_STATE.json");
    assert_eq!(
        pool["accounts"]["3"]["consumed"],
        sandbox.agent_file("built-in", 3)["state"]["wealth"]
    );

    sandbox.add_pack("society_pack");
    sandbox.run_society("library", &["--no-builtin"]).exits(0);
    assert_eq!(
        sandbox.text("library/checkpoints/latest.jsonl"),
        sandbox.text("built-in/checkpoints/latest.jsonl")
    );
}

#[test]
fn the_seed_decides_order_and_chance() {
    let sandbox = with_village();
    sandbox.plan_society(&village(&vec![json!({}); 12]), &[steps(2)]);
    let [first, again, other] = [("a", "1"), ("b", "1"), ("c", "2")].map(|(out, seed)| {
        sandbox.run_society(out, &["--seed", seed]).exits(0);
        sandbox.notices(out)
    });
    assert_eq!(first, again);

    let orders = |notices: &[String]| {
        let ids: Vec<u64> =
            notices.iter().filter_map(|it| it.split_once(':')?.0.parse().ok()).collect();
        ids.chunks(12).map(Vec::from).collect::<Vec<_>>()
    };
    let (first, other) = (orders(&first), orders(&other));
    assert!(first[0] != first[1] && first[0] != other[0], "{first:?} {other:?}");
    for mut order in first {
        order.sort();
        assert_eq!(order, Vec::from_iter(1..=12));
    }
    let born = |id| sandbox.agent_file("a", id)["state"]["born"].as_i64().unwrap();
    assert!((2..=12).any(|id| born(id) != born(1)));
}

#[test]
fn a_branch_shares_the_past_and_has_its_own_future_and_verdict() {
    let sandbox = Sandbox::new();
    let config = json!({
        "env_modules": [{"module_type": "AdvancedEnv", "kwargs": {"regeneration_rate": 0.02}}],
        "agents": [{"agent_type": "CommonerAgent", "count": 20, "kwargs": {"appetite": 3}, "record": ["wealth"]}],
        "validation": [{"statistic": "AdvancedEnv.get_stock", "at_least": 300}, {"evaluator": "fair_shares"}],
    });
    sandbox.plan_society(&config, &[steps(10), steps(30)]);
    let outcome = sandbox.run_society("base", &[]).exits(1).json();
    assert_eq!(column(&outcome["criteria"], "verdict"), ["fail", "pass"]);
    assert_eq!(outcome["checkpoints"], json!([0, 10, 40]));

    let branch = |out, at, entries: &[Value]| {
        sandbox.write("later.json", json!({"steps": entries}).to_string());
        sandbox.run(&[
            "society",
            "run",
            "--from",
            "base",
            "--at",
            at,
            "--steps",
            "later.json",
            "--out",
            out,
        ])
    };
    let quota =
        json!({"type": "intervene", "call": "AdvancedEnv__set_quota", "args": {"quota": 1}});
    assert_mentions(
        &branch("quota", "10", &[quota, steps(30)]).exits(0).stdout,
        &["PASS", "a branch of base"],
    );
    branch("same", "10", &[steps(30)]).exits(1);
    assert_mentions(
        &branch("none", "11", &[steps(1)]).exits(2).stderr,
        &["step 11", "[0, 10, 40]"],
    );

    let [base, quota, same] = ["base", "quota", "same"].map(|run| sandbox.statistics(run));
    assert_eq!(base, same);
    let [base, quota] =
        [&base, &quota].map(|statistics| statistics["AdvancedEnv.get_stock"].as_array().unwrap());
    assert_eq!((base.len(), &base[..=10]), (41, &quota[..=10]));
    assert!(base[11]["value"].as_f64() < quota[11]["value"].as_f64());

    let report = sandbox.run(&["report", "base", "quota"]).exits(0).stdout;
    assert_mentions(&report, &["quota against base at step 40", "CommonerAgent.wealth", "FAIL"]);
    let plot = sandbox.text("quota/plots/compared/AdvancedEnv.get_stock.svg");
    assert_eq!(plot.matches("<polyline").count(), 2);
    let report = sandbox.run(&["report", "base", "quota", "--out", "both", "--json"]).exits(0);
    assert_eq!(report.json()["kind"], "society");
    assert_eq!(sandbox.text("both/plots/AdvancedEnv.get_stock.svg"), plot);
    let taken = sandbox.run(&["bench", "tutorial_app", "--oracle", "--out", "base", "--resume"]);
    assert_mentions(&taken.exits(2).stderr, &["a run of `society`, not of `bench`"]);
    let csv = sandbox.run(&["report", "base", "--format", "csv"]).exits(0).stdout;
    assert_mentions(
        &csv,
        &["folder,statistic,step,time,value\n", "\nbase,AdvancedEnv.get_stock,0,0,1000\n"],
    );

    let wealth = |at| {
        sandbox.run(&["society", "show", "base", "--agent", "5", "--at", at]).json()["state"]["wealth"].as_f64()
    };
    assert!(wealth("0") == Some(0.0) && wealth("10") < wealth("40"));
}

#[test]
fn the_workspace_is_named_by_a_flag_or_the_environment_or_a_dotenv_file() {
    let sandbox = Sandbox::new();
    let pack = sandbox.add_pack("village");
    let name = pack.file_name().unwrap().display();
    for folder in ["work/custom/agents", "other/custom/agents/examples"] {
        sandbox.write(&format!("{folder}/{name}"), fs::read(&pack).unwrap());
    }
    fs::remove_file(&pack).unwrap();
    let finds = |variable: &str, flags: &[&str]| {
        let mut list = sandbox.command(&["list", "resident", "--no-builtin"]);
        Output::of(list.args(flags).env("WORKSPACE_PATH", variable))
            .exits(0)
            .stdout
            .contains("Villager")
    };
    assert!(!finds("", &[]) && finds("work", &[]) && finds("other", &["--workspace", "work"]));
    sandbox.write(".env", "\u{feff}WORKSPACE_PATH=work\r\n");
    assert!(finds("", &[]) && !finds("other", &[]));
}
