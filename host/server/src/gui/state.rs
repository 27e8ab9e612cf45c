//! All that the page works on: the library, the open episodes and the folders of runs.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use soundstage_api::wire::ComponentSpec;
use soundstage_engine::Json;
use soundstage_episode::Limits;
use soundstage_formats::digest;
use soundstage_models::Prices;
use soundstage_runs::SharedRun;
use soundstage_runs::store::kind;
use soundstage_scenarios::registry::Registry;
use soundstage_scenarios::suite::SuitePath;
use soundstage_scenarios::{ScenarioFile, ScenarioSource};
use soundstage_worker::Services;
use soundstage_worker::options::RunOptions;

use crate::gui::library::Library;
use crate::gui::protocol::{Look, Mode, Opening};
use crate::gui::runs::RunFolders;
use crate::gui::session::{Keeper, Label, Plan, RemotePlay, Session};
use crate::gui::{Packs, Player};

/// The least recently used episode beyond these is left to its run folder.
const MOST_EPISODES: usize = 100;
/// Others lose their workers while they are idle, and are played again when they are looked at.
const MOST_WORKERS: usize = 6;

pub struct AppState {
    pub(crate) library: Library,
    options: RunOptions,
    /// The budget that all episodes share.
    services: Services,
    /// Whoever the command line named.
    pub(crate) usual_player: Player,
    /// The page that the bare address leads to, and its parameters.
    pub(crate) home: Value,
    pub(crate) run_folders: RunFolders,
    /// Where the episodes that are played here are kept.
    pub(crate) out: SharedRun,
    sessions: Mutex<Vec<Arc<Session>>>,
    /// Held while a kept episode is opened, which several requests may want at once.
    reopening: Mutex<()>,
    count: AtomicU64,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct NewEpisode {
    scenario: String,
    player: Player,
    seed: Option<u64>,
    config: Option<Value>,
    open: bool,
    playing: bool,
}

impl AppState {
    /// `runs` are run folders, or folders that hold them. `out` is made when it is first needed.
    pub fn new(
        packs: Packs,
        registry: Registry,
        options: RunOptions,
        prices: Prices,
        mut runs: Vec<PathBuf>,
        out: PathBuf,
    ) -> Result<Self> {
        let (agent, model) = (options.agent(), &options.agent.model);
        if !runs.iter().any(|root| out.starts_with(root)) {
            runs.push(out.clone());
        }
        Ok(Self {
            library: Library::new(packs, registry, options.episode.world.files.clone()),
            usual_player: Player {
                agent: options.agent.is_named().then(|| agent.name().into()),
                model: model.name.clone(),
                provider: model.provider.clone(),
                plays_user: false,
            },
            // A key that is missing is told of now, and not at the first episode.
            services: options.services(prices)?,
            out: SharedRun::at(out, kind::PAGE, options.episode.judge.settings())?,
            options,
            home: json!(["library", {}]),
            run_folders: RunFolders::new(runs),
            sessions: Mutex::default(),
            reopening: Mutex::default(),
            count: AtomicU64::default(),
        })
    }

    /// With a scenario, paused; with a trace; or with the tasks of a suite.
    pub fn begin_with_scenario(&mut self, name: &str) -> Result<()> {
        let registry = self.library.registry();
        let id = match SuitePath::find(&registry, name, Path::new(""))? {
            Some(suite) => match &self.library.open_suite(name, suite)?[..] {
                [only] => self.start_paused(only)?,
                several => {
                    let suite = several.first().and_then(|id| id.split('#').next());
                    self.home = json!(["library", {"suite": suite}]);
                    return Ok(());
                }
            },
            None => match ScenarioSource::resolve(&registry, name)? {
                ScenarioSource::File(file) => self.open(name, file)?,
                _ => self.start_paused(name)?,
            },
        };
        self.home = json!(["episode", {"id": id}]);
        Ok(())
    }

    pub fn begin_with_run(&mut self, folder: &str) {
        self.home = json!(["run", {"folder": folder}]);
    }

