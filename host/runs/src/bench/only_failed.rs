//! `--only-failed`: the tasks that did not pass in an earlier run.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::json;
use soundstage_api::wire::Verdict;

use crate::store::{OnlyFailed, Phase, Planned, Run, kind};

pub struct Failures {
    pub(super) run: Run,
    /// By scenario, one episode for each of its tasks that failed, or was unscored.
    tasks: HashMap<String, Vec<Planned>>,
    all_tasks: usize,
}

impl Failures {
    pub fn of(folder: &Path) -> Result<Self> {
        let run = Run::open_as(folder, kind::BENCH)?;
        let task = |it: &Planned| json!([it.scenario, it.phase, it.seed, it.config]).to_string();
        let (mut tasks, mut seen) = (HashMap::<_, Vec<_>>::new(), HashSet::new());
        for (planned, row) in run.episodes() {
            if row.is_some_and(|row| row.verdict != Verdict::Pass) && seen.insert(task(planned)) {
                tasks.entry(planned.scenario.clone()).or_default().push(planned.clone());
            }
        }
        let all = HashSet::<_>::from_iter(run.episodes().map(|(planned, _)| task(planned)));
        Ok(Self { all_tasks: all.len(), tasks, run })
    }

    pub fn is_empty(&self) -> bool {
        self.tasks.is_empty()
    }

    /// What the run was given. One that has no record of that may have played scenarios of packs.
    pub(super) fn sources(&self) -> Vec<String> {
        let mut ids = Vec::from_iter(self.tasks.keys().cloned());
        ids.sort();
        Some(self.run.manifest.sources.clone()).filter(|given| !given.is_empty()).unwrap_or(ids)
    }

    /// Refuses a command whose `phases` would leave some out. One phase may stand for another.
    pub(super) fn check_phases(&self, phases: usize) -> Result<()> {
        ensure!(
            phases > 1 || !self.run.manifest.mixes(|planned| planned.phase),
            "{} has several phases; give --leaderboard, as it was given",
            self.run.folder.display()
        );
        Ok(())
    }

    /// Those of a scenario, in one phase or in any.
    pub(super) fn tasks(&self, scenario: &str, phase: Option<Phase>) -> Vec<&Planned> {
        let all = self.tasks.get(scenario).into_iter().flatten();
        all.filter(|planned| phase.is_none_or(|phase| phase == planned.phase)).collect()
    }

    pub(super) fn note(&self) -> OnlyFailed {
        OnlyFailed { run: self.run.folder.display().to_string(), tasks: self.all_tasks }
    }
}
