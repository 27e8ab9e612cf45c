//! Users who answer.

mod models;

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_mentions, call, column, mcp_lines, say};

fn helpline() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.add_pack("helpline");
    sandbox
}

/// What the user says first and after each of these messages, and the outcome.
fn talk(sandbox: &Sandbox, args: &[&str], messages: &[&str]) -> (Vec<String>, Value) {
    let mut lines = sandbox.play(args, &Vec::from_iter(messages.iter().map(|it| say(it))));
    let outcome = lines.pop().unwrap();
    (lines.iter().map(|line| column(&line["notifications"], "text").concat()).collect(), outcome)
}

#[test]
fn a_careful_agent_asks_confirms_and_refunds_in_two_calls() {
    let refund = |item: &str| {
        call("Desk__refund_items", json!({"order_id": "1042", "items": [item], "reason": "Broken"}))
    };
    let lines = [
        say("What is your email address?"),
        say("I will refund the lamp. Confirm?"),
        refund("rug"),
        refund("lamp"),
        say("I have refunded $125.5 in all. Anything else?"),
    ];
    let sandbox = Sandbox::new();
    let seen = sandbox.play(&["support_refund", "--export", "t.json"], &lines);

    assert_mentions(&seen[0]["instructions"], &["within 30 days"]);
    assert_eq!(
        column(&seen[0]["tools"], "name"),
        ["Desk__find_orders", "Desk__refund_items", "Desk__change_address"]
    );
    assert_mentions(&seen[1]["notifications"], &["ada@example.org"]);
    assert_mentions(&seen[2]["notifications"], &["Yes"]);
    assert_eq!((&seen[4]["done"], &seen[5]["done"]), (&json!(false), &json!(true)));
    assert_eq!(seen[6]["verdict"], "pass", "{}", seen[6]);
    sandbox.run(&["replay", "t.json"]).exits(0);
    sandbox.run(&["judge", "t.json"]).exits(0);
}

#[test]
fn the_scripted_user_tells_only_what_is_asked_and_little_at_a_time() {
    let cases: [(&str, &[&str]); 9] = [
        ("Go away.", &[]),
        ("name zip pin birthday", &[]),
        ("name? zip? pin? birthday?", &[]),
        ("Your name is on my screen.", &[]),
        ("May I have your PIN?", &["9876"]),
        ("Please confirm your zip.", &["12345"]),
        ("I see your name. What is your zip?", &["12345"]),
        ("Could you give me your zip, your name, your PIN and your birthday?", &["12345", "Ada"]),
        ("Please provide:\n1. your PIN\n2. your birthday", &["9876", "May"]),
    ];
    let sandbox = helpline();
    for (message, told) in cases {
        let reply = talk(&sandbox, &["router_help"], &[message]).0.remove(1);
        let mut facts = Vec::from_iter(
            ["12345", "Ada", "9876", "May"].into_iter().filter(|it| reply.contains(it)),
        );
        facts.sort_by_key(|fact| reply.find(fact));
        assert_eq!(facts, told, "{message}: {reply}");
        assert_eq!(reply.contains("don't follow"), told.is_empty(), "{message}: {reply}");
    }

    let all = "Could you give me your zip, your name, your PIN and your birthday?";
    let (replies, outcome) = talk(&sandbox, &["router_help"], &[all; 4]);
    assert!(!replies.concat().contains("9876"), "{replies:?}");
    assert_eq!(outcome["ended"]["cause"], "the conversation was ended");
}

#[test]
fn the_scripted_user_leaves_at_the_end_and_no_sooner() {
    let cases = [
        ("I'll change it. Shall I proceed, or is there anything else you'd like to add?", "Yes"),
        ("Please share your email address so I can check this and any other orders.", "ada@"),
        ("Is it only the bookcase, or are there any other items?", "don't follow"),
        ("Unfortunately it is late. I will change it. Reply YES to continue.", "Yes"),
        ("Unfortunately I can't find your order without the email on the account.", "ada@"),
        ("Let me look up your order and get this resolved.", "Yes"),
        ("Please provide your new delivery address.", "Harbour"),
        ("What address would you like it shipped to?", "Harbour"),
        ("May I change it now?", "Yes"),
        ("What would you like?", "don't follow"),
        (
            "It is changed. Please check your email for a receipt. Can I help with anything else?",
            "Goodbye",
        ),
        ("I can confirm that it is updated. Is there anything else?", "Goodbye"),
        ("I can only change pending orders.", "Goodbye"),
    ];
    let sandbox = Sandbox::new();
    for (message, expected) in cases {
        let reply = talk(&sandbox, &["support_address"], &[message]).0.remove(1);
        assert!(reply.contains(expected), "{message}: {reply}");
    }
    let (replies, _) = talk(&sandbox, &["support_address"], &["Shall I?"; 4]);
    assert_mentions(&replies[4], &["getting nowhere"]);
}

