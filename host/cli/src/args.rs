//! The command line's shape. The comments here are its help.

mod acting;
pub mod are;
mod cost;
mod doors;
mod experiment;
mod gui;
mod listening;
mod packs;
mod runs;
mod society;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Args, Parser, Subcommand, ValueEnum};
use serde_json::Value;
use soundstage_api::wire::ComponentSpec;
use soundstage_engine::{Level, digest};
use soundstage_episode::Settings;
use soundstage_registry::plugin_folders_in;
use soundstage_text_judge::Fallback;

pub use acting::{Acting, Thinking};
pub use doors::{Holding, Mcp, Serve};
pub use experiment::{Experiment, ExperimentBuild, ExperimentRun};
pub use gui::Gui;
pub use listening::Listening;
pub use packs::{CheckModule, Compiling, New, PackKind};
pub use runs::{Bench, Format, Report, Selection};
pub use society::{Society, SocietyRun, SocietyShow};

/// Puts AI agents into simulated worlds, and judges what they do.
#[derive(Parser)]
#[command(
    name = "soundstage",
    version,
    after_help = "\
Examples:
  soundstage list
  soundstage run my_custom_scenario --oracle
  soundstage new demo

Exit codes: 0 pass or done, 1 not passed, 2 bad usage or input, 3 something broke."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub global: Global,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Options of every command")]
pub struct Global {
    /// A folder of packs and scenario files; may be repeated [default: $SOUNDSTAGE_PLUGINS, else
    /// ./plugins and your data folder]
    #[arg(long, global = true, value_name = "DIR")]
    pub plugins: Vec<PathBuf>,
    /// The folder whose `custom` holds packs too [default: $WORKSPACE_PATH, also from ./.env, else .]
    #[arg(long, global = true, value_name = "DIR")]
    pub workspace: Option<PathBuf>,
    /// Leave out the standard apps and the examples that are built in
    #[arg(long, global = true)]
    pub no_builtin: bool,
    /// Print one JSON value instead of text
    #[arg(long, global = true)]
    pub json: bool,
    /// How much to tell on standard error
    #[arg(long, global = true, value_name = "LEVEL", default_value = "warn", ignore_case = true)]
    pub log_level: LogLevel,
}

impl Global {
    /// Empty for the current folder.
    pub fn workspace(&self) -> PathBuf {
        const VARIABLE: &str = "WORKSPACE_PATH";
        let set = || std::env::var_os(VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from);
        let filed = || soundstage_models::variable(VARIABLE).map(PathBuf::from);
        self.workspace.clone().or_else(set).or_else(filed).unwrap_or_default()
    }

    pub fn plugin_folders(&self) -> Vec<PathBuf> {
        plugin_folders_in(&self.workspace(), &self.plugins)
    }

    /// The arguments that start a hidden command in another process, with the same packs.
    pub fn for_child(&self, command: &str) -> Vec<OsString> {
        let plugins = self.plugins.iter().flat_map(|folder| ["--plugins".into(), folder.into()]);
        let workspace =
            self.workspace.iter().flat_map(|folder| ["--workspace".into(), folder.into()]);
        let flags = [command, "--log-level=error"]
            .into_iter()
            .chain(self.no_builtin.then_some("--no-builtin"));
        flags.map(OsString::from).chain(plugins).chain(workspace).collect()
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd, ValueEnum)]
pub enum LogLevel {
    Error,
    #[value(alias = "warning")]
    Warn,
    Info,
    #[value(alias = "trace")]
    Debug,
}

