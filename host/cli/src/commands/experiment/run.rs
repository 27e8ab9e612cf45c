//! `experiment run`

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use soundstage_experiment::{Change, Comparison, Experiment, KIND, Plan, Trial};
use soundstage_registry::Registry;
use soundstage_runner::{Services, WorkerLimits, run_batch};
use soundstage_store::{Run, Store, is_run_folder};
use soundstage_text_judge::{Fallback, Referee};

use crate::args::{ExperimentRun, Format, Global};
use crate::commands::bench::progress::Progress;
use crate::commands::runs::{RUNS, conclude, runs_in, warn_of_stale_results};
use crate::console::Console;
use crate::report::counted;
use crate::session::Session;
use crate::{Exit, crew};

/// A procedure may block, so each trial in flight has a worker of its own, up to so many.
const MOST_WORKERS: usize = 16;

pub fn run(
    Session { mut console, registry }: Session,
    global: &Global,
    args: &ExperimentRun,
) -> Result<Exit> {
    let mut plan = Plan::new(experiments(args, &registry)?, &registry)?;
    let folder = match &args.out {
        None if args.resume => Some(latest_run(&plan)?),
        given => given.clone(),
    };
    let earlier = folder.as_ref().filter(|folder| args.resume && is_run_folder(folder));
    let earlier = earlier.map(Run::open).transpose()?;
    if let Some(Run { folder, manifest, .. }) = &earlier {
        let (folder, kind) = (folder.display(), &manifest.kind);
        ensure!(kind == KIND, "{folder} is a run of `{kind}`; choose another --out");
    }
    if args.dry_run {
        return preview(&mut console, &plan, earlier.as_ref());
    }
    let no_judge = Referee::new(None, 1, Fallback::default());
    let services = Services::new(None, None, no_judge, args.cost.prices());
    plan.connect(&services)?;

    let store = match folder {
        Some(folder) if args.resume => Store::resume(folder),
        Some(folder) => Store::create(folder),
        None => Store::create_fresh(RUNS, plan.name()),
    }?;
    let manifest = plan.manifest();
    warn_of_stale_results(&console, &store, &manifest);
    store.set_manifest(&manifest)?;

    let cores = crew::cores();
    let usual = if plan.asks_a_model() { MOST_WORKERS } else { cores };
    let in_flight = args.jobs.map_or(usual, |jobs| jobs as usize);
    let limits = WorkerLimits {
        time: Duration::try_from_secs_f64(args.pack_timeout).unwrap_or(Duration::MAX),
        memory: u64::from(args.pack_memory) << 20,
    };
    let pool = crew::pool(global, &registry, in_flight.min(cores.max(MOST_WORKERS)), limits)?;
    let progress = Progress::start(&console, (KIND, "trial"), plan.trials.len(), store.folder());
    run_batch(&plan.trials, &store, &pool, &services, in_flight, &|planned, row, is_new| {
        progress.count(planned, row, is_new, services.tokens());
    })?;
    drop((progress, pool));

    let run = Run::open(store.folder())?;
    let reported = Comparison::of(std::slice::from_ref(&run)).and_then(|comparison| {
        super::report(&mut console, &comparison, Format::Table, Some(store.folder()))
    });
    conclude(&run, &services, reported)
}

/// With the flags applied to each.
fn experiments(args: &ExperimentRun, registry: &Registry) -> Result<Vec<Experiment>> {
    let ExperimentRun { agent, model, provider, endpoint, .. } = args;
    let options =
        [("agent", agent), ("model", model), ("provider", provider), ("endpoint", endpoint)];
    let options =
        options.into_iter().filter_map(|(name, text)| Some(Change::option(name, text.as_ref()?)));
    let changes: Vec<_> = options.chain(args.changes.iter().cloned()).collect();
    let mut experiments = Vec::new();
    for file in &args.files {
        experiments.extend(Experiment::find(file, registry)?);
    }
    for experiment in &mut experiments {
        changes.iter().for_each(|change| experiment.set(change.clone()));
        args.sweep.iter().try_for_each(|values| experiment.add_sweep(values.clone()))?;
        experiment.repeats = args.repeats.unwrap_or(experiment.repeats);
        experiment.seed = args.seed.or(experiment.seed);
    }
    Ok(experiments)
}

/// The last under ./runs that has any of the plan's trials.
fn latest_run(plan: &Plan) -> Result<PathBuf> {
    let keys: HashSet<_> = plan.trials.iter().map(|trial| &trial.planned.key).collect();
    let is_its = |run: &Run| run.episodes().any(|(planned, _)| keys.contains(&planned.key));
    let latest = runs_in(Path::new(RUNS)).into_iter().rfind(is_its).map(|run| run.folder);
    latest.context(
        "no run under ./runs has any of these trials; name one with --out, or leave out --resume",
    )
}

fn preview(console: &mut Console, plan: &Plan, earlier: Option<&Run>) -> Result<Exit> {
    let is_done = |trial: &&Trial| earlier.is_some_and(|run| run.is_done(&trial.planned.key));
    let state = |trial| if is_done(&trial) { "done" } else { "to run" };
    if console.json {
        let rows = plan.trials.iter().map(|trial| {
            let (variant, repeat) = (&trial.planned.scenario, trial.planned.run);
            json!({"variant": variant, "repeat": repeat, "state": state(trial), "config": trial.as_run()})
        });
        return console.value(&rows.collect::<Vec<_>>()).map(|()| Exit::Done);
    }
    let rows = plan
        .trials
        .iter()
        .map(|trial| [trial.seed.to_string(), state(trial).into(), trial.planned.scenario.clone()]);
    let header = ["SEED", "STATE", "VARIANT"].map(String::from);
    console.table("", &[header].into_iter().chain(rows).collect::<Vec<_>>())?;
    let (all, done) = (plan.trials.len(), plan.trials.iter().filter(is_done).count());
    console.line("")?;
    console.line(format!(
        "{}: {} to run, {done} done already",
        counted(all, "trial"),
        all - done
    ))?;
    Ok(Exit::Done)
}
