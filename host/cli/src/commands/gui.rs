//! `gui`

use std::path::{Path, PathBuf};

use anyhow::Result;
use soundstage_api::Pack;
use soundstage_runs::store::is_run_folder;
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
        scenario.into_iter().partition(|name| is_run_folder(Path::new(name)));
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
        state.begin_with_run(folder);
    }
    listening.serve(&mut console, "/", soundstage_server::gui::router(state), |_| {})?;
    Ok(Exit::Done)
}
