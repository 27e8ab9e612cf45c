//! `gui`

use std::path::{Path, PathBuf};

use anyhow::Result;
use soundstage_api::Pack;
use soundstage_runs::store::is_run_folder;
use soundstage_scenarios::ScenarioSource;
use soundstage_scenarios::registry::Registry;
use soundstage_server::gui::{AppState, Packs};
use soundstage_worker::{Pool, WorkerLimits};

use crate::args::{Global, Gui};
use crate::session::{self, Session};
use crate::{Exit, workers};

pub fn gui(
    Session { mut console, registry }: Session,
    global: &Global,
    built_in: &'static [Pack],
    Gui { scenario, mut runs, mut options, limits, cost, listening }: Gui,
) -> Result<Exit> {
    options.prepare(&registry, scenario.as_slice())?;
    let (run, scenario): (Vec<_>, Vec<_>) =
        scenario.into_iter().partition(|name| is_run_folder(Path::new(name)));
    runs.extend(run.iter().map(PathBuf::from));
    let first =
        scenario.first().map(|name| ScenarioSource::resolve(&registry, name)).transpose()?;
    let built_in = if global.no_builtin { &[] } else { built_in };
    let packs = Folders { global: global.clone(), built_in, limits: limits.of_workers() };
    let prices = cost.prices(options.episode.judge.judge_model.is_some())?;
    let mut app_state = AppState::new(Box::new(packs), registry, options, prices, runs)?;
    if let Some(source) = first {
        app_state.begin_with_episode(&scenario[0], source)?;
    } else if let Some(folder) = run.first() {
        app_state.begin_with_run(folder);
    }
    listening.serve(&mut console, "/", soundstage_server::gui::router(app_state), |_| {})?;
    Ok(Exit::Done)
}

struct Folders {
    global: Global,
    built_in: &'static [Pack],
    limits: WorkerLimits,
}

impl Packs for Folders {
    fn scan(&self) -> Result<Registry> {
        Registry::scan(&self.global.plugin_folders(), self.built_in, session::scanner(true)?)
    }

    fn pool(&self, registry: &Registry) -> Result<Pool> {
        workers::pool(&self.global, registry, 1, self.limits)
    }
}
