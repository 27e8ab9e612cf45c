//! `check` finds each fault that is planted in the `unsound` pack or in a file, and no other.

use serde_json::{Value, json};

use crate::story::{self, FILE};
use crate::support::{Sandbox, assert_mentions, library, shared};

/// A scenario, and its one finding: severity, check, event, and words of its message or cure.
type Planted = (&'static str, &'static str, &'static str, Option<&'static str>, &'static str);

const PLANTED: [Planted; 17] = [
    ("graph_has_a_cycle", "error", "graph", Some("hen"), "`hen` needs `egg`"),
    ("graph_names_no_event", "error", "graph", Some("report"), "did you mean `task`"),
    ("event_comes_too_late", "warning", "graph", Some("latecomer"), "never fires"),
    ("oracle_call_fails", "error", "oracle", Some("close"), "no such ticket"),
    ("oracle_misses_the_validation", "error", "oracle", None, "printer_reported"),
    ("pack_panics", "error", "pack", None, "out of toner"),
    ("pack_crashes", "error", "pack", None, "crashed"),
    ("nothing_passes_the_validation", "error", "noop", None, "does nothing passes"),
    ("nothing_passes_the_oracle", "error", "noop", None, "give the oracle a write"),
    ("dropped_write_passes", "warning", "dropped_write", Some("Scanner"), "open_ticket"),
    ("corrupted_argument_passes", "warning", "corrupted_argument", Some("Printer"), "`title`"),
    ("stray_write_passes", "warning", "stray_write", None, "open_ticket"),
    ("reads_the_real_clock", "error", "determinism", Some("look"), "Sloppy__clock"),
    ("lists_a_hash_map", "error", "determinism", Some("look"), "HashMap"),
    ("reads_the_process_id", "error", "determinism", Some("report"), "title"),
    ("skips_what_the_agent_wrote", "error", "state", Some("look"), "`skip`"),
    ("skips_what_the_world_wrote", "error", "state", None, "verdict"),
];

fn reports(sandbox: &Sandbox, args: &[&str], code: i32) -> Vec<Value> {
    let output = sandbox.run(&[&["check", "--json"], args].concat()).exits(code);
    output.json().as_array().unwrap().clone()
}

#[test]
fn each_planted_fault_is_the_one_finding_of_its_scenario() {
    let pack = library("unsound_pack");
    let mut reports = reports(&Sandbox::new(), &[pack.to_str().unwrap()], 1);
    for (scenario, severity, check, event, words) in PLANTED {
        let report = reports.iter().position(|report| report["scenario"] == scenario).unwrap();
        let report = reports.remove(report);
        let [finding] = &report["findings"].as_array().unwrap()[..] else { panic!("{report}") };
        let found = json!([finding["severity"], finding["check"], finding["event"], report["ok"]]);
        assert_eq!(found, json!([severity, check, event, severity == "warning"]), "{report}");
        assert_mentions(&format!("{} {}", finding["message"], finding["cure"]), &[words]);
    }
    let sound = ["sound_by_every_judge", "sound_by_oracle", "sound_without_a_task"];
    assert_eq!(reports, sound.map(|id| json!({"scenario": id, "ok": true, "findings": []})));
}

#[test]
fn a_warning_fails_only_with_strict_and_is_printed_with_its_event_and_cure() {
    let sandbox = Sandbox::new();
    sandbox.add_pack("unsound_pack");
    let printed = sandbox.run(&["check", "dropped_write_passes"]).exits(0).stdout;
    assert_mentions(&printed, &["[dropped_write] event `Scanner`", "cure:", "0 errors, 1 warning"]);
    sandbox.run(&["check", "dropped_write_passes", "--strict"]).exits(1);
}

#[test]
fn a_pack_that_hangs_is_a_finding() {
    let sandbox = Sandbox::new();
    sandbox.add_pack("unsound_pack");
    let args = ["pack_crashes", "--config", r#"{"hang": true}"#, "--timeout", "1"];
    assert_mentions(&reports(&sandbox, &args, 1)[0]["findings"], &["did not end", "--timeout"]);
}

#[test]
fn faults_in_the_files_of_a_folder_name_their_events() {
    let faults = [
        ("/events/2/event_id", json!("invite"), "invite", "duplicate id"),
        ("/events/2/action/app", json!("Calender"), "book", "did you mean `Calendar`"),
        ("/events/2/action/function", json!("add_event"), "book", "add_event"),
        ("/events/2/action/args/0/name", json!("titel"), "book", "did you mean `title`"),
        ("/events/2/action/args/0/value", json!(7), "book", "must be of type"),
        ("/events/7/action/args", json!([]), "unbook", "missing argument `event_id`"),
        ("/events/3/event_relative_time", json!(-1), "remind", "its delay"),
        ("/events/3/event_relative_time", json!(900), "remind", "never"),
        ("/events/5/dependencies", json!(["book"]), "declines", "never runs when an agent plays"),
        ("/events/7/action/args/0/value", json!("{{boook}}"), "unbook", "names no event"),
        ("/events/7/action/args/0/value", json!("unknown"), "unbook", "oracle's own run"),
    ];
    let sandbox = story::sandbox();
    for (at, (pointer, value, ..)) in faults.iter().enumerate() {
        let mut scenario = story::scenario();
        *scenario.pointer_mut(pointer).unwrap() = value.clone();
        story::save(&sandbox, &format!("folder/{at:02}.json"), &scenario);
    }

    let mut reports = reports(&sandbox, &["folder", FILE], 1);
    assert_eq!(reports.pop().unwrap(), json!({"scenario": FILE, "ok": true, "findings": []}));
    assert_eq!(reports.len(), faults.len());
    for (report, (.., event, words)) in reports.iter().zip(faults) {
        let mut findings = report["findings"].as_array().unwrap().iter();
        let error = findings.find(|finding| finding["severity"] == "error").unwrap();
        assert_eq!(error["event"], event, "{report}");
        assert_mentions(&error["message"], &[words]);
    }
}

#[test]
fn nothing_to_check_is_bad_usage() {
    let sandbox = Sandbox::new();
    sandbox.write("empty/notes.txt", "");
    assert_mentions(&sandbox.run(&["check", "empty"]).exits(2).stderr, &["no scenario"]);
    assert_mentions(&sandbox.run(&["check", "tutorial_ap"]).exits(2).stderr, &["tutorial_app"]);
}

#[test]
fn a_pattern_names_the_scenarios_that_bench_would_play() {
    let checked = reports(&Sandbox::new(), &["support_ref*"], 0);
    assert_eq!(checked.len(), 2);
    assert_mentions(&json!(checked), &["support_refund", "support_refusal"]);
}

#[test]
fn every_bundled_scenario_is_clean() {
    let sandbox = Sandbox::new();
    assert_eq!(reports(&sandbox, &["--strict"], 0).len(), story::bundled(&sandbox).len());
}

#[test]
fn every_reference_scenario_is_clean() {
    let Some(folder) = shared("scenarios") else { return };
    let [small, large] = ["scenarios", "large"].map(|name| folder.join(name).display().to_string());
    assert_eq!(reports(&Sandbox::new(), &[&small, &large, "--strict"], 0).len(), 91);
}
