//! The run folder: results that survive a kill or a full disk.
//!
//! A file is either replaced whole or grows by whole lines, and a line counts only once its newline
//! is there. So whatever a crash leaves behind, and whatever a reader sees meanwhile, is a valid run.
//! One [`RunWriter`] writes a folder; any number of [`Run`]s read it.

mod destination;
mod differences;
pub mod kind;
pub(crate) mod layout;
mod manifest;
mod outputs;
mod row;
mod run;
mod shard;
mod spending;
mod writer;

pub use destination::{Destination, RUNS};
pub use manifest::{FORMAT, Manifest, OnlyFailed, Phase, Planned};
pub use outputs::Outputs;
pub(crate) use outputs::write_beside;
pub use row::{Row, Seconds};
pub use run::{Run, is_being_written, runs_in};
pub use shard::{Shard, Shards};
pub use soundstage_formats::files::run_folder::is_run_folder;
pub use writer::{EpisodeResult, InUse, RunWriter};
