//! What can be known of a scenario before any agent is paid to play it.

use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use soundstage_api::wire::CallSpec;
use soundstage_engine::{Catalog, Driver, FileSource};
use soundstage_episode::Episode;
use soundstage_episode::judge::{Question, Ruling, TextJudge};

use crate::protocol::{FromWorker, ToWorker};
use crate::{Built, Pool, Task, TraceForm};

#[derive(Serialize, Deserialize)]
pub struct Survey {
    /// Whether a right answer in other words than the oracle's would be `undecided` without a model.
    pub needs_judge: bool,
    /// The first file that it names, and that is not supplied.
    pub missing_file: Option<String>,
    /// The digest of its world, as a run folder's row would have it.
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
    pub fn survey(&self, task: &Task) -> Option<Survey> {
        match self
            .persist(|berth| self.exchange(berth, &ToWorker::Survey(berth.id, task.clone().into())))
        {
            Ok(FromWorker::Surveyed(survey)) => survey,
            _ => None,
        }
    }
}
