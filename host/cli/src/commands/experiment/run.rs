//! `experiment run`

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;
use soundstage_runs::experiment::{Change, Experiment, Plan};
use soundstage_runs::store::{Destination, Planned, RUNS, Run, kind, runs_in};
use soundstage_runs::{Batch, Work};
use soundstage_scenarios::registry::Registry;
use soundstage_worker::Services;
use soundstage_worker::options::ModelOptions;

use crate::args::{ExperimentRun, Global};
use crate::batch::{self, State};
use crate::commands::report;
use crate::console::Console;
use crate::session::Session;
use crate::{Exit, workers};

const UNIT: &str = "trial";
/// A procedure may block, so each trial in flight has a worker of its own, up to so many.
const MOST_WORKERS: usize = 16;

pub fn run(
    Session { mut console, registry }: Session,
    global: &Global,
    args: &ExperimentRun,
) -> Result<Exit> {
    let changes = [shorthands(args), args.changes.clone()].concat();
    let mut experiments = experiments(args, &changes, &registry)?;
    let mut plan = Plan::new(experiments.clone(), &registry)?;
    let folder = match &args.out {
        None if args.resume => Some(latest_run(&plan)?),
        given => given.clone(),
    };
    let destination = Destination { kind: kind::EXPERIMENT, folder, resume: args.resume };
    let earlier = destination.earlier()?;
    if earlier.as_ref().is_some_and(|run| Plan::measured_thinking(&run.manifest)) {
        experiments.iter_mut().for_each(|experiment| experiment.measures_thinking = true);
        plan = Plan::new(experiments, &registry)?;
    }
    if args.dry_run {
        return preview(&mut console, &plan, earlier.as_ref()).map(|()| Exit::Done);
    }
    let mut services =
        Services::new(args.cost.prices(plan.has_judge_model(), plan.has_user_model())?);
    services.is_batch = true;
    plan.connect(&services, &args.model.access(), &[changes, args.sweep.clone()].concat())?;
    services.warnings().iter().for_each(|warning| console.warn(warning));

    let cores = workers::cores();
    let usual = if plan.asks_a_model() { MOST_WORKERS } else { cores };
    let in_flight = batch::in_flight(&plan.trials, &services, args.jobs, usual);
    let size = in_flight.min(cores.max(MOST_WORKERS));
    let pool = workers::pool(global, &registry, size, args.limits.of_workers())?;
    let (work, manifest) = (&plan.trials[..], plan.manifest());
    let (writer, on_change) = (&destination.open(plan.name())?, args.resuming.on_change());
    let batch = Batch { work, manifest, writer, pool, services: &services, in_flight, on_change };
    let run = batch::play(&console, UNIT, &destination, batch)?;
    let reported = report::of_finished(&mut console, &run, &Default::default(), Default::default());
    batch::conclude(&run, &services, reported)
}

/// With the flags applied to each.
fn experiments(
    args: &ExperimentRun,
    changes: &[Change],
    registry: &Registry,
) -> Result<Vec<Experiment>> {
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

/// The flags that are short for `--set run.NAME=VALUE`.
fn shorthands(args: &ExperimentRun) -> Vec<Change> {
    let ModelOptions {
        name, provider, endpoint, temperature, reasoning_effort, model_args, ..
    } = &args.model;
    let options = [
        ("agent", json!(args.agent)),
        ("model", json!(name)),
        ("provider", json!(provider)),
        ("endpoint", json!(endpoint)),
        ("temperature", json!(temperature)),
        ("reasoning_effort", json!(reasoning_effort)),
    ];
    let given = options.iter().filter(|(_, value)| !value.is_null());
    // One by one, so that the file's other fields stay.
    let fields =
        model_args.iter().map(|(key, value)| Change::option(&format!("model_args.{key}"), value));
    given.map(|(name, value)| Change::option(name, value)).chain(fields).collect()
}

/// The last under ./runs that has any of the plan's trials, or else any of its variants.
fn latest_run(plan: &Plan) -> Result<PathBuf> {
    let keys = plan
        .trials
        .iter()
        .flat_map(|trial| trial.former_key().into_iter().chain([&*trial.planned.key]));
    let (keys, runs): (HashSet<_>, _) = (keys.collect(), runs_in(RUNS));
    let variants: HashSet<_> = plan.trials.iter().map(|trial| &trial.planned.scenario).collect();
    let latest = |is_its: &dyn Fn(&Planned) -> bool| {
        let mut experiments = runs.iter().filter(|run| run.manifest.kind == kind::EXPERIMENT);
        experiments.rfind(|run| run.manifest.episodes.iter().any(is_its))
    };
    let run = latest(&|it| keys.contains(&*it.key))
        .or_else(|| latest(&|it| variants.contains(&it.scenario)));
    run.map(|run| run.folder.clone()).context(
        "no run under ./runs has any of these trials; name one with --out, or leave out --resume",
    )
}

fn preview(console: &mut Console, plan: &Plan, earlier: Option<&Run>) -> Result<()> {
    let states: Vec<_> = plan.trials.iter().map(|trial| State::of(trial, earlier)).collect();
    let trials = plan.trials.iter().zip(&states);
    if console.json {
        let rows = trials.map(|(trial, state)| {
            let (variant, repeat) = (&trial.planned.scenario, trial.planned.run);
            json!({"variant": variant, "repeat": repeat, "state": state, "config": trial.as_run()})
        });
        return console.value(&rows.collect::<Vec<_>>());
    }
    let rows = trials.map(|(trial, state)| {
        [trial.seed.to_string(), <&str>::from(*state).into(), trial.planned.scenario.clone()]
    });
    console.listing(["SEED", "STATE", "VARIANT"], rows)?;
    batch::sum_up(console, UNIT, &states)
}
