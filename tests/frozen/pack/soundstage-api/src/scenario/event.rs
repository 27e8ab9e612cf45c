use std::fmt;
use std::marker::PhantomData;
use std::time::Duration;

use anyhow::{Context, Result};

use super::{LoggedCall, World};
use crate::wire::{Action, EventSpec, Polling, Timing, Watch, When};
use crate::{Placeholder, ToolCall};

pub(super) type Test = Box<dyn Fn(&World, Option<&LoggedCall>) -> Result<bool> + Send + Sync>;

/// The kinds of [`Event`]. Each has the methods that make sense for it, and no others.
pub mod kind {
    /// A call by the user or the environment.
    pub enum Call {}
    /// What a perfect agent would do.
    pub enum Oracle {}
    /// Made by [`Event::when`](super::Event::when).
    pub enum Condition {}
    /// Made by [`Event::validator`](super::Event::validator).
    pub enum Validator {}
    /// Made by [`Event::agent_validator`](super::Event::agent_validator).
    pub enum AgentValidator {}
    /// Made by [`Event::stop`](super::Event::stop).
    pub enum Stop {}
}

/// A node of the event graph, ready for [`Stage::schedule`](super::Stage::schedule).
///
/// An event is due at the start unless told otherwise. Events due at the same time run in the order
/// in which they were scheduled, and never before one they depend on.
///
/// Tests are plain functions of the world. They may capture handles and ids, but keep no state:
/// forks of one world share them.
#[must_use = "an event does nothing until it is scheduled"]
pub struct Event<K> {
    id: Option<String>,
    dependencies: Vec<String>,
    when: When,
    action: Action,
    tests: Vec<Test>,
    kind: PhantomData<K>,
}

impl<K> Event<K> {
    fn new(action: Action) -> Self {
        let (dependencies, tests) = (Vec::new(), Vec::new());
        Self { id: None, dependencies, when: When::After(0.0), action, tests, kind: PhantomData }
    }

    /// Names the event, for timelines, verdicts and dependencies by name.
    pub fn with_id(self, id: impl Into<String>) -> Self {
        Self { id: Some(id.into()), ..self }
    }

    /// Makes it due `delay` seconds after another event, or after the last of several: `&task`,
    /// `[&first, &second]`, or an id such as `"task"`.
    pub fn depends_on(mut self, events: impl Dependencies, delay: impl Seconds) -> Self {
        events.add_to(&mut self.dependencies);
        self.after(delay)
    }

    /// Makes it due `delay` seconds after the start, or after its dependencies if it has any.
    pub fn after(self, delay: impl Seconds) -> Self {
        Self { when: When::After(delay.seconds()), ..self }
    }

    /// Makes it due at a time in Unix seconds (see [`time::parse`](crate::time::parse)), or when its
    /// dependencies are done if that is later.
    pub fn at(self, time: f64) -> Self {
        Self { when: When::At(time), ..self }
    }

    fn polled(mut self, change: impl FnOnce(&mut Polling)) -> Self {
        match &mut self.action {
            Action::Condition(polling) => change(polling),
            Action::Validator(watch) | Action::AgentValidator(watch) => change(&mut watch.polling),
            _ => unreachable!("only the kinds that poll call this"),
        }
        self
    }

    /// The host finds a test by position: milestones first, then minefields.
    fn watching(mut self, milestone: bool, name: &str, test: Test) -> Self {
        let (Action::Validator(watch) | Action::AgentValidator(watch)) = &mut self.action else {
            unreachable!("only validators call this")
        };
        if milestone {
            self.tests.insert(watch.milestones.len(), test);
            watch.milestones.push(name.into());
        } else {
            self.tests.push(test);
            watch.minefields.push(name.into());
        }
        self
    }

