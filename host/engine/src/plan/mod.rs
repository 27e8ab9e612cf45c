//! The event graph, checked and bound to a world's apps before anything runs.

mod bind;
mod graph;
mod placeholder;

use std::collections::HashMap;
use std::fmt;

pub use placeholder::Reference;
use soundstage_api::answer::TypedAnswer;
use soundstage_api::wire::{
    Action, CallSpec, Caller, ComponentSpec, ConversationSpec, EventSpec, Object, PlanSpec,
    Polling, Role, Saying, Timing, Watch, When,
};

use crate::{AppTable, Json, Target};

/// An event's position in its plan.
pub type EventIx = usize;

pub struct Plan {
    pub start: f64,
    pub duration: Option<f64>,
    pub tick: f64,
    pub events: Vec<Event>,
    /// Every event, each after those it depends on.
    pub order: Vec<EventIx>,
    /// For each turn, the oracle's answer that ends it. The last turn may have none.
    pub turns: Vec<Option<EventIx>>,
    pub validates: bool,
    pub evaluators: Vec<ComponentSpec>,
    pub judged_by_oracle: bool,
    pub judged_by_state: bool,
    pub ignored_state: Vec<String>,
    pub sayings: Vec<Saying>,
    pub answers: Vec<TypedAnswer>,
    pub conversation: Option<ConversationSpec>,
    pub instructions: Option<String>,
    pub oracle_may_fail: bool,
    /// The events that are messages from the user.
    pub(crate) tasks: Vec<EventIx>,
    /// The events that wait for something that the agent does.
    pub(crate) gates: Vec<EventIx>,
    positions: HashMap<String, EventIx>,
}

pub struct Event {
    pub id: String,
    pub dependencies: Vec<EventIx>,
    pub successors: Vec<EventIx>,
    pub when: When,
    pub kind: Kind,
    /// How many of the oracle's answers come before it.
    pub turn: usize,
    /// It hangs below a condition or a validator, so a sound run may never reach it.
    pub conditional: bool,
}

pub enum Kind {
    World { call: Call, background: bool },
    Oracle { call: Call, timing: Option<Timing> },
    Condition(Polling),
    Validator(Watch),
    AgentValidator(Watch),
    Replies(u32),
    StandIn { target: Target, turn: usize },
    Stop,
}

pub struct Call {
    pub target: Target,
    pub caller: Caller,
    pub role: Option<Role>,
    /// As written, placeholders included.
    pub args: Json,
    pub references: Vec<Reference>,
}

impl Call {
    pub fn written_args(&self) -> Object {
        serde_json::from_str(self.args.text()).unwrap_or_default()
    }
}

impl Event {
    pub fn call(&self) -> Option<&Call> {
        match &self.kind {
            Kind::World { call, .. } | Kind::Oracle { call, .. } => Some(call),
            _ => None,
        }
    }

    pub fn watch(&self) -> Option<&Watch> {
        match &self.kind {
            Kind::Validator(watch) | Kind::AgentValidator(watch) => Some(watch),
            _ => None,
        }
    }

    /// The text among its call's arguments: for a message from the user, what the user says.
    pub fn words(&self) -> String {
        let args = self.call().map(Call::written_args).unwrap_or_default();
        args.values().filter_map(|value| value.as_str()).collect::<Vec<_>>().join("\n")
    }

    pub fn is_oracle(&self) -> bool {
        matches!(self.kind, Kind::Oracle { .. })
    }

    /// Whether it runs a pack's code to look at the world.
    pub fn is_test(&self) -> bool {
        matches!(self.kind, Kind::Condition(_)) || self.watch().is_some()
    }

    /// Whether it is the oracle's answer to the user.
    pub fn is_reply(&self) -> bool {
        matches!(&self.kind, Kind::Oracle { call, .. } if call.role == Some(Role::EndsTurn))
    }

    /// Whether its turn is not over, and so must not be answered, before it has happened.
    pub fn precedes_reply(&self) -> bool {
        match self.kind {
            Kind::Oracle { .. } => !self.is_reply(),
            Kind::World { background, .. } => !background && !self.conditional,
            _ => false,
        }
    }
}

