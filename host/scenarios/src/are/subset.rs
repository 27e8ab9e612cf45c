//! Which events ARE will load. It refuses a whole file over one event that breaks its rules.

use soundstage_api::wire::{Caller, Role, When};
use soundstage_engine::{Event, EventIx, Kind, Plan};

/// For each event, whether ARE can be shown it. What hangs on a hidden event is hidden too.
pub fn visible_to_are(plan: &Plan) -> Vec<bool> {
    let mut subset = Subset {
        plan,
        visible: vec![false; plan.events.len()],
        times: vec![plan.start; plan.events.len()],
        parts: (0..plan.events.len()).collect(),
        conversation: None,
        turns: vec![Turn::default(); plan.turns.len()],
    };
    // ARE adds events in this same order, and checks each against those before it.
    plan.order.iter().for_each(|at| subset.try_add(*at));
    subset.visible
}

struct Subset<'a> {
    plan: &'a Plan,
    visible: Vec<bool>,
    times: Vec<f64>,
    /// A union-find forest of the graph's connected parts.
    parts: Vec<EventIx>,
    /// One of the messages between user and agent, which must all lie in one part.
    conversation: Option<EventIx>,
    turns: Vec<Turn>,
}

#[derive(Clone, Default)]
struct Turn {
    /// It has a delay other than 0 or 1, which switches on ARE's check of times.
    timed: bool,
    latest: Option<f64>,
    reply: Option<f64>,
}

impl Subset<'_> {
    fn try_add(&mut self, at: EventIx) {
        let event = &self.plan.events[at];
        let ready = event
            .dependencies
            .iter()
            .map(|parent| self.times[*parent])
            .fold(self.plan.start, f64::max);
        let time = match event.when {
            When::After(delay) => ready + delay,
            When::At(time) => time,
        };
        if time < ready || !self.has_allowed_parents(event) || !self.is_in_time(event, time) {
            return;
        }
        let parts: Vec<_> = event.dependencies.iter().map(|parent| self.part_of(*parent)).collect();
        if event
            .call()
            .is_some_and(|call| matches!(call.role, Some(Role::OpensTurn | Role::EndsTurn)))
        {
            if self.conversation.is_some_and(|earlier| !parts.contains(&self.part_of(earlier))) {
                return;
            }
            self.conversation = Some(at);
        }
        parts.into_iter().for_each(|part| self.parts[part] = at);
        (self.visible[at], self.times[at]) = (true, time);

        let turn = &mut self.turns[event.turn];
        turn.timed |= ![When::After(0.0), When::After(1.0)].contains(&event.when);
        turn.latest = Some(turn.latest.map_or(time, |latest| latest.max(time)));
        turn.reply = turn.reply.or(event.is_reply().then_some(time));
    }

    fn has_allowed_parents(&self, event: &Event) -> bool {
        let Some(call) = event.call() else { return false };
        let parents = || event.dependencies.iter().map(|parent| &self.plan.events[*parent]);
        let follows_reply = parents().any(Event::is_reply);
        let allowed = match (&event.kind, call.caller) {
            (Kind::Oracle { .. }, _) => !event.dependencies.is_empty() && !follows_reply,
            (_, Caller::User) => !follows_reply || call.role == Some(Role::OpensTurn),
            _ => event.dependencies.len() == 1,
        };
        allowed
            && event.dependencies.iter().all(|parent| self.visible[*parent])
            && parents().zip(parents().skip(1)).all(|(a, b)| a.turn == b.turn)
    }

    /// Nothing in a timed turn may come later than its reply.
    fn is_in_time(&self, event: &Event, time: f64) -> bool {
        let turn = &self.turns[event.turn];
        match event.is_reply() {
            _ if !turn.timed => true,
            true => turn.latest.is_none_or(|latest| latest <= time),
            false => turn.reply.is_none_or(|reply| time <= reply),
        }
    }

    fn part_of(&mut self, mut at: EventIx) -> EventIx {
        while self.parts[at] != at {
            self.parts[at] = self.parts[self.parts[at]];
            at = self.parts[at];
        }
        at
    }
}
