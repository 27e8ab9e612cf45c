//! Reading runs.

use std::path::Path;
use std::sync::Arc;

use axum::Json;
use axum::extract::{Query, State};
use axum::response::Response;
use serde::Deserialize;
use serde_json::{Value, json};
use soundstage_formats::text::figure;
use soundstage_runs::experiment::trial_page;
use soundstage_runs::report::Report;
use soundstage_runs::society::SocietyFolder;
use soundstage_runs::store::Run;

use super::episodes::created;
use super::{Shared, answer, download};
use crate::gui::html_report;
use crate::gui::kept::trace_in;

#[derive(Deserialize)]
pub struct Which {
    folder: String,
    /// The run to compare it with.
    other: Option<String>,
    /// Of what the page has already.
    stamp: Option<String>,
}

#[derive(Deserialize)]
pub struct Episode {
    folder: String,
    key: String,
}

/// An agent's history, an artifact, a statistic's values, or else the agents that a search finds.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PartOfSociety {
    folder: String,
    agent: Option<u64>,
    artifact: Option<String>,
    statistic: Option<String>,
    search: String,
    most: usize,
}

impl Which {
    fn open(&self, state: &crate::gui::AppState) -> anyhow::Result<Vec<Run>> {
        let names = [&self.folder].into_iter().chain(&self.other);
        names.map(|name| Run::open(state.run_folders.find(name)?)).collect()
    }
}

pub async fn list(State(state): Shared) -> Response {
    answer(move || {
        let brief = |folder: &Path| match state.run_folders.described(folder) {
            Ok(run) => {
                let keys = [
                    "folder",
                    "kind",
                    "family",
                    "agent",
                    "model",
                    "soft",
                    "state",
                    "started",
                    "shard",
                    "only_failed",
                    "overall",
                    "society",
                    "modified",
                ];
                Value::Object(keys.into_iter().map(|key| (key.into(), run[key].clone())).collect())
            }
            Err(error) => {
                json!({"folder": folder.display().to_string(), "error": format!("{error:#}")})
            }
        };
        let runs: Vec<_> = state.run_folders.folders().iter().map(|folder| brief(folder)).collect();
        let roots: Vec<_> =
            state.run_folders.roots.iter().map(|root| root.display().to_string()).collect();
        Ok(Json(json!({"runs": runs, "roots": roots})))
    })
    .await
}

/// Null if it has not changed. One that the page has had may be `gone`, and come back.
pub async fn show(State(state): Shared, Query(which): Query<Which>) -> Response {
    answer(move || {
        let folders = &state.run_folders;
        let run = match folders.find(&which.folder).and_then(|folder| folders.described(&folder)) {
            Err(_) if which.stamp.is_some() => Arc::new(json!({"gone": true, "stamp": "gone"})),
            found => found?,
        };
        Ok(Json((run["stamp"].as_str() != which.stamp.as_deref()).then_some(run)))
    })
    .await
}

pub async fn compare(State(state): Shared, Query(which): Query<Which>) -> Response {
    answer(move || Ok(Json(Report::of(which.open(&state)?)?.findings()))).await
}

pub async fn report(State(state): Shared, Query(which): Query<Which>) -> Response {
    answer(move || Ok(download(&which.folder, "html", html_report(&which.open(&state)?)?))).await
}

pub async fn open_episode(
    State(state): Shared,
    Json(Episode { folder, key }): Json<Episode>,
) -> Response {
    answer(move || {
        let run = Run::open(state.run_folders.find(&folder)?)?;
        let (name, trace) = trace_in(&run, &key)?;
        state.review(name, trace, Some(folder)).map(created)
    })
    .await
}

pub async fn trial(
    State(state): Shared,
    Query(Episode { folder, key }): Query<Episode>,
) -> Response {
    answer(move || Ok(Json(trial_page(&Run::open(state.run_folders.find(&folder)?)?, &key)?))).await
}

pub async fn society(State(state): Shared, Query(part): Query<PartOfSociety>) -> Response {
    answer(move || {
        let PartOfSociety { folder, agent, artifact, statistic, search, most } = part;
        let run = SocietyFolder::open(&state.run_folders.find(&folder)?)?;
        Ok(Json(if let Some(id) = agent {
            json!({"agent": run.agent(id, None)?, "turns": run.agent_history(id)?.turns()})
        } else if let Some(name) = artifact {
            json!(run.artifact(&name)?)
        } else if let Some(name) = statistic {
            let values = run.statistics()?.shift_remove(&name).unwrap_or_default();
            values
                .iter()
                .map(|it| json!({"step": it.step, "time": it.time, "value": figure(it.value)}))
                .collect()
        } else {
            let (agents, has_more) = run.agents(&search, most)?;
            json!({"agents": agents, "has_more": has_more})
        }))
    })
    .await
}
