//! All that a worker which a pack has taken over may send, a message on each line. The parent plays an
//! episode with it, stores what comes of that, and writes the report.

use std::fs;
use std::time::Duration;

use anyhow::Result;
use soundstage_runs::report::{Format, Render, Report};
use soundstage_runs::store::{Manifest, Planned, RunWriter, kind};
use soundstage_runs::{Batch, OnChange, PlannedEpisode};
use soundstage_scenarios::ScenarioSource;
use soundstage_worker::options::RunOptions;
use soundstage_worker::{Launcher, Pool, Services, WorkerLimits};
use tempfile::TempDir;

use crate::rig::REGISTRY;

/// A line that begins with it is sent without its length.
const RAW: u8 = b'!';

pub fn run(input: &[u8]) -> Result<()> {
    let (folder, mut frames) = (TempDir::new()?, Vec::new());
    for line in input.split(|byte| *byte == b'\n') {
        let length = (line.len() as u64).to_le_bytes();
        frames.extend(line.strip_prefix(&[RAW]).map_or([&length, line].concat(), Vec::from));
    }
    let (file, out) = (folder.path().join("frames"), folder.path().join("run"));
    fs::write(&file, frames)?;
    let launcher = Launcher { args: vec![file.into()], ..Launcher::of("cat") };
    let limits = WorkerLimits { time: Duration::from_secs(30), memory: 1 << 30 };
    let pool = Pool::new(&launcher, REGISTRY.pinned(), 1, limits)?;

    let planned = Planned { key: "key".into(), scenario: "fuzz".into(), ..Planned::default() };
    let task = RunOptions::default().task("fuzz", ScenarioSource::Pack("fuzz".into()));
    let manifest = Manifest { episodes: vec![planned.clone()], ..Manifest::new(kind::BENCH) };
    let work = &[PlannedEpisode { planned, task: Ok(task), former_key: None }];
    let (writer, services) = (&RunWriter::create(&out)?, &Services::new(Default::default()));
    let on_change = OnChange::Stop;
    let batch = Batch { work, manifest, writer, pool, services, in_flight: 1, on_change };
    batch.begin(None, |_| ())?;
    let run = batch.play(|_, _, _| ())?;

    let stop = services.budget.stopped();
    assert!(stop.is_none(), "one worker stops the whole run: {stop:?}");
    assert!(run.episodes().all(|(_, row)| row.is_some()), "the episode has no row");
    assert_eq!(fs::read_dir(&folder)?.count(), 2, "a file lies outside the run folder");
    let page = Report::of(vec![run]).unwrap().page();
    for format in [Format::Table, Format::Markdown] {
        format.render(&page);
    }
    Ok(())
}