    pub(super) fn into_parts(self, number: usize) -> (EventSpec, Vec<Test>) {
        let Self { id, dependencies, when, action, tests, .. } = self;
        let id = id.unwrap_or_else(|| {
            let what = match &action {
                Action::World { call, .. } | Action::Oracle { call, .. } => &call.tool,
                Action::Validator(_) | Action::AgentValidator(_) => "validator",
                Action::Stop => "stop",
                _ => "condition",
            };
            format!("{what}#{number}")
        });
        (EventSpec { id, dependencies, when, action }, tests)
    }
}

impl Event<kind::Call> {
    pub(crate) fn call(call: impl ToolCall) -> Self {
        Self::new(Action::World { call: call.into_call().into_spec(), background: false })
    }

    /// Makes this a step of the oracle: what a perfect agent would do. It runs under `--oracle`, and
    /// is what an agent's calls are compared with.
    ///
    /// With a delay of more than a second, the agent too must make the call about then: from 10
    /// seconds early to 25 seconds late.
    pub fn oracle(self) -> Event<kind::Oracle> {
        let Self { id, dependencies, when, action: Action::World { call, .. }, .. } = self else {
            unreachable!("this kind is always a call")
        };
        Event { id, dependencies, when, ..Event::new(Action::Oracle { call, timing: None }) }
    }

    /// Marks a distraction. An agent that is judged by the oracle may finish before it happens.
    pub fn background(mut self) -> Self {
        if let Action::World { background, .. } = &mut self.action {
            *background = true;
        }
        self
    }
}

impl Event<kind::Oracle> {
    /// The agent may make this call earlier than the oracle does, but not later.
    pub fn or_earlier(self) -> Self {
        self.timed(Timing::NoLater)
    }

    /// The agent may make this call later than the oracle does, but not earlier.
    pub fn or_later(self) -> Self {
        self.timed(Timing::NoEarlier)
    }

    fn timed(mut self, rule: Timing) -> Self {
        if let Action::Oracle { timing, .. } = &mut self.action {
            *timing = Some(rule);
        }
        self
    }
}

impl Event<kind::Condition> {
    /// Polls `test` from when the event is due, and releases its successors once it is true.
    pub fn when(test: impl Fn(&World) -> Result<bool> + Send + Sync + 'static) -> Self {
        let tests: Vec<Test> = vec![Box::new(move |world, _| test(world))];
        Self { tests, ..Self::new(Action::Condition(Polling::default())) }
    }

    /// Polls this often instead of at every tick.
    pub fn every_ticks(self, ticks: u32) -> Self {
        self.polled(|polling| polling.every_ticks = ticks)
    }

    /// Gives up after this many ticks; its successors then never run.
    pub fn timeout(self, ticks: u32) -> Self {
        self.polled(|polling| polling.timeout = Some(ticks))
    }
}

impl Event<kind::Validator> {
    /// Watches the world from when the event is due until its timeout or the episode's end.
    ///
    /// It releases its successors once every milestone is reached; with no milestones, at its timeout.
    pub fn validator() -> Self {
        Self::new(Action::Validator(Watch::default()))
    }

    /// Something that must be true at least once.
    pub fn milestone(
        self,
        name: &str,
        test: impl Fn(&World) -> Result<bool> + Send + Sync + 'static,
    ) -> Self {
        self.watching(true, name, Box::new(move |world, _| test(world)))
    }

    /// Something that fails the episode at once if it is ever true.
    pub fn minefield(
        self,
        name: &str,
        test: impl Fn(&World) -> Result<bool> + Send + Sync + 'static,
    ) -> Self {
        self.watching(false, name, Box::new(move |world, _| test(world)))
    }

    /// Polls this often instead of at every tick.
    pub fn every_ticks(self, ticks: u32) -> Self {
        self.polled(|polling| polling.every_ticks = ticks)
    }

    /// After this many ticks, an open milestone fails the episode, and the minefields lapse.
    pub fn timeout(self, ticks: u32) -> Self {
        self.polled(|polling| polling.timeout = Some(ticks))
    }
}

impl Event<kind::AgentValidator> {
    /// Like [`Event::validator`], but its tests see each call that the agent makes, reads and failed
    /// calls included, just after the call has taken effect.
    pub fn agent_validator() -> Self {
        Self::new(Action::AgentValidator(Watch::default()))
    }

