//! Control characters from a pack, a model or a file never reach the terminal raw.

use scripted_model::{Response, Server};
use serde_json::json;

use crate::models::{ANSWER, by_step};
use crate::support::{
    Output, Sandbox, assert_mentions, expect_lost_workers, mcp_lines, scenario_file,
};

const SLY: &str = "a\u{1b}[2J\u{7}\u{9b}\u{202e}z";
const SOCIETY: &str = "society run --config config.yaml --steps steps.yaml";

/// They must show, escaped, so that a command which never came to them does not pass.
#[track_caller]
fn assert_escaped(line: &str, output: Output) {
    let text = output.stdout + &output.stderr;
    let is_raw = |c: char| c.is_control() && c != '\n' || c == '\u{202e}';
    assert!(!text.contains(is_raw), "{line}: {text:?}");
    assert!(text.contains(r"\u{202e}") || text.contains(r"\u202e"), "{line}: {text}");
}

#[track_caller]
fn assert_escapes(sandbox: &Sandbox, line: &str) {
    for format in ["", " --json"] {
        let line = format!("{line}{format} --log-level debug");
        assert_escaped(&line, Output::of(sandbox.line(&line).env_remove("RUST_BACKTRACE")));
    }
}

fn unruly() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.add_pack("unruly");
    let agents = ["quiet", "error", "panic"]
        .map(|how| json!({"agent_type": "Sprayer", "kwargs": {"how": how}}));
    let config = json!({"env_modules": [{"module_type": "Wall"}], "agents": agents});
    sandbox.write("config.yaml", config.to_string());
    sandbox.write("steps.yaml", "steps: [{type: run, num_steps: 2}]");
    sandbox
}

#[test]
fn in_a_files_name_and_contents() {
    let sandbox = Sandbox::new();
    sandbox.write(&format!("plugins/{SLY}.json"), scenario_file(SLY, SLY));
    sandbox.write(&format!("plugins/{SLY}.so"), "text");
    for line in ["list", "packs", "show 'SLY'", "run 'SLY'", "run 'xSLY'", "check 'SLY'"] {
        assert_escapes(&sandbox, &line.replace("SLY", SLY));
    }
    assert_eq!(sandbox.run(&["show", SLY, "--json"]).json()["task"], SLY);
}

#[test]
fn in_a_packs_descriptions_results_and_prints() {
    let sandbox = unruly();
    for line in [
        "list all",
        "show graffiti --full",
        "show Wall",
        "show mural",
        "run graffiti --export trace.json",
        "judge trace.json",
        "replay trace.json",
        "check graffiti",
        "bench graffiti -o --out bench --resume",
        "report bench",
        "experiment build a --set description=a --set factory_id=mural",
        "experiment run mural --out experiment --resume",
        "report experiment --format markdown",
        &format!("{SOCIETY} --out society --resume"),
        "society show society --agent 1",
        "report society",
    ] {
        assert_escapes(&sandbox, line);
    }
    let spray = json!({"call": "Wall__spray", "args": {"how": "error"}});
    assert_escaped("play", sandbox.feed(&["play", "graffiti"], format!("{spray}\n")));

    let [hello, list] = mcp_lines("tools/list", json!({}));
    let served = sandbox.feed(&["mcp", "graffiti"], format!("{hello}\n{list}\n"));
    assert_mentions(&served.stdout, &[r"Spray it <\u001b[2J\u009b\u202e>"]);
    assert_escaped("mcp", served);
}

#[test]
fn in_a_packs_errors_panics_and_last_words() {
    expect_lost_workers();
    let sandbox = unruly();
    for how in ["error", "panic", "abort"] {
        for command in ["run", "play"] {
            let config = json!({"how": how}).to_string();
            let output = sandbox.run(&[command, "graffiti", "--config", &config]);
            assert_mentions(&output.stderr, &["printed <", &format!("{how} <")]);
            assert_escaped(command, output);
        }
    }
}

#[test]
fn in_what_a_model_and_its_server_say() {
    let sandbox = Sandbox::new();
    let model = by_step(|step, request| match step {
        0 => request.reply(SLY, &[(SLY, json!({SLY: SLY}))]),
        _ => request.reply(SLY, &[(ANSWER, json!({"content": SLY}))]),
    });
    let refuser = Server::with(|_| Response::new(400, json!({"error": {"message": SLY}})));
    sandbox.write("a.json", scenario_file("a", "Say it."));
    for server in [model, refuser] {
        for command in ["run", "bench"] {
            let flags = format!("--soft reject --model any --endpoint {}", server.url());
            let line = format!("{command} a.json {flags} --log-level info");
            assert_escaped(&line, Output::of(&mut sandbox.line(&line)));
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn on_a_terminal_only_our_own_colours_and_bars_are_raw() {
    use std::io::Read;
    let sandbox = unruly();
    for (line, ours) in
        [("run graffiti", "\u{1b}[31m"), ("run graffiti --json", "{"), (SOCIETY, "░")]
    {
        let size = nix::pty::Winsize { ws_row: 50, ws_col: 120, ws_xpixel: 0, ws_ypixel: 0 };
        let pty = nix::pty::openpty(&size, None).unwrap();
        let mut child = (sandbox.line(line).env("TERM", "xterm").env_remove("NO_COLOR"))
            .stdout(pty.slave.try_clone().unwrap())
            .stderr(pty.slave.try_clone().unwrap())
            .spawn()
            .unwrap();
        // Other tests' children may inherit the terminal, so its end is marked and not waited for.
        let ending = std::thread::spawn(move || {
            child.wait().unwrap();
            nix::unistd::write(pty.slave, b"\0").unwrap();
        });
        let bytes = std::io::BufReader::new(std::fs::File::from(pty.master)).bytes();
        let shown = bytes.map(Result::unwrap).take_while(|byte| *byte != 0).collect();
        let screen = String::from_utf8(shown).unwrap();
        ending.join().unwrap();
        assert_mentions(&screen, &[ours, r"printed <\u{1b}[2J"]);
        assert!(!screen.contains(['\u{7}', '\u{8}', '\u{9b}', '\u{202e}']), "{screen:?}");
        assert!(!screen.contains("\u{1b}[2J"), "{screen:?}");
    }
}
