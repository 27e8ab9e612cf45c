//! The web page: watch an agent, play an episode, branch from any step, and read runs.
//!
//! No pack code runs in the server. Each episode has a [worker](serve_worker), which keeps a fork of
//! the world at every step. The server keeps the cues that it gave that worker, so it can rebuild a
//! lost one, and a branch is the first so many cues given to another.

mod assets;
mod protocol;
mod report;
mod routes;
mod runs;
mod session;
mod studio;
mod worker;

use anyhow::Result;
pub use report::{html_report, is_html_report};
pub use routes::router;
use serde::{Deserialize, Serialize};
use soundstage_scenarios::registry::Registry;
use soundstage_worker::{Locator, Pool, Services, Task};
pub use studio::Studio;
pub use worker::serve_worker;

const WORKER_FLAG: &str = "--gui";

/// What the command line has settled: where packs are, and how episodes are played and judged.
pub trait Host: Send + Sync {
    fn scan(&self) -> Result<Registry>;

    /// Workers that have these packs. Given `--gui`, their command must call [`serve_worker`].
    fn pool(&self, registry: &Registry) -> Result<Pool>;

    fn task(
        &self,
        registry: &Registry,
        name: &str,
        scenario: Locator,
        player: &Player,
    ) -> Result<Task>;

    fn services(&self, player: &Player) -> Result<Services>;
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
