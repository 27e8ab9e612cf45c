//! Runs a procedure, with its nested components and data sets. This is a worker's job.
//!
//! Pack code appends all that it records to one file as it goes. The verdict and every report are
//! made from that [`Record`], so a trial that crashes leaves as much as one that does not.

mod dataset;
mod folder;
mod record;
mod run;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use dataset::{ENDINGS, Table};
pub use folder::TrialFolder;
pub use record::{Measurement, Record};
pub use run::{Ask, run};
use serde::{Deserialize, Serialize};

/// What a procedure needs beside its config and its seed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Procedure {
    pub id: String,
    pub folder: TrialFolder,
    /// The user's data sets by id. They come before a pack's.
    pub datasets: BTreeMap<String, PathBuf>,
}
