//! No id is ever replaced silently.

use serde_json::json;

use super::{hostile, packs};
use crate::support::{Sandbox, assert_mentions, column, scenario_file};

#[test]
fn of_two_packs_with_one_id_the_first_wins_and_both_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("plugins/a.so", hostile("behaves"));
    sandbox.write("plugins/b.so", hostile("behaves too"));
    sandbox.write("plugins/c.so", hostile("impersonates"));

    let reports = packs(&sandbox);
    assert_eq!(column(&reports, "status"), ["loaded", "rejected", "loaded"]);
    assert_mentions(&reports[1]["error"], &["duplicate id `hostile_scenario`", "a.so", "b.so"]);
    assert_eq!(reports[2]["components"], json!(["my_custom_scenario"]), "it keeps its free ids");
    assert_mentions(&sandbox.run(&["list"]).stderr, &["duplicate id", "a.so", "b.so", "c.so"]);
}

#[test]
fn a_pack_wins_over_a_built_in_one_with_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("plugins/a.so", hostile("impersonates"));
    let output = sandbox.run(&["run", "my_custom_scenario", "--oracle"]).exits(0);
    assert_mentions(&output.stdout, &["the impostor was played"]);
    assert_mentions(&output.stderr, &["pack `hostile`", "the built-in pack `examples`"]);
}

#[test]
fn identical_copies_count_once() {
    let sandbox = Sandbox::new();
    sandbox.write("plugins/a.so", hostile("behaves"));
    sandbox.write("custom/b.so", hostile("behaves"));
    let reports = packs(&sandbox);
    assert_eq!(column(&reports, "status"), ["loaded", "loaded"]);
    assert_eq!(reports[1]["copy_of"], "plugins/a.so");
    assert_eq!(sandbox.run(&["list"]).stderr, "");
}

#[test]
fn the_earlier_folder_wins() {
    let sandbox = Sandbox::new();
    for folder in ["a", "b", "custom"] {
        sandbox.write(&format!("{folder}/same.json"), scenario_file("same", folder));
    }
    for [first, second] in [["a", "b"], ["b", "a"]] {
        let args = ["show", "same", "--json", "--plugins", first, "--plugins", second];
        assert_eq!(sandbox.run(&args).exits(0).json()["task"], first);
    }
}
