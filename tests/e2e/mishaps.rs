//! A closed pipe, a read-only folder, a full disk and Ctrl-C end cleanly, and leave no process behind.
//! Every path here has spaces and accents.

use crate::support::assert_all_end_in;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::doors::client::Server;
use crate::support::{BINARY, Output, Sandbox, assert_mentions, mcp_lines, scenario_file};

const SIGINT: i32 = 2;
const NOBODY: u32 = 65534;
const SOCIETY: &str = "society run --config 'la cité.yaml' --steps 'l été.yaml'";

/// Each with its exit code.
const READERS: [(&str, i32); 9] = [
    ("list", 0),
    ("packs", 0),
    ("show 'le thé.json'", 0),
    ("run 'le thé.json' --oracle", 0),
    ("play 'le thé.json'", 1),
    ("check 'le thé.json'", 0),
    ("judge 'la clé.json'", 0),
    ("replay 'la clé.json'", 0),
    ("report 'déjà vu'", 0),
];

/// Each writes to `OUT`.
const WRITERS: [(&str, i32); 11] = [
    ("run 'le thé.json' --oracle --export OUT", 0),
    ("play 'le thé.json' --export OUT", 1),
    ("mcp 'le thé.json' --out OUT", 1),
    ("bench 'le thé.json' --oracle --out OUT", 0),
    ("judge 'déjà vu' --out OUT", 0),
    ("report 'déjà vu' --html OUT", 0),
    ("experiment build OUT --defaults --set factory_id=extraction-eval", 0),
    ("experiment run extraction-eval --out OUT", 0),
    ("society run --config 'la cité.yaml' --steps 'l été.yaml' --out OUT", 0),
    ("new OUT/demo", 0),
    ("install 'le thé.json' --plugins OUT", 0),
];

fn furnished() -> Sandbox {
    let sandbox = Sandbox::named("mes données ");
    sandbox.write("le thé.json", scenario_file("thé", "Où?"));
    let agents = json!([{"agent_type": "CommonerAgent", "count": 200}]);
    let config = json!({"env_modules": [{"module_type": "AdvancedEnv"}], "agents": agents});
    sandbox.write("la cité.yaml", config.to_string());
    sandbox.write("l été.yaml", "steps: [{type: run, num_steps: 3}]");
    sandbox.run(&["run", "le thé.json", "--oracle", "--export", "la clé.json"]).exits(0);
    sandbox.run(&["bench", "le thé.json", "--oracle", "--out", "déjà vu"]).exits(0);
    let [hello, finish] = mcp_lines("tools/call", json!({"name": "finish"}));
    sandbox.write("input", format!("{hello}\n{finish}\n"));
    sandbox
}

/// With the folder that each writes to.
fn writers(folder: &str) -> impl Iterator<Item = (String, i32, String)> {
    WRITERS.into_iter().enumerate().map(move |(at, (line, code))| {
        let out = format!("{folder}/où ça {at}");
        (line.replace("OUT", &format!("'{out}'")), code, out)
    })
}

fn all_commands(folder: &str) -> impl Iterator<Item = (String, i32)> {
    let readers = READERS.into_iter().map(|(line, code)| (line.to_owned(), code));
    readers.chain(writers(folder).map(|(line, code, _)| (line, code)))
}

