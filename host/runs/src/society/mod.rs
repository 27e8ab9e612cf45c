//! Runs a society from its files into a run folder, and reads that folder.
//!
//! A run is a series of *moves*: one step, one question or one intervention each. Replay files are named
//! after the move that they end with, and count only once a checkpoint has reached it. So whatever a kill
//! leaves behind is the run as of its last checkpoint.

mod artifacts;
mod checkpoint;
mod chronicle;
mod config;
mod files;
mod model;
mod opening;
mod population;
mod pulse;
mod replay;
mod report;
mod runner;
mod steps;
mod table;
mod verdict;
mod watch;

pub use chronicle::{AgentHistory, Chronicle, Figure, Statistics, Summary};
pub use config::InitConfig;
pub use model::BudgetSpent;
pub use opening::{Branch, MODEL, Request};
pub use pulse::Pulse;
pub(crate) use report::Report;
pub use runner::Runner;
pub use steps::Steps;
