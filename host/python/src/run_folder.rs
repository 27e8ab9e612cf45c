//! Episodes that are played from Python, as the run folder that `bench` writes.

use std::path::PathBuf;

use anyhow::{Context, Result};
use parking_lot::RwLock;
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};
use soundstage_runs::store::{
    EpisodeResult, Manifest, Planned, Row, Run, RunWriter, is_run_folder, kind,
};
use soundstage_worker::TraceForm;

use crate::episode::PyEpisode;
use crate::errors::raise;

#[derive(Deserialize)]
struct Rollout {
    planned: Planned,
    agent: String,
    system_prompt: Option<String>,
    /// Why it was not played to its end.
    failure: Option<String>,
}

/// It holds the folder's lock until it is closed. Any number of threads may write through it.
#[pyclass(frozen, module = "soundstage._native")]
pub struct RunFolder(RwLock<Option<RunWriter>>);

impl RunFolder {
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&RunWriter) -> Result<T> + Send,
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
        let writer =
            py.detach(|| RunWriter::resume(std::path::absolute(folder)?)).map_err(raise)?;
        Ok(Self(Some(writer).into()))
    }

    /// `{settings, done}` of the run that is there, where `done` says by key whether a result stands.
    fn earlier(&self, py: Python<'_>) -> PyResult<Option<String>> {
        self.with(py, |writer| {
            let run =
                is_run_folder(writer.folder()).then(|| Run::open(writer.folder())).transpose()?;
            Ok(run.map(|run| {
                let done: Value =
                    run.episodes().map(|(its, _)| (&*its.key, run.is_done(&its.key))).collect();
                json!({"settings": run.manifest.settings, "done": done}).to_string()
            }))
        })
    }

    fn plan(&self, py: Python<'_>, agent: String, settings: &str, episodes: &str) -> PyResult<()> {
        self.with(py, |writer| {
            let (settings, episodes) =
                (serde_json::from_str(settings)?, serde_json::from_str(episodes)?);
            writer.set_manifest(&Manifest {
                agent,
                settings,
                episodes,
                ..Manifest::new(kind::BENCH)
            })
        })
    }

    /// The last text that was kept under this key.
    fn kept(&self, py: Python<'_>, key: &str) -> PyResult<Option<String>> {
        self.with(py, |writer| {
            Ok(writer.journal(key)?.entries().last().and_then(Value::as_str).map(String::from))
        })
    }

    fn keep(&self, py: Python<'_>, key: &str, text: &str) -> PyResult<()> {
        self.with(py, |writer| writer.journal(key)?.append(text.into()))
    }

    /// A rollout comes with its last state, unless its scenario could not be built.
    fn add(&self, py: Python<'_>, rollout: &str, end: Option<Py<PyEpisode>>) -> PyResult<()> {
        let end = end.as_ref().map(Py::get);
        self.with(py, |writer| {
            let Rollout { planned, agent, system_prompt, failure } = serde_json::from_str(rollout)?;
            let Some(end) = end else {
                let row = Row::error(&planned.key, failure.unwrap_or_default());
                return writer.add(&planned, row.into()).map(drop);
            };
            let world = &end.0.world;
            let digest = world.digest()?;
            let form = TraceForm::Linked(Some(digest.into()));
            let played = end.record(&agent, system_prompt.as_deref(), failure.as_deref(), form)?;
            let result = EpisodeResult {
                world: Some((digest, Box::new(|| Ok(world.text()?.as_bytes().into())))),
                ..EpisodeResult::of(&planned.key, &played)
            };
            writer.add(&planned, result).map(drop)
        })
    }

    fn write_are_outputs(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, |writer| {
            soundstage_runs::report::write_are_outputs(&Run::open(writer.folder())?)
        })
    }

    fn close(&self, py: Python<'_>) {
        py.detach(|| *self.0.write() = None);
    }
}
