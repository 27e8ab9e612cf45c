//! A world, and the calls that agents make in it.

mod agenda;
mod clock;
mod conversation;
mod events;
mod inspect;
mod shared;
mod unfired;
mod watch;

use std::sync::Arc;

use agenda::{Agenda, Item};
use events::Progress;
pub use inspect::Evaluator;
use serde::{Deserialize, Serialize};
pub use shared::{SavedApp, SavedWorld};
use soundstage_api::abi::ScenarioBox;
use soundstage_api::wire::{AppSource, Caller, Role, Urgency};
pub use unfired::Unfired;
pub use watch::WatchResult;
use watch::Watching;

use crate::apps::Apps;
use crate::transaction::{Changes, Effect, Transaction};
use crate::{
    AppIx, AppTable, Broke, Component, Entry, Event, EventIx, Json, Log, Notification,
    NotificationKind, Plan, Target,
};

/// Apps, a clock, pending events and a log. Cloning is the fork: it takes constant time, and the
/// copies share all that neither has changed.
#[derive(Clone)]
pub struct World {
    constants: Arc<Constants>,
    rules: WorldRules,
    apps: Apps,
    now: f64,
    agenda: Agenda,
    progress: imbl::Vector<Progress>,
    watches: imbl::OrdMap<EventIx, Watching>,
    /// How many events that precede each turn's reply have yet to happen.
    outstanding: imbl::Vector<usize>,
    /// The oracle's reply, due but waiting for the rest of its turn.
    held_reply: Option<EventIx>,
    replies: usize,
    is_conversation_over: bool,
    log: Log,
    /// False in a shared world, where asking for the log must not pass for finding it empty.
    keeps_log: bool,
    inbox: Vec<Notification>,
    missing_files: Vec<Arc<str>>,
    end: Option<End>,
}

/// What no step changes.
pub(crate) struct Constants {
    pub plan: Plan,
    pub script: Option<Script>,
}

/// The code behind a pack's conditions, validators and validation.
pub(crate) struct Script {
    pub component: Arc<Component>,
    pub code: ScenarioBox,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct WorldRules {
    pub played_by: PlayedBy,
    pub notifications: Level,
    /// Only [`World::close`] ends it: not the duration, a stop or a failed validator.
    pub stay_open: bool,
}

/// Who takes the agent's part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PlayedBy {
    /// Oracle steps never run.
    #[default]
    Agent,
    Oracle,
}

/// How much the agent is told. The user's messages and alarms always reach it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Low,
    #[default]
    Medium,
    High,
}

/// Why a world stopped.
#[derive(Clone, Debug, PartialEq)]
pub enum End {
    /// The last turn was answered, or the conversation was ended.
    Answered,
    /// The agent gave up its place, or the oracle ran out of steps.
    Finished,
    /// The judge failed a turn, so the next one never began.
    TurnFailed,
    TimeUp,
    Stopped(EventIx),
    ValidatorFailed(EventIx),
    Broke(Broke),
}

impl World {
    pub(crate) fn new(constants: Constants, apps: Apps, effects: Vec<Effect>) -> Self {
        let plan = &constants.plan;
        let mut outstanding: imbl::Vector<usize> = plan.turns.iter().map(|_| 0).collect();
        plan.events
            .iter()
            .filter(|event| event.precedes_reply())
            .for_each(|e| outstanding[e.turn] += 1);
        let mut world = Self {
            rules: WorldRules::default(),
            apps,
            now: plan.start,
            agenda: Agenda::default(),
            progress: plan
                .events
                .iter()
                .map(|event| Progress::Waiting(event.dependencies.len()))
                .collect(),
            watches: imbl::OrdMap::new(),
            outstanding,
            held_reply: None,
            replies: 0,
            is_conversation_over: false,
            log: Log::new(),
            keeps_log: true,
            inbox: Vec::new(),
            missing_files: Vec::new(),
            end: None,
            constants: Arc::new(constants),
        };
        world.commit(Changes { effects, ..Changes::default() });
        world
    }

    /// A fork of this unplayed world in which play has begun: whatever is due at the start has run.
    pub fn begin(&self, rules: WorldRules) -> Self {
        let mut world = Self { rules, ..self.clone() };
        let events = &self.plan().events;
        for &root in self.plan().order.iter().take_while(|at| events[**at].dependencies.is_empty())
        {
            world.release(root);
        }
        world.advance_to(world.now);
        world
    }

    pub fn plan(&self) -> &Plan {
        &self.constants.plan
    }

    pub fn apps(&self) -> &AppTable {
        &self.apps.apps
    }

    /// Those whose code it runs: its apps' classes, and its scenario.
    pub fn components(&self) -> impl Iterator<Item = &crate::Component> {
        let apps = self.apps().members.iter().map(|app| &*app.class.component);
        apps.chain(self.constants.script.as_ref().map(|script| &*script.component))
    }

    pub fn now(&self) -> f64 {
        self.now
    }

    pub fn log(&self) -> &Log {
        &self.log
    }

    /// How many times the agent has answered the user.
    pub fn replies(&self) -> usize {
        self.replies
    }

