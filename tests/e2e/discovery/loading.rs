//! What is loaded, when, and from where.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::Value;

use super::{hostile, listed};
use crate::support::{Output, Sandbox, assert_mentions, scenario_file};
use crate::workbench::write;

#[test]
fn listing_builds_no_world() {
    let sandbox = Sandbox::new();
    sandbox.write("plugins/pack.so", hostile("behaves"));
    assert_eq!(listed(&sandbox, &[]), ["hostile_scenario"]);
    assert_mentions(
        &sandbox.run(&["run", "hostile_scenario"]).exits(3).stdout,
        &["a world was built"],
    );
}

#[test]
fn only_a_pack_that_is_used_is_loaded() {
    let sandbox = Sandbox::new();
    sandbox.write("plugins/pack.so", hostile("prints"));
    assert_eq!(sandbox.run(&["run", "tutorial_app", "--oracle"]).exits(0).stderr, "");

    let used = sandbox.run(&["run", "hostile_scenario", "--json"]);
    assert_mentions(&used.stderr, &["hello from the pack"]);
    assert_eq!(used.json()["scenario"], "hostile_scenario");
}

#[test]
fn a_file_is_known_by_its_content() {
    let sandbox = Sandbox::new();
    for (conduct, count) in [("behaves", 1), ("panics", 0), ("impersonates", 2), ("behaves", 1)] {
        sandbox.write("plugins/pack.so", hostile(conduct));
        assert_eq!(listed(&sandbox, &[]).len(), count, "{conduct}");
    }
}

#[test]
fn a_pack_overwritten_during_play_harms_nothing() {
    let sandbox = Sandbox::new();
    let pack = sandbox.add_pack("workbench");
    let mut play = sandbox.command(&["play", "validator"]);
    let mut play = play.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut output = BufReader::new(play.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_mentions(&output.next().unwrap(), &["Notebook__write"]);

    fs::write(&pack, vec![0xff; 1 << 20]).unwrap();
    writeln!(play.stdin.take().unwrap(), "{}\n{}", write("a"), write("b")).unwrap();
    let outcome: Value = serde_json::from_str(&output.last().unwrap()).unwrap();
    assert_eq!(outcome["verdict"], "pass", "{outcome}");
    assert!(play.wait().unwrap().success());
}

#[test]
fn a_damaged_or_unusable_cache_costs_only_time() {
    let sandbox = Sandbox::new();
    sandbox.add_pack("workbench");
    let args = ["run", "two_turns", "--oracle"];
    sandbox.run(&args).exits(0);
    for entry in fs::read_dir(sandbox.path(".cache/packs")).unwrap() {
        fs::write(entry.unwrap().path(), "damaged").unwrap();
    }
    sandbox.run(&args).exits(0);

    let not_a_folder = sandbox.write("file", "");
    Output::of(sandbox.command(&args).env("SOUNDSTAGE_CACHE", not_a_folder)).exits(0);
}

#[test]
fn an_unknown_id_suggests_the_nearest() {
    let sandbox = Sandbox::new();
    for (id, hint) in [
        ("my_custom_senario", "did you mean `my_custom_scenario`?"),
        ("find_image", "did you mean `scenario_find_image_file`?"),
        ("zzz", "`soundstage list scenario`"),
        ("CalendarApp", "is in the group `app`"),
    ] {
        assert_mentions(&sandbox.run(&["run", id]).exits(2).stderr, &[hint]);
    }
}

#[test]
fn a_file_that_is_remembered_is_read_again_once_it_changes() {
    let sandbox = Sandbox::new();
    let path = sandbox.write("plugins/task.json", scenario_file("before", "Wait"));
    let ids = || sandbox.run(&["list", "--no-builtin"]).exits(0).stdout;
    let is_remembered = || {
        let notes = fs::read_dir(sandbox.path(".cache/packs")).unwrap();
        notes.flatten().any(|note| note.file_name().to_string_lossy().contains("-stamp"))
    };
    for _ in 0..100 {
        assert_mentions(&ids(), &["before"]);
        if is_remembered() {
            break;
        }
        std::thread::sleep(std::time::Duration::from_millis(200));
    }
    assert_eq!(is_remembered(), cfg!(unix));
    assert_mentions(&ids(), &["before"]);

    // The same length and time of modification, as `cp -p` or an archive can leave.
    let modified = fs::metadata(&path).unwrap().modified().unwrap();
    fs::write(&path, scenario_file("after_", "Wait")).unwrap();
    fs::File::options().write(true).open(&path).unwrap().set_modified(modified).unwrap();
    assert_mentions(&ids(), &["after_"]);
}
