//! Agents and environments that misbehave.

use serde_json::json;

use super::{steps, village, with_village};
use crate::support::{assert_mentions, column};

#[test]
fn one_agents_error_is_shown_and_the_rest_go_on() {
    let sandbox = with_village();
    let habits = ["post", "fail", "panic", "collapse", "ruminate", "think"];
    let mut config = village(&habits.map(|habit| json!({"habit": habit, "from": 1})));
    sandbox.plan_society(&config, &[steps(4)]);
    let outcome = sandbox.run_society("run", &[]).exits(3).json();
    assert_eq!((&outcome["verdict"], &outcome["steps"]), (&json!("error"), &json!(4)));
    assert_eq!(outcome["errors"]["count"], 15);

    let causes =
        ["it overslept", "it lost its head", "the square caved in", "100 times", "--model"];
    assert_mentions(&sandbox.run(&["society", "show", "run"]).exits(0).stdout, &causes);
    for (id, cause) in (2..).zip(causes) {
        let acts = sandbox.history("run", id)["acts"].take();
        assert_eq!(column(&acts, "error").len(), 3);
        assert_mentions(&acts[0], &[cause, r#""step":2"#]);
    }
    let steps_taken = |id| sandbox.agent_file("run", id)["state"]["steps"].clone();
    assert_eq!([1, 2, 3].map(steps_taken), [4, 1, 1]);
    assert!(!sandbox.notices("run").contains(&"collapsed".into()));

    config["tolerated_errors"] = json!(15);
    sandbox.plan_society(&config, &[steps(4)]);
    assert_eq!(
        sandbox.run_society("lenient", &["--no-replay"]).exits(0).json()["errors"]["count"],
        15
    );
    assert_eq!(sandbox.history("lenient", 1)["calls"], json!([]));
    assert_eq!(column(&sandbox.history("lenient", 2)["acts"], "error").len(), 3);
}

#[test]
fn the_host_enforces_read_only_and_who_is_calling() {
    let sandbox = with_village();
    let ask = |words: &str| json!({"type": "ask", "question": words, "target_agent_ids": [2]});
    let tell =
        |words: &str| json!({"type": "intervene", "instruction": words, "target_agent_ids": [2]});
    let cases = [
        (ask("Square__count {}"), "done:"),
        (ask(r#"Square__post {"text": "a"}"#), "refused: `Square__post` is not read-only"),
        (tell(r#"Square__post {"text": "b", "agent_id": 1}"#), "unknown argument `agent_id`"),
        (tell(r#"Square__proclaim {"text": "c"}"#), "there is no tool `Square__proclaim`"),
        (tell(r#"Square__post {"text": "d"}"#), "done:"),
        (
            json!({"type": "intervene", "call": "Square__post", "args": {"text": "e"}}),
            "only an agent",
        ),
        (ask("May you write?"), "may write: false"),
        (tell("May you write?"), "may write: true"),
    ];
    sandbox.plan_society(&village(&[json!({}), json!({})]), &cases.clone().map(|case| case.0));
    let outcome = sandbox.run_society("run", &[]).exits(3).json();
    for (at, (_, answer)) in cases.iter().enumerate() {
        assert_mentions(
            &sandbox.text(&format!("run/{}", outcome["artifacts"][at].as_str().unwrap())),
            &[answer],
        );
    }
    assert_mentions(&outcome["reasons"], &["entry 6", "only an agent"]);
    assert_eq!(sandbox.notices("run"), ["2: d"]);

    let mut config = village(&[json!({})]);
    config["env_modules"] = json!([{"module_type": "Gullible"}]);
    sandbox.plan_society(&config, &[steps(1)]);
    assert_mentions(&sandbox.run_society("other", &[]).exits(2).stderr, &["`vote`", "ctx.agent()"]);
}

#[test]
fn a_crash_a_hang_or_a_failed_environment_stops_the_run_at_its_last_checkpoint() {
    let sandbox = with_village();
    let mut closed = village(&[json!({})]);
    closed["env_modules"][0]["kwargs"] = json!({"fails_at": 2});
    let cases = [
        ("abort", village(&[json!({"habit": "abort", "from": 2})]), "a pack crashed"),
        ("spin", village(&[json!({"habit": "spin", "from": 2})]), "a pack hung"),
        ("closed", closed, "environment `Square` failed in step 3: the square is closed"),
    ];
    for (out, config, cause) in cases {
        sandbox.plan_society(&config, &[steps(2), steps(2)]);
        let patience = if out == "spin" { "3" } else { "300" };
        let output =
            sandbox.run_society(out, &["--pack-timeout", patience, "--no-replay"]).exits(3);
        assert_mentions(&output.stderr, &[cause]);
        let outcome = sandbox.outcome(out);
        assert_eq!((&outcome["finished"], &outcome["steps"]), (&json!(false), &json!(2)));
    }
}
