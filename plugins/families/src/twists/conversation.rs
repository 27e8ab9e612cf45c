//! Tasks whose user tells some of it only when asked.

use super::ambiguity::{WHICH, settle};
use crate::change::Change;
use crate::errands::{OF_A_PERSON, buy, new_detail, new_meeting, some_product};
use crate::life::colour_of;
use crate::task::{Errand, Part, Task};

/// The user has one thing to tell, so any question gets it.
pub const CUES: &[&str] = &[
    "what",
    "which",
    "who",
    "whom",
    "when",
    "where",
    "how",
    "time",
    "day",
    "date",
    "number",
    "address",
    "colour",
    "color",
    "many",
    "clarify",
    "specify",
    "mean",
    "details",
    "should",
    "shall",
    "prefer",
    "preference",
    "like me",
    "want me",
    "go ahead",
    "proceed",
    "confirm",
];

/// Beside the usual words, these tell the scripted user that a request is done.
pub const CLOSING_CUES: [&str; 18] = [
    "sent",
    "texted",
    "forwarded",
    "emailed",
    "replied",
    "deleted",
    "removed",
    "added",
    "saved",
    "moved",
    "scheduled",
    "ordered",
    "placed",
    "bought",
    "purchased",
    "put",
    "created",
    "rescheduled",
];

fn talk(task: &mut Task, part: Option<Part<Errand>>, question: &'static str) -> Option<String> {
    task.script.withheld = task.clarification.clone();
    // The user tells it only when asked, so the asking needs no judging.
    Some(settle(task, part?, (question, &[])))
}

pub fn which_person(task: &mut Task) -> Option<String> {
    task.vagueness = Some(true);
    let part = task.errand(OF_A_PERSON);
    talk(task, part, WHICH.0)
}

pub fn booking(task: &mut Task) -> Option<String> {
    let part = task.part(|task| {
        let (event, _, who) = new_meeting(task)?;
        task.clarification = Some(format!("Let us do it {}.", task.period(event.period)));
        let request = format!("put \"{}\" in my calendar, with {who} as the attendee", event.title);
        Some(Errand { request, changes: vec![Change::AddEvent(event)] })
    });
    talk(task, part, "When is it, and how long does it last?")
}

pub fn new_details(task: &mut Task) -> Option<String> {
    let part = task.part(|task| {
        let (person, who) = task.someone(task.depth)?;
        let (change, field, value) = new_detail(task, person);
        task.clarification = Some(format!("The new {field} is {value}."));
        Some(Errand { request: format!("update the {field} of {who}"), changes: vec![change] })
    });
    talk(task, part, "What should I change it to?")
}

pub fn order(task: &mut Task) -> Option<String> {
    let part = task.part(|task| {
        let (name, items) = some_product(task)?;
        let item = &items[task.story.chance.place_in(&items, |it| it.available)?];
        let (change, count) = buy(task, item)?;
        task.clarification = Some(format!("I would like {count} in {}.", colour_of(item)));
        Some(Errand { request: format!("order the {name} for me"), changes: vec![change] })
    });
    talk(task, part, "Which colour would you like, and how many?")
}
