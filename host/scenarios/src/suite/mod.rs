//! Many scenarios, which a pack's reader makes from a file or a folder.

mod locate;
mod read;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
pub use locate::SuitePath;
pub use read::{Contents, ReadSuite};
use serde::{Deserialize, Serialize};
use serde_json::json;
use soundstage_api::suggest;
use soundstage_api::wire::{Recording, SuiteTask};
use soundstage_engine::Json;
use soundstage_episode::{Build, Scenario, SharedData, TaskOrigin};
use soundstage_formats::digest;

use crate::ScenarioFile;
use crate::are::Document;

/// A source as its reader found it. Nothing is read from it again.
pub struct Suite {
    pub name: String,
    pub tasks: Vec<SuiteTask<Json>>,
    pub default_split: Option<String>,
    pub recordings: Vec<Recording>,
    /// As a run folder keeps it.
    pub shared: ScenarioFile,
    shared_digest: String,
    path: SuitePath,
}

/// One of them, with all that it is built from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SuiteScenario {
    pub task: TaskOfSuite,
    pub shared: ScenarioFile,
}

/// The same without the shared data, which is large.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TaskOfSuite {
    /// `NAME#ID`.
    pub id: String,
    pub summary: String,
    pub tags: Vec<String>,
    pub origin: TaskOrigin,
    shared_digest: String,
    /// Of its own data and the shared data.
    pub digest: String,
}

/// The one task of a source that holds no more needs no id.
pub(crate) fn task_id(suite: &str, task: &str) -> String {
    if task.is_empty() { suite.into() } else { format!("{suite}#{task}") }
}

impl Suite {
    fn new(path: &SuitePath, contents: Contents) -> Result<Self> {
        let Contents { name, shared, tasks, default_split, recordings } = contents;
        let mut seen = HashSet::new();
        if let Some(task) = tasks.iter().find(|task| !seen.insert(&task.id)) {
            bail!("two of its tasks have the id `{}`; give each its own", task.id);
        }
        let file = serde_json::to_vec(&Document::of_shared(&path.suite, &shared))?;
        let (shared_digest, shared) = (digest(shared.text()), ScenarioFile::sent(&path.path, file));
        Ok(Self {
            name,
            tasks,
            default_split,
            recordings,
            shared,
            shared_digest,
            path: path.clone(),
        })
    }

    /// How many tasks each split has.
    pub fn splits(&self) -> BTreeMap<&str, usize> {
        let mut splits = BTreeMap::new();
        let names = self.tasks.iter().flat_map(|task| &task.splits);
        names.for_each(|name| *splits.entry(&**name).or_default() += 1);
        splits
    }

    /// The task that was named, whatever its split; or else those of this split, or of the default one.
    pub fn select(&self, split: Option<&str>) -> Result<Vec<&SuiteTask<Json>>> {
        let (path, splits) = (self.path.path.display(), self.splits());
        let split = split.or(self.default_split.as_deref()).filter(|_| self.path.id.is_none());
        if let Some(split) = split.filter(|split| !splits.contains_key(split)) {
            ensure!(!splits.is_empty(), "{path} has no splits; leave out --split");
            bail!("{path} has no split `{split}`{}", suggest::hint(split, splits.into_keys()));
        }
        ensure!(!self.tasks.is_empty(), "{path} holds no tasks");
        let is_in = |task: &&SuiteTask<Json>| {
            split.is_none_or(|it| task.splits.iter().any(|its| its == it))
        };
        Ok(self.tasks.iter().filter(is_in).collect())
    }

    /// `PATH#ID`, by which the user can name the task.
    pub fn address(&self, task: &SuiteTask<Json>) -> String {
        task_id(&self.path.path.display().to_string(), &task.id)
    }

    pub fn task(&self, task: &SuiteTask<Json>) -> TaskOfSuite {
        let (suite, shared_digest) = (self.path.suite.clone(), self.shared_digest.clone());
        TaskOfSuite {
            id: task_id(&self.name, &task.id),
            summary: task.summary.clone(),
            tags: task.tags.clone(),
            digest: digest(json!([suite, shared_digest, task.data.text()]).to_string()),
            origin: TaskOrigin { suite, data: task.data.clone() },
            shared_digest,
        }
    }

    pub fn scenario(&self, task: &SuiteTask<Json>) -> SuiteScenario {
        SuiteScenario { task: self.task(task), shared: self.shared.clone() }
    }
}

impl SuiteScenario {
    /// This runs pack code.
    pub fn build(&self, config: &serde_json::Value, build: &Build) -> Result<Scenario> {
        let (TaskOfSuite { id, tags, origin, shared_digest, .. }, file) =
            (&self.task, self.shared.clone());
        let fetch = move || file.document_alone()?.shared().context("it holds no data of a suite");
        let shared = SharedData { digest: shared_digest.clone(), fetch: Arc::new(fetch) };
        Scenario::from_suite((id, tags), origin, shared, config, build)
    }
}
