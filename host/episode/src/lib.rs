//! One world being played, and its verdict. Every door to soundstage is a thin layer over this.
//!
//! Like the engine, it does no I/O: files and judge models are reached through what the caller
//! passes in. Pack code runs in the caller's process.

pub mod driver;
mod episode;
pub mod judge;
mod outcome;
mod scenario;
pub mod society;

pub use episode::{Action, Episode, Observation, Settings};
pub use outcome::{CUT_ADVICE, Effort, Ending, Limit, Outcome, oracle_criterion};
pub use scenario::{Build, Origin, Scenario};
