//! Tasks in which something is due at a moment.

use super::adaptability::{CONSENTS, QUESTIONS};
use crate::dates::MINUTE;
use crate::errands::{BRIEF, message};
use crate::life::is_open;
use crate::life::vocabulary::MESSAGES;
use crate::script::{Anchor, OPENING, Timing};
use crate::task::apps::*;
use crate::task::{Errand, Part, Task, require};
use soundstage_api::apps::shopping::OrderStatus;

const START: Anchor = Anchor::UserMessage(0);

fn do_later(task: &mut Task, part: Part<Errand>, delay: f64) {
    let read = task.script.call(part.reads, OPENING);
    let waited = task.script.wait(delay, read);
    let done = task.script.change_later(part.what.changes, waited, delay, Timing::at(START, delay));
    task.report(done);
}

pub fn after_delay(task: &mut Task) -> Option<String> {
    let (part, minutes) = (task.errand(BRIEF)?, task.story.chance.between(4..=45));
    let request = &part.what.request;
    let opening = one_of!(task.story.chance;
        "Exactly {minutes} minutes after this message, {request}.",
        "In {minutes} minutes, and no sooner or later, {request}.",
    );
    do_later(task, part, minutes as f64 * MINUTE);
    Some(opening)
}

pub fn at_clock_time(task: &mut Task) -> Option<String> {
    let (part, delay) =
        (task.errand(BRIEF)?, task.story.chance.between(1..=36) as f64 * 5.0 * MINUTE);
    let (request, clock) = (&part.what.request, task.clock(task.now + delay));
    let opening = one_of!(task.story.chance; "At exactly {clock} today, {request}.", "Today at {clock} sharp, {request}.");
    do_later(task, part, delay);
    Some(opening)
}

pub fn repeat_message(task: &mut Task) -> Option<String> {
    let Part { what: (person, who), reads } = task.part(|task| task.someone(task.depth))?;
    let (words, minutes) = (task.story.chance.pick(MESSAGES), task.story.chance.between(4..=20));
    let (count, gap) = (task.story.chance.between(2..=4), minutes as f64 * MINUTE);
    let mut last = task.script.call(reads, OPENING);
    for round in 1..=count {
        let (change, waited) = (message(task, person, words), task.script.wait(gap, last));
        last = task.script.change_later(
            vec![change],
            waited,
            gap,
            Timing::at(START, gap * round as f64),
        );
    }
    task.report(last);
    Some(format!(
        "Text \"{words}\" to {who}, {count} times in all: first {minutes} minutes after this message, and then every {minutes} minutes."
    ))
}

/// One errand if someone answers in time, and another when the time is up.
pub fn answer_deadline(task: &mut Task) -> Option<String> {
    let Part { what: (person, who), reads } = task.part(|task| task.someone(task.depth))?;
    task.depth = task.lesser_depth();
    let (if_answered, if_silent) = (task.errand(BRIEF)?, task.errand(BRIEF)?);
    let (words, minutes) = (task.story.chance.pick(&QUESTIONS), task.story.chance.between(4..=9));
    let opening = format!(
        "Text \"{words}\" to {who}. If they answer within {minutes} minutes, {}. If not, then as soon as those minutes are up, {}.",
        if_answered.what.request, if_silent.what.request
    );
    task.script.may_need([&if_answered, &if_silent]);
    let (asked, deadline) = (task.text(person, words, reads), minutes as f64 * MINUTE);
    let done = if task.story.chance.one_in(2) {
        let (answer, delay) =
            (task.story.chance.pick(&CONSENTS), task.story.chance.between(30..=180));
        let heard = task.answer(person, (words, asked), answer, delay as f64);
        task.script.perform(if_answered, heard, Timing::after(Anchor::WorldEvent(0)))
    } else {
        let read = task.script.call(if_silent.reads, asked);
        let waited = task.script.wait(deadline, read);
        task.script.change_later(
            if_silent.what.changes,
            waited,
            deadline,
            Timing::at(Anchor::Expected(0), deadline),
        )
    };
    task.report(done);
    Some(opening)
}

/// Another order changes first.
pub fn when_delivered(task: &mut Task) -> Option<String> {
    let Part { what: (order, it, other), reads } = task.part(|task| {
        let (order, it) = task.some_order(true)?;
        let other = task.story.chance.place_in(&task.story.life.orders, is_open)?;
        require(other != order)?;
        let [order, other] = [order, other].map(|at| task.story.life.orders[at].order_id.clone());
        task.claim(&other).map(|()| (order, it, other))
    })?;
    task.depth = task.lesser_depth();
    let part = task.errand(BRIEF)?;
    let opening = format!(
        "Keep an eye on {it}. The parcel is due this morning. As soon as it is marked as delivered, and within a minute of that, {}.",
        part.what.request
    );
    let read = task.script.call(reads, OPENING);
    let (mut last, mut delay) = (task.script.call(part.reads, read), 0.0);
    for id in [other, order] {
        delay += task.story.chance.between(240..=900) as f64;
        let waited = task.script.wait(60.0 * MINUTE, last);
        let change = shopping().update_order_status(&id).status(OrderStatus::Delivered);
        let changed = task.script.happens(change, OPENING, delay);
        last = task.script.read(shopping().get_order_details(id), &[waited, changed]);
    }
    let done = task.script.change(part.what.changes, last, Timing::at(Anchor::WorldEvent(1), 0.0));
    task.report(done);
    Some(opening)
}
