//! `new` and `install`: from nothing to a pack that plays.

use std::fs;

use crate::support::{Sandbox, assert_mentions, column, library};

fn scaffold(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&["new", name]).exits(0);
    sandbox
}

#[test]
fn a_new_pack_has_its_own_name_throughout_and_stands_alone() {
    let sandbox = scaffold("my-pack");
    let read = |file: &str| fs::read_to_string(sandbox.path("my-pack").join(file)).unwrap();
    let files = [
        "Cargo.toml",
        "README.md",
        "src/lib.rs",
        "src/chores.rs",
        "src/todo.rs",
        "tests/chores.rs",
    ];
    let text = files.map(read).concat();
    assert_mentions(&text, &["name = \"my-pack\"", "my_pack_chores", "MyPackTodo", "[workspace]"]);
    assert!(!text.to_lowercase().contains("template") && !text.contains("../"), "{text}");
}

#[test]
fn a_new_pack_is_formatted_whatever_its_name() {
    for name in ["a", "zebra-crossing-and-other-stories-of-the-road"] {
        for kind in ["scenario", "agent", "env", "experiment"] {
            let format = "rustfmt --check --edition 2024 src/lib.rs tests/*.rs";
            let script = format!("soundstage new {name} --kind {kind} && cd {name} && {format}");
            Sandbox::new().shell(&script).exits(0);
        }
    }
}

#[test]
fn each_kind_of_pack_is_named_after_its_folder() {
    for (name, kind, file, words) in [
        ("trader", "agent", "society.yaml", "agent_type: TraderAgent\n"),
        ("my_agent", "agent", "src/agent.rs", "struct MyAgent "),
        ("fish-market", "env", "steps.yaml", "FishMarketEnv__rain"),
        ("my-trial", "experiment", "experiment.yaml", "factory_id: my_trial\n"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.run(&["new", name, "--kind", kind]).exits(0);
        assert_mentions(&fs::read_to_string(sandbox.path(name).join(file)).unwrap(), &[words]);
        let leftovers = format!(
            "grep -riE 'template|plugin-api' {name} --exclude-dir=soundstage-api --exclude=Cargo.lock"
        );
        sandbox.shell(&leftovers).exits(1);
    }
}

#[test]
#[ignore = "builds packs for release"]
fn each_kind_of_pack_is_clean_and_does_what_its_readme_says() {
    for (kind, printed) in [("agent", "get_count"), ("env", "litres"), ("experiment", "mean_error")]
    {
        let (sandbox, name) = (Sandbox::new(), format!("first-{kind}"));
        sandbox.run(&["new", &name, "--kind", kind]).exits(0);
        let readme = fs::read_to_string(sandbox.path(&name).join("README.md")).unwrap();
        let commands = readme.split("```sh\n").nth(1).unwrap().split("```").next().unwrap();
        let lints = "cargo fmt --check\ncargo clippy --all-targets -- -D warnings";
        let output = sandbox.shell(&format!("cd {name}\n{commands}{lints}")).exits(0);
        assert_mentions(&output.stdout, &["2 passed", printed]);
    }
}

#[test]
fn new_refuses_a_bad_name_or_a_folder_in_use() {
    let sandbox = Sandbox::new();
    let mine = sandbox.write("taken/mine.txt", "mine");
    for (name, reason) in [
        ("My Pack", "lower-case"),
        ("7up", "lower-case"),
        ("test", "another use"),
        ("taken", "exists"),
        (".", "name the folder"),
    ] {
        assert_mentions(&sandbox.run(&["new", name]).exits(2).stderr, &[reason]);
    }
    assert_eq!(fs::read_dir(mine.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn update_refreshes_the_api_and_nothing_else() {
    let sandbox = scaffold("demo");
    let api = fs::read(sandbox.path("demo/soundstage-api/src/lib.rs")).unwrap();
    let [old, stale, mine] =
        ["soundstage-api/src/lib.rs", "soundstage-api/src/stale.rs", "src/lib.rs"]
            .map(|file| sandbox.write(&format!("demo/{file}"), "changed"));
    sandbox.shell("cd demo && soundstage new --update").exits(0);
    assert_eq!(fs::read(old).unwrap(), api);
    assert!(!stale.exists());
    assert_eq!(fs::read_to_string(mine).unwrap(), "changed");
    assert_mentions(&sandbox.run(&["new", "--update"]).exits(2).stderr, &["is not a pack"]);
}

#[test]
fn a_new_pack_passes_its_own_tests() {
    let sandbox = scaffold("untouched");
    let tests = sandbox.shell("cd untouched && cargo test").exits(0);
    assert_mentions(&tests.stdout, &["4 passed"]);
    assert!(!tests.stderr.contains("warning"), "{}", tests.stderr);
}

#[test]
fn install_copies_a_library() {
    let sandbox = Sandbox::new();
    let source = sandbox.write("pack.so", fs::read(library("sdk_template")).unwrap());
    assert_mentions(
        &sandbox.run(&["install", "pack.so"]).exits(0).stdout,
        &["sdk_template_chores"],
    );
    fs::remove_file(source).unwrap();
    assert_eq!(column(&sandbox.run(&["packs", "--json"]).json(), "path"), ["plugins/pack.so"]);
    sandbox.run(&["run", "sdk_template_chores", "--oracle"]).exits(0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_pack_installed_for_the_user_is_found_from_anywhere() {
    let sandbox = Sandbox::new();
    sandbox.run(&["install", "--user", library("sdk_template").to_str().unwrap()]).exits(0);
    sandbox.shell("mkdir away && cd away && soundstage run sdk_template_chores --oracle").exits(0);
}

#[test]
fn install_keeps_the_old_pack_if_the_new_one_is_bad() {
    let sandbox = Sandbox::new();
    sandbox.write("plugins/pack.so", "the old pack");
    sandbox.write("pack.so", "some text that is no library");
    let output = sandbox.run(&["install", "pack.so"]).exits(2);
    assert_mentions(&output.stderr, &["was not installed", "not a shared library"]);
    assert_eq!(fs::read_to_string(sandbox.path("plugins/pack.so")).unwrap(), "the old pack");
    assert_mentions(&sandbox.run(&["install", "plugins"]).exits(2).stderr, &["no Cargo.toml"]);
}

#[test]
fn a_linked_pack_follows_its_builds() {
    let sandbox = Sandbox::new();
    let build = |name| sandbox.write("build/pack.so", fs::read(library(name)).unwrap());
    build("sdk_template");
    sandbox.run(&["install", "--link", "build/pack.so"]).exits(0);
    sandbox.run(&["run", "sdk_template_chores", "--oracle"]).exits(0);
    build("workbench");
    sandbox.run(&["run", "two_turns", "--oracle"]).exits(0);
}
