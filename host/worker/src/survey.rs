//! What can be known of a scenario before any agent is paid to play it.

use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use soundstage_api::AppClass;
use soundstage_api::interfaces::NamedFiles;
use soundstage_api::wire::CallSpec;
use soundstage_engine::{FileSource, PlayedBy, World};
use soundstage_episode::judge::{Question, Ruling, TextJudge};
use soundstage_episode::{Agent, Episode, Scenario, Settings, user_of};

use crate::{Context, Job, Mode, Places, Pool, Task, TraceForm};

#[derive(Serialize, Deserialize)]
pub struct Survey {
    /// Whether a right answer in other words than the oracle's would be `undecided` without a model.
    pub needs_judge: bool,
    /// Why its user cannot be played.
    pub lacks_user: Option<String>,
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

#[derive(Serialize, Deserialize)]
pub(crate) struct SurveyJob(Task);

impl Job for SurveyJob {
    const NAME: &str = "survey";
    type Output = Survey;

    fn places(&self) -> Places {
        self.0.places()
    }

    fn run(self, context: &Context) -> Result<Survey> {
        let (built, Self(task)) = (self.0.build_in(context)?, &self);
        let is_missing = |path: &String| matches!(built.files.size(path), Ok(None));
        let world = (task.trace == TraceForm::Linked(None)).then(|| built.world()).transpose()?;
        Ok(Survey {
            needs_judge: needs_judge(&built.scenario, task.settings),
            lacks_user: (!matches!(task.agent, Agent::Oracle | Agent::Noop))
                .then(|| user_of(&built.scenario, &task.rules.user, &*context.registry).err())
                .flatten()
                .map(|error| format!("{error:#}")),
            missing_file: named_files(built.scenario.world()).find(is_missing),
            world: world.map(|world| world.digest.clone()),
        })
    }
}

fn needs_judge(scenario: &Arc<Scenario>, settings: Settings) -> bool {
    if scenario.world().plan().judged_by_oracle && scenario.rubric().has_free_text() {
        return true;
    }
    let judge = Arc::new(AbsentJudge::default());
    let mut episode =
        Episode::at_start(scenario.clone(), PlayedBy::Oracle, settings, judge.clone());
    episode.play_out();
    episode.finish();
    *judge.0.lock()
}

fn named_files(world: &World) -> impl Iterator<Item = String> {
    let interface = NamedFiles::CLASS.trim_start_matches('@');
    let apps = world.apps().members.iter();
    apps.filter(move |app| app.class.component.info.interfaces.iter().any(|it| it == interface))
        .flat_map(|app| {
            let call = CallSpec {
                app: app.name.clone(),
                tool: "named_files".into(),
                args: Default::default(),
            };
            let paths: Option<Vec<String>> =
                world.ask(&call).ok().and_then(|paths| serde_json::from_str(paths.text()).ok());
            paths.unwrap_or_default()
        })
}

impl Pool {
    /// `None` if the scenario cannot be built, which playing it will tell of.
    pub fn survey(&self, task: Task) -> Option<Survey> {
        let files = task.files.clone();
        self.run(&SurveyJob(task), files.as_deref(), Mode::Batch).ok()
    }
}
