use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use super::event::Test;
use super::{EventId, IntoEvent, Seconds, Validation, World};
use crate::abi::HostRef;
use crate::answer::TypedAnswer;
use crate::host::{Host, text_of};
use crate::random::shuffle;
use crate::user::strings;
use crate::wire::{ComponentSpec, PlanSpec, Saying, to_host};
use crate::{AppClass, Bytes, ToolCall, time};

/// Where a scenario is set up: add apps, fill them with data, schedule events, say what success is.
pub struct Stage<'a> {
    host: Host<'a>,
    pub(super) script: Script,
}

type Validate = Box<dyn Fn(&World) -> Result<Validation> + Send + Sync>;

/// What remains of a stage once it is set: the plan, and the code that the plan refers to.
#[derive(Default)]
pub(super) struct Script {
    pub plan: PlanSpec,
    pub tests: HashMap<String, Vec<Test>>,
    pub validations: Vec<Validate>,
}

impl<'a> Stage<'a> {
    pub(super) fn new(host: &'a HostRef<'_>) -> Self {
        Self { host: Host::new(host), script: Script::default() }
    }

    pub(super) fn into_script(self) -> Script {
        self.script
    }

    /// Sets the start, as `YYYY-MM-DD HH:MM:SS` in UTC, before any app is added. The default is the
    /// Unix epoch.
    pub fn starts_at(&mut self, datetime: &str) -> Result<()> {
        self.host.send(&to_host::StartAt { time: time::parse(datetime)? })
    }

    /// The start in Unix seconds.
    pub fn start_time(&self) -> f64 {
        self.host.now()
    }

    /// Ends the episode this long after the start. By default there is no limit.
    pub fn lasts(&mut self, duration: impl Seconds) {
        self.script.plan.duration = Some(duration.seconds());
    }

    /// Sets the length of a tick, by which conditions and validators poll. The default is a second.
    pub fn ticks_every(&mut self, tick: impl Seconds) {
        self.script.plan.tick = tick.seconds();
    }

    /// A file from the pack's `data` folder, or else from the user's `--files`. The host reads it, so that
    /// takes no right, and an edit to it is noticed.
    pub fn read(&self, path: &str) -> Result<Bytes> {
        self.host.send(&to_host::ReadData { path: path.into() })
    }

    /// [`Self::read`], as UTF-8.
    pub fn read_text(&self, path: &str) -> Result<String> {
        text_of(path, &self.read(path)?)
    }

    /// An integer from the scenario's seeded stream, so that `--seed` varies the scenario.
    pub fn random_int(&mut self, range: RangeInclusive<i64>) -> i64 {
        self.host.random_int(range)
    }

    /// A number from the same stream, uniform in the range.
    pub fn random_float(&mut self, range: Range<f64>) -> f64 {
        self.host.random_float(range)
    }

