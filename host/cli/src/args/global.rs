//! The flags of every command.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use soundstage_scenarios::registry::plugin_folders_in;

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
