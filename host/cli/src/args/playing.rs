//! The flags that say how a scenario is built and played.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde_json::Value;
use soundstage_engine::Level;
use soundstage_episode::Settings;

use super::parse::{json_object, non_negative};
use super::{Judging, Patience};

#[derive(Args)]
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

/// Of every command that plays an episode.
#[derive(Args)]
#[command(next_help_heading = "The episode")]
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

#[derive(Clone, Copy, ValueEnum)]
enum Notifications {
    Low,
    Medium,
    High,
}

impl Playing {
    pub fn settings(&self) -> Settings {
        let notifications = match self.notifications {
            Notifications::Low => Level::Low,
            Notifications::Medium => Level::Medium,
            Notifications::High => Level::High,
        };
        Settings { step_seconds: self.step_seconds, notifications, debug: false }
    }
}
