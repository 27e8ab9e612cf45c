//! `bench`

pub(super) mod gather;
mod keepers;
mod plan;
pub mod progress;

use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Result, anyhow, ensure};
use serde_json::json;
use soundstage_runner::{Job, run_batch};
use soundstage_store::{Run, Store, is_run_folder};

use super::runs::{RUNS, conclude, warn_of_stale_results};
use crate::Exit;
use crate::args::{Bench, Format, Global};
use crate::console::Console;
use crate::report::counted;
use crate::session::Session;
use plan::Planner;
use progress::Progress;

pub fn bench(mut session: Session, global: &Global, args: &Bench) -> Result<Exit> {
    let planner = Planner::new(&session.registry, args)?;
    if args.dry_run {
        return preview(&mut session.console, args, &planner.preview()?);
    }
    let prices = args.cost.prices();
    let is_judge_unpriced = args.playing.judging.judge_model.is_some() && prices.judge.is_none();
    ensure!(
        prices.max_cost.is_none() || !is_judge_unpriced,
        "--max-cost counts the judge model too; give --judge-price, which may be 0,0"
    );
    if let Some(out) = args.out.as_deref().filter(|out| args.resume && !is_run_folder(out)) {
        session
            .console
            .warn(&format!("{} holds no run to resume, so one begins there", out.display()));
    }
    let services = args.acting.services(&args.playing, prices)?;

    // The folder is made only once there is something to put in it.
    let opened = OnceLock::new();
    let store = || {
        let store = opened.get_or_init(|| open_store(args)).as_ref();
        store.map_err(|error| anyhow!("{error:#}"))
    };
    let (manifest, jobs) = planner
        .plan(&|digest, bytes| Ok(store()?.folder().join(store()?.put_world(digest, bytes)?)))?;
    let store = store()?;
    warn_of_stale_results(&session.console, store, &manifest);
    store.set_manifest(&manifest)?;

    let cores = crate::crew::cores();
    let has_model = args.acting.model.is_some() || args.playing.judging.judge_model.is_some();
    let in_flight = args.jobs.map_or(if has_model { 32 } else { 2 * cores }, |jobs| jobs as usize);
    let pool = args.acting.pool(&args.playing, global, &session.registry, cores.min(in_flight))?;
    let progress =
        Progress::start(&session.console, ("bench", "episode"), jobs.len(), store.folder());
    run_batch(&jobs, store, &pool, &services, in_flight, &|planned, row, is_new| {
        progress.count(planned, row, is_new, services.tokens());
    })?;
    drop((progress, pool));

    let run = Run::open(store.folder())?;
    let written = soundstage_report::write_are_outputs(&run);
    super::report::print(&mut session.console, std::slice::from_ref(&run), Format::Table)?;
    conclude(&run, &services, written)
}

fn open_store(args: &Bench) -> Result<Store> {
    match &args.out {
        Some(folder) if args.resume => Store::resume(folder),
        Some(folder) => Store::create(folder),
        None => Store::create_fresh(RUNS, "bench"),
    }
}

fn preview(console: &mut Console, args: &Bench, jobs: &[Job]) -> Result<Exit> {
    let folder = args.out.as_deref().filter(|folder: &&Path| args.resume && is_run_folder(folder));
    let earlier = folder.map(Run::open).transpose()?;
    let is_done = |job: &Job| earlier.as_ref().is_some_and(|run| run.is_done(&job.planned.key));
    let state = |job: &Job| match &job.task {
        Err(_) => "error",
        Ok(_) if is_done(job) => "done",
        Ok(_) => "to play",
    };

    if console.json {
        let rows = jobs.iter().map(|job| {
            let mut row = json!(job.planned);
            (row["state"], row["error"]) = (state(job).into(), json!(job.task.as_ref().err()));
            row
        });
        console.value(&rows.collect::<Vec<_>>())?;
        return Ok(Exit::Done);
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
    let header = ["SCENARIO", "CAPABILITY", "PHASE", "FROM"].map(String::from);
    console.table("", &[header].into_iter().chain(rows).collect::<Vec<_>>())?;
    let [to_play, done, errors] = ["to play", "done", "error"]
        .map(|wanted| jobs.iter().filter(|job| state(job) == wanted).count());
    console.line("")?;
    console.line(format!(
        "{}: {to_play} to play, {done} done already, {errors} that cannot be played",
        counted(jobs.len(), "episode")
    ))?;
    Ok(Exit::Done)
}
