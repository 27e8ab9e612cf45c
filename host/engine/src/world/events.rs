//! Each event's way from waiting to done.

use soundstage_api::wire::{Role, When};

use super::agenda::Item;
use super::{PlayedBy, World};
use crate::{Call, Entry, EventIx, Json, Kind};

#[derive(Clone, Debug)]
pub(super) enum Progress {
    /// For this many dependencies.
    Waiting(usize),
    Due(f64),
    /// The result is that of a call that succeeded.
    Done {
        time: f64,
        result: Option<Json>,
    },
}

impl World {
    /// Queues an event whose dependencies are all done, the last of them just now.
    pub(super) fn release(&mut self, at: EventIx) {
        let event = &self.constants.plan.events[at];
        if event.is_oracle() && self.rules.played_by == PlayedBy::Agent {
            return;
        }
        let due = match event.when {
            When::After(delay) => self.now + delay,
            When::At(time) => time.max(self.now),
        };
        let item = if matches!(event.kind, Kind::Stop) { Item::Stop(at) } else { Item::Event(at) };
        self.agenda.add(due, item);
        self.progress[at] = Progress::Due(due);
    }

    pub(super) fn fire(&mut self, at: EventIx) {
        let event = &self.plan().events[at];
        match event.kind {
            Kind::Oracle { .. } if event.is_reply() && self.outstanding[event.turn] > 0 => {
                self.held_reply = Some(at);
            }
            Kind::World { .. } | Kind::Oracle { .. } => self.run_call(at),
            Kind::Replies(count) if self.replies >= count as usize => self.complete(at, None),
            Kind::Replies(_) | Kind::StandIn { .. } | Kind::Stop => {}
            Kind::Condition(_) | Kind::Validator(_) | Kind::AgentValidator(_) => {
                self.start_watch(at)
            }
        }
    }

    /// A failed call is logged, and releases its successors all the same.
    pub(super) fn run_call(&mut self, at: EventIx) {
        let constants = self.constants.clone();
        let Some(call @ &Call { caller, target, .. }) = constants.plan.events[at].call() else {
            return;
        };
        let entry = match self.fill_placeholders(call) {
            Ok(args) => self.perform(caller, Some(at), target, args).0,
            Err(error) => {
                let (time, args) = (self.now, call.args.clone());
                self.record(Entry {
                    time,
                    caller,
                    event: Some(at),
                    target,
                    args,
                    outcome: Err(error),
                })
            }
        };
        self.complete(at, entry.outcome.clone().ok());
    }

    fn fill_placeholders(&self, call: &Call) -> Result<Json, String> {
        if call.references.is_empty() {
            return Ok(call.args.clone());
        }
        let mut args = call.written_args();
        for reference in &call.references {
            let (name, source) = (&reference.argument, &self.plan().events[reference.event].id);
            let result = (self.result_of(reference.event)).ok_or_else(|| {
                format!("argument `{name}` needs the result of `{source}`, which has none yet")
            })?;
            let value = (reference.pick(result)).map_err(|key| {
                format!("argument `{name}`: the result of `{source}` has no `{key}`")
            })?;
            args.insert(name.clone(), value);
        }
        Ok(Json::of(&args))
    }

    pub(super) fn complete(&mut self, at: EventIx, result: Option<Json>) {
        let constants = self.constants.clone();
        let event = &constants.plan.events[at];
        self.progress[at] = Progress::Done { time: self.now, result };
        for &successor in &event.successors {
            if let Progress::Waiting(unmet) = &mut self.progress[successor] {
                *unmet -= 1;
                if *unmet == 0 {
                    self.release(successor);
                }
            }
        }
        if event.precedes_reply() {
            self.outstanding[event.turn] -= 1;
            // It goes through `fire` again, which holds it for as long as its own turn is open.
            if self.outstanding[event.turn] == 0
                && let Some(reply) = self.held_reply.take()
            {
                self.agenda.add(self.now, Item::Event(reply));
            }
        }
    }

    /// Counts the agent's replies, and moves on the events that waited for this call.
    pub(super) fn follow_agent(&mut self, call: &Entry) {
        let Ok(result) = &call.outcome else { return };
        let (constants, turn) = (self.constants.clone(), self.replies);
        self.replies += usize::from(self.apps().tool(call.target).role == Some(Role::EndsTurn));
        for &gate in &constants.plan.gates {
            match (&self.progress[gate], &constants.plan.events[gate].kind) {
                (Progress::Due(_), Kind::StandIn { target, turn: its })
                    if (*target, *its) == (call.target, turn) =>
                {
                    self.complete(gate, Some(result.clone()));
                }
                (Progress::Due(due), Kind::Replies(_)) if *due <= self.now => {
                    self.agenda.add(self.now, Item::Event(gate))
                }
                _ => {}
            }
        }
    }

    /// The agent has answered `turn`: what hangs below the oracle's answer may now happen.
    ///
    /// `results` stand in for those of the oracle's steps, so that placeholders in later events get
    /// the ids that the agent's own calls made.
    pub fn open_next_turn(
        &mut self,
        turn: usize,
        results: impl IntoIterator<Item = (EventIx, Json)>,
    ) {
        for (step, result) in results {
            self.progress[step] = Progress::Done { time: self.now, result: Some(result) };
        }
        if let Some(&Some(reply)) = self.plan().turns.get(turn) {
            self.complete(reply, self.result_of(reply).cloned());
        }
    }

    /// Whether every turn has been answered, with no message from the user still to come. A conversation
    /// has no last turn, and lasts until it is ended.
    pub fn is_answered(&self) -> bool {
        let plan = self.plan();
        if plan.conversation.is_some() {
            return self.is_conversation_over;
        }
        self.replies >= plan.turns.len()
            && plan.tasks.iter().all(|task| !matches!(self.progress[*task], Progress::Due(_)))
    }

    /// What an event's call returned, if it has run and succeeded.
    pub fn result_of(&self, event: EventIx) -> Option<&Json> {
        match &self.progress[event] {
            Progress::Done { result, .. } => result.as_ref(),
            _ => None,
        }
    }

    /// When an event was done: for a condition or a validator, when it released its successors.
    pub fn time_of(&self, event: EventIx) -> Option<f64> {
        match self.progress[event] {
            Progress::Done { time, .. } => Some(time),
            _ => None,
        }
    }
}
