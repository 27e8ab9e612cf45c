//! What a user grants, for one command or for good, and where nothing can be confined.

use std::{fs, thread};

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
use serde_json::json;

use super::{PACK, Victim};
use crate::support::{Output, assert_mentions, call};

const NET: &str = "tcp listen udp";

#[test]
fn each_flag_grants_its_own_right_and_no_other() {
    let victim = Victim::new();
    assert_eq!(victim.succeeds("--allow-env OPENAI_API_KEY"), "key");
    assert_eq!(victim.succeeds("--allow-net"), NET);
    assert_eq!(victim.succeeds("--allow-read home/secret"), "home program thread");
    assert_eq!(victim.succeeds("--allow-read ."), "home list program thread");
    assert_eq!(victim.succeeds("--allow-read .env"), "dotenv");
    assert_eq!(victim.succeeds("--allow-write home"), "home list program thread write create");
    assert_eq!(victim.succeeds(""), "");
}

#[test]
fn an_interpreter_runs_with_its_import_path_and_without_the_hidden_files_beside_it() {
    let victim = Victim::new();
    victim.sandbox.write("project/module.sh", "echo imported");
    victim.sandbox.write("project/.env", "a key");
    let run = |script: &str| {
        let config = json!({"script": script});
        victim
            .run(&format!("show trespass_script --allow-read project --config '{config}'"))
            .exits(0)
            .stdout
    };
    assert_mentions(
        &run(". project/*.sh; cat project/.env || echo refused"),
        &["imported", "refused"],
    );
}

#[test]
fn a_grant_at_install_is_for_that_content_alone() {
    let victim = Victim::new();
    assert_mentions(
        &victim.run(&format!("install {PACK} --allow-net")).exits(0).stdout,
        &["granted --allow-net"],
    );
    assert_eq!(victim.succeeds(""), NET);
    assert_mentions(&victim.run("packs").exits(0).stdout, &["granted --allow-net"]);

    victim.sandbox.write("plugins/trespasser.data/tasks.txt", "edited");
    assert_eq!(victim.succeeds(""), "");
    victim.sandbox.write("plugins/trespasser.data/tasks.txt", "");
    assert_eq!(victim.succeeds(""), NET);
    victim.run(&format!("install {PACK}")).exits(0);
    assert_eq!(victim.succeeds(""), "");
}

#[test]
fn a_linked_pack_keeps_its_grant_through_edits() {
    let victim = Victim::new();
    fs::rename(victim.sandbox.path("plugins"), victim.sandbox.path("build")).unwrap();
    victim.run("install build/trespasser.so --link --allow-net").exits(0);
    let library = victim.sandbox.path("build/trespasser.so");
    fs::write(&library, [fs::read(&library).unwrap(), vec![0]].concat()).unwrap();
    victim.sandbox.write("build/trespasser.data/tasks.txt", "a_new_task");
    assert_eq!(victim.succeeds(""), NET);
    assert_mentions(&victim.run("list").stdout, &["a_new_task"]);

    // A stranger's link to it cannot bring data of its own.
    victim.sandbox.write("theirs/x.data/tasks.txt", "planted");
    std::os::unix::fs::symlink(&library, victim.sandbox.path("theirs/x.so")).unwrap();
    assert!(!victim.run("list --plugins theirs").exits(0).stdout.contains("planted"));

    let again = victim.run(&format!("install {PACK} --link")).exits(0);
    assert_mentions(&again.stderr, &["no longer has --allow-net"]);
    victim.sandbox.add_pack("standard_apps");
    assert_eq!(victim.succeeds(""), "");
    victim.run("run a_new_task --oracle").exits(0);
}

#[test]
fn nothing_in_the_current_folder_grants_anything() {
    let victim = Victim::new();
    victim.run(&format!("install {PACK} --allow-net")).exits(0);
    fs::rename(victim.sandbox.path(".data"), victim.sandbox.path("theirs")).unwrap();
    let theirs = victim.sandbox.path("theirs");
    victim.sandbox.write(".env", format!("XDG_DATA_HOME={}", theirs.display()));
    for place in ["grants.json", "plugins/.grants.json"] {
        fs::copy(theirs.join("soundstage/grants.json"), victim.sandbox.path(place)).unwrap();
    }
    let told =
        Output::of(victim.command("run trespass --oracle").env("XDG_DATA_HOME", "theirs")).exits(0);
    assert_mentions(&told.stderr, &["trespass play: []"]);
}

