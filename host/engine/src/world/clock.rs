//! Passing time. The clock jumps from one due item to the next; nothing sleeps.

use soundstage_api::wire::{Caller, to_app};

use super::agenda::Item;
use super::{End, World};
use crate::requests::TIMES;
use crate::transaction::Transaction;
use crate::{AppIx, Broke, Notification, NotificationKind};

/// How often apps may wake or call themselves within one stretch of time before that is taken for a
/// loop.
const MAX_APP_ITEMS: usize = 1_000_000;

impl World {
    /// Runs all that is due up to and including `time`, and leaves the clock there.
    pub fn advance_to(&mut self, time: f64) {
        self.advance_until(time, |_| false);
    }

    /// Skips the idle time before the user's first message, if there is one to come.
    pub fn advance_to_task(&mut self) {
        if self.plan().tasks().any(|task| task.turn == 0 && !task.conditional) {
            let has_task =
                |world: &Self| world.plan().tasks.iter().any(|task| world.time_of(*task).is_some());
            self.run_while(f64::INFINITY, |world| !has_task(world) && world.plan_is_live());
            self.advance_to(self.now);
        }
    }

    /// Lets time pass until there is a notification, or none is to be expected any more.
    pub fn advance_to_notification(&mut self) {
        self.run_while(f64::INFINITY, |world| world.inbox.is_empty() && world.plan_is_live());
        let is_stuck = self.inbox.is_empty() && self.plan_is_live();
        self.advance_to(if is_stuck { f64::INFINITY } else { self.now });
    }

    /// Lets time pass until the next call or notification, but not beyond `time`; if that is
    /// infinite, not beyond the end of the plan. What else is due at that instant has not run yet.
    pub fn advance_one_step(&mut self, time: f64) {
        let news = |world: &Self| (world.log.len(), world.inbox.len());
        let before = news(self);
        self.run_while(time, |world| {
            news(world) == before && (time.is_finite() || world.plan_is_live())
        });
    }

    /// Lets the plan run to its end with no call from outside, and closes the world.
    pub fn play_out(&mut self) {
        while !self.is_over() && !self.is_answered() {
            let stops = |world: &Self| matches!(world.agenda.first(), Some((_, Item::Stop(_))));
            self.run_while(f64::INFINITY, |world| {
                !world.is_answered()
                    && world.plan_is_live()
                    && !(world.held_reply.is_some() && stops(world))
            });
            // What the reply was waiting for cannot happen any more.
            let Some(reply) = self.held_reply.take() else { break };
            self.run_call(reply);
        }
        self.advance_to(self.now);
        self.end_conversation("");
        let end = if self.is_answered() {
            End::Answered
        } else if self.plan_is_live() {
            self.advance_to(f64::INFINITY);
            End::TimeUp
        } else {
            End::Finished
        };
        self.close(end);
    }

    /// A fork of this ended world in which the rest of the plan has happened all the same. Two runs that
    /// ended at different times can then be compared.
    pub fn settled(&self) -> Self {
        let mut fork = Self { end: None, ..self.clone() };
        fork.rules.stay_open = false;
        let has_events = |world: &Self| world.agenda.items().any(|it| matches!(it, Item::Event(_)));
        if matches!(self.end, Some(End::Answered | End::Finished)) {
            fork.run_while(f64::INFINITY, has_events);
        }
        fork
    }

    pub(super) fn wait_for_notification(&mut self, timeout: f64, app: AppIx) {
        self.advance_until(self.now + timeout, |world| !world.inbox.is_empty());
        if self.inbox.is_empty() && !self.is_over() {
            self.inbox.push(Notification {
                time: self.now,
                kind: NotificationKind::Timeout,
                app: self.apps().members[app].name.clone(),
                text: format!("Nothing came in {timeout} seconds of waiting."),
                attachments: Vec::new(),
            });
        }
    }

    fn advance_until(&mut self, time: f64, interrupted: impl Fn(&Self) -> bool) {
        self.run_while(time, |world| !interrupted(world));
        if interrupted(self) {
            self.run_while(self.now, |_| true);
        } else if !self.is_over() {
            self.now = time.min(self.deadline()).max(self.now);
            if time > self.deadline() {
                self.stop(End::TimeUp);
            }
        }
    }

    pub(super) fn deadline(&self) -> f64 {
        let plan = self.plan();
        let duration = plan.duration.filter(|_| !self.rules.stay_open);
        duration.map_or(f64::INFINITY, |duration| plan.start + duration).min(*TIMES.end())
    }

    /// Runs the items that are due by `time`, leaving the clock at the last of them.
    fn run_while(&mut self, time: f64, go_on: impl Fn(&Self) -> bool) {
        let (limit, mut app_items) = (time.min(self.deadline()), 0);
        while let Some((due, item)) = self.agenda.first() {
            if due > limit || self.is_over() || !go_on(self) {
                return;
            }
            app_items += usize::from(matches!(item, Item::Call(_) | Item::Wake(_)));
            if app_items > MAX_APP_ITEMS {
                return self.stop(End::Broke(Broke(format!(
                    "apps woke or called themselves {MAX_APP_ITEMS} times in a row; \
                     give the scenario a duration, or the app a reason to stop"
                ))));
            }
            self.now = due.max(self.now);
            let scheduled = self.agenda.take(due, item);
            match item {
                Item::Event(event) => self.fire(event),
                Item::Call(_) => {
                    scheduled.map(|(target, args)| self.perform(Caller::Env, None, target, args));
                }
                Item::Wake(app) => self.wake(app),
                Item::Poll(event) => self.poll(event),
                Item::Timeout(event) => self.time_out(event),
                Item::Stop(event) => {
                    self.complete(event, None);
                    self.stop(End::Stopped(event));
                }
            }
        }
    }

    fn wake(&mut self, app: AppIx) {
        let transaction = Transaction::new(&self.apps, self.now);
        let outcome = transaction.request::<to_app::Wake>(app);
        let mut changes = transaction.finish();
        if let Err(error) = outcome {
            let component = &self.apps().members[app].class.component;
            changes.broke.get_or_insert(component.broke(&format!("failed when woken: {error}")));
        }
        self.commit(changes);
        self.rouse_watches();
    }

    /// Whether letting time pass could still move the plan on. An app's own alarms, and a watch on
    /// minefields alone, could go on for ever, and do not count.
    fn plan_is_live(&self) -> bool {
        self.agenda.items().any(|item| match item {
            Item::Event(_) | Item::Stop(_) => true,
            Item::Poll(event) | Item::Timeout(event) => self.is_awaited(event),
            Item::Call(_) | Item::Wake(_) => {
                self.watches.keys().any(|event| self.is_awaited(*event))
            }
        })
    }
}
