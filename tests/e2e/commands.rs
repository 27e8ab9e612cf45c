//! What `list`, `show` and `run` print, and what all commands share.

use serde_json::json;

use crate::support::{Output, Sandbox, assert_mentions, column};

fn run(args: &[&str]) -> Output {
    Sandbox::new().run(args)
}

#[test]
fn every_command_has_help_with_an_example() {
    let help = run(&["--help"]).exits(0).stdout;
    let rows = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = rows.map_while(|row| row.split_whitespace().next());
    let names: Vec<_> = names.filter(|name| *name != "help").collect();
    assert!(names.contains(&"run"), "{help}");
    for name in names {
        let example = format!("soundstage {name}");
        let help = run(&[name, "--help"]).exits(0).stdout;
        assert_mentions(help.split_once("Example").unwrap().1, &[&example]);
    }
}

#[test]
fn list_filters_by_group_and_tags() {
    let scenarios = run(&["list", "--tags", "Calendar,files", "--json"]).exits(0).json();
    assert_eq!(
        scenarios,
        json!([{
            "id": "multi_app_workflow",
            "group": "scenario",
            "summary": "Send a client the file they ask for, and book the review they propose.",
            "tags": ["email", "calendar", "files"],
            "pack": "examples",
        }])
    );
    assert!(column(&run(&["list", "apps", "--json"]).json(), "id").contains(&"CalendarApp"));
    assert_eq!(run(&["list", "all", "--no-builtin", "--json"]).json(), json!([]));
    assert_mentions(&run(&["list", "--tags", "none"]).exits(0).stdout, &["Nothing matches"]);
    assert_mentions(&run(&["list", "senario"]).exits(2).stderr, &["did you mean `scenario`?"]);
}

#[test]
fn show_describes_a_scenario() {
    let args = ["show", "scenario_find_image_file", "--config", r#"{"text_files": 2}"#];
    assert_mentions(
        &run(&args).exits(0).stdout,
        &[
            "the one that is a picture",
            "text_files  a whole number from 0 to 255 = 10",
            "SandboxLocalFileSystem",
            "oracle: ",
        ],
    );
    let sheet = run(&[&args[..], &["--json"]].concat()).json();
    assert_eq!(column(&sheet["apps"], "name"), ["AgentUserInterface", "SandboxLocalFileSystem"]);
    assert_eq!(sheet["apps"][1]["state"]["files"]["children"].as_array().unwrap().len(), 3);
    assert_eq!(sheet["events"][1]["dependencies"], json!([sheet["events"][0]["id"]]));
}

#[test]
fn show_describes_an_app() {
    assert_mentions(
        &run(&["show", "Library"]).exits(0).stdout,
        &["borrow  (write; for agent)", "integer = 14", "bring_back  (write; for env)"],
    );
}

#[test]
fn run_prints_a_timeline_and_the_reasons() {
    let passed = run(&["run", "tutorial_events", "--oracle"]).exits(0);
    assert_mentions(
        &passed.stdout,
        &["+5s  user", "+95s  world", "+155s  oracle", "PASS", "✓ oracle"],
    );
    assert_eq!(passed.stderr, "");

    let failed = run(&["run", "tutorial_events"]).exits(1);
    assert_mentions(&failed.stdout, &["FAIL", "missing call EmailClientV2__forward_email"]);
    assert_mentions(&failed.stderr, &["no agent is playing"]);
    assert_eq!(run(&["run", "tutorial_events", "--log-level", "error"]).stderr, "");
}

#[test]
fn bad_usage_exits_with_2_and_prints_no_data() {
    for args in [
        &["dance"][..],
        &["run"],
        &["run", "absent.json", "--json"],
        &["run", "tutorial_app", "--oracle", "--agent", "noop"],
        &["run", "tutorial_app", "--oracle", "--model", "any"],
        &["play", "tutorial_app", "--step-seconds", "-1"],
        &["show", "absent", "--json"],
    ] {
        let output = run(args).exits(2);
        assert_eq!(output.stdout, "");
        assert_mentions(&output.stderr, &["error:"]);
    }
}
