//! Whether a trace's calls still give what it records.

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};
use soundstage_scenarios::ScenarioFile;
use soundstage_scenarios::trace::{Replay, Trace};
use soundstage_worker::{Context, Job, Places};

/// Gives the replay, and a warning for each pack that has changed.
#[derive(Serialize, Deserialize)]
pub struct ReplayTrace {
    pub trace: ScenarioFile,
}

impl Job for ReplayTrace {
    const NAME: &str = "replay";
    type Output = (Replay, Vec<String>);

    fn places(&self) -> Places {
        Places::of_file(&self.trace)
    }

    fn run(self, context: &Context) -> Result<Self::Output> {
        let trace = Trace::open(&self.trace.document()?, &*context.registry, context.files(), &[])
            .with_context(|| self.trace.path().display().to_string())?;
        Ok((trace.replay(), trace.changed_packs()))
    }
}
