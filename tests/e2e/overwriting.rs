//! No command replaces a file that it did not write for that same purpose.

use std::env::consts::DLL_SUFFIX;
use std::fs;

use crate::support::{Output, Sandbox, assert_mentions, library, scenario_file};

const OWN: &str = "my own work";

fn run(sandbox: &Sandbox, words: &str) -> Output {
    Output::of(&mut sandbox.line(words))
}

/// The command must refuse, name the file, and leave it as it is.
#[track_caller]
fn assert_keeps(sandbox: &Sandbox, words: &str, file: &str) {
    let before = fs::read(sandbox.path(file)).unwrap();
    assert_mentions(&run(sandbox, words).exits(2).stderr, &[file]);
    assert_eq!(fs::read(sandbox.path(file)).unwrap(), before);
}

#[test]
fn an_export_replaces_only_an_earlier_export() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.json", OWN);
    sandbox.write("scenario.json", scenario_file("mine", "Hi"));
    for command in ["run tutorial_app -o", "play tutorial_app", "mcp tutorial_app"] {
        assert_keeps(&sandbox, &format!("{command} --export notes.json"), "notes.json");
        assert_keeps(&sandbox, &format!("{command} --export scenario.json"), "scenario.json");
    }
    for file in ["trace.json", "trace.json.gz"] {
        run(&sandbox, &format!("run tutorial_app -o --export {file}")).exits(0);
        let again =
            run(&sandbox, &format!("run tutorial_app -o --seed 1 --export {file}")).exits(0);
        assert_mentions(&again.stderr, &["replaces the earlier trace"]);
        assert_keeps(&sandbox, &format!("run {file} -o --export ./{file}"), file);
    }
    for seed in 0..2 {
        run(&sandbox, &format!("run tutorial_app -a noop --seed {seed} --export played.json"));
    }
    assert_eq!(run(&sandbox, "judge played.json.bak --json").json()[0]["seed"], 0);
    let noted =
        fs::read_to_string(sandbox.path("trace.json")).unwrap().replacen('{', r#"{"note":1,"#, 1);
    sandbox.write("trace.json", noted);
    assert_keeps(&sandbox, "run tutorial_app -o --export trace.json", "trace.json");
}

#[test]
fn several_traces_into_one_folder_all_stay() {
    let sandbox = Sandbox::new();
    for seed in 1..=3 {
        run(&sandbox, &format!("run tutorial_app -o --seed {seed} --export traces/")).exits(0);
    }
    let judged = run(&sandbox, "judge traces --json").json();
    assert_eq!(
        judged.as_array().unwrap().iter().map(|it| it["seed"].as_u64().unwrap()).sum::<u64>(),
        6
    );
}

#[test]
fn a_report_replaces_only_an_earlier_report() {
    let sandbox = Sandbox::new();
    run(&sandbox, "experiment run extraction-eval --out one");
    run(&sandbox, "experiment run extraction-eval --set sample=3 --out two");
    sandbox.write("paper/report.md", OWN);
    assert_keeps(&sandbox, "report one --out paper", "paper/report.md");
    assert_eq!(fs::read_dir(sandbox.path("paper")).unwrap().count(), 1);
    assert_keeps(&sandbox, "report one --out two", "two/report.md");
    assert_keeps(&sandbox, "report one --html paper/report.md", "paper/report.md");
    assert_keeps(&sandbox, "report one --html one/results.jsonl", "one/results.jsonl");

    for words in ["one --out one", "one --out new", "two --out new", "one --html", "two --html"] {
        run(&sandbox, &format!("report {words}")).exits(0);
    }
    sandbox.write("new/summary.csv", OWN);
    assert_keeps(&sandbox, "report one --out new", "new/summary.csv");
}

#[test]
fn an_install_replaces_only_what_it_installed_or_a_build_of_the_same_pack() {
    let sandbox = Sandbox::new();
    for task in ["Hi", "Hello"] {
        sandbox.write("task.json", scenario_file("mine", task));
        run(&sandbox, "install task.json").exits(0);
    }
    sandbox.write("plugins/task.json", scenario_file("mine", "Edited in place"));
    assert_keeps(&sandbox, "install task.json", "plugins/task.json");
    assert_keeps(&sandbox, "install task.json --link", "plugins/task.json");

    let name = format!("troupe{DLL_SUFFIX}");
    sandbox.add_pack("troupe");
    sandbox.write(&name, fs::read(library("village")).unwrap());
    assert_keeps(&sandbox, &format!("install {name}"), &format!("plugins/{name}"));
    sandbox.write(&name, [fs::read(library("troupe")).unwrap(), b"rebuilt".into()].concat());
    run(&sandbox, &format!("install {name}")).exits(0);
}
