//! A third party's reader, through the commands.

use std::fs;

use serde_json::json;

use crate::support::{Sandbox, assert_mentions, call, column, gzip};

const FILE: &str = "shop.stock.txt";

fn shop() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.add_pack("helpline");
    sandbox.write(FILE, "pears 3\nno#2 5\n");
    sandbox
}

#[test]
fn every_command_takes_a_suite_or_one_of_its_tasks() {
    let sandbox = shop();
    assert_eq!(column(&sandbox.run(&["list", FILE, "--json"]).json(), "id"), ["pears", "no#2"]);
    assert_eq!(sandbox.run(&["show", FILE, "--json"]).json()["tasks"], 2);
    assert_mentions(
        &sandbox.run(&["show", "shop.stock.txt#no#2"]).exits(0).stdout,
        &["stock#no#2", "scripted_user"],
    );
    assert_eq!(
        column(&sandbox.run(&["check", FILE, "--strict", "--json"]).exits(0).json(), "scenario")
            .len(),
        2
    );
    sandbox.run(&["run", "shop.stock.txt#pears", "--oracle"]).exits(0);

    let take = call("Shelf__take", json!({"name": "no#2"}));
    let outcome = sandbox.play(&["shop.stock.txt#pears"], &[take]).pop().unwrap();
    let reasons = [
        "final_state: Shelf.edits.pears: expected 2, found 3",
        "final_state: Shelf.edits.no#2: expected 5, found 4",
    ];
    assert_eq!(outcome["reasons"], json!(reasons));
}

#[test]
fn a_run_keeps_the_shared_data_once_and_needs_the_source_no_more() {
    let sandbox = shop();
    sandbox.run(&["bench", FILE, "--oracle", "--runs", "2", "--out", "run"]).exits(0);
    sandbox.run(&["run", "shop.stock.txt#pears", "--oracle", "--export", "alone.json"]).exits(0);
    fs::remove_file(sandbox.path(FILE)).unwrap();

    assert_eq!(fs::read_dir(sandbox.path("run/worlds")).unwrap().count(), 1);
    assert_mentions(&sandbox.run(&["judge", "run", "alone.json"]).exits(0).stdout, &["5 pass"]);
    let stored = fs::read_dir(sandbox.path("run/traces")).unwrap().next().unwrap().unwrap().path();
    for trace in [stored.to_str().unwrap(), "alone.json"] {
        sandbox.run(&["replay", trace]).exits(0);
    }
    sandbox.run(&["run", "alone.json", "--oracle"]).exits(0);
}

#[test]
fn an_edit_of_the_source_is_noticed_by_resume() {
    let (sandbox, bench) = (shop(), ["bench", FILE, "--oracle", "--out", "run", "--resume"]);
    sandbox.run(&bench).exits(0);
    let is_changed = || sandbox.run(&bench).exits(0).stderr.contains("played again");
    assert!(!is_changed());
    sandbox.write(FILE, "pears 4\nno#2 5\n");
    assert!(is_changed());
}

#[test]
fn a_source_may_be_packed_or_saved_by_windows() {
    let sandbox = shop();
    sandbox.write("a.stock.txt.gz", gzip(b"pears 3\n"));
    sandbox.write("B.STOCK.TXT", "\u{feff}pears 3\r\n");
    for file in ["a.stock.txt.gz", "B.STOCK.TXT"] {
        assert_eq!(column(&sandbox.run(&["list", file, "--json"]).json(), "id"), ["pears"]);
    }
}

#[test]
fn each_mistake_is_named_with_its_cure() {
    let sandbox = shop();
    sandbox.write("bad.stock.txt", "pears 3\nplums\n");
    sandbox.write("twice.stock.txt", "pears 3\npears 4\n");
    sandbox.write("other.txt", "");
    let cases: [(&[&str], &str); 7] = [
        (&["run", FILE], "'shop.stock.txt#pears'"),
        (&["run", "shop.stock.txt#pear"], "did you mean `pears`"),
        (&["run", "other.txt#1"], "no suite reads it"),
        (&["bench", FILE, "-o", "--split", "test"], "has no splits"),
        (&["bench", "support_refund", "-o", "--split", "test"], "--split is for a suite"),
        (&["list", "bad.stock.txt"], "bad.stock.txt: line 2"),
        (&["check", "twice.stock.txt"], "the id `pears`"),
    ];
    for (args, message) in cases {
        assert_mentions(&sandbox.run(args).exits(2).stderr, &[message]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_reader_gets_its_source_and_nothing_beside_it_unless_that_is_granted() {
    let sandbox = shop();
    sandbox.write("notes/plan.txt", "secret");
    sandbox.write(FILE, "peek notes/plan.txt\n");
    assert_mentions(
        &sandbox.run(&["list", FILE]).stderr,
        &["through the host None, directly None"],
    );
    let granted = sandbox.run(&["list", FILE, "--allow-read", "notes"]);
    assert_mentions(&granted.stderr, &[r#"through the host Some("secret")"#]);
}
