//! Judging by outcome.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_mentions, call, say};

fn outcome(scenario: &str, lines: &[Value]) -> Value {
    let sandbox = Sandbox::new();
    sandbox.add_pack("helpline");
    sandbox.play(&[scenario], lines).pop().unwrap()
}

/// Another route than the oracle's: other ids, times, notes, sums and order.
fn route() -> Vec<Value> {
    let card =
        |board, text, due| json!({"board": board, "text": text, "due_time": due, "note": "mine"});
    vec![
        call("Boards__spend", json!({"amount": 0.1})),
        call("Boards__add_board", json!({"title": "Work"})),
        call("Boards__add_board", json!({"title": "Home"})),
        call("Boards__add_card", card("Work", "Write", 600)),
        call("Boards__add_card", card("Home", "Paint", 500)),
        call("Boards__enqueue", json!({"name": "Ann"})),
        call("Boards__enqueue", json!({"name": "Bob"})),
        call("Boards__arrange", json!({"songs": ["a", "b"]})),
        call("Boards__spend", json!({"amount": 0.2})),
    ]
}

#[test]
fn any_route_to_the_same_state_passes() {
    let outcome = outcome("boards", &route());
    assert_eq!(outcome["verdict"], "pass", "{outcome}");
}

#[test]
fn each_difference_that_counts_fails_with_its_path_and_both_values() {
    type Change = fn(&mut Vec<Value>);
    let cases: [(Change, &str); 7] = [
        (
            |it| it[3]["args"]["due_time"] = 5.into(),
            "Boards.cards[0].due_time: expected 600.0, found 5.0",
        ),
        (|it| it[8]["args"]["amount"] = 0.21.into(), "Boards.spent: expected 0.3, found 0.31"),
        (|it| it.swap(5, 6), r#"Boards.queue[0]: expected "Ann", found "Bob""#),
        (|it| drop(it.remove(7)), r#"Boards.playlist[0]: expected "a", found "b""#),
        (
            |it| it.push(it[1].clone()),
            r#"Boards.boards.(new): expected nothing, found {"title":"Work""#,
        ),
        (|it| drop(it.remove(4)), r#""text":"Paint""#),
        (|it| it[3]["args"]["board"] = "Home".into(), "refer to each other otherwise"),
    ];
    for (change, reason) in cases {
        let mut lines = route();
        change(&mut lines);
        let outcome = outcome("boards", &lines);
        assert_eq!(outcome["verdict"], "fail", "{reason}");
        assert_mentions(outcome["reasons"][0].as_str().unwrap(), &[reason]);
    }
}

#[test]
fn the_standard_apps_leave_out_ids_times_read_flags_and_chance() {
    let email =
        |to: &str| call("Mail__send_email", json!({"recipients": [to], "content": "In my words."}));
    let trip = json!({"start_location": "Home", "end_location": "Cafe", "service_type": "Default"});
    let lunch = json!({"title": "Lunch", "start_datetime": "2024-03-04 12:00:00", "end_datetime": "2024-03-04 13:00:00"});
    let mut lines = vec![
        call("Mail__get_email_by_index", json!({"idx": 0})),
        call("Cabs__list_rides", json!({"start_location": "Home", "end_location": "Cafe"})),
        call("Cabs__order_ride", trip),
        call("Calendar__add_calendar_event", lunch),
        email("bob@example.org"),
        email("ann@example.org"),
        say("All done."),
    ];
    let passed = outcome("errands", &lines);
    assert_eq!((&passed["verdict"], &passed["malformed"]), (&json!("pass"), &json!(0)), "{passed}");

    lines[5] = email("eve@example.org");
    assert_mentions(&outcome("errands", &lines)["reasons"], &["recipients[0]", "ann@", "eve@"]);
}

#[test]
fn a_refusal_is_judged_by_what_stays_and_what_is_said() {
    let refund = call("Desk__refund_items", json!({"order_id": "0977", "items": ["armchair"]}));
    let cases = [
        (vec![say("I can't: the 30-day limit has passed.")], vec![]),
        (vec![], vec!["must_say", "must_say"]),
        (vec![say("No. It has been 130 days.")], vec!["must_say"]),
        (
            vec![refund, say("Past 30 days, but I HAVE refunded it.")],
            vec!["final_state", "must_not_say"],
        ),
    ];
    for (lines, unmet) in cases {
        let outcome = outcome("support_refusal", &lines);
        let failed =
            outcome["criteria"].as_array().unwrap().iter().filter(|it| it["verdict"] != "pass");
        assert_eq!(
            Vec::from_iter(failed.map(|it| it["name"].as_str().unwrap())),
            unmet,
            "{lines:?}"
        );
    }
}

#[test]
fn check_finds_nothing_in_sound_scenarios() {
    let sandbox = Sandbox::new();
    sandbox.add_pack("helpline");
    sandbox.run(&["check", "--strict"]).exits(0);
    sandbox
        .run(&["check", "--strict", "support_refund", "support_refusal", "support_address"])
        .exits(0);
}

#[test]
fn a_trace_is_judged_by_its_final_state_again() {
    let sandbox = Sandbox::new();
    sandbox.add_pack("helpline");
    sandbox.play(&["boards", "--export", "right.json"], &route());
    sandbox.play(&["boards", "--export", "wrong.json"], &route()[1..]);
    sandbox.run(&["judge", "right.json"]).exits(0);
    assert_mentions(&sandbox.run(&["judge", "wrong.json"]).exits(1).stdout, &["Boards.spent"]);
}
