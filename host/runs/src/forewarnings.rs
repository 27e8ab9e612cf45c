use std::collections::HashSet;

use anyhow::Result;
use parking_lot::Mutex;
use serde_json::json;
use soundstage_episode::driver::Agent;
use soundstage_models::judge::Fallback;
use soundstage_worker::{Pool, Services};

use crate::Work;
use crate::batch::side_by_side;
use crate::store::Store;

/// What a user should know before the work that is left costs anything.
pub fn forewarnings(
    work: &[impl Work],
    store: &Store,
    pool: &Pool,
    run: &Services,
) -> Result<Vec<String>> {
    let (rows, mut seen) = (store.rows(), HashSet::new());
    let left =
        work.iter().filter(|job| !rows.get(&job.planned().key).is_some_and(|row| row.is_done()));
    let tasks = left.filter_map(|job| {
        let (task, services) = (job.episode()?, job.services(run));
        let costs = services.has_model() || matches!(task.casting.agent, Agent::Program(_));
        let lacks_judge = !services.referee.has_model() && task.soft == Fallback::Undecided;
        let is_new =
            seen.insert(json!([task.scenario, task.config, task.files, lacks_judge]).to_string());
        (costs && is_new).then_some((task, lacks_judge))
    });
    let (tasks, found) = (Vec::from_iter(tasks), Mutex::<(Vec<_>, Vec<_>)>::default());
    side_by_side(&tasks, pool.size(), |(task, lacks_judge)| {
        if let Some(survey) = pool.survey(task) {
            let (unjudged, unsupplied) = &mut *found.lock();
            unjudged.extend((*lacks_judge && survey.needs_judge).then(|| task.name.clone()));
            unsupplied.extend(survey.missing_file.map(|file| format!("{file} in `{}`", task.name)));
        }
    })?;

    let (unjudged, unsupplied) = found.into_inner();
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
