//! One episode as the server holds it.

mod clock;
mod controller;
mod keeper;
mod remote;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::thread;

use anyhow::{Result, ensure};
use parking_lot::{Mutex, MutexGuard};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use soundstage_api::wire::{Caller, Object};
use soundstage_engine::Json;
use soundstage_episode::{Agent, Outcome, too_deep};
use soundstage_worker::{LiveInputs, Pool, Services, Task};

use self::clock::Clock;
use self::controller::{Controller, Event};
pub use self::keeper::{Heading, Keeper};
pub use self::remote::RemotePlay;
use crate::gui::Player;
use crate::gui::library::SourceFile;
use crate::gui::protocol::{Command, Look, Mode, Opening, PlayerChange};

/// What the person at the page does.
#[derive(Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Order {
    Play,
    Pause,
    Speed {
        speed: Option<f64>,
    },
    Step,
    Call {
        caller: Caller,
        tool: String,
        args: Object,
    },
    /// With no seconds, until the next notification.
    Wait {
        seconds: Option<f64>,
    },
    Finish,
}

impl Order {
    pub fn check(&self, player: &Player) -> Result<()> {
        let is_person = player.agent.is_none();
        match self {
            Self::Speed { speed } => {
                ensure!(speed.is_none_or(|it| it > 0.0), "the speed must be above 0")
            }
            Self::Call { caller, args, .. } => {
                // The agent's calls are checked by the rules of play.
                if let Some(why) =
                    too_deep(Json::of(args).text()).filter(|_| *caller != Caller::Agent)
                {
                    anyhow::bail!(why);
                }
                ensure!(
                    [Caller::Agent, Caller::User, Caller::Env].contains(caller),
                    "call as `agent`, `user` or `env`"
                );
                ensure!(
                    is_person || *caller != Caller::Agent,
                    "an agent is playing; branch to take its place"
                );
            }
            Self::Wait { seconds } => {
                ensure!(is_person, "an agent is playing; branch to take its place");
                crate::wait(*seconds)?;
            }
            Self::Play | Self::Pause | Self::Step | Self::Finish => {}
        }
        Ok(())
    }
}

/// All that it takes to start an episode.
pub struct Plan {
    pub label: Label,
    pub pool: Pool,
    pub opening: Opening,
    pub services: Services,
    /// Given before anyone is asked.
    pub commands: Vec<Command>,
    /// Carried out after those, before anything else can happen.
    pub first_order: Option<Order>,
    pub keeper: Keeper,
    pub speed: Option<f64>,
    pub is_running: bool,
}

impl Plan {
    pub fn set_player(&self) -> Command {
        let Task { agent, system_prompt, rules, .. } = self.opening.task.clone();
        let is_person = self.label.player.agent.is_none();
        Command::SetPlayer(PlayerChange { agent, is_person, system_prompt, rules }.into())
    }

    /// Whether its commands leave the agent's part with its own player. A program cannot be wound back,
    /// so it starts anew.
    pub fn has_its_player(&self) -> bool {
        let last_player = self.commands.iter().rev().find_map(|command| match command {
            Command::SetPlayer(change) => Some((!change.is_person).then_some(&change.agent)),
            _ => None,
        });
        let wanted = self.label.player.agent.as_ref().map(|_| &self.opening.task.agent);
        last_player == Some(wanted) && !matches!(wanted, Some(Agent::Program(_)))
    }
}

/// What never changes about an episode.
#[derive(Clone, Serialize, Deserialize)]
pub struct Label {
    pub id: String,
    pub name: String,
    pub player: Player,
    pub mode: Mode,
    /// It stays open after the agent's last answer.
    pub open: bool,
    /// The episode and the step that it branched from.
    pub parent: Option<(String, usize)>,
    /// The run folder that its trace is in.
    pub run: Option<String>,
    /// As it was when the episode began.
    pub file: Option<SourceFile>,
}

pub struct Session {
    pub label: Label,
    pub about: Json,
    /// When the page last asked for it, on a count that all sessions share.
    pub last_used: AtomicU64,
    shared: Arc<Shared>,
    events: Sender<Event>,
}

struct Shared {
    remote: Mutex<RemotePlay>,
    keeper: Mutex<Keeper>,
    state: Mutex<State>,
}

