//! What can be known of a scenario before any agent is paid to play it.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::json;
use soundstage_api::wire::CallSpec;
use soundstage_driver::Agent;
use soundstage_engine::{Catalog, Driver, FileSource};
use soundstage_episode::Episode;
use soundstage_judge::{Question, Ruling, TextJudge};
use soundstage_store::Store;
use soundstage_text_judge::Fallback;

use crate::batch::side_by_side;
use crate::protocol::{FromWorker, ToWorker};
use crate::{Built, Pool, Services, Task, TraceForm, Work};

#[derive(Serialize, Deserialize)]
pub(crate) struct Survey {
    /// Whether a right answer in other words than the oracle's would be `undecided` without a model.
    needs_judge: bool,
    /// The first file that it names, and that is not supplied.
    missing_file: Option<String>,
    /// The digest that [`Row::world`](soundstage_store::Row::world) would have.
    pub world: Option<String>,
}

/// Notes whether it was asked anything.
#[derive(Default)]
struct AbsentJudge(Mutex<bool>);

impl TextJudge for AbsentJudge {
    fn rule(&self, _: &Question) -> Ruling {
        *self.0.lock() = true;
        Ruling::Undecided
    }
}

impl Survey {
    /// The worker's side.
    pub fn of(task: &Task, catalog: &dyn Catalog) -> Result<Self> {
        let built = Built::new(task, catalog)?;
        let (scenario, world) = (&built.scenario, built.scenario.world());
        let has_free_text = world.plan().judged_by_oracle && scenario.rubric().has_free_text();
        let checks_content = || {
            let judge = Arc::new(AbsentJudge::default());
            let mut episode =
                Episode::at_start(scenario.clone(), Driver::Oracle, task.settings, judge.clone());
            episode.play_out();
            episode.finish();
            *judge.0.lock()
        };
        let named = world.cast().members.iter().flat_map(|app| {
            let call = CallSpec {
                app: app.name.clone(),
                tool: "named_files".into(),
                args: Default::default(),
            };
            let offers = app.class.component.info.interfaces.iter().any(|it| it == "named_files");
            let paths = offers.then(|| serde_json::from_str(world.ask(&call).ok()?.text()).ok());
            paths.flatten().unwrap_or(Vec::<String>::new())
        });
        Ok(Self {
            needs_judge: has_free_text || checks_content(),
            missing_file: named.into_iter().find(|path| matches!(built.files.size(path), Ok(None))),
            world: (task.trace == TraceForm::Linked(None))
                .then(|| built.world())
                .transpose()?
                .map(|it| it.0),
        })
    }
}

impl Pool {
    /// `None` if the scenario cannot be built, which playing it will tell of.
    pub(crate) fn survey(&self, task: &Task) -> Option<Survey> {
        match self
            .persist(|berth| self.exchange(berth, &ToWorker::Survey(berth.id, task.clone().into())))
        {
            Ok(FromWorker::Surveyed(survey)) => survey,
            _ => None,
        }
    }
}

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
