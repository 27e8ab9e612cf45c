//! A bad file is bad input with a message that says where, and never a crash.

use serde_json::{Value, json};

use crate::story::{self, FILE};
use crate::support::{Sandbox, assert_mentions, call, gzip};

fn edited(pointer: &str, value: Value) -> String {
    let mut scenario = story::scenario();
    *scenario.pointer_mut(pointer).unwrap() = value;
    scenario.to_string()
}

#[track_caller]
fn assert_refused(contents: impl AsRef<[u8]>, parts: &[&str]) {
    let sandbox = Sandbox::new();
    sandbox.write("bad.json", contents);
    for command in ["run", "replay"] {
        let stderr = sandbox.run(&[command, "bad.json"]).exits(2).stderr;
        assert_mentions(&stderr, &[&["bad.json"], parts].concat());
    }
    assert_mentions(&sandbox.run(&["judge", "bad.json"]).exits(2).stdout, parts);
    assert_mentions(&sandbox.run(&["check", "bad.json"]).exits(1).stdout, parts);
}

#[test]
fn empty_and_truncated_files() {
    let whole = story::scenario().to_string().into_bytes();
    assert_refused("", &["empty"]);
    assert_refused(&whole[..200], &["cut short"]);
    assert_refused(&gzip(&whole)[..200], &["gzip"]);
}

#[test]
fn another_version_or_another_kind_of_file() {
    assert_refused(edited("/version", json!("are_simulation_v2")), &["v2", "are_simulation_v1"]);
    for other in ["[]", r#"{"name": "x"}"#, "{\"row\": 1}\n{\"row\": 2}\n"] {
        assert_refused(other, &["not a scenario or a trace"]);
    }
}

#[test]
fn a_value_of_the_wrong_type() {
    assert_refused(edited("/events/2/dependencies", json!("invite")), &["events[2].dependencies"]);
    assert_refused(edited("/metadata/definition/start_time", json!("noon")), &["start_time"]);
    let mistyped = json!({"name": "content", "value": "many", "value_type": "int"});
    assert_refused(edited("/events/0/action/args/0", mistyped), &["`task`", "`content`", "`int`"]);
}

#[test]
fn a_bad_trace_among_good_ones_is_a_row_of_its_own() {
    let sandbox = story::sandbox();
    sandbox.run(&["run", FILE, "--oracle", "--export", "traces/good.json"]).exits(0);
    let mut trace = story::load(&sandbox, "traces/good.json");
    trace["completed_events"][1]["action"]["function"] = json!("send_pigeon");
    story::save(&sandbox, "traces/bad.json", &trace);

    let rows = sandbox.run(&["judge", "traces", "--json"]).exits(2).json();
    assert_eq!([&rows[0]["verdict"], &rows[1]["verdict"]], ["error", "pass"]);
    assert_mentions(&rows[0]["reasons"], &["`invite`", "send_pigeon"]);
}

#[test]
fn a_completed_event_is_never_dropped_for_the_spelling_of_its_type() {
    let sandbox = story::sandbox();
    sandbox.run(&["run", FILE, "--oracle", "--export", "trace.json"]).exits(0);
    let mut trace = story::load(&sandbox, "trace.json");
    trace["metadata"]["definition"]["seed"] = json!(0.0);
    for (spelling, code) in [("agent ", 0), ("ROBOT", 2)] {
        trace["completed_events"][1]["event_type"] = json!(spelling);
        story::save(&sandbox, "trace.json", &trace);
        sandbox.run(&["judge", "trace.json"]).exits(code);
    }
}

