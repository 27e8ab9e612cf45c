//! A scenario file of two turns, and the lines for `play` that pass it.
//!
//! Turn 1: invite Ana by email, then book the lunch, remind her a minute later, and answer.
//! Turn 2: she replies to the agent's own email, and the user has the lunch deleted.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Sandbox, call};

pub const FILE: &str = "story.json";
pub const START: f64 = 1_706_691_600.0;
pub const REPLY: &str = "AgentUserInterface__send_message_to_user";

/// An event that is due `delay` seconds after the one named `after`, or after the start.
pub fn event(kind: &str, id: &str, after: Option<&str>, delay: f64, line: &Value) -> Value {
    let (app, function) = line["call"].as_str().unwrap().split_once("__").unwrap();
    let args = line["args"].as_object().unwrap().iter();
    let args: Vec<_> = args.map(|(name, value)| json!({"name": name, "value": value})).collect();
    json!({
        "event_type": kind,
        "event_id": id,
        "dependencies": Vec::from_iter(after),
        "event_relative_time": delay,
        "action": {"app": app, "function": function, "args": args},
    })
}

pub fn user_says(text: &str) -> Value {
    call("AgentUserInterface__send_message_to_agent", json!({"content": text}))
}

pub fn answer(text: &str) -> Value {
    call(REPLY, json!({"content": text}))
}

pub fn wait(seconds: f64) -> Value {
    json!({"wait": seconds})
}

pub fn email(content: &str) -> Value {
    let args = json!({"recipients": ["ana@example.org"], "subject": "Lunch", "content": content});
    call("Mail__send_email", args)
}

pub fn invite() -> Value {
    email("Shall we have lunch at noon?")
}

pub fn book() -> Value {
    let (start, end) = ("2024-01-31 12:00:00", "2024-01-31 13:00:00");
    let args = json!({"title": "Lunch", "start_datetime": start, "end_datetime": end});
    call("Calendar__add_calendar_event", args)
}

pub fn remind() -> Value {
    email("See you soon.")
}

pub fn unbook(id: &Value) -> Value {
    call("Calendar__delete_calendar_event", json!({"event_id": id}))
}

/// The line with one argument changed.
pub fn with(mut line: Value, name: &str, value: impl Into<Value>) -> Value {
    line["args"][name] = value.into();
    line
}

pub fn scenario() -> Value {
    let user =
        json!({"first_name": "Ada", "last_name": "Byron", "contact_id": "me", "is_user": true});
    let files = json!({"name": "", "type": "directory", "children": [{"name": "menu.txt", "type": "file"}]});
    let declines = call(
        "Mail__reply_to_email_from_user",
        json!({"sender": "ana@example.org", "email_id": "{{invite}}", "content": "Not today."}),
    );
    json!({
        "version": "are_simulation_v1",
        "metadata": {"definition": {"scenario_id": "story", "start_time": START, "duration": 600}},
        "apps": [
            {"name": "AgentUserInterface"},
            {"name": "Contacts", "app_state": {"contacts": {"me": user}}},
            {"name": "Mail"},
            {"name": "Calendar"},
            {"name": "Files", "app_state": {"files": files}},
        ],
        "events": [
            event("USER", "task", None, 0.0, &user_says("Arrange lunch with Ana.")),
            event("AGENT", "invite", Some("task"), 1.0, &invite()),
            event("AGENT", "book", Some("invite"), 1.0, &book()),
            event("AGENT", "remind", Some("book"), 60.0, &remind()),
            event("AGENT", "done", Some("remind"), 1.0, &answer("It is arranged.")),
            event("ENV", "declines", Some("done"), 1.0, &declines),
            event("USER", "change", Some("declines"), 1.0, &user_says("Take it off my calendar.")),
            event("AGENT", "unbook", Some("change"), 1.0, &unbook(&json!("{{book}}"))),
            event("AGENT", "undone", Some("unbook"), 1.0, &answer("It is gone.")),
        ],
    })
}

/// A sandbox that holds the scenario as [`FILE`].
pub fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    save(&sandbox, FILE, &scenario());
    sandbox
}

pub fn first_turn() -> Vec<Value> {
    vec![invite(), book(), wait(60.0), remind(), answer("It is arranged.")]
}

/// These lines for the first turn, and then the right ones for the second.
pub fn whole_run(sandbox: &Sandbox, mut lines: Vec<Value>) -> Vec<Value> {
    // Ids follow the seed, so a rehearsal shows the one that the booking will get.
    let booking = &sandbox.play(&[FILE], &[book()])[1]["result"];
    lines.extend([wait(5.0), unbook(booking), answer("It is gone.")]);
    lines
}

pub fn save(sandbox: &Sandbox, name: &str, document: &Value) {
    sandbox.write(name, document.to_string());
}

pub fn load(sandbox: &Sandbox, name: &str) -> Value {
    serde_json::from_slice(&fs::read(sandbox.path(name)).unwrap()).unwrap()
}

/// What `judge --json` says of one trace, as `run --json` would put it.
pub fn judged(sandbox: &Sandbox, args: &[&str]) -> Value {
    let mut row = sandbox.run(&[&["judge", "--json"], args].concat()).json()[0].take();
    row.as_object_mut().unwrap().shift_remove("trace");
    row
}

#[track_caller]
pub fn assert_replays(sandbox: &Sandbox, trace: &str) {
    let replay = sandbox.run(&["replay", trace, "--json"]).json();
    assert_eq!(replay["same"], true, "{trace}: {replay}");
}

/// Plays into `trace.json` and returns the outcome, which judging and replaying must give again.
#[track_caller]
pub fn outcome(sandbox: &Sandbox, scenario: &str, judging: &[&str], lines: &[Value]) -> Value {
    let args = [&[scenario, "--export", "trace.json"], judging].concat();
    let online = sandbox.play(&args, lines).pop().unwrap();
    assert_eq!(judged(sandbox, &[&["trace.json"], judging].concat()), online);
    assert_replays(sandbox, "trace.json");
    online
}

/// The ids of the scenarios that are built in.
pub fn bundled(sandbox: &Sandbox) -> Vec<String> {
    let listed = sandbox.run(&["list", "--json"]).exits(0).json();
    let has_world = |row: &&Value| !row["tags"].as_array().unwrap().contains(&json!("procedure"));
    let played = listed.as_array().unwrap().iter().filter(has_world);
    played.map(|row| row["id"].as_str().unwrap().into()).collect()
}