impl Plan {
    pub(crate) fn new(mut spec: PlanSpec, apps: &AppTable, start: f64) -> Result<Self, Unsound> {
        let mut faults = bind::limit_faults(&spec);
        faults.extend(bind::talk_faults(&spec, apps));
        let positions = bind::positions(&spec.events, &mut faults);
        let mut events =
            bind::events(std::mem::take(&mut spec.events), &spec, &positions, apps, &mut faults);
        Unsound::check(faults)?;

        let order = graph::sort(&mut events)?;
        let turns = graph::cut_into_turns(&mut events, &order)?;
        let has_milestone =
            events.iter().filter_map(Event::watch).any(|w| !w.milestones.is_empty());
        let by_default = !spec.validates && !has_milestone && events.iter().any(Event::is_oracle);
        let is_conversation = spec.conversation.is_some();
        let judged_by_state = (spec.judged_by_state)
            .unwrap_or(by_default && is_conversation && spec.judged_by_oracle != Some(true));
        let by_default = by_default && !is_conversation && !judged_by_state;
        let those =
            |is: fn(&Event) -> bool| order.iter().copied().filter(|at| is(&events[*at])).collect();
        Ok(Self {
            start,
            duration: spec.duration,
            tick: spec.tick,
            turns,
            validates: spec.validates,
            evaluators: spec.evaluators,
            judged_by_oracle: spec.judged_by_oracle.unwrap_or(by_default),
            judged_by_state,
            ignored_state: spec.ignored_state,
            sayings: spec.sayings,
            answers: spec.answers,
            conversation: spec.conversation,
            instructions: spec.instructions,
            oracle_may_fail: spec.oracle_may_fail,
            tasks: those(|event| {
                event.call().is_some_and(|call| call.role == Some(Role::OpensTurn))
            }),
            gates: those(|event| matches!(event.kind, Kind::Replies(_) | Kind::StandIn { .. })),
            positions,
            order,
            events,
        })
    }

    pub fn position(&self, id: &str) -> Option<EventIx> {
        self.positions.get(id).copied()
    }

    /// The plan as data again. A world built from it plays the same.
    pub fn to_spec(&self, apps: &AppTable) -> PlanSpec {
        let names = |target: Target| {
            (apps.members[target.app].name.clone(), apps.tool(target).name.clone())
        };
        let call_spec = |call: &Call| {
            let (app, tool) = names(call.target);
            CallSpec { app, tool, args: call.written_args() }
        };
        let events = self.events.iter().map(|event| EventSpec {
            id: event.id.clone(),
            dependencies: event.dependencies.iter().map(|at| self.events[*at].id.clone()).collect(),
            when: event.when,
            action: match &event.kind {
                Kind::World { call, background } => {
                    Action::World { call: call_spec(call), background: *background }
                }
                Kind::Oracle { call, timing } => {
                    Action::Oracle { call: call_spec(call), timing: *timing }
                }
                Kind::Condition(polling) => Action::Condition(*polling),
                Kind::Validator(watch) => Action::Validator(watch.clone()),
                Kind::AgentValidator(watch) => Action::AgentValidator(watch.clone()),
                Kind::Replies(count) => Action::Replies(*count),
                Kind::StandIn { target, turn } => {
                    let (app, tool) = names(*target);
                    Action::StandIn { app, tool, turn: *turn }
                }
                Kind::Stop => Action::Stop,
            },
        });
        PlanSpec {
            duration: self.duration,
            tick: self.tick,
            events: events.collect(),
            validates: self.validates,
            evaluators: self.evaluators.clone(),
            judged_by_oracle: Some(self.judged_by_oracle),
            judged_by_state: (self.judged_by_state || self.conversation.is_some())
                .then_some(self.judged_by_state),
            ignored_state: self.ignored_state.clone(),
            sayings: self.sayings.clone(),
            answers: self.answers.clone(),
            conversation: self.conversation.clone(),
            instructions: self.instructions.clone(),
            bare_tool_names: apps.has_bare_names,
            oracle_may_fail: self.oracle_may_fail,
        }
    }

    /// Whether it judges the agent's words by rules of its own.
    pub fn judges_words(&self) -> bool {
        !self.sayings.is_empty() || !self.answers.is_empty()
    }

    /// The one who answers the agent.
    pub fn user(&self) -> Option<&ComponentSpec> {
        self.conversation.as_ref()?.user.as_ref()
    }

    /// Whether it asks anything of an agent.
    pub fn has_task(&self) -> bool {
        !self.tasks.is_empty() || self.conversation.is_some()
    }

    /// The user's messages to the agent.
    pub fn tasks(&self) -> impl Iterator<Item = &Event> {
        self.tasks.iter().map(|at| &self.events[*at])
    }
}

/// All that is wrong with an event graph.
#[derive(Debug)]
pub struct Unsound {
    pub faults: Vec<Fault>,
}

#[derive(Debug)]
pub struct Fault {
    /// The id of the event at fault, if it is one event.
    pub event: Option<String>,
    pub message: String,
}

impl Fault {
    fn at(event: &str, message: impl Into<String>) -> Self {
        Self { event: Some(event.into()), message: message.into() }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.event {
            Some(event) => write!(f, "event `{event}`: {}", self.message),
            None => self.message.fmt(f),
        }
    }
}

impl Unsound {
    fn check(faults: Vec<Fault>) -> Result<(), Self> {
        if faults.is_empty() { Ok(()) } else { Err(Self { faults }) }
    }
}

impl fmt::Display for Unsound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let [only] = &self.faults[..] {
            return only.fmt(f);
        }
        write!(f, "the event graph has {} faults:", self.faults.len())?;
        self.faults.iter().try_for_each(|fault| write!(f, "\n  - {fault}"))
    }
}

impl std::error::Error for Unsound {}