#[derive(Subcommand)]
pub enum Command {
    /// List scenarios, or the components of another group
    #[command(
        after_help = "Example:\n  soundstage list --tags email,calendar\n  soundstage list app"
    )]
    List(List),
    /// Show every file in the plugin folders: loaded, or why not and what to do
    #[command(after_help = "Example:\n  soundstage packs --plugins ./plugins")]
    Packs,
    /// Show a scenario's task, apps, data and events, or an app's tools
    #[command(
        after_help = "Example:\n  soundstage show multi_app_workflow\n  soundstage show CalendarApp"
    )]
    Show(Show),
    /// Play one episode, and judge it
    #[command(
        after_help = "Example:\n  soundstage run multi_app_workflow --oracle --export trace.json\n  soundstage run scenario_find_image_file --provider ollama --model qwen3"
    )]
    Run(Box<Run>),
    /// Be the agent: one JSON line in, one JSON line out
    #[command(after_help = r#"Lines in:
  {"call": "App__tool", "args": {...}}
  {"wait": SECONDS}
  {"state": "App"}        (with --debug)
  {"finish": true}        (or the end of input)

Example:
  echo '{"call": "EmailClientV2__list_emails"}' | soundstage play email_management_scenario"#)]
    Play(Play),
    /// Play many episodes into a run folder
    #[command(
        after_help = "Example:\n  soundstage bench scenarios/ --provider ollama --model qwen3 --runs 3 --out runs/qwen3"
    )]
    Bench(Box<Bench>),
    /// Configured runs: built by interview, swept and compared
    #[command(
        subcommand,
        after_help = "Example:\n  soundstage experiment build invoices\n  soundstage experiment run invoices"
    )]
    Experiment(Experiment),
    /// Many agents in shared environments
    #[command(
        subcommand,
        after_help = "Example:\n  soundstage society run --config commons.yaml --steps year.yaml"
    )]
    Society(Society),
    /// List runs, or sum them up and compare them
    #[command(
        after_help = "Example:\n  soundstage report runs/before runs/after --format markdown"
    )]
    Report(Report),
    /// Serve episodes to trainers, over OpenEnv's WebSocket and HTTP routes
    #[command(after_help = "Example:\n  soundstage serve scenarios/ --port 8001")]
    Serve(Box<Serve>),
    /// Let any MCP client be the agent
    #[command(
        after_help = "Example:\n  soundstage mcp multi_app_workflow --out runs/mcp\n  soundstage mcp multi_app_workflow --http --port 8001"
    )]
    Mcp(Box<Mcp>),
    /// Open the web page: watch an agent, play an episode, branch from any step, read runs
    #[command(after_help = "Example:
  soundstage gui
  soundstage gui multi_app_workflow --provider ollama --model qwen3
  soundstage gui trace.json")]
    Gui(Box<Gui>),
    /// Prove that scenarios are sound, and try the agents and environments of societies
    #[command(
        after_help = "Example:\n  soundstage check tutorial_app my_scenarios/\n  soundstage check custom/envs/my_env"
    )]
    Check(Check),
    /// Judge recorded traces, ours or ARE's
    #[command(after_help = "Example:\n  soundstage judge trace.json traces/")]
    Judge(Judge),
    /// Play a trace's calls again, and report the first difference
    #[command(after_help = "Example:\n  soundstage replay trace.json")]
    Replay(Replay),
    /// Start a pack of your own in a new folder
    #[command(
        after_help = "Example:\n  soundstage new demo\n  soundstage new custom/envs/my_env --kind env"
    )]
    New(New),
    /// Build a pack, verify it, and put it in the plugins folder
    #[command(after_help = "Example:\n  soundstage install demo")]
    Install(Install),
    /// Print a script that completes commands, flags and paths in your shell
    #[command(after_help = "Example:
  soundstage completions bash > ~/.local/share/bash-completion/completions/soundstage
  soundstage completions fish > ~/.config/fish/completions/soundstage.fish")]
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Loads a library, and writes what it registers to a file.
    #[command(hide = true)]
    Probe { library: PathBuf, report: PathBuf },
    /// Plays episodes for the other commands.
    #[command(hide = true)]
    Worker {
        /// Holds one episode for the web page instead.
        #[arg(long)]
        gui: bool,
    },
    /// Checks one scenario for `check`, which needs two processes to compare.
    #[command(hide = true)]
    CheckOne(CheckOne),
    /// Tries one agent or environment of a society.
    #[command(hide = true)]
    CheckModule(CheckModule),
}

