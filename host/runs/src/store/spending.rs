//! All that was ever paid for in a run folder, whether or not a result came of it.

use std::path::Path;

use anyhow::Result;
use serde::de::DeserializeOwned;
use soundstage_formats::files::Survives;
use soundstage_formats::files::lines::{self, Appender};
use soundstage_models::{Budget, Charge};

use crate::store::{RunWriter, layout};

/// A line for each reply of a model. The first of them makes the file.
pub(super) fn open<T: DeserializeOwned>(folder: &Path) -> Result<(Appender, Vec<T>)> {
    let path = folder.join(layout::SPENDING);
    let bytes = lines::read_whole_lines(&path)?;
    let earlier = lines::split(&bytes).filter_map(|line| serde_json::from_slice(line).ok());
    Ok((Appender::new(path, bytes.len() as u64, Survives::Kill), earlier.collect()))
}

impl RunWriter {
    /// Has the budget count all that the folder has cost, and record here what it is charged from now on.
    /// `unrecorded` is asked if there is no record yet, since the first release kept none.
    pub fn track_spending(
        &self,
        budget: &Budget,
        unrecorded: impl FnOnce() -> Result<Vec<Charge>>,
    ) -> Result<()> {
        let (mut file, mut charges) = open(self.folder())?;
        if charges.is_empty() {
            charges = unrecorded()?;
            charges.iter().try_for_each(|charge| file.append(charge))?;
        }
        budget.resume(charges, move |charge| file.append(charge));
        Ok(())
    }
}
