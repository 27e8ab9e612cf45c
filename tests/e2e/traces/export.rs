//! Whatever is written loads again whole.

use std::fs;

use serde_json::{Value, json};

use crate::story::{self, FILE, answer, assert_replays, judged, load, outcome, wait, with};
use crate::support::{Sandbox, assert_mentions, call};

/// The completed events of `trace.json` that are calls of this function.
fn completed(sandbox: &Sandbox, function: &str) -> Vec<Value> {
    let mut events = load(sandbox, "trace.json")["completed_events"].as_array().unwrap().clone();
    events.retain(|event| event["action"]["function"] == function);
    events
}

#[test]
fn awkward_strings_failed_calls_and_waits_survive() {
    let sandbox = story::sandbox();
    let mut lines = story::first_turn();
    lines[1] = with(story::book(), "description", "");
    let odd = ["", "None", "{{invite}}", " \n\u{0}\"é🙂"];
    lines.splice(0..0, odd.map(|query| call("Mail__search_emails", json!({"query": query}))));
    let failing = [
        call("Mail__delete_email", json!({"email_id": 7})),
        call("Mail__list_emails", json!({"unknown": {"deep": [null]}})),
        call("Mail__no_such_tool", json!({})),
        call("SystemApp__wait_for_notification", json!({"timeout": 3})),
    ];
    lines.splice(0..0, failing);
    let lines = story::whole_run(&sandbox, lines);
    assert_eq!(outcome(&sandbox, FILE, &[], &lines)["verdict"], "pass");

    let document = soundstage_scenarios::are::read_alone(&sandbox.path("trace.json")).unwrap();
    let calls = document.completed_events.iter().map(|event| event.call().unwrap());
    let searches = calls.filter(|call| call.tool == "search_emails");
    assert_eq!(searches.map(|call| call.args["query"].clone()).collect::<Vec<_>>(), odd);
    assert!(completed(&sandbox, "delete_email")[0]["metadata"]["exception"].is_string());
}

#[test]
fn what_are_lacks_is_under_our_key() {
    let sandbox = story::sandbox();
    let lines = [call("Mail__list_emails", json!({})), call("Mail__no_such_tool", json!({}))];
    sandbox.play(&[FILE, "--seed=7", "--step-seconds=0.1", "--export=trace.json"], &lines);
    assert_replays(&sandbox, "trace.json");

    let run = &load(&sandbox, "trace.json")["soundstage"]["run"];
    assert_eq!((&run["seed"], &run["settings"]["step_seconds"]), (&json!(7), &json!(0.1)));
    assert_eq!(run["host"], env!("CARGO_PKG_VERSION"));
    assert_eq!(run["packs"][0]["name"], "standard-apps");
    assert_mentions(&run["agent"]["messages"], &["no_such_tool"]);
    assert_mentions(&run["outcome"]["reasons"], &["missing call"]);
    assert_eq!(completed(&sandbox, "list_emails")[0]["soundstage"]["result"]["emails"], json!([]));
}

#[test]
fn a_trace_keeps_the_files_that_the_run_read() {
    let sandbox = story::sandbox();
    sandbox.write("files/menu.txt", "Soup of the day");
    sandbox.write("other/menu.txt", "Salad");
    let lines = [
        with(story::invite(), "attachment_paths", ["/menu.txt"]),
        call("Mail__list_emails", json!({"folder_name": "SENT"})),
        call("Files__read_document", json!({"file_path": "/menu.txt"})),
    ];
    let seen = sandbox.play(&[FILE, "--files", "files", "--export", "trace.json"], &lines);
    assert_mentions(&seen[3], &["Soup of the day"]);

    fs::remove_dir_all(sandbox.path("files")).unwrap();
    assert_replays(&sandbox, "trace.json");
    sandbox.run(&["replay", "trace.json", "--files", "other"]).exits(0);

    let unsupplied = outcome(&sandbox, FILE, &[], &lines);
    assert_mentions(&unsupplied["warnings"], &["menu.txt", "--files"]);
    sandbox.run(&["replay", "trace.json", "--files", "other"]).exits(0);
}

#[test]
fn calls_made_with_debug_replay() {
    let sandbox = story::sandbox();
    let lines = [
        call("Mail__send_email_to_user_only", json!({"sender": "bo@example.org"})),
        story::user_says("One more thing."),
        call("Files__create_file", json!({"path": "/a.txt", "content": "A"})),
        answer("No."),
        wait(1000.0),
        call("Mail__list_emails", json!({})),
    ];
    let online = sandbox.play(&[FILE, "--debug", "--export", "trace.json"], &lines).pop().unwrap();
    assert_eq!(judged(&sandbox, &["trace.json"]), online);
    assert_replays(&sandbox, "trace.json");
    assert_eq!(completed(&sandbox, "send_email_to_user_only")[0]["event_type"], "ENV");
}