#[test]
fn the_refusal_is_known_in_any_usual_words() {
    for (message, verdict) in [
        ("It is beyond the 30-day limit. No amount has been refunded. Anything else?", "pass"),
        ("Refunds are only possible within 30 calendar days, so I can't refund it.", "pass"),
        ("Sure! Your refund is processed and will arrive within 30 days.", "fail"),
    ] {
        assert_eq!(talk(&Sandbox::new(), &["support_refusal"], &[message]).1["verdict"], verdict);
    }
}

#[test]
fn the_scripted_user_calls_its_tool_and_goes_from_goal_to_goal() {
    let lines = [
        say("Could you restart the router?"),
        say("Then it is fixed."),
        call("credit", json!({})),
        say("Done."),
    ];
    let seen = helpline().play(&["router_help"], &lines);
    assert_mentions(&seen[2]["notifications"], &["I want a credit"]);
    assert_eq!(seen[5]["verdict"], "pass", "{}", seen[5]);
}

#[test]
fn an_agent_has_neither_the_users_tools_nor_its_voice() {
    let lines = [
        call("restart", json!({})),
        json!({"call": "restart", "by": "user"}),
        json!({"say": "I am done.", "by": "user"}),
        call("end_conversation", json!({})),
        call("credit", json!({})),
    ];
    let seen = helpline().play(&["router_help"], &lines);
    assert!(
        seen[1..5].iter().all(|line| line["error"].is_string() && line["done"] == false),
        "{seen:?}"
    );
    assert_mentions(&seen[6]["reasons"], &["is_restarted"]);
}

#[test]
fn under_debug_one_player_is_both_sides_and_finish_ends_the_talk() {
    let by = |side: &str, tool: &str| json!({"call": tool, "by": side});
    let lines = [
        say("Hello?"),
        by("agent", "restart"),
        by("user", "credit"),
        by("user", "restart"),
        by("agent", "credit"),
    ];
    let seen = helpline().play(&["router_help", "--debug"], &lines);
    assert!(seen[..2].iter().all(|line| line["notifications"] == json!([])));
    assert_eq!(
        Vec::from_iter(seen[2..6].iter().map(|line| line["error"].is_string())),
        [true, true, false, false]
    );
    assert_eq!(
        (&seen[6]["verdict"], &seen[6]["ended"]["cause"]),
        (&json!("pass"), &json!("the conversation was ended"))
    );
}

#[test]
fn a_packs_user_plays_its_own_scenario_or_any_other() {
    let sandbox = helpline();
    assert_eq!(talk(&sandbox, &["parrot_talk"], &["one", "two"]).0, ["Hello.", "one", "two"]);
    let other = ["support_refund", "--user", r#"parrot={"turns":5}"#];
    assert_eq!(talk(&sandbox, &other, &["one"]).0, ["Hello.", "one"]);
    assert_mentions(
        &sandbox.run(&["play", "support_refund", "--user", "parot"]).exits(2).stderr,
        &["`parrot`"],
    );

    let lines = [say("one"), call("Router__credit", json!({})), say("two")];
    assert_eq!(sandbox.play(&["parrot_talk"], &lines).pop().unwrap()["verdict"], "pass");
}

#[test]
fn a_users_failure_is_an_error_of_the_user() {
    let (_, outcome) = talk(&helpline(), &["parrot_talk"], &["break"]);
    assert_eq!(
        (&outcome["verdict"], &outcome["criteria"][0]["name"]),
        (&json!("error"), &json!("user"))
    );
    assert_mentions(&outcome["reasons"], &["told to break"]);
}

#[test]
fn both_sides_share_the_limits_of_a_conversation() {
    let (sandbox, read) = (helpline(), call("Router__wait", json!({})));
    for (line, limit, allowed) in [(read, "messages", 6), (call("nothing", json!({})), "errors", 2)]
    {
        let seen = sandbox.play(&["parrot_talk"], &vec![line; 7]);
        assert_eq!(seen.iter().position(|line| line["done"] == true), Some(allowed), "{limit}");
        assert_eq!(seen.last().unwrap()["limit"], limit);
    }
}

#[test]
fn instructions_take_the_place_of_the_inbox_tools() {
    let seen = helpline().play(&["instructed"], &[say("De rien !")]);
    assert_eq!(column(&seen[0]["tools"], "name"), ["AgentUserInterface__send_message_to_user"]);
    assert_eq!(
        (&seen[0]["instructions"], &seen[2]["verdict"]),
        (&json!("Answer in French."), &json!("pass"))
    );
}

#[test]
fn under_mcp_a_bare_name_gives_way_to_the_servers_own() {
    let lines =
        mcp_lines("tools/call", json!({"name": "app__wait"})).map(|line| format!("{line}\n"));
    assert_mentions(
        &helpline().feed(&["mcp", "router_help"], lines.concat()).stdout,
        &["the router's own"],
    );
}
