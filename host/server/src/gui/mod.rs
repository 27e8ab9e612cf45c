//! The web page: watch an agent, play an episode, branch from any step, and read runs.
//!
//! No pack code runs in the server. Each episode is a [job](JOB) in a worker of its own, which keeps a
//! fork of the world at every step. The job's inputs are the commands that the server gives it, and a
//! branch is the first so many given to another.

mod assets;
mod branch;
mod kept;
mod library;
mod protocol;
mod report;
mod routes;
mod runs;
mod session;
mod state;
mod worker;

use std::path::PathBuf;

pub use report::{html_report, is_html_report};
pub use routes::router;
use serde::{Deserialize, Serialize};
use soundstage_api::Pack;
use soundstage_worker::{JobKind, Launcher, WorkerLimits};
pub use state::AppState;

pub const JOB: JobKind = JobKind::of::<protocol::Opening>();

/// Where packs are, which only the command line knows.
pub struct Packs {
    pub folders: Vec<PathBuf>,
    pub built_in: &'static [Pack],
    pub launcher: Launcher,
    pub limits: WorkerLimits,
}

/// Who takes the agent's part. The page can name no program and no server: only the command line can.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Player {
    /// `None` is the person at the page.
    pub agent: Option<String>,
    pub model: Option<String>,
    pub provider: Option<String>,
    /// The person at the page takes the user's turns of a conversation.
    pub plays_user: bool,
}
