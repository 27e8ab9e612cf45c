//! Runs a society from its files into a run folder, and reads that folder.
//!
//! A run is a series of *moves*: one step, one question or one intervention each. Replay files are named
//! after the move that they end with, and count only once a checkpoint has reached it. So whatever a kill
//! leaves behind is the run as of its last checkpoint.

mod artifacts;
mod checkpoint;
mod config;
mod files;
mod folder;
mod history;
mod job;
mod model;
mod opening;
mod parent;
mod population;
mod replay;
mod report;
mod request;
mod runner;
mod steps;
mod table;
mod verdict;
mod watch;

pub use config::InitConfig;
pub(crate) use folder::has_ended;
pub use folder::{Figure, SocietyFolder, Statistics, Summary};
pub use history::{AgentHistory, Turn};
pub use job::{JOB, Position};
pub use model::BudgetSpent;
pub use opening::first_state;
pub use parent::{News, SocietyParent};
pub(crate) use report::Report;
pub use request::{Branch, MODEL, Request, TextFile};
pub use steps::Steps;