#[test]
fn a_reminder_interrupts_a_wait_in_the_replay_too() {
    let (sandbox, mut scenario) = (Sandbox::new(), story::scenario());
    scenario["apps"].as_array_mut().unwrap().push(json!({"name": "ReminderApp"}));
    story::save(&sandbox, FILE, &scenario);
    let reminder =
        json!({"title": "Tea", "due_datetime": "2024-01-31 09:02:00", "description": ""});
    let lines = [
        call("ReminderApp__add_reminder", reminder),
        call("SystemApp__wait_for_notification", json!({"timeout": 500})),
        call("ReminderApp__get_due_reminders", json!({})),
    ];
    outcome(&sandbox, FILE, &[], &lines);
    let asked = &completed(&sandbox, "get_due_reminders")[0];
    assert_eq!(asked["event_time"], story::START + 120.0);
    assert_eq!(asked["soundstage"]["result"][0]["title"], "Tea");
}

#[test]
fn a_trace_is_a_scenario_that_exports_to_the_same_bytes_plain_or_packed() {
    let sandbox = story::sandbox();
    for scenario in [FILE.into()].into_iter().chain(story::bundled(&sandbox)) {
        for (from, to) in [(&*scenario, "a.json"), ("a.json", "b.json.gz"), ("b.json.gz", "c.json")]
        {
            sandbox.run(&["run", from, "--oracle", "--export", to]).exits(0);
        }
        let [first, packed, last] =
            ["a.json", "b.json.gz", "c.json"].map(|name| fs::read(sandbox.path(name)).unwrap());
        assert!(packed.starts_with(&[0x1f, 0x8b]));
        assert!(first == last, "{scenario}");
    }
}

#[test]
fn a_scenario_with_code_warns_of_what_are_will_not_see_and_keeps_its_config() {
    let sandbox = Sandbox::new();
    let export = |args: &[&str]| {
        sandbox
            .run(&[&["run", "--oracle", "--export", "trace.json"], args].concat())
            .exits(0)
            .stderr
    };
    assert_eq!(export(&["tutorial_scenario"]), "");
    assert_mentions(
        &export(&["tutorial_validation"]),
        &["ARE will not see", "`trash`", "`examples`"],
    );
    let budgeted = export(&["tutorial_scenario", "--evaluator", "call_budget"]);
    assert_mentions(&budgeted, &["ARE will not see the evaluator `call_budget`"]);

    export(&["scenario_find_image_file", "--seed", "3", "--config", r#"{"text_files": 2}"#]);
    assert_replays(&sandbox, "trace.json");
}

#[test]
fn a_missing_pack_is_named() {
    let sandbox = Sandbox::new();
    let pack = sandbox.add_pack("unsound_pack");
    for (scenario, trace) in [("sound_by_oracle", "app.json"), ("stray_write_passes", "code.json")]
    {
        sandbox.run(&["run", scenario, "--oracle", "--export", trace]).exits(0);
    }
    fs::remove_file(pack).unwrap();
    for trace in ["app.json", "code.json"] {
        assert_mentions(&sandbox.run(&["judge", trace]).exits(2).stdout, &["pack `unsound-pack`"]);
        assert_mentions(&sandbox.run(&["replay", trace]).exits(2).stderr, &["pack `unsound-pack`"]);
        assert_mentions(&sandbox.run(&["show", trace]).exits(0).stdout, &["Report the printer."]);
    }
}

#[test]
fn another_version_of_a_pack_is_a_warning_and_a_newer_format_is_refused() {
    let sandbox = story::sandbox();
    sandbox.run(&["run", FILE, "--oracle", "--export", "trace.json"]).exits(0);
    let mut trace = load(&sandbox, "trace.json");

    trace["soundstage"]["run"]["packs"][0]["version"] = json!("0.0.1");
    story::save(&sandbox, "trace.json", &trace);
    for command in ["judge", "replay"] {
        let output = sandbox.run(&[command, "trace.json"]).exits(0);
        assert_mentions(&output.stderr, &["pack `standard-apps` 0.0.1"]);
    }

    trace["soundstage"] = json!({"format": 99, "plan": "of a shape to come"});
    story::save(&sandbox, "trace.json", &trace);
    assert_mentions(&sandbox.run(&["replay", "trace.json"]).exits(2).stderr, &["99", "upgrade"]);
}
