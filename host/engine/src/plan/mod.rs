//! The event graph, checked and bound to a world's apps before anything runs.

mod bind;
mod graph;
mod placeholder;

use std::collections::HashMap;
use std::fmt;

use soundstage_api::wire::{Caller, Object, PlanSpec, Polling, Role, Timing, Watch, When};

pub use placeholder::Reference;

use crate::{Cast, Json, Target};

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
    pub judged_by_oracle: bool,
    /// The events that are messages from the user.
    pub(crate) tasks: Vec<EventIx>,
    /// The events that wait for a number of replies.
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

    pub fn is_oracle(&self) -> bool {
        matches!(self.kind, Kind::Oracle { .. })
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
    pub(crate) fn new(spec: PlanSpec, cast: &Cast, start: f64) -> Result<Self, Unsound> {
        let mut faults = bind::limit_faults(&spec);
        let positions = bind::positions(&spec.events, &mut faults);
        let mut events = bind::events(spec.events, &positions, cast, &mut faults);
        Unsound::check(faults)?;

        let order = graph::sort(&mut events)?;
        let turns = graph::cut_into_turns(&mut events, &order)?;
        let has_milestone = events.iter().filter_map(Event::watch).any(|w| !w.milestones.is_empty());
        let by_default = !spec.validates && !has_milestone && events.iter().any(Event::is_oracle);
        let those = |is: fn(&Event) -> bool| order.iter().copied().filter(|at| is(&events[*at])).collect();
        Ok(Self {
            start,
            duration: spec.duration,
            tick: spec.tick,
            turns,
            validates: spec.validates,
            judged_by_oracle: spec.judged_by_oracle.unwrap_or(by_default),
            tasks: those(|event| event.call().is_some_and(|call| call.role == Some(Role::OpensTurn))),
            gates: those(|event| matches!(event.kind, Kind::Replies(_))),
            positions,
            order,
            events,
        })
    }

    pub fn position(&self, id: &str) -> Option<EventIx> {
        self.positions.get(id).copied()
    }

    /// The user's messages to the agent.
    pub fn tasks(&self) -> impl Iterator<Item = &Event> {
        self.tasks.iter().map(|at| &self.events[*at])
    }
}

/// All that is wrong with an event graph.
#[derive(Debug)]
pub struct Unsound {
    pub faults: Vec<String>,
}

impl Unsound {
    fn check(faults: Vec<String>) -> Result<(), Self> {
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
