//! Run folders and their reports: benchmarks, experiments and societies.

mod batch;
pub mod bench;
pub mod chats;
pub mod experiment;
mod export;
mod judging;
pub mod plot;
mod preflight;
pub mod report;
mod resume;
mod shared_run;
pub mod society;
pub mod store;

pub use batch::{Batch, PlannedEpisode, Work};
pub use export::{Export, ExportFolder};
pub use judging::{Judged, Traces};
pub use resume::OnChange;
pub use shared_run::{OpenEpisode, SharedRun};
