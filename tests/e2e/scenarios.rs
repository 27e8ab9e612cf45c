//! Real scenarios pass when the oracle plays, and fail when nobody does.

use std::fs;

use crate::support::{Sandbox, column, library, shared};

#[track_caller]
fn assert_only_the_oracle_passes(sandbox: &Sandbox, scenario: &str, flags: &[&str]) {
    let oracle = sandbox.run(&[&["run", scenario, "--oracle", "--json"], flags].concat()).exits(0);
    assert_eq!(oracle.json()["verdict"], "pass", "{scenario}");
    let idle = sandbox.play(&[&[scenario], flags].concat(), &[]);
    assert_eq!(idle[1]["verdict"], "fail", "{scenario}");
}

fn examples(sandbox: &Sandbox, flags: &[&str]) {
    let list = sandbox.run(&[&["list", "--json"], flags].concat()).json();
    let procedures =
        sandbox.run(&[&["list", "--json", "--tags", "procedure"], flags].concat()).json();
    let mut ids = column(&list, "id");
    ids.retain(|id| !column(&procedures, "id").contains(id));
    assert!(ids.len() >= 12, "{ids:?}");
    for id in ids {
        assert_only_the_oracle_passes(sandbox, id, flags);
        let noop = sandbox.run(&[&["run", id, "--agent", "noop", "--json"], flags].concat());
        assert_eq!(noop.exits(1).json()["verdict"], "fail", "{id}");
    }
}

fn reference_scenarios(flags: &[&str]) {
    let Some(root) = shared("scenarios") else { return };
    let folders = ["scenarios", "large"].map(|name| fs::read_dir(root.join(name)).unwrap());
    let files: Vec<_> = folders.into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(files.len(), 91);
    let sandbox = Sandbox::new();
    for file in files {
        assert_only_the_oracle_passes(&sandbox, file.to_str().unwrap(), flags);
    }
}

#[test]
fn the_built_in_examples() {
    examples(&Sandbox::new(), &[]);
}

#[test]
fn the_examples_and_the_standard_apps_as_libraries() {
    let sandbox = Sandbox::new();
    for pack in ["example_pack", "standard_apps", "agent_pack"] {
        sandbox.add_pack(pack);
    }
    examples(&sandbox, &["--no-builtin"]);
}

#[test]
fn the_reference_scenarios() {
    reference_scenarios(&[]);
}

#[test]
fn the_reference_scenarios_with_the_standard_apps_as_a_library() {
    reference_scenarios(&["--no-builtin", "--plugins", library("standard_apps").to_str().unwrap()]);
}
