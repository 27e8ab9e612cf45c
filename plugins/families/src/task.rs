//! A task while it is drawn: what its parts rely on, and what the oracle must read for each.

use soundstage_api::Call;
use soundstage_api::apps::{
    Calendar, Contacts, EmailClient, Files, Messaging, Reminders, Shopping, System,
};
use soundstage_api::prelude::*;

use crate::change::Change;
use crate::dates;
use crate::life::{Story, states};
use crate::script::Script;

pub const REMINDERS: &str = "Reminders";
pub const SYSTEM: &str = "System";

/// How often a part is tried before it makes do with a plainer description.
const TRIES: usize = 12;

pub struct Task {
    pub story: Story,
    pub script: Script,
    /// When the user first writes.
    pub now: f64,
    /// Through how many other records a thing is picked out.
    pub depth: usize,
    /// Whether a twist that may stay away comes. It is drawn once, or the easier case would be the commoner.
    pub is_twisted: bool,
    /// If set, the next thing is named in few words, which fit several (`true`) or just it.
    pub vagueness: Option<bool>,
    /// What the user says when asked which of several they meant.
    pub clarification: Option<String>,
    /// The ids of what has been described, so that nothing is described by way of itself.
    described: Vec<String>,
    /// What the parts rely on or change. No two share anything, so they can be done in any order.
    claims: Vec<String>,
    earlier_claims: usize,
    reads: Vec<Call>,
}

/// Something to do.
pub struct Errand {
    /// An imperative, with no capital and no full stop.
    pub request: String,
    pub changes: Vec<Change>,
}

pub type DrawErrand = fn(&mut Task) -> Option<Errand>;

/// A part of a task, and what the oracle reads for it.
pub struct Part<T> {
    pub what: T,
    pub reads: Vec<Call>,
}

impl Task {
    pub fn new(story: Story, now: f64, depth: usize, is_twisted: bool) -> Self {
        let (script, described, claims, reads) = Default::default();
        let (vagueness, clarification, earlier_claims) = (None, None, 0);
        Self {
            story,
            script,
            now,
            depth,
            is_twisted,
            vagueness,
            clarification,
            described,
            claims,
            earlier_claims,
            reads,
        }
    }

    /// Draws until a part fits this life and the parts so far.
    pub fn part<T>(&mut self, draw: impl Fn(&mut Self) -> Option<T>) -> Option<Part<T>> {
        self.earlier_claims = self.claims.len();
        let deepest = self.depth;
        let what = (0..=deepest).rev().find_map(|depth| {
            self.depth = depth;
            (0..TRIES).find_map(|_| self.attempt(&draw))
        });
        self.depth = deepest;
        Some(Part { what: what?, reads: std::mem::take(&mut self.reads) })
    }

    /// A part of one of these kinds.
    pub fn errand(&mut self, kinds: &[DrawErrand]) -> Option<Part<Errand>> {
        let draw = self.story.chance.pick(kinds);
        self.part(draw)
    }

    /// Leaves no claim and no read behind if it fails.
    pub fn attempt<T>(&mut self, draw: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let lengths = (self.described.len(), self.claims.len(), self.reads.len());
        let vagueness = (self.vagueness, self.clarification.clone());
        let drawn = draw(self);
        if drawn.is_none() {
            self.described.truncate(lengths.0);
            self.claims.truncate(lengths.1);
            self.reads.truncate(lengths.2);
            (self.vagueness, self.clarification) = vagueness;
        }
        drawn
    }

    /// `None` if an earlier part has it.
    pub fn claim(&mut self, what: impl Into<String>) -> Option<()> {
        let what = what.into();
        (!self.claims[..self.earlier_claims].contains(&what)).then(|| self.claims.push(what))
    }

    pub fn claim_person(&mut self, person: usize) -> Option<()> {
        self.claim(self.story.life.contacts[person].contact_id.clone())
    }

    pub fn claim_day(&mut self, time: f64) -> Option<()> {
        self.story.close_day(time);
        self.claim(format!("day {}", dates::midnight(time)))
    }

    pub fn is_claimed(&self, id: &str) -> bool {
        self.claims.iter().any(|claim| claim == id)
    }

    /// Claims a record that is about to be described. `None` if it has been.
    pub fn begin_describing(&mut self, id: String) -> Option<()> {
        (!self.described.contains(&id)).then(|| self.described.push(id.clone()))?;
        self.claim(id)
    }

    pub fn read(&mut self, call: impl ToolCall) {
        self.reads.push(call.into_call().untyped());
    }

    /// The depth for the second thing that a part names.
    pub fn lesser_depth(&mut self) -> usize {
        self.story.chance.below(self.depth.min(1) + 1)
    }
}

/// `Some` if it holds, for use with `?`.
pub fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}

/// The handles of a life's apps.
pub mod apps {
    use super::*;

    pub fn contacts() -> Contacts {
        Contacts::named(states::CONTACTS)
    }

    pub fn emails() -> EmailClient {
        EmailClient::named(states::EMAILS)
    }

    pub fn chats() -> Messaging {
        Messaging::named(states::CHATS)
    }

    pub fn calendar() -> Calendar {
        Calendar::named(states::CALENDAR)
    }

    pub fn shopping() -> Shopping {
        Shopping::named(states::SHOPPING)
    }

    pub fn files() -> Files {
        Files::named(states::FILES)
    }

    pub fn reminders() -> Reminders {
        Reminders::named(REMINDERS)
    }

    pub fn system() -> System {
        System::named(SYSTEM)
    }
}
