//! All that was ever paid for in a run folder, whether or not a result came of it.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
use soundstage_formats::files::lines::{self, Appender, Survives};

use crate::store::layout;

/// A line for each reply of a model. The first of them makes the file.
pub struct Spending(Appender);

impl Spending {
    /// With the lines so far. Only the folder's one writer may add to it.
    pub fn open<T: DeserializeOwned>(folder: &Path) -> Result<(Self, Vec<T>)> {
        let path = folder.join(layout::SPENDING);
        let bytes = lines::read_whole_lines(&path)?;
        let earlier = lines::split(&bytes).filter_map(|line| serde_json::from_slice(line).ok());
        Ok((Self(Appender::new(path, bytes.len() as u64, Survives::Kill)), earlier.collect()))
    }

    pub fn add(&mut self, charge: &impl Serialize) -> Result<()> {
        self.0.append(charge)
    }
}
