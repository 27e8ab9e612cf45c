//! Tool calls: their arguments, their context, and what a failure undoes.

use serde_json::{Value, json};

use crate::story;
use crate::support::{Sandbox, assert_mentions, call, column};
use crate::workbench::{assert_notes, bare, notes_after, play, wait, write};

fn relay(args: Value) -> Value {
    call("Notebook__relay", args)
}

/// What `Notebook` and `Spare` hold after one line.
fn both_after(line: Value) -> [Value; 2] {
    let answers = play(&["desk"], &[line, bare("Notebook__read"), bare("Spare__read")]).answers;
    [1, 2].map(|at| answers[at]["result"].clone())
}

#[test]
fn a_bad_call_is_told_what_to_mend() {
    let (lines, messages): (Vec<_>, Vec<_>) = [
        (bare("Notebook__wirte"), "did you mean `Notebook__write`?"),
        (bare("Notebook__write"), "missing argument `text`"),
        (call("Notebook__write", json!({"txet": "a"})), "did you mean `text`?"),
        (call("Notebook__write", json!({"text": 7})), "argument `text`: invalid type"),
        (call("Notebook__read", json!({"all": true})), "this tool takes none"),
        (call("Notebook__write_later", json!({"delay": -1})), "0 seconds or more"),
    ]
    .into_iter()
    .unzip();
    for (answer, message) in play(&["desk"], &lines).answers.iter().zip(messages) {
        assert_mentions(&answer["error"], &[message]);
    }
}

#[test]
fn an_app_can_act_later() {
    let later = call("Notebook__write_later", json!({"delay": 30}));
    assert_notes(&notes_after("desk", &[later]), &[(30.0, "later")]);

    let answers =
        play(&["desk"], &[call("Spare__set_alarm", json!({"delay": 9})), wait(60.0)]).answers;
    assert_eq!(
        answers[1]["notifications"],
        json!([{"time": 9.0, "kind": "environment", "app": "Spare", "text": "ring"}])
    );
}

#[test]
fn a_failed_call_leaves_no_state_notification_alarm_or_used_id() {
    let lines = [bare("Notebook__fumble"), wait(60.0), bare("Notebook__read"), write("a")];
    let answers = play(&["desk"], &lines).answers;
    assert_eq!(answers[0]["error"], "the pen broke");
    assert!(answers.iter().all(|answer| answer["notifications"] == json!([])));
    assert_eq!(answers[2]["result"], json!([]));
    let undisturbed = play(&["desk"], &[write("a")]).answers;
    assert_eq!(answers[3]["result"]["id"], undisturbed[0]["result"]["id"]);
}

#[test]
fn a_tool_may_keep_its_effects_when_it_fails() {
    let lines = [bare("Notebook__fumble_for_good"), wait(60.0), bare("Notebook__read")];
    let answers = play(&["desk"], &lines).answers;
    assert_eq!(answers[0]["error"], "the pen broke");
    assert_eq!(column(&answers[0]["notifications"], "text"), ["fumbled"]);
    assert_eq!(column(&answers[1]["notifications"], "text"), ["ring"]);
    assert_eq!(answers[2]["result"], json!(["fumbled", "later"]));
}

#[test]
fn a_nested_call_takes_effect_and_is_not_logged() {
    let line = relay(json!({"app": "Spare", "tool": "write", "args": {"text": "inner"}}));
    assert_eq!(both_after(line.clone()), [json!(["relayed"]), json!(["inner"])]);
    assert_eq!(play(&["desk"], &[line]).outcome["calls"], 1);
}

#[test]
fn a_nested_call_rolls_back_with_the_outer_one() {
    for (tool, args) in [("write", json!({"text": "inner"})), ("fumble_for_good", json!({}))] {
        let line = relay(json!({"app": "Spare", "tool": tool, "args": args, "then_fail": true}));
        assert_eq!(both_after(line), [json!([]), json!([])], "{tool}");
    }
}

#[test]
fn a_failed_nested_call_undoes_only_itself() {
    let line = relay(json!({"app": "Spare", "tool": "fumble"}));
    assert_eq!(both_after(line), [json!(["the pen broke"]), json!([])]);
}

#[test]
fn no_call_enters_an_app_twice() {
    let back = json!({"app": "Notebook", "tool": "read"});
    let refusal = json!(["`Notebook__read` cannot be called while its app is in a call"]);
    assert_eq!(both_after(relay(back.clone()))[0], refusal);
    assert_eq!(
        both_after(relay(json!({"app": "Spare", "tool": "relay", "args": back})))[1],
        refusal
    );
}

#[test]
fn a_read_only_tool_cannot_write_through_another_app() {
    let peek = |tool| call("Notebook__peek", json!({"app": "Spare", "tool": tool}));
    let answers = play(&["desk"], &[peek("fumble_for_good"), peek("read")]).answers;
    assert_mentions(&answers[0]["error"], &["is not read-only"]);
    assert_eq!(answers[1]["result"], json!([]));
}

#[test]
fn a_whole_float_is_an_integer_to_the_tool_and_the_judge_and_is_logged_as_sent() {
    let sandbox = story::sandbox();
    let search = call("Library__search", json!({"query": "Dune"}));
    let book = &sandbox.play(&["tutorial_app"], &[search])[1]["result"][0]["id"];
    let borrowed = |days: f64| {
        let lines = [wait(601.0), call("Library__borrow", json!({"book_id": book, "days": days}))];
        story::outcome(&sandbox, "tutorial_app", &[], &lines)["verdict"].take()
    };
    assert_eq!([7.5, 8.0, 7.0].map(borrowed), ["fail", "fail", "pass"]);
    let trace = story::load(&sandbox, "trace.json");
    let logged = &trace["completed_events"][2]["action"]["args"];
    assert_eq!(logged[1], json!({"name": "days", "value": "7.0", "value_type": "float"}));
    // A default of null is not shown to the agent, but it is logged.
    assert_eq!(logged[2], json!({"name": "note", "value": null, "value_type": null}));

    let edit = json!({"contact_id": "me", "updates": {"age": 36.0}});
    let contact = json!({"first_name": "C", "last_name": "D", "contact_id": "c", "age": 4e1});
    let lines = [
        call("Contacts__edit_contact", edit),
        call("Contacts__get_contact", json!({"contact_id": "me"})),
        call("Contacts__add_contact", json!({"contact": contact})),
        call("Contacts__get_contact", json!({"contact_id": "c"})),
    ];
    let answers = sandbox.play(&[story::FILE, "--debug"], &lines);
    assert_eq!([2, 4].map(|at| answers[at]["result"]["age"].to_string()), ["36", "40"]);
}

#[test]
fn a_whole_float_is_an_integer_in_a_config_too() {
    let args = ["scenario_find_image_file", "--config", r#"{"text_files": 2.0}"#];
    let answers = Sandbox::new().play(&args, &[bare("SandboxLocalFileSystem__ls")]);
    assert_eq!(answers[1]["result"].as_array().unwrap().len(), 3);
}
