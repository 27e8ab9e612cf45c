//! Conversations in which models play either side.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use scripted_model::{Request, Response, Server};
use serde_json::{Value, json};

use super::{helpline, talk};
use crate::models::{by_step, step_of, tool_names, with_model};
use crate::support::{Sandbox, assert_mentions};

fn agent() -> Server {
    by_step(|step, request| match step {
        0 => request.reply("Please restart the router.", &[]),
        1 => request.reply("Now the credit.", &[("credit", json!({}))]),
        _ => request.reply("Credited.", &[]),
    })
}

fn user_reply(request: &Request) -> Response {
    match step_of(request) {
        1 => request.reply("", &[("restart", json!({}))]),
        2 => request.reply("It blinks.", &[]),
        _ => request.reply("Thanks! [END]", &[]),
    }
}

fn with_user<'a>(args: &[&'a str], url: &'a str) -> Vec<&'a str> {
    [args, &["--user-model", "customer", "--user-endpoint", url]].concat()
}

#[test]
fn a_model_plays_the_persona_and_each_side_sees_only_its_own() {
    for provider in ["openai", "anthropic"] {
        let (sandbox, agent, user) = (helpline(), agent(), Server::with(user_reply));
        let (agent_url, user_url) = (agent.url(), user.url());
        let run =
            ["run", "router_help", "--export", "t.json", "--price", "1,1", "--user-price", "10,10"];
        let mut args = with_user(&with_model(&run, &agent_url), &user_url);
        args.extend(["--user-provider", provider, "--user-temperature", "0"]);
        let outcome = sandbox.run(&args).exits(0).json();

        assert_eq!(outcome["tokens"], json!({"input_tokens": 300, "output_tokens": 30}));
        assert_eq!(outcome["user_tokens"], json!({"input_tokens": 300, "output_tokens": 30}));
        assert_eq!((&outcome["cost"], &outcome["user_cost"]), (&json!(0.00033), &json!(0.0033)));
        let [to_agent, to_user] = [&agent, &user].map(|server| server.requests().pop().unwrap());
        assert_eq!(tool_names(&to_agent), ["credit", "wait"]);
        assert_eq!(to_user.body["temperature"], 0.0);
        assert_mentions(&to_user.body, &["9876", "The lights blink.", "Credited."]);
        for (request, secret) in
            [(&to_agent, "9876"), (&to_agent, "lights"), (&to_user, "Now the credit")]
        {
            assert!(!request.body.to_string().contains(secret), "{secret}");
        }

        drop((agent, user));
        sandbox.run(&["replay", "t.json"]).exits(0);
        sandbox.run(&["judge", "t.json"]).exits(0);
    }
}

#[test]
fn an_experiments_report_has_the_users_tokens() {
    let (sandbox, agent, user) = (helpline(), agent(), Server::with(user_reply));
    let (agent_url, user_url) = (agent.url(), user.url());
    let run = format!("{{user_model: customer, user_endpoint: '{user_url}'}}");
    sandbox.write("help.yaml", format!("factory_id: router_help\nrun: {run}\n"));
    let args = ["experiment", "run", "help.yaml", "--model", "scripted", "--endpoint", &agent_url];
    let printed = sandbox.run(&args).exits(0).stdout;
    let is_its = |line: &str| line.split_whitespace().eq(["user_tokens", "1", "trial", "330"]);
    assert!(printed.lines().any(is_its), "{printed}");
}

#[test]
fn a_policy_is_the_agents_whole_prompt_unless_the_run_adds_its_own() {
    for (flags, start) in
        [(&[][..], "You work at"), (&["--system-prompt", "Be brief."], "Be brief.\n\nYou work at")]
    {
        let agent = by_step(|_, request| request.reply("Not after 30 days. Goodbye.", &[]));
        let (run, url) = ([&["run", "support_refusal"], flags].concat(), agent.url());
        Sandbox::new().run(&with_model(&run, &url)).exits(0);
        let messages = agent.requests()[0].messages().to_vec();
        let system = messages[0]["content"].as_str().unwrap();
        assert!(system.starts_with(start) && system.ends_with("its total."), "{system}");
        assert_eq!(messages[1]["content"], "I don't like my armchair any more. I want a refund.");
    }
}

#[test]
fn a_resumed_run_asks_neither_model_twice_and_reports_the_user_apart() {
    let is_down = Arc::new(AtomicBool::new(true));
    let down = is_down.clone();
    let user =
        Server::with(move |request| match step_of(request) == 3 && down.load(Ordering::SeqCst) {
            true => Response::new(400, "out of order"),
            false => user_reply(request),
        });
    let (sandbox, agent) = (helpline(), agent());
    let (agent_url, user_url) = (agent.url(), user.url());
    let bench = ["bench", "router_help", "--out", "run", "--resume", "--user-price", "10,10"];
    let args = with_user(&with_model(&bench, &agent_url), &user_url);
    assert_mentions(&sandbox.run(&args).exits(3).stderr, &["user: the model failed"]);

    is_down.store(false, Ordering::SeqCst);
    let overall = sandbox.run(&args).exits(0).json()["runs"][0]["overall"].take();
    assert_eq!((agent.requests().len(), user.requests().len()), (3, 4));
    assert_eq!((&overall["user_cost"]["total"], &overall["cost"]), (&json!(0.0033), &Value::Null));
    assert_mentions(
        &sandbox.run(&["report", "run"]).stdout,
        &["user model customer", "took 300 tokens in"],
    );

    let other =
        Vec::from_iter(args.iter().map(|it| if *it == "customer" { "another" } else { it }));
    assert_mentions(&sandbox.run(&other).exits(2).stderr, &["paid for again", "user"]);
}

#[test]
fn a_budget_counts_the_user_too() {
    let (sandbox, agent, user) = (helpline(), agent(), Server::with(user_reply));
    let (agent_url, user_url) = (agent.url(), user.url());
    let run = ["run", "router_help", "--price", "0,0", "--max-cost", "0.001"];
    let mut args = with_user(&with_model(&run, &agent_url), &user_url);
    assert_mentions(&sandbox.run(&args).exits(2).stderr, &["--user-price"]);
    args.extend(["--user-price", "10,10"]);
    assert_mentions(&sandbox.run(&args).exits(3).stdout, &["--max-cost"]);
    assert_eq!((user.requests().len(), agent.requests().len()), (1, 1));
}

#[test]
fn a_users_model_that_says_nothing_is_an_error() {
    let user = Server::with(|request| request.reply("", &[]));
    let (_, outcome) = talk(&helpline(), &with_user(&["router_help"], &user.url()), &["Hello."]);
    assert_eq!((&outcome["verdict"], user.requests().len()), (&json!("error"), 3));
}

#[test]
#[ignore = "needs a model server; see docs/internals/testing.md"]
fn a_real_model_plays_the_customer() {
    let Ok(url) = std::env::var("SOUNDSTAGE_TEST_ENDPOINT") else {
        return writeln!(std::io::stderr(), "skipped: SOUNDSTAGE_TEST_ENDPOINT is not set")
            .unwrap();
    };
    let play = ["support_refusal", "--user-temperature", "0", "--user-model-arg", "max_tokens=200"];
    let said = ["What is your email?", "I cannot refund it after 30 days."];
    let (replies, outcome) = talk(&Sandbox::new(), &with_user(&play, &url), &said);
    assert_mentions(&replies.concat(), &["ada@example.org"]);
    assert_eq!(outcome["verdict"], "pass");
    assert!(outcome["user_tokens"]["output_tokens"].as_u64() > Some(0));
}
