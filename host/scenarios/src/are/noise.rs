//! A file's `augmentation`: spare records to distract the agent with, and other names for tools.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Deserialize;
use soundstage_engine::Setup;
use soundstage_episode::ToolRenaming;

use crate::are::planned::DEFAULT_DURATION;
use crate::are::{App, Document};

/// The mean gap between the events of all apps together, in seconds: ten a minute.
const MEAN_GAP: f64 = 6.0;
/// How long noise lasts in a file that gives no duration.
const DEFAULT_SPAN: f64 = 360.0;
/// Far more than any file has records for. It keeps an absurd duration from filling the memory.
const MAX_EVENTS_PER_APP: usize = 10_000;

#[derive(Default, Deserialize)]
struct Augmentation {
    apps: Option<Vec<App>>,
    tool_names_mapping: Option<BTreeMap<String, String>>,
    tool_descriptions_mapping: Option<BTreeMap<String, String>>,
}

impl Document {
    /// Empty for a file that renames nothing.
    pub fn tool_renaming(&self) -> Result<ToolRenaming> {
        let augmentation = self.read_augmentation()?;
        Ok(ToolRenaming {
            names: augmentation.tool_names_mapping.unwrap_or_default(),
            descriptions: augmentation.tool_descriptions_mapping.unwrap_or_default(),
        })
    }

    /// Splits the budget of events evenly over the world's apps that have spare records.
    pub(crate) fn add_noise(&self, setup: &mut Setup, seed: u64) -> Result<()> {
        let listed = self.read_augmentation()?.apps.unwrap_or_default();
        let spares: Vec<_> = (listed.iter())
            .filter(|spare| self.apps.iter().any(|app| app.name == spare.name))
            .filter_map(|spare| Some((&spare.name, spare.app_state.as_deref()?)))
            .collect();
        let mean_gap = MEAN_GAP * spares.len() as f64;
        let share = ((self.noise_span() / mean_gap) as usize).min(MAX_EVENTS_PER_APP);
        for (app, spare) in spares {
            let delays: Vec<f64> = setup.noise_delays(app, mean_gap, seed).take(share).collect();
            setup.add_noise(app, spare, &delays, seed)?;
        }
        Ok(())
    }

    /// A trace spells out the default duration, and must get the same noise as the file that left it
    /// out.
    fn noise_span(&self) -> f64 {
        let duration = self.metadata.definition.duration;
        duration.filter(|duration| *duration != DEFAULT_DURATION).unwrap_or(DEFAULT_SPAN)
    }

    fn read_augmentation(&self) -> Result<Augmentation> {
        let Some(json) = &self.augmentation else { return Ok(Augmentation::default()) };
        serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json.get()))
            .context("in `augmentation`")
    }
}
