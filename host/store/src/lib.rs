//! The run folder: results that survive a kill or a full disk.
//!
//! A file is either replaced whole or grows by whole lines, and a line counts only once its newline
//! is there. So whatever a crash leaves behind, and whatever a reader sees meanwhile, is a valid run.
//! One [`Store`] writes a folder; any number of [`Run`]s read it.

mod atomic;
mod destination;
mod differences;
mod gzip;
mod journal;
pub mod kind;
mod layout;
mod lines;
mod manifest;
mod outputs;
mod row;
mod run;
mod shard;
mod spending;
mod store;

pub use atomic::{write_atomically, write_json};
pub use destination::{Destination, RUNS};
pub use gzip::gzip;
pub use journal::Journal;
pub use layout::unique_name;
pub use manifest::{FORMAT, HOST, Manifest, Phase, Planned};
pub use outputs::{Outputs, write_beside};
pub use row::{Row, Seconds, first_release};
pub use run::{Run, is_run_folder, runs_in};
pub use shard::{Shard, Shards};
pub use spending::Spending;
pub use store::{InUse, Store};
