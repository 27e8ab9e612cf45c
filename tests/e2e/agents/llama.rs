//! The wire formats against a real llama.cpp server.
//! `docs/internals/testing.md` says how to start one.

use std::io::Write;

use super::{FIND, trace};
use crate::support::Sandbox;

#[test]
#[ignore = "needs a model server; see docs/internals/testing.md"]
fn a_real_model_calls_a_tool_in_each_wire_format() {
    let Ok(url) = std::env::var("SOUNDSTAGE_TEST_ENDPOINT") else {
        return writeln!(std::io::stderr(), "skipped: SOUNDSTAGE_TEST_ENDPOINT is not set")
            .unwrap();
    };
    for (provider, limit) in [
        ("llama.cpp", "max_tokens"),
        ("anthropic", "max_tokens"),
        ("openai-responses", "max_output_tokens"),
    ] {
        let (sandbox, limit) = (Sandbox::new(), format!("{limit}=96"));
        let model = [
            "-m",
            "local",
            "--provider",
            provider,
            "--endpoint",
            &url,
            "--temperature",
            "0",
            "--model-arg",
            &limit,
        ];
        let run = [
            "run",
            FIND,
            "-a",
            "default",
            "--max-steps",
            "2",
            "--thinking",
            "fixed",
            "--export",
            "t.json",
            "--json",
        ];
        let outcome = sandbox.run(&[&run[..], &model].concat()).json();

        // So small a model proves the format, not ability.
        assert_ne!(outcome["verdict"], "error", "{provider}: {outcome}");
        assert!(outcome["tokens"]["input_tokens"].as_u64() > Some(0), "{provider}: {outcome}");
        let messages = trace(&sandbox)["soundstage"]["run"]["agent"]["messages"].take();
        let mut calls = messages
            .as_array()
            .unwrap()
            .iter()
            .filter_map(|message| message["assistant"]["calls"][0]["name"].as_str());
        assert!(calls.any(|name| name.contains("__")), "{provider} made no call: {messages}");
    }
}
