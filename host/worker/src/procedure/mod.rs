//! Runs a procedure, with its nested components and data sets. This is a worker's job.
//!
//! Pack code appends all that it records to one file as it goes. The verdict and every report are
//! made from that [`Record`], so a trial that crashes leaves as much as one that does not.

mod conduct;
mod dataset;
mod folder;
mod record;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use conduct::{Ask, conduct};
pub use dataset::{ENDINGS, Table};
pub use folder::TrialFolder;
pub use record::{Measurement, Record};
use serde::{Deserialize, Serialize};

/// What a procedure needs beside its config and its seed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Procedure {
    pub id: String,
    pub folder: TrialFolder,
    /// The user's data sets by id. They come before a pack's.
    pub datasets: BTreeMap<String, PathBuf>,
}