    /// Opens a scenario, paused, or shows a trace. Returns the episode's id.
    fn open(&self, name: &str, file: ScenarioFile) -> Result<String> {
        let document = file.document_alone()?;
        let has_run = document.soundstage.is_some_and(|ours| ours.run.is_some());
        if has_run || !document.completed_events.is_empty() {
            return self.review(name, file, None);
        } else if self.library.registry().get(name).is_none() {
            self.library.open_file(name, file)?;
        }
        self.start_paused(name)
    }

    pub(crate) fn upload(&self, name: &str, bytes: &[u8]) -> Result<String> {
        self.open(name, ScenarioFile::sent(name, bytes.into()))
    }

    pub(crate) fn sessions(&self) -> Vec<Arc<Session>> {
        self.sessions.lock().clone()
    }

    /// One that is only in the run folder is opened again.
    pub(crate) fn session(&self, id: &str) -> Result<Option<Arc<Session>>> {
        if let Some(session) = self.open_session(id) {
            return Ok(Some(session));
        }
        let _alone = self.reopening.lock();
        match self.open_session(id) {
            None => self.plan_of_kept(id)?.map(|plan| self.add(plan)).transpose(),
            opened => Ok(opened),
        }
    }

    fn open_session(&self, id: &str) -> Option<Arc<Session>> {
        let session = self.sessions().into_iter().find(|session| session.label.id == id)?;
        session.last_used.store(self.count.fetch_add(1, Ordering::Relaxed), Ordering::Relaxed);
        self.by_last_use().iter().skip(MOST_WORKERS).for_each(|idle| idle.rest());
        Some(session)
    }

    /// An episode that is unfinished is given up. A finished one stays in the run folder.
    pub(crate) fn close(&self, id: &str) -> Result<()> {
        let closed = self.sessions.lock().extract_if(.., |session| session.label.id == id).next();
        match closed {
            Some(session) => session.discard(),
            None if self.out.is_open(id) => self.out.close_episode(id, self.out.open_episode(id)?),
            None => Ok(()),
        }
    }

    fn start_paused(&self, scenario: &str) -> Result<String> {
        let player = self.usual_player.clone();
        self.start(NewEpisode { scenario: scenario.into(), player, ..NewEpisode::default() })
    }

    pub(crate) fn start(&self, new: NewEpisode) -> Result<String> {
        self.add(self.plan_of_new(new)?).map(|session| session.label.id.clone())
    }

    /// The same scenario from the start, as its file is now: with the next seed, or the one that it had.
    pub(crate) fn start_again(&self, from: &Session, is_reseeded: bool) -> Result<String> {
        let Label { name, player, mode, open, parent, .. } = from.label.clone();
        ensure!(mode == Mode::Play, "it is from a trace; branch from its first step");
        let build = from.remote().opening.task.build.clone();
        let next_seed =
            || Some(from.about.value()["seed"].as_str()?.parse::<u64>().ok()?.wrapping_add(1));
        self.start(NewEpisode {
            scenario: name,
            player,
            seed: if is_reseeded { next_seed() } else { build.seed },
            config: build.config,
            open: open && parent.is_none(),
            playing: false,
        })
    }

    /// What an episode would be about, with none begun.
    pub(crate) fn preview(&self, new: NewEpisode) -> Result<Json> {
        let Plan { pool, opening, .. } = self.plan_of_new(new)?;
        RemotePlay::open(pool, opening)?.0.look(Look::About)
    }

    fn plan_of_new(&self, new: NewEpisode) -> Result<Plan> {
        let scan = self.library.current()?;
        let (source, file) = (scan.locate(&new.scenario)?, scan.file_of(&new.scenario));
        drop(scan);
        let mut plan = self.plan(&new.scenario, source, new.player)?;
        let task = &mut plan.opening.task;
        task.build.reseed(new.seed);
        (task.build.config, task.settings.debug) =
            (new.config.or(task.build.config.take()), new.open);
        (plan.commands, plan.is_running) = (vec![plan.set_player()], new.playing);
        plan.label.file = file;
        Ok(plan)
    }

