//! A failure says what was wrong, and nothing else.

use serde_json::{Value, json};

use crate::story::{self, FILE, answer, book, email, invite, remind, wait, with};
use crate::support::{assert_mentions, call};

#[track_caller]
fn assert_only_reason(mut lines: Vec<Value>, parts: &[&str]) {
    lines.push(answer("It is arranged."));
    let outcome = story::outcome(&story::sandbox(), FILE, &[], &lines);
    assert_eq!(outcome["verdict"], "fail");
    let [reason] = &outcome["reasons"].as_array().unwrap()[..] else { panic!("{outcome}") };
    assert_mentions(reason.as_str().unwrap(), parts);
}

#[test]
fn a_missing_call_is_named() {
    let parts = ["turn 1: missing call Mail__send_email(", "See you soon.", "`remind`"];
    assert_only_reason(vec![invite(), book()], &parts);
}

#[test]
fn an_extra_call_is_named() {
    let stray = call("Files__mkdir", json!({"path": "/junk"}));
    let lines = vec![invite(), book(), wait(60.0), remind(), stray];
    assert_only_reason(lines, &[r#"extra call Files__mkdir(path: "/junk") at +63s"#]);
}

#[test]
fn a_wrong_argument_is_shown_with_both_values() {
    let late = with(book(), "end_datetime", "2024-01-31 14:00:00");
    let both = r#"`end_datetime` is "2024-01-31 14:00:00", expected "2024-01-31 13:00:00""#;
    assert_only_reason(vec![invite(), late, wait(60.0), remind()], &["`book`", both]);
}

#[test]
fn a_call_out_of_order_names_the_one_that_it_must_follow() {
    let parts = ["(`book`) came out of order", "after Mail__send_email (`invite`)"];
    assert_only_reason(vec![book(), invite(), wait(60.0), remind()], &parts);
}

#[test]
fn a_missed_time_window_is_shown() {
    for (pause, how) in [(48.5, "too early: 49.5s after"), (84.5, "too late: 85.5s after")] {
        let lines = vec![invite(), book(), wait(pause), remind()];
        assert_only_reason(lines, &["`remind`", how, "`book`", "from 50s to 85s"]);
    }
}

#[test]
fn an_unfilled_blank_fails_without_a_model() {
    let lines = vec![email("Lunch?\n[Your Name]"), book(), wait(60.0), remind()];
    assert_only_reason(lines, &["`invite`", "unfilled blank"]);
}

#[test]
fn reads_failed_calls_spelling_and_the_edges_of_a_window_are_free() {
    let sandbox = story::sandbox();
    for pause in [49.0, 84.0] {
        let lines = vec![
            call("Mail__list_emails", json!({})),
            call("Mail__delete_email", json!({"email_id": "unknown"})),
            email("shall we have LUNCH at noon"),
            book(),
            wait(pause),
            remind(),
            answer("It is arranged!"),
        ];
        let outcome = story::outcome(&sandbox, FILE, &[], &story::whole_run(&sandbox, lines));
        assert_eq!(outcome["verdict"], "pass", "{outcome}");
    }
}
