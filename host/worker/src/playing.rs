//! From a task to its scenario, and from a finished episode to its record. This runs in a worker.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use serde_json::value::RawValue;
use soundstage_api::wire::group;
use soundstage_engine::Catalog;
use soundstage_episode::driver::{Driven, ToolRenaming, drive};
use soundstage_episode::{Build, Episode, Scenario};
use soundstage_formats::digest;
use soundstage_scenarios::are::Document;
use soundstage_scenarios::trace::{Recording, SuppliedFiles};

use crate::line::Line;
use crate::procedure::conduct;
use crate::task::{Locator, Played, Task, TraceForm};
use crate::timeline::timeline;

/// Has the task's agent play. `None` if the run was paused.
pub fn play(task: &Task, catalog: &dyn Catalog, line: Arc<Line>) -> Result<Option<Played>> {
    if let Some(procedure) = &task.procedure {
        let (config, seed) = (task.config.clone().unwrap_or_default(), task.seed.unwrap_or(0));
        let outcome = conduct(procedure, &config, seed, catalog, &|prompt| line.prompt(prompt))?;
        return Ok(outcome.map(Played::of));
    }
    let built = Built::new(task, catalog)?;
    let driver = task.casting.agent.driver();
    let mut episode =
        Episode::at_start(built.scenario.clone(), driver, task.settings, line.clone());
    let driven = drive(&mut episode, &task.casting, &built.renaming, catalog, &*line)?;
    (driven.filter(|_| !line.was_paused()))
        .map(|driven| built.record(task, &episode, driven, &line))
        .transpose()
}

/// A task's scenario, and what playing and recording it take.
pub struct Built {
    pub scenario: Arc<Scenario>,
    pub files: Arc<SuppliedFiles>,
    pub renaming: ToolRenaming,
    pub augmentation: Option<Box<RawValue>>,
}

impl Built {
    pub fn new(task: &Task, catalog: &dyn Catalog) -> Result<Self> {
        let (files, noise) =
            (Arc::new(SuppliedFiles::new(task.files.as_deref())?), task.casting.noise);
        let build = Build {
            catalog,
            files: files.clone(),
            seed: task.seed,
            evaluators: task.evaluators.clone(),
            noise,
        };
        let (scenario, renaming, augmentation) = match &task.scenario {
            Locator::Pack(id) => {
                let config = task.config.clone().unwrap_or(json!({}));
                (
                    Scenario::from_pack(&catalog.component(group::SCENARIO, id)?, &config, &build)?,
                    ToolRenaming::default(),
                    None,
                )
            }
            Locator::File(path) => {
                ensure!(task.config.is_none(), "{}: a scenario file takes no --config", task.name);
                let mut document = soundstage_scenarios::are::read_file(path)?;
                let definition = &mut document.metadata.definition;
                definition.duration = task.duration.or(definition.duration);
                let renaming =
                    noise.map(|_| document.tool_renaming()).transpose()?.unwrap_or_default();
                let scenario = document.to_scenario(&build).with_context(|| task.name.clone())?;
                (scenario, renaming, document.augmentation.filter(|_| noise.is_some()))
            }
        };
        Ok(Self { scenario: scenario.into(), files, renaming, augmentation })
    }

    /// The digest and the text of the scenario as a file.
    pub(crate) fn world(&self) -> Result<(String, String)> {
        let text = serde_json::to_string(&Document::of(&self.scenario)?.0)?;
        Ok((digest(&text), text))
    }

    pub(crate) fn record(
        &self,
        task: &Task,
        episode: &Episode,
        driven: Driven,
        line: &Line,
    ) -> Result<Played> {
        let (Driven { outcome, messages }, files) = (driven, &*self.files);

        let agent = soundstage_scenarios::trace::Agent {
            name: task.casting.agent.name().into(),
            model: task.model.clone(),
            messages,
        };
        let answers = line.answers();
        let recording = Recording {
            episode,
            outcome: &outcome,
            agent,
            soft: task.soft,
            answers,
            files,
            noise: task.casting.noise,
        };
        let (mut world, mut unseen) = (None, Vec::new());
        let trace = match &task.trace {
            TraceForm::None => None,
            TraceForm::Whole => {
                let mut document;
                (document, unseen) = recording.whole()?;
                document.augmentation = self.augmentation.clone();
                Some(document)
            }
            TraceForm::Linked(Some(digest)) => Some(recording.linked(digest)?),
            TraceForm::Linked(None) => Some(recording.linked(&world.insert(self.world()?).0)?),
        };
        let trace = trace.map(|document| serde_json::to_string(&document)).transpose()?;
        let timeline =
            task.timeline.then(|| (episode.world().plan().start, timeline(episode.world())));
        Ok(Played { outcome, trace, world, files: files.digests(), unseen, timeline })
    }
}