    /// Something that must be true of at least one call.
    pub fn milestone(
        self,
        name: &str,
        test: impl Fn(&World, &LoggedCall) -> Result<bool> + Send + Sync + 'static,
    ) -> Self {
        self.watching(true, name, of_a_call(test))
    }

    /// Something that fails the episode at once if it is true of any call.
    pub fn minefield(
        self,
        name: &str,
        test: impl Fn(&World, &LoggedCall) -> Result<bool> + Send + Sync + 'static,
    ) -> Self {
        self.watching(false, name, of_a_call(test))
    }

    /// After this many ticks, an open milestone fails the episode, and the minefields lapse.
    pub fn timeout(self, ticks: u32) -> Self {
        self.polled(|polling| polling.timeout = Some(ticks))
    }
}

fn of_a_call(test: impl Fn(&World, &LoggedCall) -> Result<bool> + Send + Sync + 'static) -> Test {
    Box::new(move |world, call| test(world, call.context("an agent validator needs a call")?))
}

impl Event<kind::Stop> {
    /// Ends the episode when it is due.
    pub fn stop() -> Self {
        Self::new(Action::Stop)
    }
}

/// What can be scheduled: an [`Event`], or a call.
pub trait IntoEvent {
    /// One of [`kind`].
    type Kind;

    /// The event.
    fn into_event(self) -> Event<Self::Kind>;
}

impl<K> IntoEvent for Event<K> {
    type Kind = K;

    fn into_event(self) -> Self {
        self
    }
}

impl<C: ToolCall> IntoEvent for C {
    type Kind = kind::Call;

    fn into_event(self) -> Event<kind::Call> {
        Event::call(self)
    }
}

/// The id of a scheduled event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EventId(pub(super) String);

impl EventId {
    /// What this event's call will return, as an argument for an event that depends on it. For an
    /// oracle step, that is the result of the agent's own call.
    pub fn result(&self) -> Placeholder {
        Placeholder(self.0.clone())
    }
}

impl fmt::Display for EventId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// One event or several, for [`Event::depends_on`].
#[diagnostic::on_unimplemented(
    message = "an event cannot depend on `{Self}`",
    note = "give `&event`, `[&a, &b]` or an id; for a delay from the start, use `.after(seconds)`"
)]
pub trait Dependencies {
    /// Appends their ids.
    fn add_to(&self, ids: &mut Vec<String>);
}

impl Dependencies for EventId {
    fn add_to(&self, ids: &mut Vec<String>) {
        ids.push(self.0.clone());
    }
}

impl Dependencies for str {
    fn add_to(&self, ids: &mut Vec<String>) {
        ids.push(self.into());
    }
}

impl<D: Dependencies + ?Sized> Dependencies for &D {
    fn add_to(&self, ids: &mut Vec<String>) {
        D::add_to(self, ids);
    }
}

impl<D: Dependencies> Dependencies for [D] {
    fn add_to(&self, ids: &mut Vec<String>) {
        self.iter().for_each(|event| event.add_to(ids));
    }
}

impl<D: Dependencies, const N: usize> Dependencies for [D; N] {
    fn add_to(&self, ids: &mut Vec<String>) {
        self[..].add_to(ids);
    }
}

impl<D: Dependencies> Dependencies for Vec<D> {
    fn add_to(&self, ids: &mut Vec<String>) {
        self[..].add_to(ids);
    }
}

/// A length of world time: a number of seconds, or a [`Duration`].
pub trait Seconds {
    /// The length in seconds.
    fn seconds(self) -> f64;
}

impl Seconds for Duration {
    fn seconds(self) -> f64 {
        self.as_secs_f64()
    }
}

macro_rules! numbers_are_seconds {
    ($($number:ty),*) => {$(
        impl Seconds for $number {
            fn seconds(self) -> f64 {
                self as f64
            }
        }
    )*};
}

numbers_are_seconds!(f64, i32, i64, u32, u64, usize);
