//! The flags of every command.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use soundstage_api::Right;
use soundstage_scenarios::registry::{Trust, plugin_folders_in, unnamed_folders};

const VARIABLE: &str = "WORKSPACE_PATH";

#[derive(Args, Clone)]
#[command(next_help_heading = "Options of every command")]
pub struct Global {
    /// A folder of packs and scenario files; may be repeated [default: $SOUNDSTAGE_PLUGINS, else
    /// ./plugins and your data folder]
    #[arg(long, global = true, value_name = "DIR")]
    pub plugins: Vec<PathBuf>,
    /// Libraries that an argument names. They come before all others.
    #[arg(skip)]
    pub named: Vec<PathBuf>,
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
    #[command(flatten)]
    pub allowed: Allowed,
}

/// Only the command line grants anything: no file or variable does.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "What packs may do (`install` keeps a grant for its pack)", about = None, long_about = None)]
pub struct Allowed {
    /// Read this file, or this folder but for what is hidden directly in it; may be repeated
    #[arg(long, global = true, value_name = "PATH", value_parser = real_path)]
    allow_read: Vec<String>,
    /// Read and write this file or folder; may be repeated
    #[arg(long, global = true, value_name = "PATH", value_parser = real_path)]
    allow_write: Vec<String>,
    /// See these variables of the environment
    #[arg(long, global = true, value_name = "NAME", value_delimiter = ',', value_parser = variable)]
    allow_env: Vec<String>,
    /// Use the network
    #[arg(long, global = true)]
    allow_net: bool,
    /// All that you may, for this command
    #[arg(long, global = true)]
    unconfined: bool,
}

fn variable(name: &str) -> Result<String, &'static str> {
    match name.is_empty() || name.contains('=') {
        true => Err("give only its name, and set it in your environment"),
        false => Ok(name.into()),
    }
}

fn real_path(given: &str) -> Result<String, String> {
    let real =
        Path::new(given).canonicalize().map_err(|error| format!("{error}; make it first"))?;
    real.into_os_string().into_string().map_err(|_| "its real path is not Unicode".into())
}

impl Global {
    /// Empty for the current folder.
    pub fn workspace(&self) -> PathBuf {
        let filed = || soundstage_models::variable(VARIABLE).map(PathBuf::from);
        self.named_workspace().or_else(filed).unwrap_or_default()
    }

    /// By the user, and not by a file in the current folder.
    fn named_workspace(&self) -> Option<PathBuf> {
        let set = || std::env::var_os(VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from);
        self.workspace.clone().or_else(set)
    }

    pub fn trust(&self) -> Trust {
        let Allowed { allow_read, allow_write, allow_env, allow_net, unconfined } =
            self.allowed.clone();
        let given = (allow_read.into_iter().map(Right::Read))
            .chain(allow_write.into_iter().map(Right::Write))
            .chain(allow_env.into_iter().map(Right::Env))
            .chain(allow_net.then_some(Right::Net));
        Trust {
            given: given.collect(),
            is_unconfined: unconfined,
            waiting_in: unnamed_folders(
                &self.workspace(),
                self.named_workspace().is_some(),
                &self.plugins,
            ),
            named: [&self.named[..], &self.plugins].concat(),
        }
    }

    pub fn plugin_folders(&self) -> Vec<PathBuf> {
        [self.named.clone(), plugin_folders_in(&self.workspace(), &self.plugins)].concat()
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