impl Command {
    /// Whether it runs pack code itself. The others leave that to workers of their own.
    pub fn runs_pack_code(&self) -> bool {
        matches!(
            self,
            Self::Show(_) | Self::Play(_) | Self::Replay(_) | Self::Society(Society::Run(_))
        )
    }
}

#[derive(Args)]
pub struct List {
    /// `scenario`, `app`, `agent`, `evaluator`, `resident`, a pack's own group, or `all`
    #[arg(default_value = "scenario")]
    pub group: String,
    /// Only those that have all of these tags
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    pub tags: Vec<String>,
}

#[derive(Args)]
pub struct Show {
    /// A component's id, or the path of a scenario file or a trace
    pub scenario: String,
    #[command(flatten)]
    pub building: Building,
    /// Print each app's initial state in full, and every tool's description
    #[arg(long)]
    pub full: bool,
    #[command(flatten)]
    pub patience: Patience,
}

#[derive(Args, Clone, Default)]
pub struct Building {
    /// The seed of all ids and chance [default: the scenario's own, else 0]
    #[arg(long)]
    pub seed: Option<u64>,
    /// The scenario's config, as a JSON object
    #[arg(long, value_name = "JSON", value_parser = json_object)]
    pub config: Option<Value>,
    /// The contents of the files that the scenario names; never written to
    #[arg(long, value_name = "DIR")]
    pub files: Option<PathBuf>,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Judging")]
pub struct Judging {
    /// The model that decides whether free text in other words means the same
    #[arg(long, value_name = "MODEL")]
    pub judge_model: Option<String>,
    /// Who serves it: openai, anthropic, ollama, ...
    #[arg(long, value_name = "NAME", requires = "judge_model")]
    pub judge_provider: Option<String>,
    /// The address of its server
    #[arg(long, value_name = "URL", requires = "judge_model")]
    pub judge_endpoint: Option<String>,
    /// Ask this many times, and take the majority [default: 1]
    #[arg(long, value_name = "N", requires = "judge_model", value_parser = clap::value_parser!(u32).range(1..=15))]
    pub judge_votes: Option<u32>,
    /// Settle free text without a model, instead of leaving it undecided
    #[arg(long)]
    soft: Option<Soft>,
    /// Have an evaluator judge as well; may be repeated
    #[arg(long = "evaluator", value_name = "ID[=JSON]", value_parser = component)]
    pub evaluators: Vec<ComponentSpec>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Soft {
    Accept,
    Reject,
}

impl Judging {
    /// All of these that a verdict depends on. An address may hold a password, so it is hashed.
    pub fn settings(&self) -> Value {
        serde_json::json!({
            "model": self.judge_model,
            "provider": self.judge_provider,
            "endpoint": self.judge_endpoint.as_ref().map(digest),
            "votes": self.judge_votes.unwrap_or(1),
            "soft": self.fallback(),
            "evaluators": self.evaluators,
        })
    }

    pub fn fallback(&self) -> Fallback {
        match self.soft {
            None => Fallback::Undecided,
            Some(Soft::Accept) => Fallback::Accept,
            Some(Soft::Reject) => Fallback::Reject,
        }
    }
}

/// What `run`, `play` and `bench` share.
#[derive(Args)]
pub struct Playing {
    #[command(flatten)]
    pub building: Building,
    /// The world time that an agent's call takes
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = non_negative, allow_negative_numbers = true)]
    step_seconds: f64,
    /// How much the agent is told of what happens
    #[arg(long, value_name = "LEVEL", default_value = "medium")]
    notifications: Notifications,
    #[command(flatten)]
    pub patience: Patience,
    #[command(flatten)]
    pub judging: Judging,
}

#[derive(Args)]
pub struct Patience {
    /// How long pack code may run without a pause before it counts as hung
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = non_negative)]
    pack_timeout: f64,
}

