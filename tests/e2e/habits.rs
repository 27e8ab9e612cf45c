//! Someone who comes from ARE, ADGTK or AgentSociety, and types what they are used to, is shown the way.

use std::fs;

use crate::support::{Sandbox, assert_mentions, column, library};

#[test]
fn a_name_in_another_order_or_group_is_suggested() {
    let refusal = |args: &[&str]| Sandbox::new().run(args).exits(2).stderr;
    assert_mentions(&refusal(&["run", "scenario_tutorial"]), &["`tutorial_scenario`"]);
    assert_mentions(&refusal(&["show", "VirtualFileSystemApp"]), &["the app `VirtualFileSystem`"]);
}

#[test]
fn an_experiment_given_to_another_command_points_to_its_own() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.yaml", "factory_id: extraction-eval\n");
    for args in [["check", "extraction-eval"], ["run", "mine.yaml"], ["show", "mine.yaml"]] {
        assert_mentions(&sandbox.run(&args).exits(2).stderr, &["experiment run", "--dry-run"]);
    }
}

#[test]
fn a_module_in_python_is_rejected_and_not_overlooked() {
    let sandbox = Sandbox::new();
    for file in ["envs/my_env.py", "envs/__init__.py", "envs/examples/simple.py", "notes.py"] {
        sandbox.write(&format!("custom/{file}"), "class MyEnv: ...");
    }
    let files = sandbox.run(&["packs", "--json"]).json();
    assert_eq!(column(&files, "path"), ["custom/envs/my_env.py"]);
    assert_mentions(&files[0]["error"], &["register_scenarios", "--lang python"]);
    assert_mentions(&sandbox.run(&["check"]).exits(1).stdout, &["my_env.py"]);
}

#[test]
fn an_environment_is_listed_and_shows_its_settings_and_kinds_of_tool() {
    let sandbox = Sandbox::new();
    let environments = sandbox.run(&["list", "environments", "--json"]).json();
    assert_eq!(column(&environments, "id"), ["AdvancedEnv", "SimpleEnv"]);
    let shown = sandbox.run(&["show", "AdvancedEnv"]).exits(0).stdout;
    assert_mentions(&shown, &["regeneration_rate", "(observe;", "(statistics;"]);
    assert_mentions(&sandbox.run(&["list", "all"]).stdout, &["GROUP", "resident"]);
}

#[test]
fn installing_a_pack_warns_of_the_ids_that_it_takes() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.so", fs::read(library("example_pack")).unwrap());
    let warning = sandbox.run(&["install", "mine.so"]).exits(0).stderr;
    assert_mentions(&warning, &["duplicate id", "built-in pack `examples`"]);
}
