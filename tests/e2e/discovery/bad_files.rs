//! Each kind of bad file gets one line with its cause and cure, and hides no good one.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use super::{hostile, listed, packs, patched};
use crate::support::{Output, Sandbox, assert_mentions, column, scenario_file};

/// `bad` is in the plugins folder, and sorts before the good pack that this adds.
#[track_caller]
fn assert_rejected_in(sandbox: &Sandbox, bad: &str, cause_and_cure: &[&str]) {
    sandbox.write("plugins/good.so", hostile("behaves"));
    let reports = packs(sandbox);
    let report = |name: &str| {
        let at = column(&reports, "path").iter().position(|path| path.ends_with(name));
        &reports[at.unwrap()]
    };
    assert_eq!(report("good.so")["status"], "loaded", "{reports}");
    assert_eq!(report(bad)["status"], "rejected", "{reports}");
    let error = report(bad)["error"].as_str().unwrap();
    assert_mentions(error, cause_and_cure);
    assert_eq!(error.lines().count(), 1);
    assert_eq!(listed(sandbox, &[]), ["hostile_scenario"]);
}

#[track_caller]
fn assert_rejected(library: impl AsRef<[u8]>, cause_and_cure: &[&str]) {
    let sandbox = Sandbox::new();
    sandbox.write("plugins/bad.so", library);
    assert_rejected_in(&sandbox, "bad.so", cause_and_cure);
}

/// A library that was not made with the API.
fn foreign(source: &str) -> Vec<u8> {
    let sandbox = Sandbox::new();
    let mut rustc = Command::new("rustc");
    rustc.args(["--edition=2024", "--crate-type=cdylib", "-Cstrip=symbols", "-o"]);
    Output::of(rustc.arg(sandbox.path("out")).arg(sandbox.write("foreign.rs", source))).exits(0);
    fs::read(sandbox.path("out")).unwrap()
}

#[test]
fn not_a_library() {
    assert_rejected(
        "just some text, under a library's name",
        &["not a shared library", "remove it"],
    );
    assert_rejected("", &["it is empty", "build it again"]);
}

#[test]
fn truncated() {
    let whole = hostile("behaves");
    for length in [100, 20_000, whole.len() / 2] {
        assert_rejected(&whole[..length], &["truncated", "build it again"]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn another_architecture() {
    const ELF_MACHINE: usize = 18;
    const S390: u8 = 22;
    let mut library = hostile("behaves");
    library[ELF_MACHINE] = S390;
    assert_rejected(library, &["another architecture", "build it for"]);
}

#[test]
fn no_entry_point() {
    let library = foreign("#[unsafe(no_mangle)] extern \"C\" fn something_else() {}");
    assert_rejected(library, &["no entry point `register_scenarios`", "export_pack!"]);
}

#[test]
fn an_entry_point_of_another_kind() {
    let library = foreign(
        "#[unsafe(no_mangle)] extern \"C\" fn register_scenarios() -> &'static [u64; 64] { &[0; 64] }",
    );
    assert_rejected(library, &["does not follow this ABI", "export_pack!"]);
}

#[test]
fn a_symbol_that_the_system_lacks() {
    let library = foreign(
        "unsafe extern \"C\" { safe fn no_such_symbol(); }
         #[unsafe(no_mangle)] extern \"C\" fn register_scenarios() { no_such_symbol() }",
    );
    assert_rejected(library, &["no_such_symbol", "install what it needs"]);
}

#[test]
fn another_abi_version() {
    let library = patched(hostile("behaves"), soundstage_api::abi::VERSION, "9");
    assert_rejected(library, &["ABI version 9.", "upgrade soundstage", "soundstage new --update"]);
}

#[test]
fn another_layout() {
    let library = patched(hostile("behaves"), "Transition", "Transfusio");
    assert_rejected(library, &["ABI layout", "soundstage new --update"]);
}

#[test]
fn a_panic_while_registering() {
    assert_rejected(hostile("panics"), &["panicked at", "out of cheese", "mend the pack"]);
}

#[test]
fn a_crash_while_registering() {
    assert_rejected(hostile("aborts"), &["crashed while registering", "mend the pack"]);
    assert_rejected(hostile("exits"), &["crashed while registering", "mend the pack"]);
}

#[test]
fn a_hang_while_registering() {
    assert_rejected(hostile("hangs"), &["hangs while registering", "mend the pack"]);
}

#[test]
fn one_id_twice_in_a_pack() {
    assert_rejected(hostile("repeats"), &["duplicate id `hostile_scenario`", "rename one"]);
}

#[test]
fn a_link_to_nowhere() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("plugins")).unwrap();
    symlink("gone.so", sandbox.path("plugins/bad.so")).unwrap();
    assert_rejected_in(&sandbox, "bad.so", &["leads nowhere", "remove the link"]);
}

#[test]
fn json_that_is_no_scenario() {
    let whole = scenario_file("cut_short", "Answer");
    for text in [r#"{"name": "settings"}"#, &whole[..whole.len() / 2]] {
        let sandbox = Sandbox::new();
        sandbox.write("plugins/bad.json", text);
        assert_rejected_in(&sandbox, "bad.json", &["mend it, or move it"]);
    }
}

#[test]
fn other_commands_point_to_packs() {
    let sandbox = Sandbox::new();
    sandbox.write("plugins/bad.so", "text");
    let pointer = ["`soundstage packs`"];
    assert_mentions(&sandbox.run(&["list"]).exits(0).stderr, &pointer);
    assert_mentions(&sandbox.run(&["run", "absent"]).exits(2).stderr, &pointer);
    let table = sandbox.run(&["packs"]).exits(0).stdout;
    assert_mentions(table.lines().next().unwrap(), &["rejected", "bad.so", "not a shared library"]);
}
