//! All that the page works on: the registry, the open episodes and the folders of runs.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use soundstage_api::wire::group;
use soundstage_episode::driver::Agent;
use soundstage_formats::digest;
use soundstage_scenarios::registry::Registry;
use soundstage_worker::{Input, Locator};
use tempfile::TempDir;

use crate::gui::protocol::{Cue, Look, Mode, Opening, Way};
use crate::gui::runs::RunFolders;
use crate::gui::session::{Label, Order, Plan, Session};
use crate::gui::{Host, Player};

/// The least recently used episode beyond these is closed.
const MOST_EPISODES: usize = 100;
/// Others lose their workers while they are idle, and are played again when they are looked at.
const MOST_WORKERS: usize = 6;

pub struct Studio {
    host: Box<dyn Host>,
    /// Whoever the command line named.
    pub(crate) usual_player: Player,
    /// The page that the bare address leads to, and its parameters.
    pub(crate) home: Value,
    pub(crate) run_folders: RunFolders,
    registry: Mutex<Arc<Registry>>,
    /// Scenario files that the command line named or the page sent, by name.
    files: Mutex<Vec<(String, PathBuf)>>,
    uploads: TempDir,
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

impl Studio {
    /// `runs` are run folders, or folders that hold them.
    pub fn new(
        host: Box<dyn Host>,
        registry: Registry,
        usual_player: Player,
        runs: Vec<PathBuf>,
    ) -> Result<Self> {
        Ok(Self {
            host,
            usual_player,
            home: json!(["library", {}]),
            run_folders: RunFolders::new(runs),
            registry: Arc::new(registry).into(),
            files: Mutex::default(),
            uploads: TempDir::new().context("cannot make a folder for uploads")?,
            sessions: Mutex::default(),
            count: AtomicU64::default(),
        })
    }

    pub fn begin_with_episode(&mut self, name: &str, scenario: Locator) -> Result<()> {
        self.home = json!(["episode", {"id": self.open(name, scenario)?}]);
        Ok(())
    }

    pub fn begin_with_run(&mut self, folder: &str) {
        self.home = json!(["run", {"folder": folder}]);
    }

    /// Opens a scenario, paused, or shows a trace. Returns the episode's id.
    fn open(&self, name: &str, scenario: Locator) -> Result<String> {
        if let Locator::File(path) = scenario {
            let document = soundstage_scenarios::are::read_alone(&path)?;
            if !document.completed_events.is_empty() {
                return self.review(name, &path, None);
            }
            let mut files = self.files.lock();
            files.retain(|(earlier, _)| earlier != name);
            files.push((name.into(), path));
        }
        let player = self.usual_player.clone();
        self.start(NewEpisode { scenario: name.into(), player, ..NewEpisode::default() })
    }

    pub(crate) fn upload(&self, name: &str, bytes: &[u8]) -> Result<String> {
        soundstage_scenarios::are::decode(bytes).with_context(|| name.to_owned())?;
        let path = self.uploads.path().join(digest(bytes));
        soundstage_formats::files::write_atomically(&path, bytes)?;
        self.open(name, Locator::File(path))
    }

    pub(crate) fn registry(&self) -> Arc<Registry> {
        self.registry.lock().clone()
    }

    /// Open episodes keep the packs that they began with.
    pub(crate) fn rescan(&self) -> Result<()> {
        let registry = self.host.scan()?;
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
    fn locate(&self, name: &str) -> Result<Locator> {
        if let Some((_, path)) = self.files.lock().iter().find(|(known, _)| known == name) {
            return Ok(Locator::File(path.clone()));
        }
        let registry = self.registry();
        let provider = &registry.find(group::SCENARIO, name)?.provider;
        Ok(Locator::of(name, provider.scenario_file()))
    }

    pub(crate) fn start(&self, new: NewEpisode) -> Result<String> {
        let mut plan = self.plan(&new.scenario, self.locate(&new.scenario)?, new.player)?;
        let task = &mut plan.opening.task;
        (task.seed, task.settings.debug) = (new.seed.or(task.seed), new.open);
        task.config = new.config.or(task.config.take());
        (plan.cues, plan.is_running) = (vec![seat(&plan)], new.playing);
        self.add(plan).map(|session| session.label.id.clone())
    }

    pub(crate) fn review(&self, name: &str, trace: &Path, run: Option<String>) -> Result<String> {
        let mut plan = self.plan(name, Locator::File(trace.into()), Player::default())?;
        let simulation = soundstage_scenarios::are::read_alone(trace)?.metadata.simulation;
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
        let mut link = from.link();
        let Opening { task: old, mode } = link.opening.clone();
        let mut plan = self.plan(&old.name, old.scenario.clone(), player)?;
        let (was_oracle, is_oracle) =
            (old.casting.agent == Agent::Oracle, plan.opening.task.casting.agent == Agent::Oracle);
        let by_calls = mode == Mode::Review || was_oracle != is_oracle;
        ensure!(!(by_calls && is_oracle) || step == 0, "the oracle can play only from the start");
        let way: Way = serde_json::from_str(link.look(Look::Way { step, by_calls })?.get())?;

        plan.cues = match way.retrace {
            _ if step == 0 => Vec::new(),
            Some(retrace) => vec![retrace],
            None => link.cues.iter().take(way.cues).cloned().collect(),
        };
        plan.pool = link.pool.clone();
        drop(link);
        for cue in &mut plan.cues {
            // One provider's own form of a reply means nothing to another.
            if let (true, Cue::Answer(Ok(Input::Think(thought)))) = (is_elsewhere, cue) {
                thought.value.raw = Value::Null;
            }
        }
        let seated = plan.cues.iter().rev().find_map(|cue| match cue {
            Cue::Seat(casting) => Some(casting.as_ref().map(|casting| &casting.agent)),
            _ => None,
        });
        let task = &mut plan.opening.task;
        let wanted = plan.label.player.agent.as_ref().map(|_| &task.casting.agent);
        // A program cannot be wound back, so it starts anew.
        let stays = seated == Some(wanted) && !matches!(wanted, Some(Agent::Program(_)));
        (task.seed, task.config) = (old.seed, old.config);
        task.settings.debug = old.settings.debug || way.is_end;
        plan.cues.extend((!stays).then(|| seat(&plan)));
        plan.opening.mode = if mode == Mode::Play { mode } else { Mode::Revisit };
        (plan.label.parent, plan.is_running, plan.speed) =
            (Some((from.label.id.clone(), step)), playing, from.speed());

        let session = self.add(plan)?;
        then.into_iter().try_for_each(|order| session.order(order))?;
        Ok(session.label.id.clone())
    }

    fn plan(&self, name: &str, scenario: Locator, player: Player) -> Result<Plan> {
        let registry = self.registry();
        let task = self.host.task(&registry, name, scenario, &player)?;
        // An address from before a restart must not lead to another episode.
        let unique =
            format!("{:?} {}", SystemTime::now(), self.count.fetch_add(1, Ordering::Relaxed));
        let id = digest(unique)[..8].to_owned();
        Ok(Plan {
            services: self.host.services(&player)?,
            label: Label {
                id,
                name: name.into(),
                player,
                mode: Mode::Play,
                open: false,
                parent: None,
                run: None,
            },
            pool: self.host.pool(&registry)?.into(),
            opening: Opening { task, mode: Mode::Play },
            cues: Vec::new(),
            speed: Some(10.0),
            is_running: false,
        })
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

fn seat(plan: &Plan) -> Cue {
    Cue::Seat(plan.label.player.agent.as_ref().map(|_| plan.opening.task.casting.clone().into()))
}
