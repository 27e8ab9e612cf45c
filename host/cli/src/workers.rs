//! The processes in which the commands run pack code.

use std::process::Command;

use anyhow::{Result, ensure};
use soundstage_api::Pack;
use soundstage_scenarios::registry::Registry;
use soundstage_worker::{Pool, WorkerLimits};

use crate::args::{Global, Memory, Patience};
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
    patience: &Patience,
    memory: &Memory,
) -> Result<Pool> {
    let (global, pinned) = (global.clone(), registry.pinned().clone());
    let command = move || {
        let global = Global { plugins: pinned.paths()?, workspace: None, ..global.clone() };
        let (program, args) = this_program(global.for_child("worker"))?;
        let mut command = Command::new(program);
        command.args(args);
        Ok(command)
    };
    // The libraries are held from now on.
    command()?;
    let limits = WorkerLimits { time: patience.limit(), memory: memory.bytes() };
    Ok(Pool::new(command, size, limits, |loss| console::complain("warning", loss)))
}

/// A worker's packs: the libraries that its parent names, and no folder's.
pub fn registry(global: &Global, built_in: &[Pack]) -> Result<Registry> {
    let built_in = if global.no_builtin { &[] } else { built_in };
    let registry = Registry::scan(&global.plugins, built_in, session::scanner(false)?)?;
    let held = registry.pinned().paths()?;
    ensure!(held.len() == global.plugins.len(), "a worker cannot load all of its command's packs");
    Ok(registry)
}
