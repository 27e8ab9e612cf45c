//! `bench`

mod plan;

use std::sync::OnceLock;

use anyhow::{Result, anyhow, ensure};
use serde_json::json;
use soundstage_report::Report;
use soundstage_runner::Job;
use soundstage_store::{Destination, Run, kind};

use super::report;
use crate::args::{Bench, Format, Global};
use crate::batch::{self, Batch, State};
use crate::console::Console;
use crate::session::Session;
use crate::{Exit, workers};
use plan::Planner;

const UNIT: &str = "episode";

pub fn bench(
    Session { mut console, registry }: Session,
    global: &Global,
    args: &Bench,
) -> Result<Exit> {
    let planner = Planner::new(&registry, args)?;
    let destination =
        Destination { kind: kind::BENCH, folder: args.out.clone(), resume: args.resume };
    if args.dry_run {
        let (jobs, earlier) = (planner.preview()?, destination.earlier()?);
        return preview(&mut console, &jobs, earlier.as_ref()).map(|()| Exit::Done);
    }
    let prices = args.cost.prices();
    let is_judge_unpriced = args.playing.judging.judge_model.is_some() && prices.judge.is_none();
    ensure!(
        prices.max_cost.is_none() || !is_judge_unpriced,
        "--max-cost counts the judge model too; give --judge-price, which may be 0,0"
    );
    let services = args.acting.services(&args.playing, prices)?;

    // The folder is made only once there is something to put in it.
    let opened = OnceLock::new();
    let store = || {
        let store = opened.get_or_init(|| destination.open(kind::BENCH)).as_ref();
        store.map_err(|error| anyhow!("{error:#}"))
    };
    let (manifest, jobs) = planner
        .plan(&|digest, bytes| Ok(store()?.folder().join(store()?.put_world(digest, bytes)?)))?;

    let cores = workers::cores();
    let has_model = args.acting.model.name.is_some() || args.playing.judging.judge_model.is_some();
    let in_flight = args.jobs.map_or(if has_model { 32 } else { 2 * cores }, |jobs| jobs as usize);
    let (patience, memory) = (&args.playing.patience, &args.acting.memory);
    let pool = workers::pool(global, &registry, cores.min(in_flight), patience, memory)?;
    let batch = Batch { unit: UNIT, work: &jobs, manifest, services: &services, pool, in_flight };
    let run = batch.play(&console, &destination, store()?)?;

    let written = soundstage_report::write_are_outputs(&run);
    report::print(&mut console, &Report::of(std::slice::from_ref(&run)), Format::Table)?;
    batch::conclude(&run, &services, written)
}

fn preview(console: &mut Console, jobs: &[Job], earlier: Option<&Run>) -> Result<()> {
    let state =
        |job: &Job| if job.task.is_ok() { State::of(&job.planned, earlier) } else { State::Error };
    if console.json {
        let rows = jobs.iter().map(|job| {
            let mut row = json!(job.planned);
            (row["state"], row["error"]) = (json!(state(job)), json!(job.task.as_ref().err()));
            row
        });
        return console.value(&rows.collect::<Vec<_>>());
    }
    let rows = jobs.iter().filter(|job| job.planned.run == 1).map(|Job { planned, task }| {
        let note =
            task.as_ref().err().map_or(planned.source.clone(), |error| format!("error: {error}"));
        [
            planned.scenario.clone(),
            planned.capability.clone().unwrap_or("-".into()),
            planned.phase.to_string(),
            note,
        ]
    });
    console.listing(["SCENARIO", "CAPABILITY", "PHASE", "FROM"], rows)?;
    batch::sum_up(console, UNIT, &jobs.iter().map(state).collect::<Vec<_>>())
}
