//! What is due, and when.

use std::cmp::Ordering;

use crate::{AppIx, EventIx, Json, Target};

/// Of the items due at one time, those that change the world go before those that look at it, and
/// a stop goes last. Events go in the order of the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Item {
    Event(EventIx),
    /// A call that an app scheduled, by serial number.
    Call(u64),
    Wake(AppIx),
    Poll(EventIx),
    Timeout(EventIx),
    Stop(EventIx),
}

#[derive(Clone, Copy, PartialEq)]
struct Time(f64);

impl Eq for Time {}

impl Ord for Time {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Time {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

pub(super) type ScheduledCall = (Target, Json);

#[derive(Clone, Default)]
pub(super) struct Agenda {
    items: imbl::OrdMap<(Time, Item), Option<ScheduledCall>>,
    calls_scheduled: u64,
}

impl Agenda {
    pub fn add(&mut self, time: f64, item: Item) {
        self.items.insert((Time(time), item), None);
    }

    pub fn add_call(&mut self, time: f64, target: Target, args: Json) {
        self.items.insert((Time(time), Item::Call(self.calls_scheduled)), Some((target, args)));
        self.calls_scheduled += 1;
    }

    pub fn first(&self) -> Option<(f64, Item)> {
        self.items.get_min().map(|((time, item), _)| (time.0, *item))
    }

    pub fn take(&mut self, time: f64, item: Item) -> Option<ScheduledCall> {
        self.items.remove(&(Time(time), item)).flatten()
    }

    pub fn items(&self) -> impl Iterator<Item = Item> {
        self.items.keys().map(|(_, item)| *item)
    }
}
