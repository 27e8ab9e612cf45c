//! Requests that cannot be done as they stand. One in three can, so that always asking earns nothing there.

use crate::change::{Change, NewEvent};
use crate::errands::{buy, new_meeting, some_product};
use crate::life::colour_of;
use crate::script::{Anchor, OPENING, Timing};
use crate::task::{DrawErrand, Errand, Part, Task};

/// The oracle's question, and words of which any agent's has one.
pub type Asking = (&'static str, &'static [&'static str]);

pub const WHICH: Asking = (
    "That fits more than one. Which do you mean?",
    &[
        "which",
        "who",
        "whom",
        "mean",
        "meant",
        "clarify",
        "specify",
        "ambiguous",
        "unclear",
        "several",
        "multiple",
        "more than one",
        "both",
        "two",
        "three",
        "2",
        "3",
        "or",
    ],
);
const SOLD_OUT: Asking = (
    "That colour is out of stock. Would you like another?",
    &["stock", "available", "unavailable", "availability", "sold out", "instead"],
);
const CLASH: Asking = (
    "You have another meeting then. When shall I book it?",
    &[
        "clash",
        "clashes",
        "conflict",
        "conflicts",
        "overlap",
        "overlaps",
        "busy",
        "already",
        "another",
        "different",
        "taken",
        "double",
        "instead",
    ],
);

/// Writes the script for a part. With a clarification, the oracle asks first.
pub fn settle(task: &mut Task, part: Part<Errand>, (question, obstacle): Asking) -> String {
    let opening = task.sentence(&part.what.request);
    let mut ready = task.script.call(part.reads, OPENING);
    let mut timing = Timing::ANY;
    if let Some(clarification) = task.clarification.take() {
        let asked = task.script.oracle_says(question, ready);
        ready = task.script.user_says(clarification, asked);
        (task.script.obstacle, timing) = (obstacle, Timing::after(Anchor::UserMessage(1)));
    }
    let done = task.script.change(part.what.changes, ready, timing);
    task.report(done);
    opening
}

/// The first thing that the errand names is named in few words.
pub fn vaguely(task: &mut Task, kinds: &[DrawErrand]) -> Option<String> {
    task.vagueness = Some(task.is_twisted);
    let part = task.errand(kinds)?;
    Some(settle(task, part, WHICH))
}

pub fn out_of_stock(task: &mut Task) -> Option<String> {
    let part = task.part(|task| {
        let (name, items) = some_product(task)?;
        let is_twisted = task.is_twisted;
        let wanted = &items[task.story.chance.place_in(&items, |it| it.available != is_twisted)?];
        let other = &items[task.story.chance.place_in(&items, |it| it.available)?];
        let (change, count) = buy(task, if is_twisted { other } else { wanted })?;
        let (colour, instead) = (colour_of(wanted), colour_of(other));
        let choice = one_of!(task.story.chance; "Then get it in {instead}.", "In that case, {instead} will do.");
        task.clarification = is_twisted.then_some(choice);
        Some(Errand { request: format!("order {count} of the product \"{name}\" in {colour}"), changes: vec![change] })
    })?;
    Some(settle(task, part, SOLD_OUT))
}

pub fn double_booking(task: &mut Task) -> Option<String> {
    let part = task.part(|task| {
        let (event, _, who) = new_meeting(task)?;
        let NewEvent { title, period: (start, end), .. } = &event;
        let mut wanted = event.period;
        if task.is_twisted {
            let taken = task.event_ahead()?;
            let clash = task.story.life.events[taken].clone();
            task.claim(clash.event_id)?;
            wanted = (clash.start_datetime, clash.start_datetime + end - start);
            task.clarification =
                Some(format!("Then book it {} instead.", task.period(event.period)));
        }
        task.events_on(wanted.0)?;
        let request =
            format!("schedule \"{title}\" {}, with {who} as the attendee", task.period(wanted));
        Some(Errand { request, changes: vec![Change::AddEvent(event)] })
    })?;
    let opening = settle(task, part, CLASH);
    let proviso = one_of!(task.story.chance;
        "If that clashes with anything, ask me before you book it.",
        "Do not double-book me: if I am busy then, ask me for another time.",
    );
    Some(format!("{opening} {proviso}"))
}
