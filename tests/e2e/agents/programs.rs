//! `--agent-cmd`, with the shell as the other language.

use serde_json::{Value, json};

use crate::support::{Output, Sandbox, assert_mentions, column};

fn run(script: &str, flags: &[&str]) -> (Sandbox, Output) {
    let sandbox = Sandbox::new();
    sandbox.write("my agent.sh", script);
    let output = sandbox
        .run(&[&["run", super::FIND, "--json", "--agent-cmd", "sh 'my agent.sh'"], flags].concat());
    (sandbox, output)
}

#[test]
fn a_program_plays_with_the_lines_of_play() {
    let script = r#"
        read -r opening
        echo 'not json'; read -r complaint
        echo '{"call": "SandboxLocalFileSystem__ls"}'; read -r listing
        picture=$(echo "$listing" | grep -o 'photo_[0-9]*.png')
        echo "{\"call\": \"AgentUserInterface__send_message_to_user\", \"args\": {\"content\": \"$picture\"}}"
        read -r last; read -r outcome
        printf '%s\n' "$opening" "$complaint" "$last" "$outcome" > heard
    "#;
    let (sandbox, output) = run(script, &[]);
    assert_eq!(output.exits(0).json()["malformed"], 1);
    let heard = std::fs::read_to_string(sandbox.path("heard")).unwrap();
    assert_mentions(
        &heard,
        &["List my files", "not a JSON object", r#""done":true"#, r#""verdict":"pass""#],
    );
}

#[test]
fn a_program_that_ends_has_finished_and_one_that_fails_is_an_error() {
    run("exit 0", &[]).1.exits(1);
    assert_mentions(&run("exit 7", &[]).1.exits(3).json()["reasons"], &["program failed", "7"]);
    let missing = Sandbox::new()
        .run(&["run", super::FIND, "--agent-cmd", "./no-such-agent", "--json"])
        .exits(3);
    assert_mentions(&missing.json()["reasons"], &["no-such-agent"]);
}

#[test]
fn a_silent_program_meets_the_time_limit_and_a_tireless_one_the_step_limit() {
    assert_eq!(run("cat > /dev/null", &["--max-time", "0.2"]).1.exits(1).json()["limit"], "time");
    let outcome =
        run(r#"while read -r line; do echo '{"wait": 0}'; done"#, &["--max-steps", "5"]).1.json();
    assert_eq!((&outcome["limit"], &outcome["steps"]), (&json!("steps"), &json!(5)));
}

#[test]
fn a_notification_that_comes_while_the_agent_thinks_ends_the_wait_that_follows() {
    let sandbox = Sandbox::new();
    // The file's reminder falls due 20 seconds in, during the second thought.
    sandbox.write("errand.json", include_str!("../../fuzz/seeds/scenario_file/errand.json"));
    let script = r#"
        wait='{"call": "SystemApp__wait_for_notification", "args": {"timeout": 600}}'
        read -r opening
        echo '{"wait": 18.5}'; read -r quiet
        echo "$wait"; read -r first
        echo "$wait"; read -r second
        printf '[%s, %s]' "$first" "$second" > heard
    "#;
    sandbox.write("agent.sh", script);
    let flags = ["--agent-cmd", "sh agent.sh", "--thinking", "fixed", "--export", "trace.json"];
    sandbox.run(&[&["run", "errand.json"], &flags[..]].concat()).exits(1);
    let heard: Value =
        serde_json::from_slice(&std::fs::read(sandbox.path("heard")).unwrap()).unwrap();
    assert_eq!(column(&heard[0]["notifications"], "kind"), ["environment"]);
    assert_eq!(column(&heard[1]["notifications"], "kind"), ["timeout"]);
    assert_eq!(heard[0]["time"], 1_706_691_600.0 + 21.5);
    sandbox.run(&["replay", "trace.json"]).exits(0);
}
