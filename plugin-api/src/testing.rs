//! Test a pack on the real host.
//!
//! The [`Harness`] builds the pack and drives the `soundstage` command, so the tests see what users
//! will see, and the pack never links the engine. The command is `$SOUNDSTAGE_BIN`, or else
//! `soundstage` from the path.

use std::env::consts::{DLL_EXTENSION, EXE_SUFFIX};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::OnceLock;
use std::{env, fmt, fs, io};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::json::from_value;
use crate::model::ToolSpec;
pub use crate::wire::{Criterion, Verdict};
use crate::{Seconds, ToolCall};

/// Builds the pack in a folder with `cargo build` and these arguments, and returns its library.
#[doc(hidden)]
pub fn build_library(folder: &Path, args: &[&str]) -> Result<PathBuf> {
    ensure!(folder.join("Cargo.toml").is_file(), "{} has no Cargo.toml", folder.display());
    let output = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
        .args(["build", "--lib", "--message-format=json-render-diagnostics"])
        .args(args)
        .current_dir(folder)
        .stderr(Stdio::inherit())
        .output()
        .context("cannot run cargo; install Rust from https://rustup.rs")?;
    ensure!(output.status.success(), "the pack in {} does not build", folder.display());
    let library = built_library(folder, &output.stdout)?;
    copy_data(&folder.join(DATA), &library).map(|()| library)
}

/// The folder of a pack's source that holds its data, and the ending of that folder beside its library.
#[doc(hidden)]
pub const DATA: &str = "data";

/// Makes a library's data folder equal to `from`, but for links. What is hidden or is equal already
/// is not touched, since other tests may be reading it.
#[doc(hidden)]
pub fn copy_data(from: &Path, library: &Path) -> Result<()> {
    let to = library.with_extension(DATA);
    mirror(from, &to).with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
}

fn mirror(from: &Path, to: &Path) -> io::Result<()> {
    let kind = |path: &Path| path.symlink_metadata().ok().map(|about| about.file_type());
    let wanted = kind(from).filter(|kind| kind.is_dir() || kind.is_file());
    match kind(to).filter(|kind| Some(*kind) != wanted) {
        Some(kind) if kind.is_dir() => fs::remove_dir_all(to)?,
        Some(_) => fs::remove_file(to)?,
        None => {}
    }
    if wanted.is_some_and(|kind| kind.is_dir()) {
        fs::create_dir_all(to)?;
        for entry in fs::read_dir(from)?.chain(fs::read_dir(to)?) {
            let name = entry?.file_name();
            if !name.as_encoded_bytes().starts_with(b".") {
                mirror(&from.join(&name), &to.join(name))?;
            }
        }
    } else if wanted.is_some() && fs::read(to).ok() != Some(fs::read(from)?) {
        fs::write(to, fs::read(from)?)?;
    }
    Ok(())
}

/// The library of the pack in a folder, as named by cargo's JSON messages.
#[doc(hidden)]
pub fn built_library(folder: &Path, messages: &[u8]) -> Result<PathBuf> {
    let manifest = folder.join("Cargo.toml").canonicalize()?;
    let messages =
        serde_json::Deserializer::from_slice(messages).into_iter::<Value>().map_while(Result::ok);
    let is_ours = |message: &Value| {
        let built =
            message["manifest_path"].as_str().and_then(|path| Path::new(path).canonicalize().ok());
        built.as_ref() == Some(&manifest)
    };
    let files = messages
        .filter(is_ours)
        .flat_map(|message| message["filenames"].as_array().cloned())
        .flatten();
    let mut paths = files.filter_map(|file| file.as_str().map(PathBuf::from));
    paths
        .find(|path| path.extension().is_some_and(|extension| extension == DLL_EXTENSION))
        .with_context(|| {
            format!(
                "{} builds no shared library; set `crate-type = [\"cdylib\"]` under `[lib]`",
                manifest.display()
            )
        })
}

/// The pack under test, on the host.
#[derive(Clone, Debug)]
pub struct Harness {
    library: PathBuf,
    flags: Vec<String>,
}

impl Harness {
    /// Builds the crate whose tests are running, once for all of them.
    pub fn build() -> Result<Self> {
        static LIBRARY: OnceLock<Result<PathBuf, String>> = OnceLock::new();
        let library = LIBRARY.get_or_init(|| {
            let folder = env::var_os("CARGO_MANIFEST_DIR").unwrap_or(".".into());
            build_library(folder.as_ref(), &["--quiet"]).map_err(|error| format!("{error:#}"))
        });
        Ok(Self { library: library.clone().map_err(|error| anyhow!(error))?, flags: Vec::new() })
    }

