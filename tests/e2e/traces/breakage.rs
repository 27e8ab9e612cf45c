//! Traces whose pack crashes or hangs when they are opened.

use std::fs;

use crate::support::{Sandbox, assert_mentions, column, expect_lost_workers};

/// Traces of one run, in which the pack now does each of these as it validates.
fn with_traces(mishaps: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.add_pack("workbench");
    let config = r#"{"place": "validation", "how": "print"}"#;
    sandbox.run(&["run", "breaks", "--oracle", "--config", config, "--export", "t.json"]).exits(0);
    let trace = fs::read_to_string(sandbox.path("t.json")).unwrap();
    for (place, how) in mishaps.iter().enumerate() {
        let edited = trace.replace(r#""how":"print""#, &format!(r#""how":"{how}""#));
        sandbox.write(&format!("traces/{place}.json"), edited);
    }
    sandbox
}

#[test]
fn a_crash_under_judge_costs_one_trace() {
    expect_lost_workers();
    let sandbox = with_traces(&["print", "overflow", "print", "exit", "print"]);
    let judged = sandbox.run(&["judge", "traces", "--json"]).exits(3).json();
    assert_eq!(column(&judged, "verdict"), ["pass", "error", "pass", "error", "pass"]);
    assert_mentions(&judged[1]["reasons"], &["a pack crashed"]);
}

#[test]
fn judge_replay_and_show_end_a_pack_that_hangs() {
    expect_lost_workers();
    let sandbox = with_traces(&["hang"]);
    let show = ["show", "breaks", "--config", r#"{"place": "build", "how": "hang"}"#];
    for command in [&["judge", "traces"][..], &["replay", "traces/0.json"], &show] {
        let output = sandbox.run(&[command, &["--pack-timeout", "1"]].concat()).exits(3);
        assert_mentions(&(output.stdout + &output.stderr), &["a pack hung", "--pack-timeout"]);
    }
}
