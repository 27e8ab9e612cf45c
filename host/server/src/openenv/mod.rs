//! Episodes for trainers, over OpenEnv's WebSocket and HTTP routes.
//!
//! A session is a slot with at most one episode, which is [played](soundstage_worker::RemoteEpisode) in a worker.
//! The WebSocket, the HTTP routes and JSON-RPC are three ways to the same sessions.

mod catalogue;
mod openapi;
mod routes;
mod rpc;
mod session;
mod slots;
mod socket;
mod wire;

use std::time::Duration;

pub use catalogue::{Catalogue, Listed};
pub use routes::router;
use soundstage_worker::{Played, Pool, Services};

/// The environment's name, and so the start of its catalogue's routes.
const NAME: &str = "soundstage";
const DESCRIPTION: &str = "Simulated worlds of apps, in which an agent is given a task and judged";

/// What is served, and to how many.
pub struct Environment {
    pub catalogue: Catalogue,
    pub pool: Pool,
    pub services: Services,
    pub max_sessions: usize,
    /// A session that is sent nothing for this long is closed.
    pub idle_timeout: Duration,
    pub on_verdict: OnVerdict,
    /// The OpenAPI entries of the routes that are served beside these.
    pub other_paths: serde_json::Map<String, serde_json::Value>,
}

/// Hears of each episode that is played to its end, with a name that no other has. It may block.
pub type OnVerdict = Box<dyn Fn(&str, &Played) + Send + Sync>;