    /// Adds flags for the commands to come, such as `["--seed", "7"]` or `["--allow-net"]`.
    pub fn with_flags<'a>(mut self, flags: impl IntoIterator<Item = &'a str>) -> Self {
        self.flags.extend(flags.into_iter().map(String::from));
        self
    }

    /// Plays a scenario's oracle, and judges the run.
    pub fn run_and_validate(&self, scenario: &str) -> Result<Outcome> {
        self.command(&["run", scenario, "--oracle"])
    }

    /// Runs any command with `--json`, such as `society run`, and reads what it prints.
    pub fn command<T: DeserializeOwned>(&self, args: &[&str]) -> Result<T> {
        self.start(&[args, &["--json"]].concat())?.receive()
    }

    /// Starts an episode in which the test is the agent.
    pub fn play(&self, scenario: &str) -> Result<Agent> {
        let host = self.start(&["play", scenario])?;
        let mut agent = Agent { host, time: 0.0, tools: Vec::new(), notifications: Vec::new() };
        agent.tools = from_value(&agent.observe()?["tools"])?;
        Ok(agent)
    }

    /// Runs `soundstage check` on every scenario and module of the pack. Any finding is an error, even a warning.
    pub fn check(&self) -> Result<()> {
        self.check_with(&[])
    }

    /// The same with `--cheats`: no cheat may pass, and no harmless variation fail.
    pub fn check_cheats(&self) -> Result<()> {
        self.check_with(&["--cheats"])
    }

    fn check_with(&self, flags: &[&str]) -> Result<()> {
        let library = self.library.to_string_lossy();
        let reports: Vec<Value> = self.command(&[&["check", &library], flags].concat())?;
        let findings: Vec<String> = (reports.iter())
            .flat_map(|report| {
                report["findings"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .map(move |finding| (report, finding))
            })
            .map(|(report, finding)| {
                let parts =
                    [&report["scenario"], &finding["event"], &finding["message"], &finding["cure"]];
                parts.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join(": ")
            })
            .collect();
        ensure!(findings.is_empty(), "`soundstage check` found:\n{}", findings.join("\n"));
        Ok(())
    }

    fn start(&self, args: &[&str]) -> Result<Host> {
        let program = host_program();
        let mut child = Command::new(&program)
            .args(args)
            .args(&self.flags)
            .arg("--plugins")
            .arg(&self.library)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| {
                format!(
                    "cannot run {}; install it, or set SOUNDSTAGE_BIN to its path",
                    program.display()
                )
            })?;
        let output = BufReader::new(child.stdout.take().context("the host has no output")?);
        Ok(Host { input: child.stdin.take(), output, child })
    }
}

/// Inside soundstage's own workspace, the binary is the one that was built beside the tests.
fn host_program() -> PathBuf {
    let name = format!("soundstage{EXE_SUFFIX}");
    let beside = || {
        Some(env::current_exe().ok()?.parent()?.with_file_name(&name)).filter(|path| path.is_file())
    };
    env::var_os("SOUNDSTAGE_BIN")
        .map(PathBuf::from)
        .or_else(beside)
        .unwrap_or_else(|| name.clone().into())
}

struct Host {
    child: Child,
    input: Option<ChildStdin>,
    output: BufReader<ChildStdout>,
}

impl Host {
    fn send(&mut self, line: &Value) -> Result<()> {
        writeln!(self.input.as_mut().context("the host takes no input")?, "{line}")
            .context("the host has ended")
    }

    fn receive<T: DeserializeOwned>(&mut self) -> Result<T> {
        let mut line = String::new();
        if self.output.read_line(&mut line)? == 0 {
            bail!("soundstage ended with {}; its message is above", self.child.wait()?);
        }
        serde_json::from_str(&line).with_context(|| format!("soundstage answered {line}"))
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        // The end of its input ends an episode.
        self.input = None;
        let _ = std::io::copy(&mut self.output, &mut std::io::sink());
        let _ = self.child.wait();
    }
}

/// An episode that the test plays.
pub struct Agent {
    host: Host,
    time: f64,
    tools: Vec<ToolSpec>,
    notifications: Vec<String>,
}

impl Agent {
    /// Makes a call. The tool's refusal is an `Err`.
    pub fn call<C: ToolCall<Output: DeserializeOwned>>(&mut self, call: C) -> Result<C::Output> {
        let call = call.into_call().into_spec();
        self.host
            .send(&json!({"call": format!("{}__{}", call.app, call.tool), "args": call.args}))?;
        from_value(&self.observe()?["result"])
    }

    /// Speaks to the user. Their answer is the last of [`Self::notifications`].
    pub fn say(&mut self, text: &str) -> Result<()> {
        self.host.send(&json!({"say": text}))?;
        self.observe().map(drop)
    }

    /// Lets exactly this much time pass.
    pub fn wait(&mut self, time: impl Seconds) -> Result<()> {
        self.host.send(&json!({"wait": time.seconds()}))?;
        self.observe().map(drop)
    }

    /// Unix seconds in the world.
    pub fn now(&self) -> f64 {
        self.time
    }

    /// The tools that it may call.
    pub fn tools(&self) -> &[ToolSpec] {
        &self.tools
    }

    /// The text of every notification so far, the user's messages among them.
    pub fn notifications(&self) -> &[String] {
        &self.notifications
    }

    /// Ends the episode, and judges it.
    pub fn finish(mut self) -> Result<Outcome> {
        self.host.send(&json!({"finish": true}))?;
        self.host.receive()
    }

    fn observe(&mut self) -> Result<Value> {
        let line: Value = self.host.receive()?;
        self.time = line["time"]
            .as_f64()
            .with_context(|| format!("the episode has ended: {}", line["reasons"]))?;
        let notifications = line["notifications"].as_array().into_iter().flatten();
        self.notifications
            .extend(notifications.filter_map(|note| note["text"].as_str().map(String::from)));
        match line["error"].as_str() {
            Some(error) => bail!("{error}"),
            None => Ok(line),
        }
    }
}

/// How an episode was judged.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The verdict.
    pub verdict: Verdict,
    /// Why.
    pub reasons: Vec<String>,
    /// Each part of the verdict, those that passed included.
    pub criteria: Vec<Criterion>,
}

impl Outcome {
    /// The names of the criteria that did not pass.
    pub fn unmet(&self) -> Vec<&str> {
        let unmet = self.criteria.iter().filter(|criterion| criterion.verdict != Verdict::Pass);
        unmet.map(|criterion| criterion.name.as_str()).collect()
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.verdict, self.reasons.join("; "))
    }
}
