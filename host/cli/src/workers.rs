//! The processes in which the commands run pack code.

use anyhow::Result;
use soundstage_api::Pack;
use soundstage_scenarios::registry::Registry;
use soundstage_worker::{Launcher, Pool, WorkerLimits};

use crate::args::Global;
use crate::console::{self, private_stdout};
use crate::invocation::this_program;

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub fn launcher(global: &Global) -> Result<Launcher> {
    let (program, args) = this_program(vec!["worker".into()])?;
    let report = |loss: &str| console::complain("warning", loss);
    Ok(Launcher { program, args, has_built_in: !global.no_builtin, trust: global.trust(), report })
}

pub fn pool(
    global: &Global,
    registry: &Registry,
    size: usize,
    limits: WorkerLimits,
) -> Result<Pool> {
    Pool::new(&launcher(global)?, registry.pinned(), size, limits)
}

/// The hidden command `worker`.
pub fn serve(built_in: &[Pack]) -> Result<()> {
    let own =
        [soundstage_runs::chats::JOB, soundstage_runs::society::JOB, soundstage_server::gui::JOB];
    let jobs = [soundstage_worker::JOBS, soundstage_check::JOBS, &own].concat();
    soundstage_worker::serve(built_in, &jobs, std::io::stdin().lock(), private_stdout()?)
}
