//! Runs the real binary in a folder of its own, with real shared libraries.

use std::cell::Cell;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Once;
use std::{env, fs};

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_soundstage");
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A path under the reference data beside the checkout; `None`, with a note, if that is not there.
pub fn shared(path: &str) -> Option<PathBuf> {
    let path = Path::new(ROOT).join("../shared/data").join(path);
    if !path.exists() {
        // Written directly, since the test runner hides `eprintln!` of a test that passes.
        let _ = writeln!(std::io::stderr(), "skipped: {} is not there", path.display());
    }
    path.exists().then_some(path)
}

/// The library of a pack in this workspace, by its crate's name. `cargo test` builds none of them.
pub fn library(name: &str) -> PathBuf {
    const PACKS: &[&str] = &[
        "standard-apps",
        "agent-pack",
        "example-pack",
        "society-pack",
        "sdk-template",
        "agent-template",
        "env-template",
        "helpline",
        "hostile",
        "tau2-pack",
        "laboratory",
        "misfits",
        "thawed",
        "trespasser",
        "troupe",
        "unruly",
        "unsound-pack",
        "village",
        "workbench",
    ];
    static BUILD: Once = Once::new();
    let folder = Path::new(BINARY).parent().unwrap();
    BUILD.call_once(|| {
        // `tests/run` has built them with the features of the whole workspace, and so only once.
        if env::var_os("SOUNDSTAGE_TEST_PREBUILT").is_some() {
            return;
        }
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--quiet"]).current_dir(ROOT);
        cargo.args(PACKS.iter().flat_map(|pack| ["--package", pack]));
        cargo.args(folder.ends_with("release").then_some("--release"));
        assert!(cargo.status().unwrap().success(), "the packs do not build");
    });
    folder.join(format!("{DLL_PREFIX}{name}{DLL_SUFFIX}"))
}

/// An empty folder that is also the user's home, so no test sees another's packs or cache.
pub struct Sandbox {
    folder: TempDir,
    binary: PathBuf,
}

pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self::with_binary(BINARY.as_ref())
    }

    /// One in which `soundstage` is another build.
    pub fn with_binary(binary: &Path) -> Self {
        Self { folder: TempDir::new().unwrap(), binary: binary.into() }
    }

    /// In a folder whose name begins so.
    pub fn named(prefix: &str) -> Self {
        Self { folder: TempDir::with_prefix(prefix).unwrap(), binary: BINARY.into() }
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// Drops a pack of this workspace into `plugins`.
    pub fn add_pack(&self, name: &str) -> PathBuf {
        self.write(&format!("plugins/{name}{DLL_SUFFIX}"), fs::read(library(name)).unwrap())
    }

    pub fn command(&self, args: &[&str]) -> Command {
        self.program(&self.binary, args)
    }

    /// A command from its words as a shell would split them.
    pub fn line(&self, words: &str) -> Command {
        let mut command = self.command(&[]);
        command.args(shell_words::split(words).unwrap());
        command
    }

    /// The same, after a shell has set these limits.
    pub fn limited(&self, limits: &str, words: &str) -> Command {
        let mut bash =
            self.program("bash", &["-ec", &format!("{limits}; exec \"$0\" \"$@\""), BINARY]);
        bash.args(shell_words::split(words).unwrap());
        bash
    }

    /// Runs a script that stops at its first failure, with `soundstage` on the path.
    pub fn shell(&self, script: &str) -> Output {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let ours = self.binary.parent().map(Path::to_owned);
        let path = env::join_paths(ours.into_iter().chain(env::split_paths(&inherited))).unwrap();
        let mut bash = self.program("bash", &["-euc", script]);
        bash.env("PATH", path).env_remove("SOUNDSTAGE_BIN");
        Output::of(&mut bash)
    }

    /// Whatever it builds shares one target folder, which outlives the sandbox.
    pub fn program(&self, program: impl AsRef<OsStr>, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).current_dir(self.folder.path());
        command
            .env("SOUNDSTAGE_CACHE", self.path(".cache"))
            .env("XDG_DATA_HOME", self.path(".data"))
            .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("packs"));
        command.env_remove("SOUNDSTAGE_PLUGINS").env_remove("WORKSPACE_PATH");
        command
    }

    /// How many processes work in it.
    #[cfg(target_os = "linux")]
    pub fn processes(&self) -> usize {
        processes_in(self.folder.path())
    }

    #[cfg(target_os = "linux")]
    #[track_caller]
    pub fn assert_all_end(&self) {
        assert_all_end_in(self.folder.path());
    }

    pub fn run(&self, args: &[&str]) -> Output {
        self.feed(args, "")
    }

    pub fn feed(&self, args: &[&str], input: impl AsRef<[u8]>) -> Output {
        let stdin = fs::File::open(self.write(".stdin", input)).unwrap();
        Output::of(self.command(args).stdin(Stdio::from(stdin)))
    }

    /// `play` with these lines in. The last line out is the outcome.
    pub fn play(&self, args: &[&str], lines: &[Value]) -> Vec<Value> {
        let input: String = lines.iter().map(|line| format!("{line}\n")).collect();
        let output = self.feed(&[&["play"], args].concat(), input);
        assert!(!output.stdout.is_empty(), "play printed nothing: {}", output.stderr);
        output.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

#[cfg(target_os = "linux")]
fn processes_in(folder: &Path) -> usize {
    let (all, folder) = (fs::read_dir("/proc").unwrap().flatten(), folder.canonicalize().unwrap());
    all.filter(|process| fs::read_link(process.path().join("cwd")).is_ok_and(|its| its == folder))
        .count()
}

#[cfg(target_os = "linux")]
#[track_caller]
pub fn assert_all_end_in(folder: &Path) {
    let began = std::time::Instant::now();
    while processes_in(folder) > 0 {
        assert!(began.elapsed().as_secs() < 120, "a process is left behind");
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}

thread_local!(static EXPECTS_LOSSES: Cell<bool> = const { Cell::new(false) });

/// Any other test fails if a worker dies, even though the episode is then played in another.
pub fn expect_lost_workers() {
    EXPECTS_LOSSES.set(true);
}

pub fn check_for_losses(stderr: &str) {
    let is_lost = stderr.contains("a worker was lost");
    assert!(!is_lost || EXPECTS_LOSSES.get() || std::thread::panicking(), "unexpected: {stderr}");
}

impl From<std::process::Output> for Output {
    fn from(output: std::process::Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        check_for_losses(&stderr);
        Self { code: output.status.code(), stdout, stderr }
    }
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\nstdout: {}\nstderr: {}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}{}", self.stdout, self.stderr))
    }
}

/// A line for `play`.
pub fn call(tool: &str, args: Value) -> Value {
    json!({"call": tool, "args": args})
}

/// A scenario file whose task is its summary.
pub fn scenario_file(id: &str, task: &str) -> String {
    let message = |event: &str, kind: &str, tool: &str, content: &str, dependencies: &[&str]| {
        json!({
            "class_name": if kind == "AGENT" { "OracleEvent" } else { "Event" },
            "event_type": kind,
            "event_id": event,
            "dependencies": dependencies,
            "event_relative_time": 0,
            "action": {
                "app": "AgentUserInterface",
                "function": tool,
                "args": [{"name": "content", "value": content, "value_type": "str"}],
            },
        })
    };
    let file = json!({
        "version": "are_simulation_v1",
        "metadata": {"definition": {"scenario_id": id}},
        "apps": [{"name": "AgentUserInterface"}],
        "events": [
            message("task", "USER", "send_message_to_agent", task, &[]),
            message("answer", "AGENT", "send_message_to_user", "Done", &["task"]),
        ],
    });
    file.to_string()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::default());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

/// The messages with which an MCP client begins, and then makes one request.
pub fn mcp_lines(method: &str, params: Value) -> [Value; 2] {
    let about = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about});
    [("initialize", hello), (method, params)].map(
        |(method, params)| json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params}),
    )
}

/// One text field of each item of a JSON array.
#[track_caller]
pub fn column<'a>(items: &'a Value, field: &str) -> Vec<&'a str> {
    items.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap()).collect()
}

#[track_caller]
pub fn assert_mentions(text: &(impl ToString + ?Sized), parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from: {text}");
    }
}

/// A line for `play`.
pub fn say(words: &str) -> Value {
    json!({"say": words})
}
