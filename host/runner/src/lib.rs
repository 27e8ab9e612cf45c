//! Plays episodes in worker processes, one or thousands.
//!
//! Workers run all pack code, and nothing else. The parent owns the models, the agent's program, the
//! storage, and each episode's inputs, so an episode whose worker dies is played again from those
//! inputs without asking anyone twice.

mod batch;
mod inputs;
mod line;
mod pool;
mod program;
mod task;
mod worker;

pub use batch::{Job, Prices, Stop, run_batch};
pub use inputs::{Inputs, Services, Spent};
pub use pool::{Pool, WorkerLimits, crashed, hung};
pub use task::{Finished, Locator, Moment, Report, Task, TraceForm, timeline};
pub use worker::serve;
