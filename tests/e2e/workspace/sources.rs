//! Packs that are built from source.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::{Site, fields};
use crate::support::{ROOT, assert_mentions, column};

/// The manual's calls, made by curl itself; then the pack is broken, and mended.
#[test]
fn a_scaffolded_pack_is_built_tested_validated_and_rebuilt() {
    if Command::new("curl").arg("--version").output().is_err() {
        return eprintln!("skipped: curl is not installed");
    }
    let site = Site::start(&["--profile=dev"]);
    site.sandbox.run(&["new", "work/custom/envs/my_env", "--kind", "env"]).exits(0);
    let manual = fs::read_to_string(Path::new(ROOT).join("docs/guides/societies.md")).unwrap();
    let calls = manual.split("```bash\n").nth(1).unwrap().split("```").next().unwrap();
    let mut answers: Vec<Value> = Vec::new();
    for call in calls.split("\n\n") {
        let run = answers.last().and_then(|answer| answer["run_id"].as_str()).unwrap_or_default();
        let call = (call.replace("localhost:8001", &site.server.address))
            .replace("/path/to/workspace", site.sandbox.path("work").to_str().unwrap())
            .replace("<run_id>", run);
        let answer = site.sandbox.shell(&format!("export no_proxy='*'\n{call}")).exits(0).json();
        assert_eq!(answer["success"], true, "{call}\n{answer:#}");
        answers.push(answer);
    }
    let [scanned, listed, tested, _, validated] = &answers[..] else { panic!("{calls}") };
    assert_eq!(fields(scanned, "agents_found envs_found"), json!([0, 1]));
    assert_eq!(column(&listed["envs"], "class_name"), ["MyEnv"]);
    assert_eq!(tested["passed_tests"], 1);
    assert_eq!(validated["run_state"]["status"], "completed");

    // The commands find what the server built, and a run that is left in the pack is not in their way.
    let society = "soundstage society run --config society.yaml --steps steps.yaml";
    site.sandbox.shell(&format!("cd work/custom/envs/my_env && {society}")).exits(0);
    let check =
        |code| site.sandbox.shell("cd work && soundstage check --profile dev").exits(code).stdout;
    assert_mentions(&check(0), &["MyEnv", "1 module checked: 0 errors, 0 warnings"]);

    let path = site.sandbox.path("work/custom/envs/my_env/src/garden.rs");
    let source = fs::read_to_string(&path).unwrap();
    fs::write(&path, source.replace("const FULL: f64 = 100.0;", "const FULL: f64 = \"lots\";"))
        .unwrap();
    let scanned = site.scan();
    let issue = &scanned["env_diagnostics"][0]["issues"][0];
    assert_eq!(fields(&scanned, "success envs_found"), json!([false, 0]));
    assert_eq!(fields(issue, "code check"), json!(["import_error", "compile"]));
    assert_eq!(issue["details"]["line"], 3);
    assert_mentions(&issue["message"], &["garden.rs:3:19: mismatched types"]);
    assert_eq!(fields(&site.post("test", json!({})), "success failed_tests"), json!([false, 1]));
    let printed = check(1);
    assert!(printed.contains("garden.rs:3:19") && !printed.contains("MyEnv"), "{printed}");

    fs::write(&path, source.replace("A garden that", "An orchard that")).unwrap();
    assert_eq!(site.scan()["success"], true);
    assert_mentions(&site.get("list")["envs"][0]["description"], &["An orchard"]);
}

#[test]
fn a_manifest_that_cargo_refuses_is_a_finding() {
    let site = Site::start(&[]);
    site.sandbox.write("work/custom/agents/torn/Cargo.toml", "[package]\nname = soundstage-api");
    site.sandbox.write("work/custom/agents/examples/torn/Cargo.toml", "[package");
    let scanned = site.scan();
    let [error] = &scanned["errors"].as_array().unwrap()[..] else { panic!("{scanned}") };
    assert_mentions(error, &["custom/agents/torn: ", "Cargo.toml:2"]);
    assert_mentions(&site.sandbox.run(&["check", "work"]).exits(1).stdout, &["Cargo.toml:2"]);
}
