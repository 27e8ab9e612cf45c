//! Every kind of component of the frozen pack does its job.

use std::fs;
use std::process::Command;

use scripted_model::{Response, Server};
use serde_json::json;

use super::{Pairing, SOURCE, build_frozen, frozen, json};
use crate::support::{Output, Sandbox, assert_mentions, call, column, library};

#[test]
fn the_frozen_pack_works() {
    let Some(today) = Pairing::today() else { return };
    works(today);
}

#[test]
fn its_source_builds_on_todays_api() {
    let pack = library("thawed");
    works(Pairing { pack: &pack, host: crate::support::BINARY.as_ref() });
}

#[test]
fn it_has_other_dependencies_than_the_host() {
    let [ours, its] = [frozen("../../Cargo.lock"), frozen("pack/Cargo.lock")]
        .map(|lock| fs::read_to_string(lock).unwrap());
    for name in ["anyhow", "indexmap", "schemars", "serde_json"] {
        let entry = &its[its.find(&format!("name = \"{name}\"")).unwrap()..];
        let entry = entry.split("source").next().unwrap();
        assert!(!ours.contains(entry), "both have {entry}");
    }
}

#[test]
#[ignore = "installs another Rust"]
fn it_works_when_another_rustc_has_built_it() {
    let Some(source) = &*SOURCE else { return };
    let installed =
        Output::of(Command::new(frozen("oldest-rust")).arg(env!("CARGO_TARGET_TMPDIR")));
    let programs = std::path::PathBuf::from(installed.exits(0).stdout.trim());
    let mut cargo = Command::new(programs.join("cargo"));
    cargo.env("RUSTC", programs.join("rustc"));
    cargo.env("CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER", "cc");
    let pack = build_frozen(cargo, source, "oldest");
    assert!(memchr::memmem::find(&fs::read(&pack).unwrap(), b"rustc version 1.85").is_some());
    works(Pairing { pack: &pack, host: crate::support::BINARY.as_ref() });
}

pub fn works(pairing: Pairing) {
    let sandbox = pairing.sandbox("inputs");
    let all = json(&sandbox, "list all --no-builtin", 0);
    let mut groups = column(&all, "group");
    groups.sort_unstable();
    groups.dedup();
    let expected = ["agent", "almanac", "app", "dataset", "evaluator", "resident", "scenario"];
    assert_eq!(groups, expected);

    scenarios_are_sound(&sandbox);
    tools_answer(&sandbox);
    agents_play(&sandbox);
    the_society_lives(&sandbox);
    the_experiment_runs(&sandbox);
}

fn scenarios_are_sound(sandbox: &Sandbox) {
    let outcome = json(sandbox, "run frozen_watch --oracle --no-builtin", 0);
    assert_mentions(&outcome["criteria"], &["ship_in_sight", "empty_answer", "lit", "few_writes"]);
    json(sandbox, r#"run frozen_watch --oracle --evaluator frozen_thrift={"writes":1}"#, 1);
    json(sandbox, "run frozen_office --oracle", 0);
    json(sandbox, "check frozen_watch frozen_office", 0);
    assert_eq!(json(sandbox, "show FrozenRuin", 0)["id"], "FrozenRuin");
}

fn tools_answer(sandbox: &Sandbox) {
    sandbox.write("files/chart.txt", "reef");
    let flags = ["frozen_watch", "--debug", "--files", "files", "--notifications", "high"];
    let tool = |name: &str| call(&format!("FrozenLighthouse__{name}"), json!({}));
    let listen = call("FrozenRadio__listen", json!({}));
    let state = json!({"state": "FrozenLighthouse"});
    let lines = [tool("bearings"), tool("light"), listen, json!({"wait": 90}), state, tool("lean")];
    let out = sandbox.play(&flags, &lines);
    assert_eq!(out[1]["result"], json!(["agent", "FrozenLighthouse", 4, 4]));
    assert_mentions(&out[3]["notifications"], &["A gull"]);
    assert_mentions(&out[4]["notifications"], &["In sight: Petrel", "The wick"]);
    assert_eq!(out[5]["result"], json!({"oil": 2, "ships": ["Petrel"]}));
    let outcome = out.last().unwrap();
    assert_eq!(outcome["verdict"], "error");
    assert_mentions(&outcome["reasons"], &["lighthouse.rs", "the railing gave way"]);

    // Had the refusal left the lamp lit, the ship would come.
    let lines = [tool("light"), json!({"wait": 90}), tool("ships")];
    let out = sandbox.play(&["frozen_watch", "--config", r#"{"oil": 0}"#], &lines);
    assert_mentions(&out[1]["error"], &["there is no oil"]);
    assert_eq!(out[3]["result"], json!({}));
}

fn agents_play(sandbox: &Sandbox) {
    json(sandbox, "run frozen_watch --agent frozen_keeper", 0);

    let report = Response::call("FrozenLighthouse__file_report", json!({"path": "ships.txt"}));
    let server = Server::play([report, Response::chat("Filed.")]);
    let words =
        format!("run frozen_office --agent frozen_thinker -m m --endpoint {}", server.url());
    let outcome = json(sandbox, &words, 0);
    assert_eq!([&outcome["steps"], &outcome["malformed"]], [2, 1]);
}

fn the_society_lives(sandbox: &Sandbox) {
    let server = Server::play([Response::chat("Calm seas.")]);
    let files = "--config harbour.yaml --steps days.yaml --out harbour";
    let outcome =
        json(sandbox, &format!("society run {files} -m m --endpoint {}", server.url()), 0);
    assert_eq!(outcome["verdict"], "pass");
    let answer = sandbox.path("harbour").join(outcome["artifacts"][0].as_str().unwrap());
    assert_mentions(&fs::read_to_string(answer).unwrap(), &["Calm seas."]);

    let bay = json(sandbox, "society show harbour --env FrozenHarbourEnv", 0);
    let landed = bay["landed"].as_object().unwrap().values().map(|fish| fish.as_i64().unwrap());
    assert_eq!(bay["fish"].as_i64().unwrap() + landed.sum::<i64>(), 2 * 50 + 4);
}

fn the_experiment_runs(sandbox: &Sandbox) {
    let mean =
        |words: &str| json(sandbox, words, 0)["variants"][0]["figures"]["mean"]["mean"].take();
    assert_eq!(mean("experiment run tides.yaml"), 0.5);

    let server = Server::play([Response::chat("6"), Response::chat("4")]);
    let asks = "--set almanac.asks=true";
    assert_eq!(
        mean(&format!("experiment run frozen_tides {asks} -m m --endpoint {}", server.url())),
        1.0
    );
}
