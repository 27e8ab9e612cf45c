//! Keeps an episode in the run folder: its commands as it goes, and in their place its result.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use soundstage_episode::Settings;
use soundstage_formats::HOST;
use soundstage_runs::{OpenEpisode, SharedRun};
use soundstage_scenarios::{BuildOptions, ScenarioSource};
use soundstage_worker::{Played, Task};

use super::Label;
use crate::gui::protocol::{Command, Mode};

/// The first entry of a journal. The rest are commands.
#[derive(Serialize, Deserialize)]
pub struct Heading {
    pub host: String,
    pub label: Label,
    pub source: ScenarioSource,
    pub build: BuildOptions,
    pub settings: Settings,
}

pub struct Keeper {
    run: SharedRun,
    /// `None` for a trace that is only looked at, and once there is no more to keep.
    heading: Option<Heading>,
    /// From the first thing that is played, so that a mere look at a scenario leaves no file.
    episode: Option<OpenEpisode>,
    commands: Vec<Value>,
}

impl Keeper {
    pub fn new(run: SharedRun) -> Self {
        Self { run, heading: None, episode: None, commands: Vec::new() }
    }

    /// For an episode that will be given the commands of this journal again.
    pub fn going_on(run: SharedRun, episode: OpenEpisode) -> Self {
        Self { episode: Some(episode), ..Self::new(run) }
    }

    pub(super) fn is_going_on(&self) -> bool {
        self.episode.is_some()
    }

    pub(super) fn begin(&mut self, label: &Label, task: &Task) {
        self.heading = (label.mode != Mode::Review).then(|| Heading {
            host: HOST.into(),
            label: label.clone(),
            source: task.source.clone(),
            build: task.build.clone(),
            settings: task.settings,
        });
    }

    pub(super) fn note(&mut self, command: &Command) {
        self.commands.push(json!(command));
    }

    /// All that the journal lacks. After a failure, the next call makes up for it.
    pub(super) fn write(&mut self) -> Result<()> {
        let Some(heading) = &self.heading else { return Ok(()) };
        let OpenEpisode { journal, .. } = match &mut self.episode {
            Some(episode) => episode,
            vacant => vacant.insert(self.run.open_episode(&heading.label.id)?),
        };
        if journal.entries().is_empty() {
            journal.append(json!(heading))?;
        }
        let mut new = self.commands.iter().skip(journal.entries().len() - 1);
        new.try_for_each(|command| journal.append(command.clone()))
    }

    /// An episode whose pack broke has no trace, so its journal stays.
    pub(super) fn finish(&mut self, played: &Played) -> Result<()> {
        let Some(Heading { label, .. }) = &self.heading else { return Ok(()) };
        self.run.add_episode(Some(&label.id), &label.name, played)?;
        if played.trace.is_some() { self.discard() } else { Ok(()) }
    }

    /// Removes its journal, and keeps no more.
    pub(super) fn discard(&mut self) -> Result<()> {
        self.commands.clear();
        match self.heading.take().zip(self.episode.take()) {
            Some((heading, episode)) => self.run.close_episode(&heading.label.id, episode),
            None => Ok(()),
        }
    }
}
