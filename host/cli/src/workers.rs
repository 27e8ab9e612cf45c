//! The processes in which the commands run pack code.

use crate::console::Console;
use soundstage_check::module::Examiner;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use soundstage_api::Pack;
use soundstage_scenarios::registry::Registry;
use soundstage_worker::{Pool, WorkerLimits};

use crate::args::Global;
use crate::invocation::this_program;
use crate::{console, session};

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// So many workers, which have the same packs as this process however late they start.
pub fn pool(
    global: &Global,
    registry: &Registry,
    size: usize,
    limits: WorkerLimits,
) -> Result<Pool> {
    let pinned = registry.pinned().clone();
    // The libraries are held from now on.
    pinned.paths()?;
    Ok(pool_of(global, move || pinned.paths(), size, limits))
}

fn pool_of(
    global: &Global,
    libraries: impl Fn() -> Result<Vec<PathBuf>> + Send + Sync + 'static,
    size: usize,
    limits: WorkerLimits,
) -> Pool {
    let no_builtin = global.no_builtin.then_some("--no-builtin");
    let command = move || {
        let (program, args) = this_program(vec!["worker".into()])?;
        let mut command = Command::new(program);
        command.args(args).args(no_builtin);
        command.args(libraries()?.into_iter().flat_map(|path| ["--plugins".into(), path]));
        Ok(command)
    };
    Pool::new(command, size, limits, |loss| console::complain("warning", loss))
}

/// `flag` is the one that set the limit on time.
pub fn examiner(global: &Global, limits: WorkerLimits, flag: &'static str) -> Examiner {
    let global = global.clone();
    let pool =
        move |libraries: Vec<PathBuf>| pool_of(&global, move || Ok(libraries.clone()), 1, limits);
    Examiner { pool: Box::new(pool), time_limit: limits.time, flag }
}

/// The hidden command `worker`. Its packs are the libraries that its parent names, and no folder's.
pub fn serve(global: &Global, console: Console, built_in: &[Pack]) -> Result<()> {
    let built_in = if global.no_builtin { &[] } else { built_in };
    let registry = Registry::scan(&global.plugins, built_in, session::scanner(false)?)?;
    let held = registry.pinned().paths()?;
    ensure!(held.len() == global.plugins.len(), "a worker cannot load all of its command's packs");
    let own = [soundstage_runs::society::JOB, soundstage_server::gui::JOB];
    let jobs = [soundstage_worker::JOBS, soundstage_check::JOBS, &own].concat();
    soundstage_worker::serve(registry, &jobs, std::io::stdin().lock(), console.into_output())
}
