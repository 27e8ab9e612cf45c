//! `serve`

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use soundstage_check::module::Examiner;
use soundstage_check::workspace::{Toolchain, Workspace};
use soundstage_episode::DEFAULT_MOVES;
use soundstage_formats::text::counted;
use soundstage_runs::ExportFolder;
use soundstage_scenarios::gather::{EVERY_SCENARIO, Gatherer, Item};
use soundstage_server::openenv::{Catalogue, Environment, Listed, OnVerdict};
use soundstage_worker::options::RunOptions;
use soundstage_worker::{Task, TraceForm};

use crate::args::{Global, LogLevel, Serve};
use crate::session::Session;
use crate::{Exit, console, workers};

pub fn serve(mut session: Session, global: &Global, args: &Serve) -> Result<Exit> {
    let mut options = RunOptions::of_client("serve", &args.episode, DEFAULT_MOVES);
    let services = args.cost.services(&options)?;
    options.prepare(&session.registry, &args.sources)?;
    // Files are copied, so that an edit cannot change an episode that is played again.
    let copies = tempfile::tempdir().context("cannot make a temporary folder")?;
    let scenarios = scenarios(&session, args, &options, copies.path())?;
    let count = counted(scenarios.len(), "scenario");
    let size = args.workers.map_or_else(workers::cores, |size| size as usize);
    let environment = Environment {
        catalogue: Catalogue::new(scenarios)
            .context("there is no scenario to serve; name some, or install a pack")?,
        pool: workers::pool(global, &session.registry, size, args.limits.of_workers())?,
        services,
        max_sessions: args.max_sessions as usize,
        idle_timeout: Duration::from_secs(args.idle_timeout.into()),
        on_verdict: on_verdict(args.export.as_deref(), global.log_level)?,
        other_paths: soundstage_server::workspace::openapi_paths(),
    };
    let router = soundstage_server::openenv::router(environment)
        .merge(soundstage_server::workspace::router(workspace(global, args)?));
    session.console.log(LogLevel::Info, &format!("serving {count}"));
    args.listening.serve(&mut session.console, "", router)?;
    Ok(Exit::Done)
}

/// Its routes build and run code, so the current folder is not taken for it unasked.
fn workspace(global: &Global, args: &Serve) -> Result<Workspace> {
    let (launcher, limits) = (workers::launcher(global)?, args.limits.of_workers());
    let examiner = Examiner { launcher, limits, flag: "--pack-timeout" };
    let toolchain = Toolchain { profile: args.compiling.profile.clone(), examiner };
    Ok(Workspace::new(Some(global.workspace()).filter(|path| path != Path::new("")), toolchain))
}

fn scenarios(
    session: &Session,
    args: &Serve,
    options: &RunOptions,
    copies: &Path,
) -> Result<Vec<Listed>> {
    let registry = &session.registry;
    let sources = match &args.sources[..] {
        [] => vec![EVERY_SCENARIO.into()],
        given => given.to_vec(),
    };
    let items = Gatherer::new(registry, args.selection.filters()).gather_into(&sources, copies)?;

    let trace = if args.export.is_some() { TraceForm::Whole } else { TraceForm::None };
    let listed = items.into_iter().filter_map(|Item { id, capability, found, .. }| {
        let found = found.inspect_err(|error| session.console.warn(error)).ok()?;
        let task = Task { trace: trace.clone(), ..options.task_among_many(&id, found.source) };
        Some(Listed { scenario: id, capability, task })
    });
    Ok(listed.collect())
}

/// The client gets the verdict. What the server's owner must know of goes to the log.
fn on_verdict(export: Option<&Path>, level: LogLevel) -> Result<OnVerdict> {
    let export = export.map(ExportFolder::create).transpose()?;
    let told = Mutex::new(HashSet::new());
    let warn_once = move |warning: String| {
        if level >= LogLevel::Warn && told.lock().insert(warning.clone()) {
            console::complain("warning", &warning);
        }
    };
    Ok(Box::new(move |name, played| {
        let (outcome, scenario) = (&played.outcome, &played.outcome.scenario);
        if level >= LogLevel::Info {
            console::complain("info", &format!("{scenario}: {}", outcome.verdict));
        }
        let errors = outcome.reasons.iter().filter(|_| Exit::from(outcome.verdict) == Exit::Broke);
        errors.chain(&outcome.warnings).for_each(|text| warn_once(format!("{scenario}: {text}")));
        if let Some((folder, trace)) = export.as_ref().zip(played.trace.as_ref())
            && let Err(error) = folder.write(scenario, name, trace.get())
        {
            console::complain("error", &format!("{error:#}"));
        }
    }))
}
