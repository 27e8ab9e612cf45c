//! The command line's shape. The comments here are its help.

pub mod are;
mod cost;
mod doors;
mod episodes;
mod experiment;
mod export;
mod global;
mod gui;
mod limits;
mod listening;
mod packs;
mod resuming;
mod runs;
mod society;

use clap::{Parser, Subcommand};
pub use cost::Cost;
pub use doors::{Mcp, Serve};
pub use episodes::{Judge, Play, Replay, Run, Show};
pub use experiment::{Experiment, ExperimentBuild, ExperimentRun};
pub use export::{ChatFormat, Export, VerdictName};
pub use global::{Global, LogLevel};
pub use gui::Gui;
pub use limits::PackLimits;
pub use listening::Listening;
pub use packs::{Check, Compiling, Install, Language, List, New, PackKind};
pub use runs::{Bench, Format, Gating, Report, Selection};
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
  {"wait": "notification"}
  {"state": "App"}        (with --debug)
  {"finish": true}        (or the end of input)

Example:
  echo '{"call": "EmailClientV2__list_emails"}' | soundstage play email_management_scenario"#)]
    Play(Box<Play>),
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
        after_help = "Example:\n  soundstage report runs/before runs/after --by tag\n  soundstage report runs/after --min-pass 0.8 --baseline runs/before --junit junit.xml"
    )]
    Report(Box<Report>),
    /// Write the episodes of runs as conversations, for fine-tuning
    #[command(
        after_help = "Example:\n  soundstage export runs/qwen3 --verdict pass --out chat.jsonl"
    )]
    Export(Export),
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
    Judge(Box<Judge>),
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
}
