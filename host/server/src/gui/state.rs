//! All that the page works on: the registry, the open episodes and the folders of runs.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use soundstage_api::wire::ComponentSpec;
use soundstage_episode::{Agent, Input, Limits};
use soundstage_formats::digest;
use soundstage_models::Prices;
use soundstage_scenarios::registry::Registry;
use soundstage_scenarios::{ScenarioFile, ScenarioSource};
use soundstage_worker::options::RunOptions;
use soundstage_worker::{Pool, Services, Task};

use crate::gui::protocol::{BranchPoint, Command, Look, Mode, Opening, PlayerChange};
use crate::gui::runs::RunFolders;
use crate::gui::session::{Label, Order, Plan, Session};
use crate::gui::{Packs, Player};

/// The least recently used episode beyond these is closed.
const MOST_EPISODES: usize = 100;
/// Others lose their workers while they are idle, and are played again when they are looked at.
const MOST_WORKERS: usize = 6;

pub struct AppState {
    packs: Packs,
    options: RunOptions,
    /// The budget that all episodes share.
    services: Services,
    /// Whoever the command line named.
    pub(crate) usual_player: Player,
    /// The page that the bare address leads to, and its parameters.
    pub(crate) home: Value,
    pub(crate) run_folders: RunFolders,
    registry: Mutex<Arc<Registry>>,
    /// Scenario files that the command line named or the page sent, by name.
    files: Mutex<Vec<(String, ScenarioSource)>>,
    sessions: Mutex<Vec<Arc<Session>>>,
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Branch {
    step: usize,
    player: Player,
    #[serde(default)]
    playing: bool,
    /// The first thing that is done differently.
    then: Option<Order>,
}

impl AppState {
    /// `runs` are run folders, or folders that hold them.
    pub fn new(
        packs: Packs,
        registry: Registry,
        options: RunOptions,
        prices: Prices,
        runs: Vec<PathBuf>,
    ) -> Result<Self> {
        let (agent, model) = (options.agent(), &options.agent.model);
        Ok(Self {
            packs,
            usual_player: Player {
                agent: options.agent.is_named().then(|| agent.name().into()),
                model: model.name.clone(),
                provider: model.provider.clone(),
            },
            // A key that is missing is told of now, and not at the first episode.
            services: options.services(prices)?,
            options,
            home: json!(["library", {}]),
            run_folders: RunFolders::new(runs),
            registry: Arc::new(registry).into(),
            files: Mutex::default(),
            sessions: Mutex::default(),
            count: AtomicU64::default(),
        })
    }

    pub fn begin_with_episode(&mut self, name: &str, scenario: ScenarioSource) -> Result<()> {
        self.home = json!(["episode", {"id": self.open(name, scenario)?}]);
        Ok(())
    }

    pub fn begin_with_run(&mut self, folder: &str) {
        self.home = json!(["run", {"folder": folder}]);
    }

    /// Opens a scenario, paused, or shows a trace. Returns the episode's id.
    fn open(&self, name: &str, scenario: ScenarioSource) -> Result<String> {
        if let Some(file) = scenario.file()
            && !file.document_alone()?.completed_events.is_empty()
        {
            return self.review(name, file.clone(), None);
        } else if !matches!(scenario, ScenarioSource::Pack(_)) {
            let mut files = self.files.lock();
            files.retain(|(earlier, _)| earlier != name);
            files.push((name.into(), scenario));
        }
        let player = self.usual_player.clone();
        self.start(NewEpisode { scenario: name.into(), player, ..NewEpisode::default() })
    }

    pub(crate) fn upload(&self, name: &str, bytes: &[u8]) -> Result<String> {
        self.open(name, ScenarioSource::File(ScenarioFile::sent(name, bytes.into())))
    }

    pub(crate) fn registry(&self) -> Arc<Registry> {
        self.registry.lock().clone()
    }

    /// Open episodes keep the packs that they began with.
    pub(crate) fn rescan(&self) -> Result<()> {
        let Packs { folders, built_in, launcher, .. } = &self.packs;
        let registry = Registry::scan(folders, built_in, launcher.scanner(true)?)?;
        *self.registry.lock() = registry.into();
        Ok(())
    }

    pub(crate) fn file_names(&self) -> Vec<String> {
        self.files.lock().iter().map(|(name, _)| name.clone()).collect()
    }

    pub(crate) fn sessions(&self) -> Vec<Arc<Session>> {
        self.sessions.lock().clone()
    }

    pub(crate) fn session(&self, id: &str) -> Option<Arc<Session>> {
        let session = self.sessions().into_iter().find(|session| session.label.id == id)?;
        session.last_used.store(self.count.fetch_add(1, Ordering::Relaxed), Ordering::Relaxed);
        self.by_last_use().iter().skip(MOST_WORKERS).for_each(|idle| idle.rest());
        Some(session)
    }

    pub(crate) fn close(&self, id: &str) {
        self.sessions.lock().retain(|session| session.label.id != id);
    }

    /// The page names scenarios, and never paths.
    fn locate(&self, name: &str) -> Result<ScenarioSource> {
        let opened = self.files.lock().iter().find(|(known, _)| known == name).cloned();
        let registry = self.registry();
        // What was opened is read again, so that an author sees each edit in the next episode.
        match opened {
            Some((_, ScenarioSource::File(file))) => {
                return file.read_again().map(ScenarioSource::File);
            }
            Some(_) => {}
            None => drop(registry.find(soundstage_api::wire::group::SCENARIO, name)?),
        }
        ScenarioSource::resolve(&registry, name)
    }

