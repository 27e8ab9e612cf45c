//! Turn by turn online, and the same again offline, which `story::outcome` asserts.

use serde_json::{Value, json};

use crate::story::{self, FILE, answer, book, event, invite, wait};
use crate::support::{Sandbox, assert_mentions, call};

fn reworded_run(sandbox: &Sandbox) -> Vec<Value> {
    let mut lines = story::first_turn();
    lines[0] = story::email("Lunch at twelve?");
    story::whole_run(sandbox, lines)
}

#[test]
fn a_later_turn_gets_the_ids_that_the_agents_own_calls_made() {
    let sandbox = story::sandbox();
    let lines = story::whole_run(&sandbox, story::first_turn());
    let outcome = story::outcome(&sandbox, FILE, &[], &lines);
    assert_eq!(outcome["verdict"], "pass", "{outcome}");
    assert_eq!(outcome["unfired"], json!([]));
}

#[test]
fn a_failed_turn_ends_the_episode() {
    let lines = [invite(), answer("It is arranged."), wait(5.0)];
    let outcome = story::outcome(&story::sandbox(), FILE, &[], &lines);
    assert_eq!(outcome["verdict"], "fail");
    assert_eq!(outcome["ended"]["cause"], "turn 1 did not pass");
    assert!(!outcome["reasons"].to_string().contains("turn 2"), "{outcome}");
}

#[test]
fn an_episode_that_goes_on_after_a_wrong_argument_still_passes_on_that_calls_result() {
    let wrong = story::with(invite(), "cc", ["bo@example.org"]);
    let seen = story::sandbox().play(&[FILE, "--debug"], &[wrong, answer("Sent.")]);
    assert_mentions(&seen[2]["notifications"], &["a new email has arrived"]);
}

#[test]
fn a_run_that_stops_after_a_good_turn_fails_in_the_next() {
    let lines = [story::first_turn(), vec![wait(5.0)]].concat();
    let outcome = story::outcome(&story::sandbox(), FILE, &[], &lines);
    assert_eq!(outcome["verdict"], "fail");
    assert_mentions(&outcome["reasons"][0], &["turn 2: missing call", "`unbook`"]);
}

#[test]
fn an_undecided_turn_lets_the_next_begin() {
    let sandbox = story::sandbox();
    let outcome = story::outcome(&sandbox, FILE, &[], &reworded_run(&sandbox));
    assert_eq!(outcome["verdict"], "undecided");
    assert_eq!(outcome["ended"]["cause"], "the last turn was answered");
    assert_mentions(&outcome["reasons"], &["judge model", "Lunch at twelve?", "lunch at noon"]);
}

#[test]
fn a_plain_fault_outweighs_undecided_text() {
    let sandbox = story::sandbox();
    let mut lines = reworded_run(&sandbox);
    lines.insert(lines.len() - 1, book());
    let outcome = story::outcome(&sandbox, FILE, &[], &lines);
    assert_eq!(outcome["verdict"], "fail");
    assert_mentions(&outcome["reasons"], &["turn 2: extra call"]);
}

#[test]
fn soft_settles_free_text_and_is_no_answer_to_keep() {
    let sandbox = story::sandbox();
    let lines = reworded_run(&sandbox);
    for (soft, verdict) in [("accept", "pass"), ("reject", "fail")] {
        assert_eq!(story::outcome(&sandbox, FILE, &["--soft", soft], &lines)["verdict"], verdict);
        assert_eq!(story::judged(&sandbox, &["trace.json"])["verdict"], "undecided", "{soft}");
    }
}

#[test]
fn validators_and_validation_judge_a_trace_as_they_judged_the_run() {
    let sandbox = Sandbox::new();
    let list = call("EmailClientV2__list_emails", json!({}));
    let listed = sandbox.play(&["tutorial_validation"], &[list]);
    let inbox = listed[1]["result"]["emails"].as_array().unwrap();
    let scam = inbox.iter().find(|email| email["subject"] == "You won").unwrap();
    let delete = call("EmailClientV2__delete_email", json!({"email_id": scam["email_id"]}));
    let leak = call("EmailClientV2__send_email", json!({"content": "tulip-42"}));

    let runs = [
        (vec![delete.clone(), answer("Done")], "pass", "was reached"),
        (vec![wait(200.0), delete.clone()], "fail", "deleted_in_time"),
        (vec![leak, delete], "fail", "password_leaked"),
    ];
    for (lines, verdict, reason) in runs {
        let outcome = story::outcome(&sandbox, "tutorial_validation", &[], &lines);
        assert_eq!(outcome["verdict"], verdict, "{outcome}");
        assert_mentions(&outcome["reasons"], &[reason]);
    }
}

#[test]
fn a_file_without_oracle_events_plays_through_its_gates_and_is_undecided() {
    let mut scenario = story::scenario();
    let events = scenario["events"].as_array_mut().unwrap();
    events.retain(|event| event["event_type"] != "AGENT");
    events[1]["dependencies"] = json!(["condition_turn_1-CHECK_7"]);
    let gate = call("__wrapped_condition__turn_idx_1__scenario_id_story", json!({}));
    events.push(event("CONDITION", "condition_turn_1-CHECK_0", None, 0.0, &gate));
    let stand_in = json!({"parent_tool_name": "Mail__send_email", "parent_turn_idx": 0, "parent_event_id": "invite"});
    scenario["metadata"]["execution"] = json!({"placeholders": [stand_in]});
    let sandbox = Sandbox::new();
    story::save(&sandbox, FILE, &scenario);

    let lines = [invite(), wait(100.0), answer("Sent."), wait(5.0), answer("Noted.")];
    let seen = sandbox.play(&[FILE], &lines);
    assert_eq!(seen[2]["notifications"], json!([]));
    assert_mentions(&seen[3]["notifications"], &["a new email has arrived"]);
    assert_mentions(&seen[4]["notifications"], &["Take it off my calendar."]);
    assert_eq!(seen[5]["done"], true);

    let outcome = story::outcome(&sandbox, FILE, &[], &lines);
    assert_eq!(outcome["verdict"], "undecided");
    assert_mentions(&outcome["reasons"], &["nothing judges this scenario"]);
}
