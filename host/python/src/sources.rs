//! From what the user names to scenarios. A file's bytes are kept, so that a state or an environment
//! can go where the file is not.

use std::ops::ControlFlow;
use std::path::Path;

use anyhow::{Context, Result, bail};
use pyo3::prelude::*;
use soundstage_engine::Json;
use soundstage_formats::files::gzip;
use soundstage_scenarios::Named;
use soundstage_scenarios::datasets::Record;
use soundstage_scenarios::registry::{Cache, Registry};

use crate::errors::raise;

/// The fields of Python's `Scenario`.
#[derive(IntoPyObject)]
pub struct Found {
    id: String,
    tags: Vec<String>,
    capability: Option<String>,
    source: String,
    /// As gzip; absent for a pack's scenario.
    file: Option<Vec<u8>>,
    /// For a task of a suite, as JSON.
    task: Option<String>,
}

/// The capability that a tag stands for, in any spelling.
#[pyfunction]
pub fn capability(name: &str) -> Option<&'static str> {
    soundstage_scenarios::datasets::capability(name)
}

/// The address of the files that go with a data set.
#[pyfunction]
pub fn default_files(source: &str) -> Option<String> {
    soundstage_scenarios::datasets::default_files(source)
}

/// A scenario file that is in memory.
#[pyfunction]
pub fn describe(py: Python<'_>, source: String, file: Vec<u8>) -> PyResult<Found> {
    py.detach(|| of_record(Record { source, capability: None, bytes: Ok(file) })).map_err(raise)
}

pub fn find(
    registry: &Registry,
    source: &str,
    split: Option<&str>,
) -> Result<(Vec<Found>, Option<Vec<u8>>)> {
    let entry = match Named::look_up(registry, source, Path::new(""))? {
        Named::Suite(path) => {
            let suite = path.read(registry, None)?;
            let found = suite.select(split)?.into_iter().map(|task| {
                let (source, task) = (suite.address(task), suite.task(task));
                let (capability, json) = (tagged(&task.tags), Json::of(&task).to_string());
                let capability = capability.or(Some(suite.name.clone()));
                Found {
                    id: task.id,
                    tags: task.tags,
                    capability,
                    source,
                    file: None,
                    task: Some(json),
                }
            });
            return Ok((
                found.collect(),
                suite.shared.bytes().map(|bytes| gzip(bytes).into_owned()),
            ));
        }
        _ if split.is_some() => bail!("`{source}` is no suite, so it has no split"),
        Named::Pack(entry) => entry,
        Named::Files(path) => return Ok((read(&path.display().to_string())?, None)),
    };
    let tags = entry.info.tags.clone();
    let (id, capability, source) = (source.into(), tagged(&tags), entry.source.describe());
    Ok((vec![Found { id, tags, capability, source, file: None, task: None }], None))
}

fn read(source: &str) -> Result<Vec<Found>> {
    let mut found = Vec::new();
    soundstage_scenarios::datasets::read(source, &Cache::downloads(), &mut |record| {
        found.push(of_record(record));
        match found.last() {
            Some(Err(_)) => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    })?;
    found.into_iter().collect()
}

fn of_record(Record { source, capability, bytes }: Record) -> Result<Found> {
    let decoded = bytes.and_then(|bytes| Ok((soundstage_scenarios::are::decode(&bytes)?, bytes)));
    let (document, bytes) = decoded.with_context(|| source.clone())?;
    let (id, tags) = (document.id().into(), document.metadata.definition.tags);
    let capability = capability.or_else(|| tagged(&tags));
    Ok(Found { id, tags, capability, source, file: Some(gzip(&bytes).into_owned()), task: None })
}

fn tagged(tags: &[String]) -> Option<String> {
    tags.iter().find_map(|tag| capability(tag)).map(String::from)
}