fn piped(sandbox: &Sandbox, mut command: Command) -> Command {
    command.stdin(File::open(sandbox.path("input")).unwrap());
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

#[track_caller]
fn ends_cleanly(command: &mut Command) -> Output {
    // Shown if the test fails.
    println!("{command:?}");
    let child = command.process_group(0).spawn().unwrap();
    let output = Output::from(child.wait_with_output().unwrap());
    assert_all_end_in(command.get_current_dir().unwrap());
    assert!(!output.stderr.contains("panicked"), "{}", output.stderr);
    output
}

#[test]
fn with_closed_pipes_the_work_is_done_and_the_exit_code_is_true() {
    let sandbox = furnished();
    // A client that hears nothing is not served, so it has no verdict.
    for (line, code) in all_commands("a").filter(|(line, _)| !line.starts_with("mcp")) {
        let (_, closed) = std::io::pipe().unwrap();
        let mut command = piped(&sandbox, sandbox.line(&line));
        ends_cleanly(command.stdout(closed.try_clone().unwrap()).stderr(closed)).exits(code);
    }
    for (line, _, out) in writers("a").filter(|(line, ..)| !line.starts_with("mcp")) {
        let written = [out.clone(), out + ".yaml"].map(|path| sandbox.path(&path).exists());
        assert!(written.contains(&true), "{line}");
    }
}

#[test]
fn a_closed_pipe_is_no_error_and_no_pack_panics_at_one() {
    let sandbox = furnished();
    sandbox.add_pack("unruly");
    let closed = || std::io::pipe().unwrap().1;
    for line in ["list", "mcp 'le thé.json'"] {
        let output = ends_cleanly(piped(&sandbox, sandbox.line(line)).stdout(closed()));
        assert!(!output.stderr.contains("error") && output.code < Some(2), "{}", output.stderr);
    }
    for line in ["run graffiti --json", "play graffiti"] {
        ends_cleanly(piped(&sandbox, sandbox.line(line)).stderr(closed())).exits(1);
    }
}

#[test]
fn output_to_a_full_disk_is_a_breakage() {
    let sandbox = furnished();
    let servers = ["serve --port 0", "gui --port 0"].map(String::from);
    for line in all_commands("a").map(|(line, _)| line).chain(servers) {
        let full = File::options().write(true).open("/dev/full").unwrap();
        let output = ends_cleanly(piped(&sandbox, sandbox.line(&line)).stdout(full)).exits(3);
        assert_mentions(&output.stderr, &["cannot write the output"]);
    }
}

fn files_under(sandbox: &Sandbox, folder: &str) -> String {
    sandbox.shell(&format!("mkdir -p '{folder}'; find '{folder}' -type f ! -name '*.lock'")).stdout
}

/// A limit on the size of files makes writes fail as a full disk does, and needs no privilege.
fn with_room(sandbox: &Sandbox, blocks: u32, line: &str) -> Output {
    let command = sandbox.limited(&format!("trap '' XFSZ; ulimit -f {blocks}"), line);
    ends_cleanly(&mut piped(sandbox, command))
}

#[test]
fn a_full_disk_is_a_breakage_that_leaves_no_half_of_a_file() {
    let sandbox = furnished();
    for (line, code, out) in writers("a") {
        let output = with_room(&sandbox, 0, &line).exits(3);
        assert_mentions(&output.stderr, &["cannot write", &out, "File too large"]);
        assert_eq!(files_under(&sandbox, "a"), "", "{line}");
        // With room again, nothing that was left is in the way.
        let resumes = ["bench", "experiment run", "society"].iter().any(|it| line.starts_with(it));
        let line = if resumes { line + " --resume" } else { line };
        ends_cleanly(&mut piped(&sandbox, sandbox.line(&line))).exits(code);
        fs::remove_dir_all(sandbox.path("a")).unwrap();
    }
}

#[test]
fn a_run_that_filled_the_disk_resumes_to_what_an_unbroken_one_gives() {
    let sandbox = furnished();
    let result = |line: &str, pointer| {
        Output::of(&mut sandbox.line(line)).exits(0).json().pointer(pointer).unwrap().clone()
    };
    for (line, pointer) in [
        (SOCIETY, "/statistics"),
        ("experiment run extraction-eval", "/variants/0/figures/eval.accuracy"),
    ] {
        let resumed = format!("{line} --json --out 'à moitié' --resume");
        let stopped = with_room(&sandbox, 4, &resumed).exits(3);
        assert_mentions(&stopped.stderr, &["File too large"]);
        assert_eq!(result(&resumed, pointer), result(&format!("{line} --json"), pointer));
        fs::remove_dir_all(sandbox.path("à moitié")).unwrap();
    }
}

#[test]
fn in_a_read_only_folder_only_writing_fails() {
    let sandbox = furnished();
    // Root may write anywhere, so it gives way to a user, who must be able to reach the program.
    let is_root = fs::metadata(sandbox.path("")).unwrap().uid() == 0;
    let program = sandbox.path("soundstage");
    if fs::hard_link(BINARY, &program).is_err() {
        Output::of(Command::new("cp").arg(BINARY).arg(&program)).exits(0);
    }
    let set_mode =
        |mode| sandbox.shell(&format!("find . ! -name soundstage -exec chmod {mode} {{}} +"));
    set_mode("a+rX,a-w").exits(0);
    let run = |line: &str| {
        let mut command = sandbox.program(&program, &[]);
        command.args(shell_words::split(line).unwrap());
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        ends_cleanly(&mut piped(&sandbox, command))
    };
    for (line, code) in READERS {
        run(line).exits(code);
    }
    for (line, ..) in writers(".") {
        assert_mentions(&run(&line).exits(2).stderr, &["où ça", "Permission denied"]);
    }
    set_mode("u+w").exits(0);
}

/// Ctrl-C reaches a whole group; a scheduler or `kill` may reach only its first process.
fn signal(sandbox: &Sandbox, child: &mut Child, how: &str) -> std::process::ExitStatus {
    assert!(sandbox.processes() > 1, "it has no worker");
    Output::of(Command::new("bash").args(["-c", &format!("kill {how}{}", child.id())])).exits(0);
    let status = child.wait().unwrap();
    sandbox.assert_all_end();
    status
}

/// A shell's background job ignores Ctrl-C, and so would all that these tests start from one.
fn interruptible(sandbox: &Sandbox, line: &str) -> Command {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:")).unwrap_or("0");
    let is_ignored = u64::from_str_radix(ignored.trim(), 16).unwrap() & (1 << (SIGINT - 1)) != 0;
    let mut command = sandbox.program("env", &[]);
    command.args(is_ignored.then_some("--default-signal=INT"));
    command.arg(BINARY).args(shell_words::split(line).unwrap());
    command
}

const CTRL_C: &str = "-INT -- -";
const KILL: &str = "-KILL ";

#[test]
fn ctrl_c_or_a_kill_ends_a_command_with_the_workers_in_which_a_pack_hangs() {
    let sandbox = furnished();
    sandbox.add_pack("unruly");
    let agents = "[{agent_type: Sprayer, kwargs: {how: hang}}]";
    sandbox.write(
        "la cité.yaml",
        format!("{{env_modules: [{{module_type: Wall}}], agents: {agents}}}"),
    );
    let commands = ["show", "run", "play", "mcp", "check", "bench -o --runs 4"]
        .map(|command| format!(r#"{command} graffiti --config '{{"how": "hang"}}'"#));
    let others = ["experiment run mural --set how=hang", SOCIETY].map(String::from);
    for line in commands.iter().chain(&others) {
        // A worker's own watchdog would otherwise end it, and pass the test.
        let patience = if line.starts_with("check") { "--timeout" } else { "--pack-timeout" };
        let line = &format!("{line} {patience} 1000");
        for how in [CTRL_C, KILL] {
            let mut child =
                piped(&sandbox, interruptible(&sandbox, line)).process_group(0).spawn().unwrap();
            let mut said = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
            assert!(said.any(|said| said.starts_with("hang ")), "{line}");
            let status = signal(&sandbox, &mut child, how);
            assert!(how == KILL || status.signal() == Some(SIGINT), "{line}: {status}");
            assert_eq!(said.find(|said| said.contains("panicked")), None, "{line}");
        }
    }
}

#[test]
fn a_command_that_is_killed_as_its_worker_starts_leaves_none_behind() {
    let sandbox = Sandbox::new();
    for micros in (0..15_000).step_by(500) {
        let mut command = sandbox.line("play tutorial_app");
        command.stdin(Stdio::piped()).stdout(Stdio::null()).process_group(0);
        let mut child = command.spawn().unwrap();
        // A worker that was left would wait for this to be closed.
        let _input = child.stdin.take();
        thread::sleep(Duration::from_micros(micros));
        child.kill().unwrap();
        child.wait().unwrap();
        sandbox.assert_all_end();
    }
}

#[test]
fn ctrl_c_or_a_kill_ends_a_server_with_its_workers() {
    let sandbox = furnished();
    for command in ["serve", "gui", "mcp --http"] {
        for how in [CTRL_C, KILL] {
            let mut line = sandbox.line(&format!("{command} 'le thé.json'"));
            line.process_group(0);
            let mut server = Server::of(line);
            let _client = (command == "serve").then(|| server.playing(Value::Null));
            let status = signal(&sandbox, &mut server.process, how);
            assert!(how == KILL || status.success(), "{command}: {status}");
        }
    }
}

#[test]
fn ctrl_c_again_ends_mcp_without_waiting_for_the_verdict() {
    let sandbox = Sandbox::new();
    sandbox.add_pack("unruly");
    let spray = json!({"name": "Wall__spray", "arguments": {"how": "hang"}});
    let [hello, spray] = mcp_lines("tools/call", spray);
    sandbox.write("input", format!("{hello}\n{spray}\n"));
    let mut command = piped(&sandbox, sandbox.line("mcp graffiti --pack-timeout 100"));
    let mut child = command.process_group(0).spawn().unwrap();
    let mut said = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(said.any(|said| said.starts_with("hang ")));
    while child.try_wait().unwrap().is_none() {
        Command::new("bash").args(["-c", &format!("kill -INT {}", child.id())]).output().unwrap();
        thread::sleep(Duration::from_millis(100));
    }
    assert_eq!(child.wait().unwrap().code(), Some(130));
    sandbox.assert_all_end();
}

#[test]
fn a_pack_that_hangs_while_it_registers_does_not_outlive_the_command() {
    let sandbox = Sandbox::new();
    sandbox.write("plugins/hangs.so", crate::discovery::hostile("hangs"));
    let mut child = sandbox.line("list").process_group(0).stdout(Stdio::null()).spawn().unwrap();
    while sandbox.processes() < 2 {
        assert!(child.try_wait().unwrap().is_none(), "the probe was never seen");
        thread::sleep(Duration::from_millis(10));
    }
    signal(&sandbox, &mut child, KILL);
}
