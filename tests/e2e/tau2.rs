//! The tau2 suite, on a small world that is invented.

mod recorded;

use std::fs;

use scripted_model::Server;
use serde_json::{Value, json};

use crate::models::{by_step, tool_names, with_model};
use crate::support::{ROOT, Sandbox, assert_mentions, call, column, say};

const PLANE: &str = "data/domains/telecom#[data]plane|empty";

fn with_data() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.shell(&format!("cp -r '{ROOT}/tests/e2e/tau2/data' .")).exits(0);
    sandbox
}

fn unmet(sandbox: &Sandbox, args: &[&str], lines: &[Value]) -> Vec<String> {
    let outcome = sandbox.play(args, lines).pop().unwrap();
    let failed =
        outcome["criteria"].as_array().unwrap().iter().filter(|it| it["verdict"] != "pass");
    failed.map(|it| it["name"].as_str().unwrap().into()).collect()
}

#[test]
fn the_oracle_passes_the_default_split_of_each_domain_and_any_other() {
    let sandbox = with_data();
    let domains = ["retail", "airline", "telecom"].map(|name| format!("data/domains/{name}"));
    let bench =
        [&["bench", "-o", "--runs", "2", "--json"][..], &domains.each_ref().map(|it| &**it)]
            .concat();
    let report = sandbox.run(&bench).exits(0).json()["runs"][0].take();
    assert_eq!(
        (&report["overall"]["pass"], &report["overall"]["pass_hat_k"]),
        (&json!(12), &json!(1.0))
    );
    assert_eq!(column(&report["by_capability"], "capability"), ["airline", "retail", "telecom"]);

    let test = ["bench", &domains[0], "-o", "--split", "test", "--soft", "accept", "--json"];
    assert_eq!(sandbox.run(&test).exits(0).json()["runs"][0]["overall"]["pass"], 1);
    assert_eq!(
        sandbox.run(&["run", "data/domains/retail#spare", "-o", "--json"]).json()["verdict"],
        "undecided"
    );
    for near in ["data", "data/domains/retail/tasks.json"] {
        assert_mentions(&sandbox.run(&["bench", near, "-o"]).exits(2).stderr, &["own folder"]);
    }
    sandbox.run(&["bench", &domains[2], "-o", "--config", r#"{"solo":true}"#]).exits(0);
    assert_mentions(
        &sandbox.run(&["list", &domains[0], "--split", "tset"]).exits(2).stderr,
        &["`test`"],
    );
}

#[test]
fn the_rewards_keep_the_benchmarks_quirks() {
    let sandbox = with_data();
    let swap = |old: [&str; 2], new: [&str; 2]| {
        let args = json!({"order_id": "#W1", "item_ids": old, "new_item_ids": new, "payment_method_id": "gift_card_1"});
        call("modify_pending_order_items", args)
    };
    let judge = |task: &str, lines: &[Value]| {
        unmet(&sandbox, &[&format!("data/domains/{task}"), "--debug"], lines)
    };
    assert!(
        judge("retail#swap", &[swap(["k1", "k2"], ["k3", "k4"]), say("It is $18.65.")]).is_empty()
    );
    assert_eq!(
        judge("retail#swap", &[swap(["k2", "k1"], ["k4", "k3"])]),
        ["final_state", "communicate"]
    );

    let tasks: Value =
        serde_json::from_slice(&fs::read(sandbox.path("data/domains/airline/tasks.json")).unwrap())
            .unwrap();
    let steps = tasks[0]["evaluation_criteria"]["actions"].as_array().unwrap().iter();
    let mut lines =
        Vec::from_iter(steps.map(|it| call(it["name"].as_str().unwrap(), it["arguments"].clone())));
    assert!(judge("airline#book", &lines).is_empty());
    lines[1]["args"]["total_baggages"] = 2.0.into();
    assert_eq!(judge("airline#book", &lines), ["final_state"]);
    sandbox.play(&["data/domains/airline#book", "--debug", "--export", "t.json"], &lines);
    sandbox.run(&["replay", "t.json"]).exits(0);

    let prefixed = json!({"call": "retail__list_all_product_types", "by": "agent"});
    let seen = sandbox.play(&["data/domains/retail#swap", "--debug"], &[prefixed]);
    assert_mentions(&seen[1]["error"], &["no tool"]);

    assert_eq!(judge("telecom#locked", &[]), ["action"]);
    assert!(
        judge("telecom#locked", &[json!({"call": "transfer_to_human_agents", "by": "user"})])
            .is_empty()
    );
}

#[test]
fn a_solo_agent_has_both_sets_of_tools_and_must_end_with_done_in_silence() {
    let (sandbox, solo) = (with_data(), [PLANE, "--config", r#"{"solo":true}"#]);
    let refuel = call("refuel_data", json!({"customer_id": "C1", "line_id": "L1", "gb_amount": 1}));
    let mut lines = vec![call("toggle_airplane_mode", json!({})), refuel, call("done", json!({}))];
    let first = sandbox.play(&solo, &[]).remove(0);
    assert_eq!(first["tools"].as_array().unwrap().len(), 13 + 30 + 1);
    assert_mentions(&first, &["Settle the ticket.", "No data on 555"]);

    assert!(unmet(&sandbox, &solo, &lines).is_empty());
    assert_eq!(unmet(&sandbox, &solo, &lines[..2]), ["ended"]);
    lines.insert(0, say("Hello."));
    assert_eq!(unmet(&sandbox, &solo, &lines), ["calls_only"]);
}

#[test]
fn two_models_play_and_only_the_user_can_end_it_in_time() {
    let sandbox = with_data();
    let play = |agent: &Server, user: &Server| {
        let (agent, user) = (agent.url(), user.url());
        let run =
            ["run", "data/domains/retail#too_late", "--user-model", "u", "--user-endpoint", &user];
        sandbox.run(&with_model(&run, &agent)).json()
    };
    let stopping_at = |last| {
        by_step(move |step, request| {
            request.reply(if step == last { "###STOP###" } else { "Hm." }, &[])
        })
    };
    let talker = by_step(|_, request| request.reply("No.", &[]));

    let user = stopping_at(99);
    assert_eq!(play(&talker, &user)["verdict"], "pass");
    let (to_user, to_agent) = (user.requests().remove(0), talker.requests().remove(0));
    assert_mentions(
        &to_user.messages()[0],
        &["Play a customer.", "<scenario>", "cancel order #W2"],
    );
    assert_eq!(to_user.messages()[1]["content"], "Hi! How can I help you today?");
    assert_mentions(&to_agent.messages()[0], &["Only a pending order"]);
    assert_eq!(tool_names(&to_agent).len(), 16);

    let late = play(&talker, &stopping_at(100));
    assert_eq!((&late["verdict"], &late["limit"]), (&json!("fail"), &json!("messages")));
    let bungler = by_step(|_, request| request.reply("", &[("think", json!({}))]));
    let bungled = play(&bungler, &stopping_at(1));
    assert_eq!(
        (&bungled["verdict"], &bungled["limit"], &bungled["steps"]),
        (&json!("fail"), &json!("errors"), &json!(10))
    );
}

#[test]
fn without_a_user_model_nothing_is_spent() {
    let (sandbox, agent) = (with_data(), Server::play([]));
    for command in [["bench", "data/domains/retail"], ["run", "data/domains/retail#cancel"]] {
        assert_mentions(
            &sandbox.run(&with_model(&command, &agent.url())).exits(2).stderr,
            &["--user-model"],
        );
    }
    assert!(agent.requests().is_empty());
    sandbox.run(&["run", "data/domains/retail#too_late", "--agent", "noop"]).exits(0);
}

#[test]
fn check_finds_the_task_that_doing_nothing_passes_and_its_failing_step() {
    let reports = with_data().run(&["check", "data/domains/retail", "--json"]).exits(1).json();
    let found =
        reports.as_array().unwrap().iter().map(|report| column(&report["findings"], "check"));
    assert_eq!(Vec::from_iter(found), [vec![], vec![], vec!["failed_step", "noop"]]);
}

#[test]
fn a_file_of_results_is_judged_with_the_data_near_it_or_under_files() {
    let sandbox = with_data();
    let tasks: Value =
        serde_json::from_slice(&fs::read(sandbox.path("data/domains/retail/tasks.json")).unwrap())
            .unwrap();
    let messages = json!([{"role": "assistant", "content": "It costs 8.6.", "tool_calls": tasks[1]["evaluation_criteria"]["actions"]}]);
    let simulation = |trial, ending| json!({"task_id": "swap", "trial": trial, "termination_reason": ending, "messages": messages});
    let results = json!({
        "info": {"agent_info": {"implementation": "llm_agent"}, "environment_info": {"domain_name": "retail", "policy": ""}},
        "tasks": tasks,
        "simulations": [simulation(0, "user_stop"), simulation(1, "max_steps"), simulation(2, "infrastructure_error")],
    });
    sandbox.write("data/results/final/r.json", results.to_string());
    sandbox.write("away/from/it/r.json", results.to_string());

    assert_mentions(&sandbox.run(&["judge", "away/from/it/r.json"]).exits(2).stderr, &["--files"]);
    for args in [
        &["data/results"][..],
        &["away/from/it/r.json", "--files", "data"],
        &["away", "--files", "data/domains/retail"],
    ] {
        let judged = sandbox.run(&[&["judge", "--json"], args].concat()).exits(3).json();
        assert_eq!(column(&judged, "verdict"), ["pass", "fail", "error"]);
    }
}

#[test]
fn damaged_data_is_named_with_its_place() {
    let cases = [
        ("retail/tasks.json", r#"[{"id": 1}]"#, "tasks.json: at `[0].id`"),
        ("retail/db.json", "{\n\"products\": [", "line 2"),
        ("retail/db.json", "{}", "retail, airline or telecom"),
        ("retail/split_tasks.json", r#"{"base": ["typo"]}"#, "`typo`"),
        ("telecom/db.toml", "plans = 3", "db.toml"),
    ];
    for (file, text, message) in cases {
        let sandbox = with_data();
        let path = sandbox.write(&format!("data/domains/{file}"), text);
        assert_mentions(
            &sandbox.run(&["list", path.parent().unwrap().to_str().unwrap()]).exits(2).stderr,
            &[message],
        );
    }
}

#[test]
fn as_a_dropped_library_it_needs_leave_to_read_the_guidelines() {
    let (sandbox, run) = (with_data(), ["run", PLANE, "--oracle"]);
    sandbox.add_pack("tau2_pack");
    assert_mentions(&sandbox.run(&run).exits(2).stderr, &["--allow-read"]);
    sandbox.run(&[&run[..], &["--allow-read", "data/user_simulator"]].concat()).exits(0);
}