impl Patience {
    pub fn limit(&self) -> Duration {
        Duration::try_from_secs_f64(self.pack_timeout).unwrap_or(Duration::MAX)
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Notifications {
    Low,
    Medium,
    High,
}

impl Playing {
    pub fn pack_timeout(&self) -> Duration {
        self.patience.limit()
    }

    pub fn settings(&self) -> Settings {
        let notifications = match self.notifications {
            Notifications::Low => Level::Low,
            Notifications::Medium => Level::Medium,
            Notifications::High => Level::High,
        };
        Settings { step_seconds: self.step_seconds, notifications, debug: false }
    }
}

#[derive(Args)]
pub struct Run {
    /// A scenario's id, or the path of a scenario file
    pub scenario: String,
    /// Write the trace to this file, as gzip if it ends in .gz; or into this folder
    #[arg(long, value_name = "FILE")]
    pub export: Option<PathBuf>,
    #[command(flatten)]
    pub playing: Playing,
    #[command(flatten)]
    pub acting: Acting,
}

#[derive(Args)]
pub struct Play {
    /// A scenario's id, or the path of a scenario file
    pub scenario: String,
    /// Write the trace to this file, as gzip if it ends in .gz; or into this folder
    #[arg(long, value_name = "FILE")]
    pub export: Option<PathBuf>,
    /// Allow every tool and {"state": "App"}, and stay open from the start time until `finish`
    #[arg(long)]
    pub debug: bool,
    #[command(flatten)]
    pub playing: Playing,
}

#[derive(Args)]
pub struct Check {
    /// Ids, files, libraries or folders; source packs in a folder are built first [default: all in the
    /// plugin folders and the workspace, else the built-in scenarios]
    #[arg(value_name = "SCENARIO or DIR")]
    pub targets: Vec<String>,
    /// Fail on warnings too
    #[arg(long)]
    pub strict: bool,
    /// Take a scenario or a module for hung if checking it lasts longer than this
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = clap::value_parser!(u64).range(1..))]
    pub timeout: u64,
    #[command(flatten)]
    pub compiling: Compiling,
    #[command(flatten)]
    pub building: Building,
}

#[derive(Args)]
pub struct CheckOne {
    pub scenario: String,
    #[arg(long)]
    pub record_only: bool,
    #[command(flatten)]
    pub building: Building,
}

#[derive(Args)]
pub struct Judge {
    /// Trace files, folders of them, or run folders
    #[arg(required = true, value_name = "TRACE")]
    pub traces: Vec<PathBuf>,
    /// Store one run folder's new verdicts as another run, for `report`
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// How many traces are judged at a time
    #[arg(short, long, value_name = "N", default_value = "8", value_parser = clap::value_parser!(u32).range(1..=2000))]
    pub jobs: u32,
    /// The contents of files that the trace names and does not hold
    #[arg(long, value_name = "DIR")]
    pub files: Option<PathBuf>,
    #[command(flatten)]
    pub patience: Patience,
    /// The memory of one worker process (Linux only)
    #[arg(long, value_name = "MIB", default_value = "4096")]
    pub pack_memory: u32,
    #[command(flatten)]
    pub judging: Judging,
}

#[derive(Args)]
pub struct Replay {
    /// A trace file
    pub trace: PathBuf,
    /// The contents of files that the trace names and does not hold
    #[arg(long, value_name = "DIR")]
    pub files: Option<PathBuf>,
    #[command(flatten)]
    pub patience: Patience,
}

#[derive(Args)]
pub struct Install {
    /// A pack's folder, a built library, or a scenario file
    pub path: PathBuf,
    /// Link to the library instead of copying it, so that each new build is picked up
    #[arg(long)]
    pub link: bool,
    /// Install into your data folder, so that it is found from anywhere
    #[arg(long)]
    pub user: bool,
}

fn non_negative(text: &str) -> Result<f64> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0);
    number.context("expected a number, 0 or more")
}

fn json_object(text: &str) -> Result<Value> {
    let value: Value = serde_json::from_str(text)?;
    ensure!(value.is_object(), "expected a JSON object, such as {{\"key\": 1}}");
    Ok(value)
}

fn component(text: &str) -> Result<ComponentSpec> {
    let (id, config) = text.split_once('=').unwrap_or((text, "{}"));
    Ok(ComponentSpec { id: id.into(), config: json_object(config)? })
}
