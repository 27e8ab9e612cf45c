//! An app, an evaluator and a content check from a pack that the host has never seen.

use scripted_model::{Response, Server};
use serde_json::{Value, json};

use crate::story::{self, with};
use crate::support::{Sandbox, assert_mentions, call};

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.add_pack("unsound_pack");
    sandbox
}

fn report() -> Value {
    let args = json!({
        "title": "The printer is jammed",
        "priority": 1,
        "queue": "hardware",
        "labels": ["office", "paper"],
        "phone": "+32 12 34",
    });
    call("Helpdesk__open_ticket", args)
}

/// Such as `oracle pass`.
fn criteria(outcome: &Value) -> Vec<String> {
    let tell = |its: &Value| format!("{} {}", its["name"], its["verdict"]).replace('"', "");
    outcome["criteria"].as_array().unwrap().iter().map(tell).collect()
}

#[test]
fn arguments_are_compared_as_declared_or_else_by_a_default() {
    let sandbox = sandbox();
    let changes = [
        ("labels", json!(["paper", "office"]), "pass"),
        ("labels", json!(["paper"]), "fail"),
        ("phone", json!("321234"), "pass"),
        ("phone", json!("321235"), "fail"),
        ("note", json!("Anything"), "pass"),
        ("title", json!("the printer is JAMMED!"), "pass"),
        ("title", json!("Paper is stuck in the printer"), "undecided"),
        ("queue", json!("software"), "fail"),
        ("priority", json!(2), "fail"),
    ];
    for (name, value, verdict) in changes {
        let line = with(report(), name, value.clone());
        let outcome = sandbox.play(&["sound_by_oracle"], &[line]).pop().unwrap();
        assert_eq!(outcome["verdict"], verdict, "{name}: {value}: {outcome}");
    }
}

#[test]
fn each_judge_is_a_named_criterion() {
    let (sandbox, scenario) = (sandbox(), "sound_by_every_judge");
    let open = call("Helpdesk__open_ticket", json!({"title": "Printer"}));

    let once = story::outcome(&sandbox, scenario, &[], std::slice::from_ref(&open));
    assert_eq!(once["verdict"], "undecided");
    let expected = ["oracle pass", "reported pass", "polite undecided", "few_tickets pass"];
    assert_eq!(criteria(&once), expected);

    let twice = story::outcome(&sandbox, scenario, &["--soft", "accept"], &[open.clone(), open]);
    assert_eq!(
        criteria(&twice),
        ["oracle fail", "reported pass", "polite pass", "few_tickets fail"]
    );
}

#[test]
fn a_content_check_goes_to_the_model_and_its_answer_is_kept() {
    let (sandbox, server) = (sandbox(), Server::play([Response::chat("[[Success]]")]));
    let run = ["run", "sound_by_every_judge", "--oracle", "--export", "trace.json"];
    let model = ["--judge-model", "m", "--judge-endpoint", &server.url()];
    sandbox.run(&[&run[..], &model].concat()).exits(0);
    assert_mentions(&server.requests()[0].body, &["It insults nobody", "Printer"]);
    sandbox.run(&["judge", "trace.json"]).exits(0);
}

#[test]
fn an_evaluator_can_be_added_to_a_run_or_to_its_trace() {
    let (sandbox, strict) = (sandbox(), ["--evaluator", r#"few_tickets={"most": 0}"#]);
    assert_eq!(story::outcome(&sandbox, "sound_by_oracle", &[], &[report()])["verdict"], "pass");
    let afterwards = story::judged(&sandbox, &[&["trace.json"], &strict[..]].concat());
    assert_eq!(criteria(&afterwards), ["oracle pass", "few_tickets fail"]);

    assert_eq!(story::outcome(&sandbox, "sound_by_oracle", &strict, &[report()]), afterwards);
    assert_eq!(story::judged(&sandbox, &["trace.json"]), afterwards);
}

#[test]
fn a_judge_that_panics_is_an_error_online_and_offline() {
    let outcome = story::outcome(&sandbox(), "pack_panics", &[], &[]);
    assert_eq!(outcome["verdict"], "error");
    assert_mentions(&outcome["reasons"], &["out of toner"]);
}
