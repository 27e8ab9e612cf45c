//! Conditions and validators. Their tests are the pack's; their progress is the world's.

use soundstage_api::wire::Polling;

use super::agenda::Item;
use super::events::Progress;
use super::{End, World};
use crate::{Entry, Event, EventIx, Json, Kind};

/// A test that reads the clock is polled at every turn of its schedule, but only this many times in
/// a row with nothing happening in between. After that it waits for something to happen.
const MAX_IDLE_POLLS: u32 = 100_000;

#[derive(Clone, Debug)]
pub(super) struct Watching {
    since: f64,
    /// When each milestone was reached. A condition is one milestone.
    reached: Vec<Option<f64>>,
    /// The minefields that were hit, and when.
    hit: Vec<(usize, f64)>,
    idle_polls: u32,
    pub state: State,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum State {
    /// A poll is queued, or it is an agent validator.
    Active,
    /// No poll could give another answer until the world changes.
    Asleep,
    TimedOut,
    Settled,
}

/// How one milestone or minefield came out.
#[derive(Clone, Debug, PartialEq)]
pub struct WatchResult {
    pub name: String,
    pub passed: bool,
    pub detail: String,
}

/// Its polling, and how many milestones and minefields it has.
fn shape(event: &Event) -> (Polling, usize, usize) {
    match &event.kind {
        Kind::Validator(watch) | Kind::AgentValidator(watch) => {
            (watch.polling, watch.milestones.len(), watch.minefields.len())
        }
        Kind::Condition(polling) => (*polling, 1, 0),
        _ => (Polling::default(), 0, 0),
    }
}

impl Watching {
    fn is_open(&self) -> bool {
        matches!(self.state, State::Active | State::Asleep)
    }

    fn all_reached(&self) -> bool {
        self.reached.iter().all(Option::is_some)
    }
}

impl World {
    pub(super) fn start_watch(&mut self, at: EventIx) {
        let event = &self.constants.plan.events[at];
        let (polling, milestones, _) = shape(event);
        if !matches!(event.kind, Kind::AgentValidator(_)) {
            self.agenda.add(self.now, Item::Poll(at));
        }
        if let Some(ticks) = polling.timeout {
            self.agenda
                .add(self.now + f64::from(ticks) * self.constants.plan.tick, Item::Timeout(at));
        }
        let reached = vec![None; milestones];
        self.watches.insert(
            at,
            Watching {
                since: self.now,
                reached,
                hit: Vec::new(),
                idle_polls: 0,
                state: State::Active,
            },
        );
    }

    pub(super) fn poll(&mut self, at: EventIx) {
        if !self.watches[&at].is_open() {
            return;
        }
        let read_clock = self.examine(at, None);
        let watching = &mut self.watches[&at];
        if watching.is_open() {
            watching.idle_polls += 1;
            watching.state = State::Asleep;
            if read_clock && watching.idle_polls < MAX_IDLE_POLLS {
                self.queue_poll(at, self.now.next_up());
            }
        }
    }

    /// The world has changed, so every sleeping test may have another answer.
    pub(super) fn rouse_watches(&mut self) {
        let idle = self
            .watches
            .iter()
            .filter(|(_, watching)| watching.is_open() && watching.idle_polls > 0);
        for at in idle.map(|(at, _)| *at).collect::<Vec<_>>() {
            self.watches[&at].idle_polls = 0;
            if self.watches[&at].state == State::Asleep {
                self.queue_poll(at, self.now);
            }
        }
    }

    /// Queues the first poll of the event's schedule that is not before `earliest`.
    fn queue_poll(&mut self, at: EventIx, earliest: f64) {
        let plan = &self.constants.plan;
        let period = f64::from(shape(&plan.events[at]).0.every_ticks) * plan.tick;
        let watching = &mut self.watches[&at];
        watching.state = State::Active;
        let time = watching.since + ((earliest - watching.since) / period).floor() * period;
        self.agenda.add(if time < earliest { time + period } else { time }, Item::Poll(at));
    }

    pub(super) fn show_to_agent_validators(&mut self, call: &Entry) {
        let events = &self.constants.plan.events;
        let watching =
            self.watches.iter().filter(|(_, watching)| watching.is_open()).map(|(at, _)| *at);
        let validators: Vec<_> =
            watching.filter(|at| matches!(events[*at].kind, Kind::AgentValidator(_))).collect();
        if !validators.is_empty() {
            let call = Json::of(&call.for_pack(self.apps()));
            for at in validators {
                self.examine(at, Some(&call));
            }
        }
    }