struct State {
    steps: Vec<Box<RawValue>>,
    clock: Clock,
    phase: Phase,
    /// Orders that have been taken, and are not yet carried out.
    queued: usize,
    outcome: Option<Box<Outcome>>,
    is_users_turn: bool,
    /// Anything has been done beyond opening it.
    is_played: bool,
    /// The person's calls that still waited for their turn when the episode ended.
    late: Vec<Order>,
    /// Why the run folder lacks it.
    unkept: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Phase {
    CatchingUp,
    Ready,
    Thinking,
    Judging,
    Over,
}

#[derive(Serialize)]
struct Status<'a> {
    #[serde(flatten)]
    label: &'a Label,
    phase: Phase,
    queued: usize,
    playing: bool,
    speed: Option<f64>,
    time: f64,
    due: Option<f64>,
    outcome: Option<&'a Outcome>,
    users_turn: bool,
    played: bool,
    late: &'a [Order],
    unkept: Option<&'a str>,
    length: usize,
    steps: &'a [Box<RawValue>],
}

impl Session {
    /// An `Err` is a scenario that cannot be built.
    pub fn start(plan: Plan) -> Result<Self> {
        let Plan { label, pool, opening, services, commands, first_order, mut keeper, .. } = plan;
        let task = opening.task.clone();
        let (mut remote, progress) = RemotePlay::open(pool, opening)?;
        let about = remote.look(Look::About)?;
        keeper.begin(&label, &task);
        let state = State {
            steps: Vec::new(),
            clock: Clock::new(plan.is_running, plan.speed),
            phase: Phase::CatchingUp,
            queued: 0,
            outcome: None,
            is_users_turn: false,
            is_played: label.parent.is_some() || keeper.is_going_on(),
            late: Vec::new(),
            unkept: None,
        };
        let (remote, keeper, state) = (remote.into(), keeper.into(), state.into());
        let (shared, (events, inbox)) = (Arc::new(Shared { remote, keeper, state }), channel());
        let inputs = LiveInputs::new(&services, &task.agent);
        let controller = Controller::new(
            shared.clone(),
            label.clone(),
            inputs,
            (events.clone(), inbox),
            commands,
        );
        let session = Self { label, about, last_used: AtomicU64::default(), shared, events };
        first_order.into_iter().try_for_each(|order| session.order(order))?;
        thread::Builder::new().spawn(move || controller.run(progress, &task))?;
        Ok(session)
    }

    /// The episode as it stands, as JSON, with its steps from `since` on.
    pub fn status(&self, since: usize) -> Result<Box<RawValue>> {
        let state = self.shared.state.lock();
        let State { steps, clock, phase, queued, outcome, .. } = &*state;
        let status = Status {
            label: &self.label,
            phase: *phase,
            queued: *queued,
            playing: clock.is_running,
            speed: clock.speed,
            time: clock.time(),
            due: clock.due,
            outcome: outcome.as_deref(),
            users_turn: state.is_users_turn,
            played: state.is_played,
            late: &state.late,
            unkept: state.unkept.as_deref(),
            length: steps.len(),
            steps: steps.get(since..).unwrap_or_default(),
        };
        Ok(serde_json::value::to_raw_value(&status)?)
    }

    /// The clock obeys at once, and so does the end. Anything else waits until a model has answered.
    pub fn order(&self, order: Order) -> Result<()> {
        order.check(&self.label.player)?;
        let State { clock, phase, queued, .. } = &mut *self.shared.state.lock();
        match order {
            Order::Play => clock.set(true, clock.speed),
            Order::Pause | Order::Step => clock.set(false, clock.speed),
            Order::Speed { speed } => clock.set(clock.is_running, speed),
            _ => ensure!(*phase != Phase::Over, "the episode is over; branch from a step to go on"),
        }
        if matches!(order, Order::Play | Order::Pause | Order::Speed { .. }) {
            let _ = self.events.send(Event::ClockSet);
        } else if *phase != Phase::Over && self.events.send(Event::Order(order)).is_ok() {
            *queued += 1;
        }
        Ok(())
    }

    /// If it is unfinished, the run folder will not have it.
    pub fn discard(&self) -> Result<()> {
        self.shared.keeper.lock().discard()
    }

    pub fn speed(&self) -> Option<f64> {
        self.shared.state.lock().clock.speed
    }

    pub fn remote(&self) -> MutexGuard<'_, RemotePlay> {
        self.shared.remote.lock()
    }

    /// Lets the worker go, unless it is at work.
    pub fn rest(&self) {
        let is_at_work = {
            let State { clock, phase, .. } = &*self.shared.state.lock();
            !matches!(phase, Phase::Ready | Phase::Over) || clock.time_left().is_some()
        };
        if let (false, Some(mut remote)) = (is_at_work, self.shared.remote.try_lock()) {
            remote.rest();
        }
    }

    pub fn used(&self) -> u64 {
        self.last_used.load(Ordering::Relaxed)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.events.send(Event::Closed);
    }
}
