//! `--files`: contents come from that folder alone, and nothing is written to it.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};
use soundstage_api::Bytes;

use crate::support::{Sandbox, assert_mentions, call};

const SECRET: &str = "the machine's own file";

/// A scenario that names three files, and a folder in which two of them are links that lead out.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let file = |name: &str| json!({"name": name, "type": "file"});
    let door = json!({"name": "door", "type": "directory", "children": [file("secret.txt")]});
    let root = json!({"type": "directory", "children": [file("plan.txt"), file("link.txt"), door]});
    let scenario = json!({
        "version": "are_simulation_v1",
        "metadata": {"definition": {"scenario_id": "files"}},
        "apps": [{"name": "Files", "class_name": "SandboxLocalFileSystem", "app_state": {"files": root}}],
    });
    sandbox.write("scenario.json", scenario.to_string());
    sandbox.write("given/plan.txt", "the plan");
    sandbox.write("given/unnamed.txt", SECRET);
    symlink(sandbox.write("secret.txt", SECRET), sandbox.path("given/link.txt")).unwrap();
    symlink("..", sandbox.path("given/door")).unwrap();
    sandbox
}

fn play(sandbox: &Sandbox, lines: &[Value]) -> Vec<Value> {
    sandbox.play(&["scenario.json", "--files", "given"], lines)
}

fn cat(path: &str) -> Value {
    call("Files__cat", json!({"path": path}))
}

#[test]
fn a_named_file_is_read_from_the_folder() {
    assert_eq!(play(&sandbox(), &[cat("/plan.txt")])[1]["result"], json!(Bytes::from("the plan")));
}

#[test]
fn without_the_folder_a_file_is_empty_and_the_user_is_told() {
    let lines = sandbox().play(&["scenario.json"], &[cat("/plan.txt")]);
    assert_eq!(lines[1]["result"], json!(Bytes::default()));
    assert_mentions(&lines[2]["warnings"], &["plan.txt", "--files"]);
}

#[test]
fn no_path_or_link_takes_an_agent_out() {
    let sandbox = sandbox();
    let absolute = sandbox.path("secret.txt");
    let paths =
        ["link.txt", "door/secret.txt", "../secret.txt", "unnamed.txt", absolute.to_str().unwrap()];
    for answer in &play(&sandbox, &paths.map(cat))[1..=paths.len()] {
        assert!(answer["error"].is_string(), "{answer}");
    }
}

#[test]
fn no_path_or_link_takes_an_app_out() {
    let sandbox = sandbox();
    sandbox.add_pack("workbench");
    let absolute = sandbox.path("secret.txt");
    let paths = ["link.txt", "door/secret.txt", "../secret.txt", absolute.to_str().unwrap()];
    let lines = paths.map(|path| call("Notebook__read_supplied", json!({"path": path})));
    let answers = sandbox.play(&["desk", "--files", "given"], &lines);
    for answer in &answers[1..=3] {
        assert_mentions(&answer["error"], &["leads out of the folder"]);
    }
    assert_eq!(answers[4].get("result"), Some(&Value::Null), "it is looked for under the folder");
}

#[test]
fn nothing_is_written_to_the_folder() {
    let sandbox = sandbox();
    let names = || fs::read_dir(sandbox.path("given")).unwrap().map(|it| it.unwrap().file_name());
    let before: Vec<_> = names().collect();
    let lines = [
        call("Files__mkdir", json!({"path": "new"})),
        call("Files__mv", json!({"path1": "plan.txt", "path2": "new/moved.txt"})),
        cat("new/moved.txt"),
        call("Files__open", json!({"path": "plan.txt", "mode": "w"})),
        call("Files__rm", json!({"path": "door", "recursive": true})),
    ];
    let answers = play(&sandbox, &lines);
    assert!(answers.iter().all(|answer| answer["error"].is_null()), "{answers:?}");
    assert_eq!(answers[3]["result"], json!(Bytes::from("the plan")));
    assert_eq!(names().collect::<Vec<_>>(), before);
    assert_eq!(fs::read_to_string(sandbox.path("given/plan.txt")).unwrap(), "the plan");
}

#[test]
fn the_folder_must_exist() {
    let output = sandbox().run(&["run", "scenario.json", "--files", "absent"]).exits(2);
    assert_mentions(&output.stderr, &["--files absent"]);
}
