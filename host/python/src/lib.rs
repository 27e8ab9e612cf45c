//! `soundstage._native`: pure episodes for the Python package in `../soundstage`, which is the public
//! face. Only a step is made fast; whatever else crosses does so as JSON.

mod action;
mod arguments;
mod batch;
mod conversation;
mod episode;
mod errors;
mod host;
mod inputs;
mod own_packs;
mod run_folder;
mod saved;
mod sources;
mod state;
mod world;

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;
use soundstage_api::Pack;
use soundstage_cli::Embedding;

/// A fork is many small allocations, which a batch frees on another thread than made them.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Those of the binary, in `host/main.rs`.
const BUILT_IN: &[Pack] = &[
    soundstage_standard_apps::PACK,
    soundstage_agents::PACK,
    soundstage_examples::PACK,
    soundstage_families::PACK,
    soundstage_society_examples::PACK,
    soundstage_tau2::PACK,
];
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Runs the `soundstage` command, which starts its workers as `program leading...`.
#[pyfunction]
fn main(py: Python<'_>, program: PathBuf, leading: Vec<OsString>, args: Vec<OsString>) -> u8 {
    py.detach(|| soundstage_cli::embedded_main(BUILT_IN, Embedding { program, leading, args }))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", VERSION)?;
    module.add("CAPABILITIES", soundstage_scenarios::datasets::CAPABILITIES)?;
    module.add_class::<host::Host>()?;
    module.add_class::<world::PyWorld>()?;
    module.add_class::<episode::PyEpisode>()?;
    module.add_class::<run_folder::RunFolder>()?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_function(wrap_pyfunction!(batch::step_many, module)?)?;
    module.add_function(wrap_pyfunction!(sources::capability, module)?)?;
    module.add_function(wrap_pyfunction!(sources::default_files, module)?)?;
    module.add_function(wrap_pyfunction!(sources::describe, module)?)
}
