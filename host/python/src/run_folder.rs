//! Episodes that were played from Python, as the run folder that `bench` writes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};
use soundstage_engine::digest;
use soundstage_runner::row;
use soundstage_store::{Manifest, Planned, Row, Run, Store, kind};
use soundstage_trace::Agent;

use crate::episode::PyEpisode;
use crate::errors::raise;

#[derive(Deserialize)]
struct Rollout {
    scenario: String,
    source: String,
    capability: Option<String>,
    seed: Option<u64>,
    messages: Vec<Value>,
    /// Why it was not played to its end.
    failure: Option<String>,
}

/// Each rollout comes with its last state, unless its scenario could not be built.
#[pyfunction]
pub fn write_run(
    py: Python<'_>,
    folder: PathBuf,
    agent: &str,
    settings: &str,
    rollouts: Vec<(String, Option<Py<PyEpisode>>)>,
) -> PyResult<()> {
    let rollouts: Vec<_> =
        rollouts.iter().map(|(about, end)| (&**about, end.as_ref().map(Py::get))).collect();
    py.detach(|| write(&folder, agent, serde_json::from_str(settings)?, &rollouts)).map_err(raise)
}

fn write(
    folder: &Path,
    agent: &str,
    settings: Value,
    rollouts: &[(&str, Option<&PyEpisode>)],
) -> Result<()> {
    let (mut played, mut episodes, mut runs) = (Vec::new(), Vec::new(), HashMap::new());
    for (about, end) in rollouts {
        let rollout: Rollout = serde_json::from_str(about)?;
        let run = *runs.entry(rollout.scenario.clone()).and_modify(|run| *run += 1).or_insert(1);
        let identity = json!([agent, settings, rollout.scenario, rollout.seed, run]);
        episodes.push(Planned {
            key: digest(identity.to_string()),
            scenario: rollout.scenario.clone(),
            run,
            capability: rollout.capability.clone(),
            source: rollout.source.clone(),
            ..Planned::default()
        });
        played.push((rollout, *end));
    }

    let store = Store::create(folder)?;
    let manifest =
        Manifest { agent: agent.into(), settings, episodes, ..Manifest::new(kind::BENCH) };
    store.set_manifest(&manifest)?;
    for (planned, (rollout, end)) in manifest.episodes.iter().zip(played) {
        store.add_row(&match end {
            Some(end) => store_episode(&store, planned, agent, rollout, end)?,
            None => Row::error(&planned.key, rollout.failure.unwrap_or_default()),
        })?;
    }
    soundstage_report::write_are_outputs(&Run::open(folder)?)
}

fn store_episode(
    store: &Store,
    planned: &Planned,
    agent: &str,
    Rollout { messages, failure, .. }: Rollout,
    end: &PyEpisode,
) -> Result<Row> {
    let world = &end.0.world;
    if store.has_world(world.digest()?).is_none() {
        store.put_world(world.digest()?, world.text()?.as_bytes())?;
    }
    let agent = Agent { name: agent.into(), model: None, messages };
    let (outcome, trace) = end.record(agent, failure.as_deref(), true)?;
    let trace = store.put_trace(&planned.trace_name(), &serde_json::to_vec(&trace)?)?;
    Ok(Row { trace: Some(trace), ..row(&planned.key, &outcome) })
}
