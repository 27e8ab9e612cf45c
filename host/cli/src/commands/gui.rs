//! `gui`

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;
use soundstage_api::Pack;
use soundstage_api::wire::ComponentSpec;
use soundstage_episode::driver::Agent;
use soundstage_models::Prices;
use soundstage_runs::store::is_run_folder;
use soundstage_scenarios::registry::Registry;
use soundstage_server::gui::{Host, Player, Studio};
use soundstage_worker::{Locator, Pool, Services, Task};

use crate::args::{Acting, Global, Gui, Playing};
use crate::session::{self, Session, files_folder};
use crate::{Exit, workers};

pub fn gui(
    session: Session,
    global: &Global,
    built_in: &'static [Pack],
    args: Gui,
) -> Result<Exit> {
    let Gui { scenario, mut runs, playing, acting, listening } = args;
    let casting = acting.casting(&session.registry, "default")?;
    // A key that is missing is told of now, and not at the first episode.
    acting.services(&playing, Prices::default())?;
    let is_named = casting.agent != Agent::Noop || acting.agent.is_some();
    let usual = Player {
        agent: is_named.then(|| casting.agent.name().into()),
        model: acting.model.name.clone(),
        provider: acting.model.provider.clone(),
    };

    let (run, scenario): (Vec<_>, Vec<_>) =
        scenario.into_iter().partition(|name| is_run_folder(Path::new(name)));
    runs.extend(run.iter().map(PathBuf::from));
    let first =
        scenario.first().map(|name| session.locate(name).map(|found| (name, found))).transpose()?;
    let Session { mut console, registry } = session;
    let flags = Flags {
        files: files_folder(playing.building.files.as_deref(), &[])?,
        built_in: if global.no_builtin { &[] } else { built_in },
        usual_agent: usual.agent.clone(),
        global: global.clone(),
        playing,
        acting,
    };
    let mut studio = Studio::new(Box::new(flags), registry, usual, runs)?;
    if let Some((name, scenario)) = first {
        studio.begin_with_episode(name, scenario)?;
    } else if let Some(folder) = run.first() {
        studio.begin_with_run(folder);
    }
    listening.serve(&mut console, "/", soundstage_server::gui::router(studio), |_| {})?;
    Ok(Exit::Done)
}

struct Flags {
    global: Global,
    built_in: &'static [Pack],
    playing: Playing,
    acting: Acting,
    usual_agent: Option<String>,
    files: Option<PathBuf>,
}

impl Flags {
    /// The agent's flags, as they would be had they named this player.
    fn acting(&self, Player { agent, model, provider }: &Player) -> Acting {
        let mut acting = self.acting.clone();
        if *agent != self.usual_agent {
            let id = agent.as_deref().unwrap_or(Agent::Noop.name()).into();
            (acting.oracle, acting.agent_cmd) = (false, None);
            acting.agent = Some(ComponentSpec { id, config: json!({}) });
        }
        // One provider's key never goes to the server that was named for another.
        if *provider != acting.model.provider {
            (acting.model.endpoint, acting.model.headers) = (None, Vec::new());
        }
        (acting.model.name, acting.model.provider) = (model.clone(), provider.clone());
        acting
    }
}

impl Host for Flags {
    fn scan(&self) -> Result<Registry> {
        Registry::scan(&self.global.plugin_folders(), self.built_in, session::scanner(true)?)
    }

    fn pool(&self, registry: &Registry) -> Result<Pool> {
        workers::pool(&self.global, registry, 1, &self.playing.patience, &self.acting.memory)
    }

    fn task(
        &self,
        registry: &Registry,
        name: &str,
        scenario: Locator,
        player: &Player,
    ) -> Result<Task> {
        let acting = self.acting(player);
        let mut casting = acting.casting(registry, "default")?;
        casting.noise = acting.noise.then(|| self.playing.building.seed.unwrap_or(0));
        Ok(Task {
            files: self.files.clone(),
            ..acting.task(&self.playing, casting, name, scenario)
        })
    }

    fn services(&self, player: &Player) -> Result<Services> {
        self.acting(player).services(&self.playing, Prices::default())
    }
}
