//! The processes in which the commands run pack code.

use anyhow::Result;
use soundstage_registry::Registry;
use soundstage_runner::{Pool, WorkerLimits};

use crate::args::{Global, Memory, Patience};
use crate::invocation::this_program;

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// So many workers, which have the same packs as this process.
pub fn pool(
    global: &Global,
    registry: &Registry,
    size: usize,
    patience: &Patience,
    memory: &Memory,
) -> Result<Pool> {
    let plugins = [registry.pinned_libraries()?, global.plugin_folders()].concat();
    let (program, args) = this_program(Global { plugins, ..global.clone() }.for_child("worker"))?;
    Ok(Pool::new(
        program,
        args,
        size,
        WorkerLimits { time: patience.limit(), memory: memory.bytes() },
    ))
}