    /// Whether a file could describe this unplayed world: no code judges it, and no app has been left
    /// with something to do.
    pub fn is_plain_data(&self) -> bool {
        !self.plan().validates
            && !self.plan().events.iter().any(Event::is_test)
            && self.agenda.first().is_none()
    }

    pub fn end(&self) -> Option<&End> {
        self.end.as_ref()
    }

    /// The files that its calls have read as empty, because nobody supplied them.
    pub fn missing_files(&self) -> &[Arc<str>] {
        &self.missing_files
    }

    /// Hands over the notifications that have come since the last time.
    pub fn take_notifications(&mut self) -> Vec<Notification> {
        std::mem::take(&mut self.inbox)
    }

    /// Makes a call from outside the plan. Unless the tool waits, no time passes.
    pub fn call(&mut self, caller: Caller, target: Target, args: Json) -> Result<Json, String> {
        if self.is_out_of_reach(caller, target) {
            // It is logged, since a judge may count the attempt.
            let outcome = Err(format!("there is no tool `{}`", self.apps().full_name(target)));
            let entry = Entry { time: self.now, caller, event: None, target, args, outcome };
            return self.record(entry).outcome.clone();
        }
        let (entry, wait) = self.perform(caller, None, target, args);
        if let Some(timeout) = wait {
            self.wait_for_notification(timeout, target.app);
        }
        entry.outcome.clone()
    }

    /// Runs a call and logs it. Also returns how long the tool asked to wait.
    fn perform(
        &mut self,
        caller: Caller,
        event: Option<EventIx>,
        target: Target,
        args: Json,
    ) -> (Arc<Entry>, Option<f64>) {
        let transaction = Transaction::new(&self.apps, self.now);
        let outcome = transaction.call(target, args.text(), caller);
        let changes = transaction.finish();
        let wait = self.commit(changes);
        (self.record(Entry { time: self.now, caller, event, target, args, outcome }), wait)
    }

    fn record(&mut self, entry: Entry) -> Arc<Entry> {
        let entry = Arc::new(entry);
        self.log.push_back(entry.clone());
        self.rouse_watches();
        if entry.caller == Caller::Agent {
            self.show_to_agent_validators(&entry);
            self.follow_agent(&entry);
        }
        if entry.outcome.is_ok()
            && self.apps().tool(entry.target).role == Some(Role::EndsConversation)
        {
            self.is_conversation_over = true;
            self.stop(End::Answered);
        }
        entry
    }

    fn commit(&mut self, changes: Changes) -> Option<f64> {
        if let Some(broke) = changes.broke {
            self.stop(End::Broke(broke));
            return None;
        }
        self.apps.apply(changes.states);
        for path in changes.missing_files.into_iter().map(Arc::from) {
            if !self.missing_files.contains(&path) {
                self.missing_files.push(path);
            }
        }
        let mut wait = None;
        for effect in changes.effects {
            match effect {
                Effect::Wait(timeout) => wait = Some(timeout),
                Effect::Wake { app, time } => self.agenda.add(time, Item::Wake(app)),
                Effect::Schedule { time, target, args } => self.agenda.add_call(time, target, args),
                Effect::Notify { app, urgency, text, attachments } => {
                    let (kind, needs) = match urgency {
                        Urgency::User => (NotificationKind::User, Level::Low),
                        Urgency::Alarm => (NotificationKind::Environment, Level::Low),
                        Urgency::Normal => (NotificationKind::Environment, Level::Medium),
                        Urgency::Minor => (NotificationKind::Environment, Level::High),
                    };
                    if self.rules.notifications >= needs {
                        let app = self.apps().members[app].name.clone();
                        self.inbox.push(Notification {
                            time: self.now,
                            kind,
                            app,
                            text,
                            attachments,
                        });
                    }
                }
            }
        }
        wait
    }

    /// Replaces an app with one made from its snapshot. For a sound app, that changes nothing.
    pub fn reload(&mut self, app: AppIx) -> anyhow::Result<()> {
        let snapshot = self.snapshot(app)?;
        let source =
            AppSource { state: None, snapshot: Some(serde_json::from_str(snapshot.text())?) };
        let state = Transaction::new(&self.apps, self.now).create(
            app,
            &source,
            self.apps.states[app].stream,
        )?;
        self.apps.apply(vec![(app, state)]);
        Ok(())
    }

    /// Whether time can no longer pass, nor calls be made.
    pub fn is_over(&self) -> bool {
        self.end.is_some() && !self.rules.stay_open
    }

    /// The first reason stands, except that nothing hides a broken pack.
    fn stop(&mut self, end: End) {
        let is_break = |end: &End| matches!(end, End::Broke(_));
        if self.end.as_ref().is_none_or(|earlier| is_break(&end) && !is_break(earlier)) {
            self.end = Some(end);
        }
    }

    /// Ends the world, if nothing else has, and lets its validators take a last look.
    pub fn close(&mut self, end: End) {
        self.stop(end);
        self.rules.stay_open = false;
        self.close_watches();
    }
}
