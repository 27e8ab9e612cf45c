use std::collections::HashSet;

use anyhow::{Result, bail};
use serde_json::json;
use soundstage_episode::Agent;
use soundstage_formats::side_by_side;
use soundstage_models::judge::Fallback;
use soundstage_worker::Task;

use crate::store::Row;
use crate::{Batch, Work};

impl<W: Work> Batch<'_, W> {
    /// What a user should know before the work that is left costs anything. An `Err` if it cannot be played.
    pub(crate) fn preflight_warnings(&self) -> Result<Vec<String>> {
        let (rows, mut seen) = (self.writer.rows(), HashSet::new());
        let left =
            self.work.iter().filter(|job| !rows.get(&job.planned().key).is_some_and(Row::is_done));
        let tasks = left.filter_map(|job| {
            let (task, services) = (job.episode()?, job.services(self.services));
            let costs = services.has_model() || matches!(task.agent, Agent::Program(_));
            let lacks_judge = !services.judge.has_model() && task.soft == Fallback::Undecided;
            let is_new = costs
                && seen.insert(
                    json!([task.source.identity(), task.build.config, task.files, lacks_judge])
                        .to_string(),
                );
            is_new.then_some((task, lacks_judge))
        });
        let (tasks, mut unjudged, mut unsupplied) = (Vec::from_iter(tasks), Vec::new(), Vec::new());
        let survey = |(task, _): &(Task, _)| self.pool.survey(task.clone());
        side_by_side(&tasks, self.pool.size(), survey, |(task, lacks_judge), survey| {
            let Some(survey) = survey else { return Ok(()) };
            if let Some(why) = survey.lacks_user {
                bail!(why);
            }
            unjudged.extend((*lacks_judge && survey.needs_judge).then(|| task.name.clone()));
            unsupplied.extend(survey.missing_file.map(|file| format!("{file} in `{}`", task.name)));
            Ok(())
        })?;

        let share = |some: &[String]| format!("{} of {} scenarios", some.len(), tasks.len());
        let judge = unjudged.iter().min().map(|first| {
        format!(
            "a judge model is needed for the free text of {}, such as `{first}`, and none is given; \
             a right answer in other words will be `undecided`. Give --judge-model now, or later to `soundstage judge`",
            share(&unjudged)
        )
    });
        let files = unsupplied.iter().min().map(|first| {
        format!(
            "files have no contents in {}, such as {first}; they read as empty, and an episode that then \
             fails is an `error`. Give them with --files DIR",
            share(&unsupplied)
        )
    });
        Ok(files.into_iter().chain(judge).collect())
    }
}
