//! Run folders and their reports: benchmarks, experiments and societies.

mod batch;
pub mod experiment;
mod forewarnings;
pub mod plot;
pub mod report;
mod resume;
pub mod society;
pub mod store;

pub use batch::{Job, Work, row, run_batch};
pub use forewarnings::forewarnings;
pub use resume::{OnChange, Resumption};