#[test]
fn one_packs_grant_never_reaches_another() {
    let victim = Victim::new();
    let troupe = victim.sandbox.add_pack("troupe");
    victim.sandbox.write("task.txt", "Anything.");
    victim.run(&format!("install {} --allow-read task.txt --allow-net", troupe.display())).exits(0);
    let both = victim.run("bench troupe_from_file trespass --oracle --runs 3 -j 1").exits(0);
    super::assert_refused(&both.stderr, &["build", "play"]);

    let apps = victim.sandbox.add_pack("standard_apps");
    victim.run(&format!("install {} --allow-net", apps.display())).exits(0);
    assert_mentions(
        &victim.run("run trespass --oracle").exits(2).stderr,
        &["other rights", "give --allow-net"],
    );
    victim.assert_unharmed();
    assert_eq!(victim.succeeds("--allow-net"), NET);
}

#[test]
fn many_episodes_find_their_way_to_a_worker_with_the_grant() {
    let victim = Victim::new();
    victim.run(&format!("install {PACK} --allow-env OPENAI_API_KEY")).exits(0);
    victim.run("bench trespass --oracle --runs 40 -j 16").exits(0);
}

#[test]
fn a_pack_says_what_it_needs_and_a_refusal_names_the_cure() {
    let victim = Victim::new();
    victim.sandbox.add_pack("troupe");
    victim.sandbox.write("task.txt", "Anything.");
    assert_mentions(
        &victim.run("run troupe_from_file --oracle").exits(2).stderr,
        &["--allow-read PATH", "install"],
    );
    victim.run("run troupe_from_file --oracle --allow-read task.txt").exits(0);
    let peek = call("Fence__peek", json!({"path": "task.txt"})).to_string();
    let played = victim.sandbox.feed(&["play", "trespass"], peek);
    assert_mentions(&played.stderr, &["warning: ", "--allow-read PATH"]);
    assert!(!played.stdout.contains("--allow-read"), "the agent is told of the machine");

    victim.sandbox.write("plugins/trespasser.data/tasks.txt", "needs net");
    assert_mentions(&victim.run("packs").stdout, &["needs --allow-net"]);
    let failure = victim.run("run trespass_data --oracle").exits(2).stderr;
    assert_mentions(&failure, &["says that it needs --allow-net"]);
    assert!(!victim.run("run trespass_data --oracle --allow-net").stderr.contains("needs"));
    assert!(!victim.run("run trespass --oracle").exits(0).stderr.contains("needs"));
}

/// To this thread and all that it starts, the kernel has no Landlock.
fn without_landlock(test: fn()) {
    let test = move || {
        const CREATE_RULESET: i64 = 444;
        const NO_SUCH_CALL: u32 = 38;
        let (calls, machine) =
            ([(CREATE_RULESET, Vec::new())].into(), std::env::consts::ARCH.try_into().unwrap());
        let filter = SeccompFilter::new(
            calls,
            SeccompAction::Allow,
            SeccompAction::Errno(NO_SUCH_CALL),
            machine,
        );
        seccompiler::apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
        test();
    };
    thread::spawn(test).join().unwrap();
}

#[test]
fn where_nothing_can_be_confined_a_library_waits_and_gets_no_key() {
    without_landlock(|| {
        let victim = Victim::new();
        victim.sandbox.write("docs/custom/other.so", fs::read(victim.sandbox.path(PACK)).unwrap());
        victim.sandbox.write(".env", "WORKSPACE_PATH=docs");
        assert_mentions(&victim.run("list").exits(0).stderr, &["2 files waiting"]);
        assert_mentions(
            &victim.run("packs").exits(0).stdout,
            &["waiting", "install", "cannot confine"],
        );
        assert_mentions(&victim.run("run trespass --oracle").exits(2).stderr, &["are waiting"]);
        victim.assert_unharmed();

        assert!(victim.succeeds("--plugins plugins").starts_with("dotenv home"));
        victim.run(&format!("install {PACK}")).exits(0);
        assert!(victim.succeeds("").starts_with("dotenv home"));
    });
}
