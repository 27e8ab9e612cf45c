//! The episodes that the run folder has from earlier: unfinished ones as journals, and finished ones as
//! traces.

use std::path::{Component, Path};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use soundstage_formats::HOST;
use soundstage_runs::store::Run;
use soundstage_scenarios::{ScenarioFile, ScenarioSource};

use crate::gui::AppState;
use crate::gui::session::{Heading, Keeper, Plan};

impl AppState {
    /// Those that are not open, the latest first: the unfinished, and then the finished.
    pub(crate) fn kept(&self) -> Vec<Value> {
        let unfinished = self.out.open_episodes().into_iter().filter_map(|heading| {
            let Heading { label, .. } = Heading::deserialize(heading).ok()?;
            Some(json!({"id": label.id, "name": label.name, "player": label.player}))
        });
        let run = Run::open(&self.out.folder).ok();
        let finished = run.iter().flat_map(Run::episodes).filter_map(|(planned, row)| {
            let row = row.filter(|row| row.trace.is_some())?;
            Some(json!({"id": planned.key, "name": planned.scenario, "verdict": row.verdict}))
        });
        let mut kept = Vec::from_iter(finished.chain(unfinished));
        let open = self.sessions();
        kept.retain(|episode| open.iter().all(|session| episode["id"] != session.label.id));
        kept.reverse();
        kept
    }

    pub(super) fn plan_of_kept(&self, id: &str) -> Result<Option<Plan>> {
        if self.out.is_open(id) {
            return self.plan_of_journal(id).map(Some);
        }
        let run = Run::open(&self.out.folder).ok();
        let Some(run) = run.filter(|run| run.episodes().any(|(planned, _)| planned.key == id))
        else {
            return Ok(None);
        };
        let (name, trace) = trace_in(&run, id)?;
        let mut plan = self.plan_of_trace(name, &trace, Some(run.folder.display().to_string()))?;
        plan.label.id = id.into();
        Ok(Some(plan))
    }

    /// A folder may be a stranger's, so all that reaches beyond the episode comes from the command line.
    fn plan_of_journal(&self, id: &str) -> Result<Plan> {
        let folder = self.out.folder.display();
        let damaged =
            || format!("the journal of episode {id} in {folder} is damaged; close the episode");
        let episode = self.out.open_episode(id)?;
        let (heading, commands) = episode.journal.entries().split_first().with_context(damaged)?;
        let host = heading["host"].as_str().with_context(damaged)?;
        ensure!(host == HOST, "it was begun with soundstage {host}; go on with that, or close it");
        let Heading { label, source, build, settings, .. } =
            Heading::deserialize(heading).with_context(damaged)?;
        let is_whole = source.world_file().is_none_or(|file| file.bytes().is_some());
        ensure!(is_whole && label.id == id, damaged());
        if let (ScenarioSource::Pack(_), Some(file)) = (&source, &label.file) {
            ensure!(
                self.library
                    .current()?
                    .file_of(&label.name)
                    .is_some_and(|it| it.digest == file.digest),
                "{} has changed since this episode began, so its moves would mean something else; undo \
                 the change, or close the episode",
                file.path
            );
        }
        let mut plan = self.plan(&label.name, source, label.player.clone())?;
        plan.commands = commands
            .iter()
            .map(Deserialize::deserialize)
            .collect::<Result<_, _>>()
            .with_context(damaged)?;
        (plan.opening.task.build, plan.opening.task.settings) = (build, settings);
        (plan.opening.mode, plan.label) = (label.mode, label);
        plan.commands.extend((!plan.has_its_player()).then(|| plan.set_player()));
        plan.keeper = Keeper::going_on(self.out.clone(), episode);
        Ok(plan)
    }
}

/// The scenario and the trace of one of a run's episodes.
pub(super) fn trace_in<'a>(run: &'a Run, key: &str) -> Result<(&'a str, ScenarioFile)> {
    let (planned, row) = (run.episodes().find(|(planned, _)| planned.key == key))
        .context("the run has no such episode")?;
    let trace = row.and_then(|row| row.trace.as_deref()).context("that episode has no trace")?;
    let is_inside = Path::new(trace).components().all(|part| matches!(part, Component::Normal(_)));
    ensure!(is_inside, "{trace} is not inside the run folder");
    Ok((&planned.scenario, ScenarioFile::read(&run.folder.join(trace))?))
}
