//! Files that the host reads for a pack.

use std::fs;
use std::os::unix::fs::symlink;

use super::Victim;
use crate::support::assert_mentions;

const DATA: &str = "plugins/trespasser.data";

#[test]
fn an_edit_shows_in_the_list_and_is_noticed_by_a_resumed_run() {
    let victim = Victim::new();
    let write = |name: &str, text: &str| victim.sandbox.write(&format!("{DATA}/{name}"), text);
    write("tasks.txt", "\u{feff}first_task");
    write("task.txt", "The first wording.");
    write("not_a_scenario.json", "[]");
    let listed = victim.run("list").exits(0);
    assert_mentions(&listed.stdout, &["\nfirst_task"]);
    assert_eq!(listed.stderr, "");
    assert_mentions(&victim.run("show trespass_data").stdout, &["The first wording."]);
    let bench =
        "bench trespass_data --agent-cmd 'sh -c \"read -r _; sleep 0.01\"' --out run --resume";
    victim.run(bench).exits(0);

    write("task.txt", "The second wording.");
    assert_mentions(&victim.run(bench).exits(2).stderr, &["would be paid for again", "trespasser"]);
    write("tasks.txt", "second_task");
    let listed = victim.run("list").stdout;
    assert!(listed.contains("second_task") && !listed.contains("first_task"), "{listed}");

    fs::remove_file(victim.sandbox.path(&format!("{DATA}/tasks.txt"))).unwrap();
    assert_mentions(
        &victim.run("packs").stdout,
        &["rejected", "cannot use tasks.txt", "data folder"],
    );
}

#[test]
fn a_file_under_files_is_read_too_and_an_edit_is_noticed() {
    let victim = Victim::new();
    assert_mentions(&victim.run("show trespass_data").exits(2).stderr, &["no task.txt", "--files"]);
    victim.sandbox.write("task.txt", "The first wording.");
    let bench = "bench trespass_data --files . --agent-cmd 'sh -c \"read -r _; sleep 0.01\"' --out run --resume";
    victim.run(bench).exits(0);
    victim.sandbox.write("task.txt", "The second wording.");
    assert_mentions(&victim.run(bench).exits(2).stderr, &["task.txt under --files"]);
}

#[test]
fn the_host_reads_nothing_else_for_it() {
    let victim = Victim::new();
    let path = |relative: &str| victim.sandbox.path(relative);
    symlink(path("home/secret"), path(&format!("{DATA}/link"))).unwrap();
    victim.sandbox.write(&format!("{DATA}/.env"), "a key");
    let secret = path("home/secret").display().to_string();
    for (wanted, flags) in [
        ("link", ""),
        (".env", ""),
        ("../../home/secret", ""),
        (&secret, ""),
        (".env", "--files ."),
    ] {
        victim
            .run(&format!(r#"show trespass_data --config '{{"path": "{wanted}"}}' {flags}"#))
            .exits(2);
    }

    fs::remove_dir_all(path(DATA)).unwrap();
    symlink(path("home"), path(DATA)).unwrap();
    assert_mentions(&victim.run("packs").stdout, &["rejected", "is a link"]);
}

#[test]
fn install_takes_the_data_along_and_replaces_none_of_the_users() {
    let victim = Victim::new();
    fs::rename(victim.sandbox.path("plugins"), victim.sandbox.path("download")).unwrap();
    victim.sandbox.write("download/trespasser.data/tasks.txt", "a_task");
    let mine = victim.sandbox.write(&format!("{DATA}/mine.txt"), "");
    assert_mentions(
        &victim.run("install download/trespasser.so").exits(2).stderr,
        &[DATA, "move it away"],
    );
    fs::remove_dir_all(mine.with_file_name("")).unwrap();
    victim.run("install download/trespasser.so").exits(0);
    victim.run("run a_task --oracle").exits(0);
    victim.sandbox.write("download/trespasser.data/tasks.txt", "a_later_task");
    victim.run("install download/trespasser.so").exits(0);

    let notes = victim.sandbox.write(&format!("{DATA}/.notes"), "");
    victim.sandbox.write(&format!("{DATA}/tasks.txt"), "my_edit");
    victim.run("install download/trespasser.so").exits(2);
    victim.run("install plugins/trespasser.so").exits(0);
    victim.run("run my_edit --oracle").exits(0);
    assert!(notes.exists());
}
