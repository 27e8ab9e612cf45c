//! What must not reach a file, a stranger's server or the agent.

use std::fs;
use std::io::Read;

use flate2::read::GzDecoder;
use scripted_model::{Response, Server};
use walkdir::WalkDir;

use super::with_quizzes;
use crate::support::{Output, Sandbox, assert_mentions};

const SECRET: &str = "sk-made-up-0123456789";

#[test]
fn no_argument_of_an_agents_program_is_stored_or_reported() {
    for command in [
        format!("sh a.sh --api-key {SECRET}"),
        format!("sh a.sh python3 -u x -m {SECRET}"),
        format!("env KEY={SECRET} sh a.sh"),
        format!("sh -c 'KEY={SECRET} sh a.sh'"),
        format!("KEY={SECRET} sh a.sh"),
    ] {
        let sandbox = with_quizzes();
        sandbox.write("a.sh", "read -r task");
        let bench = sandbox.run(&["bench", "data", "--agent-cmd", &command, "--out", "out/run"]);
        sandbox.run(&["run", "data/a.json", "--agent-cmd", &command, "--export", "out/trace.json"]);
        sandbox.run(&["report", "out/run", "--html", "out/page.html"]).exits(0);
        assert!(!(bench.stdout + &bench.stderr).contains(SECRET));
        assert_nowhere(&sandbox);
    }
}

#[test]
fn a_program_is_told_its_verdict_and_not_the_solution() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.sh",
        "read -r task; echo '{\"finish\": true}'; read -r last; echo \"$last\" > last",
    );
    let bench = sandbox
        .run(&["bench", "tutorial_event_graph", "--agent-cmd", "sh a.sh", "--out", "r"])
        .exits(1);
    let last: serde_json::Value =
        serde_json::from_slice(&fs::read(sandbox.path("last")).unwrap()).unwrap();
    assert_eq!(last["verdict"], "fail");
    assert!(
        ["reasons", "criteria", "unfired"].iter().all(|key| last[key] == serde_json::json!([])),
        "{last}"
    );
    assert_mentions(&bench.stdout, &["sh a.sh"]);
}

#[test]
fn a_key_goes_to_no_endpoint_that_only_a_file_names() {
    let (sandbox, server) = (with_quizzes(), Server::with(|_| Response::chat("[[Success]]")));
    let url = server.url();
    let of = |role| format!("{role}model: m, {role}provider: openai, {role}endpoint: '{url}'");
    sandbox.write(
        "shared.yaml",
        format!("factory_id: data/a.json\nrun: {{{}, {}}}", of(""), of("judge_")),
    );
    let keys_sent = |flags: &str, variable: &str| {
        let (before, mut command) =
            (server.requests().len(), sandbox.line(&format!("experiment run shared.yaml {flags}")));
        command.env_remove("OPENAI_BASE_URL").env("OPENAI_API_KEY", SECRET).env(variable, &url);
        let told = Output::of(&mut command).exits(0).stderr;
        let sent = server.requests().split_off(before).into_iter();
        (
            Vec::from_iter(sent.map(|request| format!("{:?}", request.headers).contains(SECRET))),
            told,
        )
    };
    let (sent, told) = keys_sent(&format!("--provider openai --header api-key:{SECRET}"), "OTHER");
    assert_eq!(sent, [false, false]);
    assert_mentions(&told, &[&url, "OPENAI_API_KEY is not sent"]);
    sandbox.write(".env", format!("OPENAI_BASE_URL={url}"));
    assert_eq!(keys_sent("", "OTHER").0, [false, false]);
    assert_eq!(keys_sent(&format!("--endpoint {url}"), "OTHER").0, [true, true]);
    assert_eq!(keys_sent("", "OPENAI_BASE_URL").0, [true, true]);
}

#[test]
fn no_key_in_an_address_or_a_models_argument_is_stored() {
    let (sandbox, server) = (with_quizzes(), Server::with(|_| Response::chat("Yes")));
    let url = server.url();
    sandbox.write("e.yaml", "factory_id: data/a.json");
    for words in [
        format!(
            "experiment run e.yaml --sweep run.endpoint={url}/v1?api-key={SECRET},{url}/v2 --out out/e"
        ),
        format!("bench data/a.json --endpoint {url}/v1?key={SECRET} --out out/b"),
    ] {
        Output::of(&mut sandbox.line(&format!("{words} -m m --model-arg api_key={SECRET}")))
            .exits(0);
    }
    assert_nowhere(&sandbox);
}

fn assert_nowhere(sandbox: &Sandbox) {
    for file in
        WalkDir::new(sandbox.path("out")).into_iter().flatten().filter(|it| it.path().is_file())
    {
        let (bytes, mut text) = (fs::read(file.path()).unwrap(), String::new());
        let _ = GzDecoder::new(&bytes[..]).read_to_string(&mut text);
        assert!(!(text + &String::from_utf8_lossy(&bytes)).contains(SECRET), "{file:?}");
    }
}
