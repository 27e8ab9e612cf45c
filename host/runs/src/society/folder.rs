//! Reading a society's run folder, finished or not. No pack is needed, and no lock is taken.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use soundstage_api::model::Usage;
use soundstage_api::wire::{AgentId, Criterion, Verdict};
use soundstage_api::{suggest, time};
use soundstage_episode::Outcome;
use soundstage_episode::society::{Failures, SavedAgent};
use soundstage_formats::files::{write_atomically, write_json};
use soundstage_formats::text::read_text;

use crate::society::checkpoint::{self, Checkpoint};
use crate::society::opening::Settings;
use crate::society::{AgentHistory, Branch, replay};
use crate::store::FORMAT;

const MAX_ARTIFACT_BYTES: u64 = 64 << 20;

/// Written last, so it marks a run as finished.
#[derive(Serialize, Deserialize)]
pub(crate) struct Ending {
    pub format: u32,
    pub criteria: Vec<Criterion>,
}

impl Ending {
    pub const FILE: &str = "outcome.json";
}

/// A run as of its latest checkpoint.
pub struct SocietyFolder {
    pub summary: Summary,
    moves: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub folder: PathBuf,
    pub finished: bool,
    /// `None` until it has finished, and if nothing judges it and nothing went wrong.
    pub verdict: Option<Verdict>,
    /// Those of the criteria that decided the verdict.
    pub reasons: Vec<String>,
    pub criteria: Vec<Criterion>,
    pub seed: u64,
    pub from: Option<Branch>,
    pub agents: usize,
    pub steps: u64,
    /// Unix seconds in the world.
    pub time: f64,
    pub errors: Failures,
    pub model_calls: u64,
    pub tokens: Usage,
    /// The last value of each.
    pub statistics: IndexMap<String, f64>,
    pub artifacts: Vec<String>,
    /// The steps that a branch can start from.
    pub checkpoints: Vec<u64>,
}

/// Each statistic's values, in the order of the steps.
pub type Statistics = IndexMap<String, Vec<Figure>>;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    pub step: u64,
    pub time: f64,
    pub value: f64,
}

/// Whether the society in this folder has run to its end.
pub(crate) fn has_ended(folder: &Path) -> bool {
    folder.join(Ending::FILE).is_file()
}

