//! Episodes that are played from Python, as the run folder that `bench` writes.

use std::path::PathBuf;

use anyhow::{Context, Result};
use parking_lot::RwLock;
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};
use soundstage_runs::row;
use soundstage_runs::store::{Manifest, Planned, Row, Run, Store, is_run_folder, kind};
use soundstage_scenarios::trace::Agent;

use crate::episode::PyEpisode;
use crate::errors::raise;

#[derive(Deserialize)]
struct Rollout {
    planned: Planned,
    agent: String,
    messages: Vec<Value>,
    /// Why it was not played to its end.
    failure: Option<String>,
}

/// It holds the folder's lock until it is closed. Any number of threads may write through it.
#[pyclass(frozen, module = "soundstage._native")]
pub struct RunFolder(RwLock<Option<Store>>);

impl RunFolder {
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Store) -> Result<T> + Send,
    ) -> PyResult<T> {
        py.detach(|| work(self.0.read().as_ref().context("the run folder is closed")?))
            .map_err(raise)
    }
}

#[pymethods]
impl RunFolder {
    #[new]
    fn new(py: Python<'_>, folder: PathBuf) -> PyResult<Self> {
        // The agent may change the working folder.
        let store = py.detach(|| Store::resume(std::path::absolute(folder)?)).map_err(raise)?;
        Ok(Self(Some(store).into()))
    }

    /// `{settings, done}` of the run that is there, where `done` says by key whether a result stands.
    fn earlier(&self, py: Python<'_>) -> PyResult<Option<String>> {
        self.with(py, |store| {
            let run =
                is_run_folder(store.folder()).then(|| Run::open(store.folder())).transpose()?;
            Ok(run.map(|run| {
                let done: Value =
                    run.episodes().map(|(its, _)| (&*its.key, run.is_done(&its.key))).collect();
                json!({"settings": run.manifest.settings, "done": done}).to_string()
            }))
        })
    }

    fn plan(&self, py: Python<'_>, agent: String, settings: &str, episodes: &str) -> PyResult<()> {
        self.with(py, |store| {
            let (settings, episodes) =
                (serde_json::from_str(settings)?, serde_json::from_str(episodes)?);
            store.set_manifest(&Manifest {
                agent,
                settings,
                episodes,
                ..Manifest::new(kind::BENCH)
            })
        })
    }

    /// The last text that was kept under this key.
    fn kept(&self, py: Python<'_>, key: &str) -> PyResult<Option<String>> {
        self.with(py, |store| {
            Ok(store.journal(key)?.entries().last().and_then(Value::as_str).map(String::from))
        })
    }

    fn keep(&self, py: Python<'_>, key: &str, text: &str) -> PyResult<()> {
        self.with(py, |store| store.journal(key)?.append(text.into()))
    }

    /// A rollout comes with its last state, unless its scenario could not be built.
    fn add(&self, py: Python<'_>, rollout: &str, end: Option<Py<PyEpisode>>) -> PyResult<()> {
        let end = end.as_ref().map(Py::get);
        self.with(py, |store| {
            let rollout: Rollout = serde_json::from_str(rollout)?;
            store.add_row(&match end {
                Some(end) => store_episode(store, rollout, end)?,
                None => Row::error(rollout.planned.key, rollout.failure.unwrap_or_default()),
            })
        })
    }

    fn write_are_outputs(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, |store| {
            soundstage_runs::report::write_are_outputs(&Run::open(store.folder())?)
        })
    }

    fn close(&self, py: Python<'_>) {
        py.detach(|| *self.0.write() = None);
    }
}

fn store_episode(store: &Store, rollout: Rollout, end: &PyEpisode) -> Result<Row> {
    let (Rollout { planned, agent, messages, failure }, world) = (rollout, &end.0.world);
    if store.has_world(world.digest()?).is_none() {
        store.put_world(world.digest()?, world.text()?.as_bytes())?;
    }
    let agent = Agent { name: agent, model: None, messages };
    let (outcome, trace) = end.record(agent, failure.as_deref(), true)?;
    let trace = store.put_trace(&planned.trace_name(), &serde_json::to_vec(&trace)?)?;
    Ok(Row { trace: Some(trace), ..row(&planned.key, &outcome) })
}
