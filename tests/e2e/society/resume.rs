//! A run that is killed ends as one that is not.

use std::process::{Child, Stdio};
use std::time::Duration;
use std::{fs, io, thread};

use serde_json::json;

use super::{RUN, steps, village, with_village};
use crate::support::{Sandbox, assert_mentions};

pub fn start(sandbox: &Sandbox, out: &str, flags: &[&str]) -> Child {
    let mut command = sandbox.command(&[&RUN[..], &["--resume", "--out", out], flags].concat());
    command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
}

pub fn kill(mut child: Child) {
    child.kill().unwrap();
    child.wait_with_output().unwrap();
}

fn wait_for(sandbox: &Sandbox, child: &mut Child, file: &str) {
    while !sandbox.path(file).exists() {
        if child.try_wait().unwrap().is_some() && !sandbox.path(file).exists() {
            panic!("no {file}: {}", io::read_to_string(child.stderr.take().unwrap()).unwrap());
        }
        thread::sleep(Duration::from_millis(2));
    }
}

pub fn assert_alike(sandbox: &Sandbox, runs: [&str; 2], agents: &[u64]) {
    let [one, other] = runs.map(|run| {
        let histories: Vec<_> = agents.iter().map(|id| sandbox.history(run, *id)).collect();
        let state = sandbox.text(&format!("{run}/checkpoints/latest.jsonl"));
        (state, sandbox.statistics(run), histories, sandbox.outcome(run)["checkpoints"].take())
    });
    assert!(one.0 == other.0, "the last checkpoints differ");
    assert_eq!((one.1, one.2, one.3), (other.1, other.2, other.3));
}

#[test]
fn a_commons_of_ten_thousand_runs_with_no_key_is_killed_resumes_and_is_plotted() {
    let sandbox = Sandbox::new();
    let rows: String = (0..1000).map(|n| format!("Villager {n},{}\n", n % 5)).collect();
    sandbox.write("people.csv", format!("name,appetite\n{rows}"));
    let config = json!({
        "env_modules": [{"module_type": "AdvancedEnv", "kwargs": {"total_resources": 60_000, "regeneration_rate": 0.05}}],
        "agents": [
            {"agent_type": "CommonerAgent", "count": 6000, "kwargs": {"appetite": 2}},
            {"agent_type": "CommonerAgent", "count": 2000, "kwargs": {"restraint": 0.5}},
            {"agent_type": "CommonerAgent", "profiles": "people.csv"},
            {"agent_type": "AdvancedAgent", "count": 900, "record": ["mood"]},
            {"agent_type": "SimpleAgent", "count": 100},
        ],
    });
    sandbox.plan_society(&config, &[steps(1), steps(5)]);

    let mut child = start(&sandbox, "broken", &[]);
    wait_for(&sandbox, &mut child, "broken/checkpoints/step-000001.jsonl");
    kill(child);
    let so_far = sandbox.run(&["report", "broken", "--json"]).exits(0).json();
    assert_eq!(so_far["runs"][0]["outcome"]["finished"], false);

    let resumed =
        sandbox.run(&["society", "run", "--out", "broken", "--resume", "--json"]).exits(0);
    assert!(!resumed.stderr.contains("from step 0"), "{}", resumed.stderr);
    assert_eq!((&resumed.json()["agents"], &resumed.json()["steps"]), (&json!(10_000), &json!(6)));
    sandbox.run_society("unbroken", &[]).exits(0);
    assert_alike(&sandbox, ["broken", "unbroken"], &[9001]);

    let report = sandbox.run(&["report", "broken", "--json"]).exits(0).json();
    let stock = &report["runs"][0]["statistics"]["AdvancedEnv.get_stock"];
    assert!(
        stock[0]["value"] == 60_000.0 && stock[6]["value"].as_f64() < Some(10_000.0),
        "{stock}"
    );
    assert_mentions(
        &sandbox.text("broken/plots/AdvancedEnv.get_stock.svg"),
        &["<polyline", "get_stock"],
    );
    assert!(!sandbox.path("broken/agents").exists());
    let agent = sandbox.run(&["society", "show", "broken", "--agent", "8004"]).exits(0).json();
    assert_eq!((&agent["name"], &agent["state"]["appetite"]), (&json!("Villager 3"), &json!(3.0)));
}

#[test]
fn kills_at_random_moments_lose_no_alarm_no_scheduled_call_and_no_chance() {
    let (sandbox, mut random) = (with_village(), fastrand::Rng::with_seed(8));
    let proclaim =
        json!({"type": "intervene", "call": "Square__proclaim", "args": {"text": "Hear!"}});
    sandbox.plan_society(&village(&vec![json!({}); 5]), &[steps(13), proclaim, steps(27)]);
    let flags = ["--checkpoint-every", "2"];
    sandbox.run_society("unbroken", &flags).exits(0);
    assert_mentions(&sandbox.notices("unbroken").join("\n"), &["Hear!", "bell at", "echo after"]);

    let landmarks =
        [0, 4, 12, 13, 22, 30, 40].map(|step| format!("checkpoints/step-{step:06}.jsonl"));
    for file in ["soundstage.lock".into(), "manifest.json".into()].iter().chain(&landmarks) {
        let mut child = start(&sandbox, "broken", &flags);
        wait_for(&sandbox, &mut child, &format!("broken/{file}"));
        thread::sleep(Duration::from_micros(random.u64(0..8000)));
        kill(child);
    }
    sandbox.run_society("broken", &[&flags[..], &["--resume"]].concat()).exits(0);
    assert_alike(&sandbox, ["broken", "unbroken"], &[1, 5]);
}

#[test]
fn a_run_can_be_lengthened_but_not_rewritten() {
    let (sandbox, config) = (with_village(), village(&[json!({}), json!({})]));
    sandbox.plan_society(&config, &[steps(3)]);
    sandbox.run_society("run", &[]).exits(0);
    let refuses = |flags: &[&str], parts: &[&str]| {
        assert_mentions(&sandbox.run_society("run", flags).exits(2).stderr, parts);
        assert_eq!(sandbox.outcome("run")["finished"], true);
    };
    refuses(&[], &["not empty", "--resume"]);
    refuses(&["--resume", "--seed", "9"], &["another seed", "--from"]);
    sandbox.plan_society(&config, &[steps(4)]);
    refuses(&["--resume"], &["steps that it has begun"]);
    sandbox.plan_society(&village(&[json!({})]), &[steps(3)]);
    refuses(&["--resume"], &["another config"]);

    sandbox.plan_society(&config, &[steps(3), steps(4)]);
    sandbox.run_society("run", &["--resume"]).exits(0);
    let run = soundstage_runs::store::Run::open(sandbox.path("run")).unwrap();
    assert_eq!(Vec::from_iter(run.episodes().map(|(_, row)| row.unwrap().steps)), [7]);
    sandbox.run_society("whole", &[]).exits(0);
    assert_alike(&sandbox, ["run", "whole"], &[1, 2]);

    let checkpoint = sandbox.text("run/checkpoints/latest.jsonl");
    let damages = [
        (checkpoint[..checkpoint.len() - 20].to_owned(), "damaged"),
        (checkpoint.replacen(r#""format":1"#, r#""format":99"#, 1), "upgrade soundstage"),
    ];
    for (text, complaint) in damages {
        fs::remove_file(sandbox.path("run/checkpoints/latest.jsonl")).unwrap();
        sandbox.write("run/checkpoints/latest.jsonl", text);
        let output = sandbox.run_society("run", &["--resume"]).exits(2);
        assert_mentions(&output.stderr, &["latest.jsonl", complaint]);
    }
}