impl SocietyFolder {
    pub fn open(folder: &Path) -> Result<Self> {
        let ((settings, _), path) = (Settings::read(folder)?, folder.join(Ending::FILE));
        let ending: Option<Ending> = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            bytes => (bytes
                .map_err(anyhow::Error::from)
                .and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)))
            .with_context(|| format!("cannot read {}", path.display()))?,
        };
        let progress = match checkpoint::exists(folder) {
            true => Checkpoint::open(folder, None)?.progress,
            false => Default::default(),
        };
        let (finished, criteria) =
            (ending.is_some(), ending.map(|it| it.criteria).unwrap_or_default());
        let judged = (!criteria.is_empty()).then(|| Outcome::new("", 0, criteria.clone()));
        let (verdict, reasons) = judged.map(|it| (it.verdict, it.reasons)).unzip();
        let summary = Summary {
            folder: folder.into(),
            finished,
            verdict,
            reasons: reasons.unwrap_or_default(),
            criteria,
            seed: settings.seed,
            from: settings.from,
            agents: progress.agents,
            steps: progress.steps,
            time: progress.time,
            errors: progress.errors,
            model_calls: progress.model_calls,
            tokens: progress.tokens,
            statistics: progress.figures.into_iter().collect(),
            artifacts: progress.artifacts,
            checkpoints: checkpoint::kept(folder)?.into_iter().map(|(step, _)| step).collect(),
        };
        Ok(Self { summary, moves: progress.moves })
    }

    pub fn statistics(&self) -> Result<Statistics> {
        let mut statistics = Statistics::new();
        for row in replay::STATISTICS.read(&self.summary.folder, self.moves, None)? {
            let name = row["name"].as_str().unwrap_or_default().to_owned();
            statistics.entry(name).or_default().push(serde_json::from_value(row.into())?);
        }
        Ok(statistics)
    }

    pub fn agent_history(&self, id: AgentId) -> Result<AgentHistory> {
        let [calls, acts, thoughts, state] =
            [replay::CALLS, replay::ACTS, replay::THOUGHTS, replay::STATE]
                .map(|table| table.read(&self.summary.folder, self.moves, Some(id)));
        Ok(AgentHistory { calls: calls?, acts: acts?, thoughts: thoughts?, state: state? })
    }

    /// An agent's `AGENT.json` at the checkpoint of a step, or else at the latest.
    pub fn agent(&self, id: AgentId, at: Option<u64>) -> Result<Value> {
        let (society, mut agents) = Checkpoint::open(&self.summary.folder, at)?.contents()?;
        let found = agents.find(|agent| !agent.as_ref().is_ok_and(|agent| agent.agent_id != id));
        let agent = found.with_context(|| format!("there is no agent {id}"))??;
        Ok(agent_json(&agent, society.steps, society.world.time))
    }

    /// The first so many agents whose id, type or profile has each of these words, and whether there are more.
    pub fn agents(&self, search: &str, most: usize) -> Result<(Vec<Value>, bool)> {
        if !checkpoint::exists(&self.summary.folder) {
            return Ok((Vec::new(), false));
        }
        let (society, agents) = Checkpoint::open(&self.summary.folder, None)?.contents()?;
        let (search, mut found) = (search.to_lowercase(), Vec::new());
        for agent in agents {
            let agent @ SavedAgent { agent_id, agent_class, profile, .. } = &agent?;
            let text = format!("{agent_class} {profile}").to_lowercase();
            let has = |word: &str| {
                word.parse().map_or_else(|_| text.contains(word), |id: AgentId| id == *agent_id)
            };
            if !search.split_whitespace().all(has) {
                continue;
            }
            if found.len() == most {
                return Ok((found, true));
            }
            found.push(agent_json(agent, society.steps, society.world.time));
        }
        Ok((found, false))
    }

    /// The text of one of [`Summary::artifacts`].
    pub fn artifact(&self, name: &str) -> Result<String> {
        let Summary { folder, artifacts, .. } = &self.summary;
        ensure!(artifacts.iter().any(|its| its == name), "the run has no {name}");
        // A worker wrote both the list and the files.
        let path =
            folder.join(name).canonicalize().with_context(|| format!("cannot read {name}"))?;
        ensure!(path.starts_with(folder.canonicalize()?), "{name} is not inside the run folder");
        read_text(&path, MAX_ARTIFACT_BYTES)
    }

    /// An environment's `ENV_STATE.json`, likewise.
    pub fn environment(&self, name: &str, at: Option<u64>) -> Result<Value> {
        let (society, _) = Checkpoint::open(&self.summary.folder, at)?.contents()?;
        let apps = &society.world.apps;
        let app = apps.iter().find(|app| app.name == name).with_context(|| {
            let hint = suggest::hint(name, apps.iter().map(|app| app.name.as_str()));
            format!("there is no environment `{name}`{hint}")
        })?;
        Ok(serde_json::from_str(app.state.get())?)
    }

    /// Writes the file of each environment and each agent's unless there are too many.
    pub(crate) fn export(&self, most_agents: usize, beat: &dyn Fn()) -> Result<()> {
        let to = &self.summary.folder;
        let checkpoint = Checkpoint::open(to, None)?;
        let are_few = checkpoint.progress.agents <= most_agents;
        let (society, agents) = checkpoint.contents()?;
        for app in &society.world.apps {
            let name = app.name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
            let path = to.join("env").join(name).join("state/ENV_STATE.json");
            write_atomically(&path, format!("{}\n", app.state).as_bytes())?;
        }
        for agent in agents.take_while(|_| are_few) {
            let agent = agent?;
            let path = to.join(format!("agents/agent_{:04}/AGENT.json", agent.agent_id));
            write_json(&path, &agent_json(&agent, society.steps, society.world.time))?;
            beat();
        }
        Ok(())
    }
}

fn agent_json(agent: &SavedAgent, steps: u64, now: f64) -> Value {
    let SavedAgent { agent_id, agent_class, profile, state } = agent;
    let profile: Value = serde_json::from_str(profile.get()).unwrap_or_default();
    json!({
        "schema_version": FORMAT,
        "agent_id": agent_id,
        "agent_class": agent_class,
        "name": profile["name"].as_str().map_or_else(|| format!("Agent {agent_id}"), String::from),
        "step_count": steps,
        "current_time": time::format(now).replace(' ', "T"),
        "profile": profile,
        "state": state,
    })
}