#[test]
fn a_number_in_quotes_is_that_number() {
    fn quote(value: &mut Value) {
        match value {
            Value::Number(number) => *value = number.to_string().into(),
            Value::Array(items) => items.iter_mut().for_each(quote),
            Value::Object(fields) => fields.values_mut().for_each(quote),
            _ => {}
        }
    }
    let (sandbox, mut scenario) = (Sandbox::new(), story::scenario());
    scenario["metadata"]["definition"]["seed"] = json!(7);
    scenario["metadata"]["definition"]["time_increment_in_seconds"] = json!(2);
    scenario["events"][0]["event_time"] = json!(story::START + 3.0);
    scenario["events"][0]["event_relative_time"] = Value::Null;
    let email = json!({"email_id": "7", "sender": "a@example.org", "timestamp": 1.5});
    scenario["apps"][2]["app_state"] =
        json!({"view_limit": 5, "folders": {"INBOX": {"emails": [email]}}});
    let exported = |scenario: &Value, name| {
        story::save(&sandbox, FILE, scenario);
        sandbox.run(&["run", FILE, "--oracle", "--export", name]).exits(0);
        let mut trace = story::load(&sandbox, name);
        ["metadata", "apps", "events", "completed_events"].map(|key| trace[key].take())
    };
    let plain = exported(&scenario, "plain.json");
    quote(&mut scenario);
    assert_eq!(exported(&scenario, "quoted.json"), plain);
    assert_refused(edited("/events/1/event_relative_time", json!("NaN")), &["is not a number"]);
}

/// The story, with a call whose one argument is as ARE's exporter prints a record.
fn with_printed(tool: &str, name: &str, class: &str, printed: &str) -> Sandbox {
    let (sandbox, mut scenario) = (Sandbox::new(), story::scenario());
    let mut event =
        story::event("ENV", "e", Some("task"), 0.0, &call(tool, json!({name: printed})));
    event["action"]["args"][0]["value_type"] = class.into();
    scenario["events"].as_array_mut().unwrap().push(event);
    story::save(&sandbox, FILE, &scenario);
    sandbox
}

#[test]
fn a_record_that_are_has_printed_is_read_back() {
    let email = "From: a@example.org\nTo: b@example.org, c@example.org\nCC: \nSubject: Re: tea\n\
                 Content: One\n\nSubject: two";
    let event = "EventID: v\nTitle: Tea\nStart: 2024-01-31 09:00:00+00:00\n\
                 End: 2024-01-31 09:00:01.500000+00:00\nTag: None\nDescription: Hot\n\
                 Location: None\nAttendees: Ana, Teo";
    let contact = "\nContact ID: c\nFirst Name: Ana\nLast Name: Roy\nGender: Gender.FEMALE\nAge: 30\n\
                   Nationality: None\nCity Living: None\nCountry: None\nStatus: Status.UNKNOWN\n\
                   Job: Cook\nDescription: None\nPhone: None\nEmail: None\nIs User: False\n\
                   Address: None\n";
    for (sandbox, read, expected) in [
        (
            with_printed("Mail__send_email_to_user", "email", "Email", email),
            call("Mail__get_email_by_index", json!({"idx": 0})),
            json!({"recipients": ["b@example.org", "c@example.org"], "cc": [],
                   "subject": "Re: tea", "content": "One\n\nSubject: two"}),
        ),
        (
            with_printed("Calendar__set_calendar_event", "event", "CalendarEvent", event),
            call("Calendar__get_calendar_event", json!({"event_id": "v"})),
            json!({"end_datetime": story::START + 1.5, "tag": null, "attendees": ["Ana", "Teo"]}),
        ),
        (
            with_printed("Contacts__add_contact", "contact", "Contact", contact),
            call("Contacts__get_contact", json!({"contact_id": "c"})),
            json!({"gender": "Female", "age": 30, "job": "Cook", "address": null}),
        ),
    ] {
        let found = &sandbox.play(&[FILE], &[story::wait(1.0), read])[2];
        for (field, value) in expected.as_object().unwrap() {
            assert_eq!(found["result"].get(field), Some(value), "{found}");
        }
    }
}

#[test]
fn a_file_with_a_printed_record_that_cannot_be_read_is_still_shown() {
    let sandbox = with_printed("Mail__send_email_to_user", "email", "Memo", "Memo(text='Hi')");
    let lack = "`email` as a printed `Memo`";
    assert_mentions(&sandbox.run(&["show", FILE]).exits(0).stdout, &["Arrange lunch", lack]);
    assert_mentions(&sandbox.run(&["run", FILE, "--oracle"]).exits(2).stderr, &[lack]);
}
