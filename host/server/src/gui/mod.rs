//! The web page: watch an agent, play an episode, branch from any step, and read runs.
//!
//! No pack code runs in the server. Each episode is a [job](JOB) in a worker of its own, which keeps a
//! fork of the world at every step. The job's inputs are the commands that the server gives it, and a
//! branch is the first so many given to another.

mod app_state;
mod assets;
mod protocol;
mod report;
mod routes;
mod runs;
mod session;
mod worker;

use anyhow::Result;
pub use app_state::AppState;
pub use report::{html_report, is_html_report};
pub use routes::router;
use serde::{Deserialize, Serialize};
use soundstage_scenarios::registry::Registry;
use soundstage_worker::{JobKind, Pool};

pub const JOB: JobKind = JobKind::of::<protocol::Opening>();

/// Where packs are, which only the command line knows.
pub trait Packs: Send + Sync {
    fn scan(&self) -> Result<Registry>;

    /// Workers that have these packs.
    fn pool(&self, registry: &Registry) -> Result<Pool>;
}

/// Who takes the agent's part. The page can name no program and no server: only the command line can.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Player {
    /// `None` is the person at the page.
    pub agent: Option<String>,
    pub model: Option<String>,
    pub provider: Option<String>,
}
