//! `bench`

mod former_keys;
mod plan;

use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use plan::Planner;
use serde_json::json;
use soundstage_runs::store::{Destination, Run, kind};
use soundstage_runs::{Batch, Job};
use soundstage_worker::ProgramFiles;

use super::report;
use crate::args::{Bench, Global};
use crate::batch::{self, State};
use crate::console::Console;
use crate::session::Session;
use crate::{Exit, workers};

const UNIT: &str = "episode";

pub fn bench(
    Session { mut console, registry }: Session,
    global: &Global,
    args: &Bench,
) -> Result<Exit> {
    let destination =
        Destination { kind: kind::BENCH, folder: args.out.clone(), resume: args.resume };
    let earlier = destination.earlier()?;
    let program_files = args.acting.agent_cmd.as_deref().map(ProgramFiles::of);
    let planner = Planner::new(&registry, args, program_files.as_ref(), earlier.as_ref())?;
    if args.dry_run {
        return preview(&mut console, &planner.preview()?, earlier.as_ref()).map(|()| Exit::Done);
    }
    let prices = args.cost.prices(args.playing.judging.judge_model.is_some())?;
    let mut services = args.acting.services(&args.playing, prices)?;

    // The folder is made only once there is something to put in it.
    let opened = OnceLock::new();
    let store = || {
        let store = opened.get_or_init(|| destination.open(kind::BENCH)).as_ref();
        store.map_err(|error| anyhow!("{error:#}"))
    };
    let (mut manifest, jobs) = planner
        .plan(&|digest, bytes| Ok(store()?.folder().join(store()?.put_world(digest, bytes)?)))?;

    manifest.agent_files = program_files.as_ref().map(ProgramFiles::digests).unwrap_or_default();
    services.program_files = program_files;

    let cores = workers::cores();
    let has_model = args.acting.model.name.is_some() || args.playing.judging.judge_model.is_some();
    let in_flight =
        batch::in_flight(&jobs, &services, args.jobs, if has_model { 32 } else { 2 * cores });
    let (patience, memory) = (&args.playing.patience, &args.acting.memory);
    let pool = workers::pool(global, &registry, cores.min(in_flight), patience, memory)?;
    let (work, writer, on_change) = (&jobs[..], store()?, args.resuming.on_change());
    let batch = Batch { work, manifest, writer, pool, services: &services, in_flight, on_change };
    let run = batch::play(&console, UNIT, &destination, batch)?;
    batch::conclude(&run, &services, report::of_finished(&mut console, &run))
}

fn preview(console: &mut Console, jobs: &[Job], earlier: Option<&Run>) -> Result<()> {
    let state = |job: &Job| if job.task.is_ok() { State::of(job, earlier) } else { State::Error };
    if console.json {
        let rows = jobs.iter().map(|job| {
            let mut row = json!(job.planned);
            (row["state"], row["error"]) = (json!(state(job)), json!(job.task.as_ref().err()));
            row
        });
        return console.value(&rows.collect::<Vec<_>>());
    }
    let rows =
        jobs.iter().filter(|job| job.planned.run == 1).map(|Job { planned, task, .. }| {
            let note = task
                .as_ref()
                .err()
                .map_or(planned.source.clone(), |error| format!("error: {error}"));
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