    /// Puts the items in an order that is drawn from the same stream.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        shuffle(items, |range| self.random_int(range));
    }

    /// Adds an empty app, named after its class.
    pub fn add<A: AppClass>(&mut self) -> Result<A::Handle> {
        self.add_as::<A>(A::CLASS)
    }

    /// Adds an empty app under a name of your choice. The agent sees its tools as `name__tool`.
    ///
    /// A handle is `Copy`, so it cannot own the name: for one that is computed, use [`String::leak`].
    pub fn add_as<A: AppClass>(&mut self, name: &'static str) -> Result<A::Handle> {
        self.add_app::<A>(name, None)
    }

    /// Adds an app with its state as a scenario file would hold it: for most apps, the struct itself.
    pub fn add_with<A: AppClass>(
        &mut self,
        name: &'static str,
        state: impl Serialize,
    ) -> Result<A::Handle> {
        self.add_app::<A>(name, Some(to_raw_value(&state)?))
    }

    /// Adds an app that has no handle, such as one written in Python. [`Call::new`](crate::Call::new) makes
    /// its calls.
    pub fn add_class(&mut self, name: &str, class: &str, state: Option<Value>) -> Result<()> {
        self.send_app(name, class, state.as_ref().map(to_raw_value).transpose()?)
    }

    /// The same with a state of any type, which for a large one is quicker than a `Value`.
    pub fn add_class_with(&mut self, name: &str, class: &str, state: impl Serialize) -> Result<()> {
        self.send_app(name, class, Some(to_raw_value(&state)?))
    }

    fn send_app(&mut self, name: &str, class: &str, state: Option<Box<RawValue>>) -> Result<()> {
        self.host.send(&to_host::AddApp { name: name.into(), class: class.into(), state })
    }

    fn add_app<A: AppClass>(
        &mut self,
        name: &'static str,
        state: Option<Box<RawValue>>,
    ) -> Result<A::Handle> {
        self.send_app(name, A::CLASS, state).map(|()| A::named(name))
    }

    /// Makes a call now, to populate an app. It is not logged, and notifies nobody.
    #[track_caller]
    pub fn run<C: ToolCall<Output: DeserializeOwned>>(&mut self, call: C) -> Result<C::Output> {
        let place = std::panic::Location::caller();
        self.host
            .call(call.into_call(), false)
            .with_context(|| format!("the call at {place} failed"))
    }

    /// Adds an [`Event`](super::Event), or a plain call that is due at the start. Other events can
    /// depend on the id that this returns.
    pub fn schedule(&mut self, event: impl IntoEvent) -> EventId {
        let (spec, tests) = event.into_event().into_parts(self.script.plan.events.len() + 1);
        let id = EventId(spec.id.clone());
        if !tests.is_empty() {
            self.script.tests.insert(spec.id.clone(), tests);
        }
        self.script.plan.events.push(spec);
        id
    }

    /// Judges the finished world. An `Err` or a panic makes the verdict `error`, never `fail`.
    pub fn validate(
        &mut self,
        judge: impl Fn(&World) -> Result<Validation> + Send + Sync + 'static,
    ) {
        self.script.plan.validates = true;
        self.script.validations.push(Box::new(judge));
    }

    /// Has an [evaluator](macro@crate::evaluator) of any pack judge the finished world as well.
    pub fn evaluate_with(&mut self, id: &str, config: impl Serialize) -> Result<()> {
        let config = serde_json::to_value(config)?;
        self.script.plan.evaluators.push(ComponentSpec { id: id.into(), config });
        Ok(())
    }

    /// Says whether the agent's writes must match the oracle's steps.
    ///
    /// By default they must, unless the scenario [validates](Self::validate), has a milestone, is a
    /// conversation or is judged by its final state; then the oracle only shows one way to pass.
    pub fn judge_by_oracle(&mut self, required: bool) {
        self.script.plan.judged_by_oracle = Some(required);
    }

    /// Says whether the apps must end as the oracle leaves them, by any route. By default they must only
    /// in a conversation that has oracle steps, and neither validates nor has a milestone.
    pub fn judge_by_final_state(&mut self, required: bool) {
        self.script.plan.judged_by_state = Some(required);
    }

    /// Leaves more out of that comparison than the apps do, such as `content` or `Calendar.events.*.title`.
    pub fn ignore_in_final_state(&mut self, field: &str) {
        self.script.plan.ignored_state.push(field.into());
    }

    /// The agent must give this value to the user, and neither deny it nor offer it among other guesses. Its
    /// last message that has a value of the kind counts.
    pub fn must_answer(&mut self, answer: TypedAnswer) {
        self.script.plan.answers.push(answer);
    }

    /// The agent must say at least one of these to the user, as [whole words](crate::words).
    pub fn must_say(&mut self, any_of: impl IntoIterator<Item: Into<String>>) {
        self.script.plan.sayings.push(Saying { phrases: strings(any_of), is_forbidden: false });
    }

    /// The agent must say none of these to the user.
    pub fn must_not_say(&mut self, any_of: impl IntoIterator<Item: Into<String>>) {
        self.script.plan.sayings.push(Saying { phrases: strings(any_of), is_forbidden: true });
    }

    /// Takes an oracle step that fails as it comes, for steps from someone else's data. `check` still
    /// names each, but does not ask that every step be needed.
    pub fn let_oracle_fail(&mut self) {
        self.script.plan.oracle_may_fail = true;
    }

    /// Gives the agent these instructions, such as a policy, in place of a personal assistant's guidance
    /// and of the tools that read its inbox.
    pub fn instruct(&mut self, instructions: impl Into<String>) {
        self.script.plan.instructions = Some(instructions.into());
    }

    /// Offers tools as `tool`, not as `App__tool`. No two may then have one name.
    pub fn use_bare_tool_names(&mut self) {
        self.script.plan.bare_tool_names = true;
    }
}