    pub(crate) fn review(
        &self,
        name: &str,
        trace: ScenarioFile,
        run: Option<String>,
    ) -> Result<String> {
        self.add(self.plan_of_trace(name, &trace, run)?).map(|session| session.label.id.clone())
    }

    pub(super) fn plan_of_trace(
        &self,
        name: &str,
        trace: &ScenarioFile,
        run: Option<String>,
    ) -> Result<Plan> {
        // Its run folder may be gone by the time that its worker is started again.
        let trace = trace.with_world(|| self.run_folders.folders())?;
        let simulation = trace.document_alone()?.metadata.simulation;
        let mut plan = self.plan(name, ScenarioSource::File(trace), Player::default())?;
        let text = |key| simulation.get(key).and_then(Value::as_str).map(String::from);
        let agent = text("agent_id").or(Some("unknown".into()));
        plan.label.player = Player { agent, model: text("model_id"), ..Player::default() };
        (plan.label.run, plan.opening.mode) = (run, Mode::Review);
        Ok(plan)
    }

    pub(super) fn plan(
        &self,
        name: &str,
        scenario: ScenarioSource,
        player: Player,
    ) -> Result<Plan> {
        let registry = self.library.registry();
        let options = self.options_for(&player);
        options.check(&registry)?;
        let task = options.task(name, scenario);
        // An address from before a restart must not lead to another episode.
        let unique =
            format!("{:?} {}", SystemTime::now(), self.count.fetch_add(1, Ordering::Relaxed));
        let id = digest(unique)[..8].to_owned();
        Ok(Plan {
            services: self.services.with_models(options.models())?,
            label: Label {
                id,
                name: name.into(),
                player,
                mode: Mode::Play,
                open: false,
                parent: None,
                run: None,
                file: None,
            },
            pool: self.library.pool(&registry)?,
            opening: Opening { task, mode: Mode::Play },
            commands: Vec::new(),
            first_order: None,
            keeper: Keeper::new(self.out.clone()),
            speed: Some(10.0),
            is_running: false,
        })
    }

    /// The command line's options, as they would be had they named this player.
    fn options_for(&self, Player { agent, model, provider, .. }: &Player) -> RunOptions {
        let mut options = self.options.clone();
        let who = &mut options.agent;
        if *agent != self.usual_player.agent {
            (who.oracle, who.agent_cmd) = (false, None);
            who.agent = agent.clone().map(|id| ComponentSpec { id, config: json!({}) });
        }
        // One provider's key never goes to the server that was named for another.
        if *provider != who.model.provider {
            (who.model.endpoint, who.model.headers) = (None, Vec::new());
        }
        (who.model.name, who.model.provider) = (model.clone(), provider.clone());
        if agent.is_none() {
            // A person is not timed, but their experts may think with the command line's model.
            let person = RunOptions::of_client("person", &options.episode, Limits::ENDLESS);
            let model = if model.is_some() {
                options.agent.model
            } else {
                self.options.agent.model.clone()
            };
            options = person;
            options.agent.model = model;
        }
        options
    }

    pub(super) fn add(&self, mut plan: Plan) -> Result<Arc<Session>> {
        (plan.label.mode, plan.label.open) = (plan.opening.mode, plan.opening.task.settings.debug);
        let session = Arc::new(Session::start(plan)?);
        self.sessions.lock().push(session.clone());
        self.open_session(&session.label.id);
        for old in self.by_last_use().iter().skip(MOST_EPISODES) {
            self.sessions.lock().retain(|session| !Arc::ptr_eq(session, old));
        }
        Ok(session)
    }

    fn by_last_use(&self) -> Vec<Arc<Session>> {
        let mut sessions = self.sessions();
        sessions.sort_by_cached_key(|session| std::cmp::Reverse(session.used()));
        sessions
    }
}