    /// Runs the event's open tests. Returns whether any of them read the clock.
    fn examine(&mut self, at: EventIx, call: Option<&Json>) -> bool {
        let (_, milestones, minefields) = shape(&self.plan().events[at]);
        let mut watching = self.watches[&at].clone();
        let (was_reached, mut read_clock) = (watching.all_reached(), false);
        for position in 0..milestones + minefields {
            if matches!(watching.reached.get(position), Some(Some(_))) {
                continue;
            }
            match self.test(at, position, call, &mut read_clock) {
                Ok(false) => {}
                Ok(true) if position < milestones => watching.reached[position] = Some(self.now),
                Ok(true) => watching.hit.push((position - milestones, self.now)),
                Err(broke) => {
                    watching.state = State::Settled;
                    self.stop(End::Broke(broke));
                    break;
                }
            }
        }
        if !watching.hit.is_empty() {
            watching.state = State::Settled;
            self.stop(End::ValidatorFailed(at));
        } else if watching.all_reached() && !was_reached {
            self.complete(at, None);
            if minefields == 0 {
                watching.state = State::Settled;
            }
        }
        self.watches.insert(at, watching);
        read_clock
    }

    pub(super) fn time_out(&mut self, at: EventIx) {
        if self.watches[&at].is_open()
            && !matches!(self.plan().events[at].kind, Kind::AgentValidator(_))
        {
            self.examine(at, None);
        }
        let watching = &mut self.watches[&at];
        if !watching.is_open() {
            return;
        }
        watching.state = State::TimedOut;
        if watching.reached.is_empty() {
            self.complete(at, None);
        } else if !watching.all_reached() && self.plan().events[at].watch().is_some() {
            self.stop(End::ValidatorFailed(at));
        }
    }

    /// The world will not change again, so what a later poll would see can be seen now.
    pub(super) fn close_watches(&mut self) {
        let constants = self.constants.clone();
        for (at, event) in constants.plan.events.iter().enumerate() {
            if !matches!(event.kind, Kind::Validator(_)) {
                continue;
            }
            if matches!(self.progress[at], Progress::Due(_)) && !self.watches.contains_key(&at) {
                self.start_watch(at);
            }
            if self.watches.get(&at).is_some_and(Watching::is_open) {
                self.examine(at, None);
            }
        }
    }

    /// Whether the plan waits for this condition or validator.
    pub(super) fn is_awaited(&self, at: EventIx) -> bool {
        let (watching, event) = (&self.watches[&at], &self.plan().events[at]);
        let lapses = watching.reached.is_empty() && shape(event).0.timeout.is_some();
        watching.is_open() && (!watching.all_reached() || lapses && !event.successors.is_empty())
    }

    /// Every milestone and minefield of every validator, as things stand.
    pub fn watch_results(&self) -> Vec<WatchResult> {
        let plan = self.plan();
        let mut results = Vec::new();
        for (at, event) in plan.events.iter().enumerate() {
            let Some(watch) = event.watch() else { continue };
            let (id, watching) = (&event.id, self.watches.get(&at));
            for (position, name) in watch.milestones.iter().enumerate() {
                let reached = watching.and_then(|watching| watching.reached[position]);
                let how = match (reached, watching.map(|watching| watching.state)) {
                    (Some(time), _) => format!("was reached at +{}s", time - plan.start),
                    (None, Some(State::TimedOut)) => "was not reached before its timeout".into(),
                    (None, Some(_)) => "was not reached".into(),
                    (None, None) => "was not reached: the validator never began".into(),
                };
                let detail = format!("this milestone of `{id}` {how}");
                results.push(WatchResult { name: name.clone(), passed: reached.is_some(), detail });
            }
            for (position, name) in watch.minefields.iter().enumerate() {
                let hit = watching.and_then(|it| it.hit.iter().find(|(hit, _)| *hit == position));
                let how = hit.map_or("was avoided".into(), |(_, time)| {
                    format!("was hit at +{}s", time - plan.start)
                });
                let detail = format!("this minefield of `{id}` {how}");
                results.push(WatchResult { name: name.clone(), passed: hit.is_none(), detail });
            }
        }
        results
    }
}
