//! `bench`

use std::collections::HashSet;
use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use serde_json::json;
use soundstage_runs::bench::{Benchmark, Failures, Planner};
use soundstage_runs::store::{Destination, Run, kind};
use soundstage_runs::{Batch, PlannedEpisode};
use soundstage_worker::ProgramFiles;

use super::report;
use crate::args::{Bench, Global};
use crate::batch::{self, State};
use crate::console::{self, Console};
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
    let gates = args.gating.gates(args.dry_run)?;
    let only_failed = args.only_failed.as_deref().map(Failures::of).transpose()?;
    if let Some(folder) =
        args.only_failed.as_ref().filter(|_| only_failed.iter().any(Failures::is_empty))
    {
        console::complain(
            "bench",
            &format!("nothing failed in {}, so nothing is played", folder.display()),
        );
        let report = soundstage_runs::report::Report::of(Vec::new())?;
        if !args.dry_run {
            args.gating.conclude(&report, true)?;
        }
        if console.json {
            console.value(&if args.dry_run { json!([]) } else { json!(report) })?;
        }
        return Ok(Exit::Done);
    }
    let program_files = args.options.agent.agent_cmd.as_deref().map(ProgramFiles::of);
    let benchmark = Benchmark {
        sources: args.sources.clone(),
        selection: args.selection.filters(),
        options: args.options.clone(),
        runs: args.runs,
        seeds: args.seeds,
        only_failed,
        shard: args.shard,
        leaderboard: args.leaderboard,
        dry_run: args.dry_run,
    };
    let planner = Planner::new(&registry, &benchmark, program_files.as_ref(), earlier.as_ref())?;
    if args.dry_run {
        return preview(&mut console, &planner.preview()?, earlier.as_ref()).map(|()| Exit::Done);
    }
    let mut services = args.cost.services(&args.options)?;

    // The folder is made only once there is something to put in it.
    let opened = OnceLock::new();
    let store = || {
        let store = opened.get_or_init(|| destination.open(kind::BENCH)).as_ref();
        store.map_err(|error| anyhow!("{error:#}"))
    };
    let (mut manifest, jobs) = planner
        .plan(&|digest, bytes| Ok(store()?.folder().join(store()?.put_world(digest, bytes)?)))?;

    gates.check_plan(&manifest)?;
    manifest.agent_files = program_files.as_ref().map(ProgramFiles::digests).unwrap_or_default();
    (services.program_files, services.is_batch) = (program_files.map(Into::into), true);

    let cores = workers::cores();
    let has_model = services.has_model() || services.judge.has_model();
    let in_flight =
        batch::in_flight(&jobs, &services, args.jobs, if has_model { 32 } else { 2 * cores });
    let pool = workers::pool(global, &registry, cores.min(in_flight), args.limits.of_workers())?;
    let (work, writer, on_change) = (&jobs[..], store()?, args.resuming.on_change());
    let batch = Batch { work, manifest, writer, pool, services: &services, in_flight, on_change };
    let run = batch::play(&console, UNIT, &destination, batch)?;
    batch::conclude(&run, &services, report::of_finished(&mut console, &run, &args.gating, gates))
}

fn preview(console: &mut Console, jobs: &[PlannedEpisode], earlier: Option<&Run>) -> Result<()> {
    let state = |job: &PlannedEpisode| {
        if job.task.is_ok() { State::of(job, earlier) } else { State::Error }
    };
    if console.json {
        let rows = jobs.iter().map(|job| {
            let mut row = json!(job.planned);
            (row["state"], row["error"]) = (json!(state(job)), json!(job.task.as_ref().err()));
            row
        });
        return console.value(&rows.collect::<Vec<_>>());
    }
    let mut listed = HashSet::new();
    let rows = jobs.iter().filter(|PlannedEpisode { planned, .. }| {
        listed.insert((&planned.scenario, planned.phase, &planned.source))
    });
    let rows = rows.map(|PlannedEpisode { planned, task, .. }| {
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
