//! Where the host looks.

use std::io::Write;
use std::os::unix::fs::symlink;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::{listed, packs};
use crate::support::{Output, Sandbox, assert_mentions, column, scenario_file};

/// A sandbox with a scenario in each folder, whose id is the folder's path.
fn with_scenarios_in(folders: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for folder in folders {
        sandbox.write(&format!("{folder}/scenario.json"), scenario_file(folder, "Answer"));
    }
    sandbox
}

#[test]
fn folders_are_walked_in_depth_but_some_are_skipped() {
    let sandbox = with_scenarios_in(&[
        "plugins/a/b",
        "plugins/examples",
        "plugins/a/target",
        "plugins/.hidden",
    ]);
    sandbox.write("plugins/notes.txt", "neither a library nor a scenario");
    symlink("..", sandbox.path("plugins/a/loop")).unwrap();
    assert_eq!(column(&packs(&sandbox), "path"), ["plugins/a/b/scenario.json"]);
    assert_eq!(listed(&sandbox, &["--plugins", "plugins/examples"]), ["plugins/examples"]);
}

#[test]
#[cfg(target_os = "linux")]
fn the_flag_replaces_the_variable_which_replaces_the_defaults() {
    const USERS: &str = ".data/soundstage/plugins";
    let sandbox = with_scenarios_in(&["plugins", USERS, "custom", "a", "b", "flag", "work/custom"]);
    let assert_finds = |variables: &[(&str, &str)], flags: &[&str], expected: &[&str]| {
        let mut list = sandbox.command(&["list", "--json", "--no-builtin"]);
        let list = Output::of(list.args(flags).envs(variables.iter().copied())).json();
        assert_eq!(column(&list, "id"), expected);
    };
    let variable = [("SOUNDSTAGE_PLUGINS", "a:b")];
    assert_finds(&[], &[], &[USERS, "custom", "plugins"]);
    assert_finds(&variable, &[], &["a", "b", "custom"]);
    assert_finds(&variable, &["--plugins", "flag"], &["custom", "flag"]);
    assert_finds(&[("WORKSPACE_PATH", "work")], &["--plugins", "flag"], &["flag", "work/custom"]);
}

#[test]
fn a_folder_that_is_named_must_exist() {
    let output = Sandbox::new().run(&["list", "--plugins", "absent"]).exits(2);
    assert_mentions(&output.stderr, &["absent", "no such folder"]);
}

#[test]
fn a_scenario_file_plays_by_id_or_by_path_plain_or_gzip() {
    let sandbox = Sandbox::new();
    let mut zipped = GzEncoder::new(Vec::new(), Compression::fast());
    zipped.write_all(scenario_file("zipped", "Answer").as_bytes()).unwrap();
    sandbox.write("plugins/one.json.gz", zipped.finish().unwrap());
    sandbox.write("plugins/two.json", scenario_file("plain", "Answer"));
    for (name, id) in [("zipped", "zipped"), ("plain", "plain"), ("plugins/one.json.gz", "zipped")]
    {
        let outcome = sandbox.run(&["run", name, "--oracle", "--json"]).exits(0).json();
        assert_eq!(outcome["scenario"], id);
    }
}
