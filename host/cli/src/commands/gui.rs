//! `gui`

use std::path::{Path, PathBuf};

use anyhow::Result;
use soundstage_api::Pack;
use soundstage_runs::store::{RUNS, is_run_folder};
use soundstage_server::gui::{AppState, Packs};

use crate::args::{Global, Gui};
use crate::session::Session;
use crate::{Exit, workers};

pub fn gui(
    Session { mut console, registry }: Session,
    global: &Global,
    built_in: &'static [Pack],
    Gui { scenario, mut runs, out, mut options, limits, cost, listening }: Gui,
) -> Result<Exit> {
    options.prepare(&registry, scenario.as_slice())?;
    let (run, scenario): (Vec<_>, Vec<_>) =
        scenario.into_iter().partition(|name| holds_runs(Path::new(name)));
    runs.extend(run.iter().map(PathBuf::from));
    let built_in = if global.no_builtin { &[] } else { built_in };
    let packs = Packs {
        folders: global.plugin_folders(),
        built_in,
        launcher: workers::launcher(global)?,
        limits: limits.of_workers(),
    };
    let prices = cost.prices_for(&options)?;
    let mut state = AppState::new(packs, registry, options, prices, runs, out)?;
    if let Some(name) = scenario.first() {
        state.begin_with_scenario(name)?;
    } else if let Some(folder) = run.first() {
        match is_run_folder(Path::new(folder)) {
            true => state.begin_with_run(folder),
            false => state.begin_with_runs(),
        }
    }
    listening.serve(&mut console, "/", soundstage_server::gui::router(state))?;
    Ok(Exit::Done)
}

/// Whether it is a run folder, or a folder of them.
fn holds_runs(path: &Path) -> bool {
    let mut inside = path.read_dir().into_iter().flatten().flatten();
    is_run_folder(path)
        || path.is_dir() && path.ends_with(RUNS)
        || inside.any(|it| is_run_folder(&it.path()))
}