    pub(crate) fn start(&self, new: NewEpisode) -> Result<String> {
        let mut plan = self.plan(&new.scenario, self.locate(&new.scenario)?, new.player)?;
        let task = &mut plan.opening.task;
        task.build.reseed(new.seed);
        (task.build.config, task.settings.debug) =
            (new.config.or(task.build.config.take()), new.open);
        (plan.commands, plan.is_running) = (vec![set_player(&plan)], new.playing);
        self.add(plan).map(|session| session.label.id.clone())
    }

    pub(crate) fn review(
        &self,
        name: &str,
        trace: ScenarioFile,
        run: Option<String>,
    ) -> Result<String> {
        let simulation = trace.document_alone()?.metadata.simulation;
        let mut plan = self.plan(name, ScenarioSource::File(trace), Player::default())?;
        let text = |key| simulation.get(key).and_then(Value::as_str).map(String::from);
        let agent = text("agent_id").or(Some("unknown".into()));
        plan.label = Label {
            player: Player { agent, model: text("model_id"), provider: None },
            run,
            ..plan.label
        };
        plan.opening.mode = Mode::Review;
        self.add(plan).map(|session| session.label.id.clone())
    }

    /// The same agent keeps its conversation, and so does another model in its place. Anyone else takes
    /// over, and is told what has been done.
    pub(crate) fn branch(
        &self,
        from: &Session,
        Branch { step, player, playing, then }: Branch,
    ) -> Result<String> {
        then.iter().try_for_each(|order| order.check(&player))?;
        let is_elsewhere = player.provider != from.label.player.provider;
        let mut remote = from.remote();
        let Opening { task: old, mode } = remote.opening.clone();
        let mut plan = self.plan(&old.name, old.source.clone(), player)?;
        let (was_oracle, is_oracle) =
            (old.agent == Agent::Oracle, plan.opening.task.agent == Agent::Oracle);
        let by_calls = mode == Mode::Review || was_oracle != is_oracle;
        ensure!(!(by_calls && is_oracle) || step == 0, "the oracle can play only from the start");
        let point: BranchPoint =
            serde_json::from_str(remote.look(Look::BranchPoint { step, by_calls })?.text())?;

        plan.commands = match point.retrace {
            _ if step == 0 => Vec::new(),
            Some(retrace) => vec![retrace],
            None => remote.commands().take(point.commands).collect(),
        };
        plan.pool = remote.pool.clone();
        drop(remote);
        for command in &mut plan.commands {
            // One provider's own form of a reply means nothing to another.
            if let (true, Command::Answer(Ok(Input::Think(thought)))) = (is_elsewhere, command) {
                thought.value.raw = Value::Null;
            }
        }
        let last_player = plan.commands.iter().rev().find_map(|command| match command {
            Command::SetPlayer(change) => Some((!change.is_person).then_some(&change.agent)),
            _ => None,
        });
        let task = &mut plan.opening.task;
        let wanted = plan.label.player.agent.as_ref().map(|_| &task.agent);
        // A program cannot be wound back, so it starts anew.
        let stays = last_player == Some(wanted) && !matches!(wanted, Some(Agent::Program(_)));
        task.build = old.build;
        task.settings.debug = old.settings.debug || point.is_end;
        plan.commands.extend((!stays).then(|| set_player(&plan)));
        plan.opening.mode = if mode == Mode::Play { mode } else { Mode::Revisit };
        (plan.label.parent, plan.is_running, plan.speed) =
            (Some((from.label.id.clone(), step)), playing, from.speed());

        let session = self.add(plan)?;
        then.into_iter().try_for_each(|order| session.order(order))?;
        Ok(session.label.id.clone())
    }

    fn plan(&self, name: &str, scenario: ScenarioSource, player: Player) -> Result<Plan> {
        let registry = self.registry();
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
            },
            pool: Pool::new(&self.packs.launcher, registry.pinned(), 1, self.packs.limits)?,
            opening: Opening { task, mode: Mode::Play },
            commands: Vec::new(),
            speed: Some(10.0),
            is_running: false,
        })
    }

    /// The command line's options, as they would be had they named this player.
    fn options_for(&self, Player { agent, model, provider }: &Player) -> RunOptions {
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

    fn add(&self, mut plan: Plan) -> Result<Arc<Session>> {
        (plan.label.mode, plan.label.open) = (plan.opening.mode, plan.opening.task.settings.debug);
        let session = Arc::new(Session::start(plan)?);
        self.sessions.lock().push(session.clone());
        self.session(&session.label.id);
        self.by_last_use().iter().skip(MOST_EPISODES).for_each(|old| self.close(&old.label.id));
        Ok(session)
    }

    fn by_last_use(&self) -> Vec<Arc<Session>> {
        let mut sessions = self.sessions();
        sessions.sort_by_cached_key(|session| std::cmp::Reverse(session.used()));
        sessions
    }
}

fn set_player(plan: &Plan) -> Command {
    let Task { agent, system_prompt, rules, .. } = plan.opening.task.clone();
    Command::SetPlayer(
        PlayerChange { agent, is_person: plan.label.player.agent.is_none(), system_prompt, rules }
            .into(),
    )
}
