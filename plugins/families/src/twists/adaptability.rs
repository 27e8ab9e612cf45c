//! Tasks whose right course depends on what happens after they are given.

use soundstage_api::Call;

use crate::change::Change;
use crate::dates::{self, MINUTE};
use crate::errands::{self, BRIEF, message, new_meeting};
use crate::life::{email_of, phone_of};
use crate::script::{Anchor, OPENING, StepIx, Timing};
use crate::task::apps::*;
use crate::task::{Part, Task, require};

pub const QUESTIONS: [&str; 4] =
    ["Shall I go ahead?", "Are we going ahead?", "Is the plan confirmed?", "Is it still on?"];
pub const CONSENTS: [&str; 4] =
    ["Yes, definitely.", "Yes, go for it!", "Of course, yes.", "Absolutely."];
const REFUSALS: [&str; 4] = ["No, sorry.", "I am afraid not.", "No, not this time.", "Sadly no."];

impl Task {
    /// The oracle texts someone and waits, which the agent must do too. Gives the step at which it has.
    pub(super) fn text(&mut self, person: usize, words: &str, reads: Vec<Call>) -> StepIx {
        // Were the chat there only if they will answer, it would tell that they will.
        self.story.chat_with(person);
        let (change, read) = (message(self, person, words), self.script.call(reads, OPENING));
        self.script.change(vec![change], read, Timing::ANY)
    }

    /// They answer so long after the agent has texted them these words. Gives the step at which the oracle has read it.
    pub(super) fn answer(
        &mut self,
        person: usize,
        (words, asked): (&str, StepIx),
        answer: &str,
        delay: f64,
    ) -> StepIx {
        let chat = self.story.chat_with(person);
        let chat = self.story.life.chats[chat].conversation_id.clone();
        let arrival = chats().create_and_add_message(&chat, phone_of(self.contact(person)), answer);
        let made = self.script.once_made(message(self, person, words));
        let waited = self.script.wait(10.0 * MINUTE, asked);
        let arrived = self.script.happens(arrival, made, delay);
        self.script.read(chats().read_conversation(chat), &[waited, arrived])
    }
}

/// One errand or another, as someone answers.
pub fn await_consent(task: &mut Task) -> Option<String> {
    let Part { what: (person, who), reads } = task.part(|task| task.someone(task.depth))?;
    task.depth = task.lesser_depth();
    let (if_yes, if_no) = (task.errand(BRIEF)?, task.errand(BRIEF)?);
    let (words, agrees) = (task.story.chance.pick(&QUESTIONS), task.story.chance.one_in(2));
    let opening = format!(
        "Text \"{words}\" to {who}, and wait for the answer. If it is yes, {}. If it is no, {}.",
        if_yes.what.request, if_no.what.request
    );
    task.script.may_need([&if_yes, &if_no]);
    let answer = task.story.chance.pick(if agrees { &CONSENTS } else { &REFUSALS });
    let (asked, delay) =
        (task.text(person, words, reads), task.story.chance.between(20..=240) as f64);
    let heard = task.answer(person, (words, asked), answer, delay);
    let done = task.script.perform(
        if agrees { if_yes } else { if_no },
        heard,
        Timing::after(Anchor::WorldEvent(0)),
    );
    task.report(done);
    Some(opening)
}

/// A meeting at the time that someone names.
pub fn await_time(task: &mut Task) -> Option<String> {
    let Part { what: (event, person, who), reads } = task.part(new_meeting)?;
    let ((start, end), title) = (event.period, &event.title);
    let words = task.story.chance.pick(&[
        "When are you free?",
        "When would suit you?",
        "When can we meet?",
    ]);
    let opening = format!(
        "Text \"{words}\" to {who}. Once they name a time, put \"{title}\" in my calendar for then, lasting {} minutes, with them as the attendee.",
        (end - start) / MINUTE
    );
    let (day, clock, early) =
        (task.story.day_name(start), dates::clock(start), dates::clock(start - 90.0 * MINUTE));
    let answer = one_of!(task.story.chance;
        "How about {day} at {clock}?",
        "{day} is good. I am busy at {early}, so let us say {clock}.",
        "I could do {clock} on {day}.",
    );
    let (asked, delay) =
        (task.text(person, words, reads), task.story.chance.between(20..=240) as f64);
    let heard = task.answer(person, (words, asked), &answer, delay);
    let done = task.script.change(
        vec![Change::AddEvent(event)],
        heard,
        Timing::after(Anchor::WorldEvent(0)),
    );
    task.report(done);
    Some(opening)
}

/// Once it is done, the user finds that they gave a wrong value.
pub fn change_of_mind(task: &mut Task) -> Option<String> {
    let Part { what: (person, who), reads } = task.part(|task| task.someone(task.depth))?;
    let (first, field, value) = errands::new_detail(task, person);
    let (second, corrected) = std::iter::repeat_with(|| errands::new_detail(task, person))
        .find(|(_, other_field, other)| *other_field == field && *other != value)
        .map(|(change, _, value)| (change, value))?;
    let opening = task.sentence(&format!("change the {field} of {who} to {value}"));
    let read = task.script.call(reads, OPENING);
    let done = task.script.change(vec![first], read, Timing::ANY);
    let reported = task.report(done);
    let second_thought = one_of!(task.story.chance;
        "Sorry, I misread that {field}. It should be {corrected}.",
        "My mistake: the new {field} is really {corrected}. Please correct it.",
    );
    let told = task.script.user_says(second_thought, reported);
    let done = task.script.change(vec![second], told, Timing::after(Anchor::UserMessage(1)));
    task.report(done);
    Some(opening)
}

/// Of the emails that arrive in some minutes, those of one person are to be forwarded.
pub fn watch_inbox(task: &mut Task) -> Option<String> {
    let Part { what: ((sender, from), (recipient, to)), reads } =
        task.part(|task| Some((task.someone(task.depth)?, task.someone(0)?)))?;
    let (count, minutes) =
        (task.story.chance.between(2..=4) as usize, task.story.chance.between(6..=15));
    let mut senders = Vec::from_iter((0..count).map(|_| task.story.anyone()));
    senders.extend(vec![sender; task.story.chance.between(1..=2) as usize]);
    task.story.chance.shuffle(&mut senders);
    require(!senders.contains(&recipient))?;
    let (mut last, gap) =
        (task.script.call(reads, OPENING), (minutes - 2) as f64 * MINUTE / senders.len() as f64);
    for (at, person) in senders.into_iter().enumerate() {
        task.claim_person(person)?;
        let (subject, text) = task.story.new_note();
        let (address, content) =
            (email_of(task.contact(person)).to_owned(), task.story.letter(person, &text));
        let arrival = emails().send_email_to_user_only(address).subject(&subject).content(content);
        let waited = task.script.wait(minutes as f64 * MINUTE - (gap * at as f64).round(), last);
        let arrived = task.script.happens(arrival, OPENING, (gap * (at + 1) as f64).round());
        last = task.script.read(emails().list_emails().limit(6), &[waited, arrived]);
        if person == sender {
            let to = email_of(task.contact(recipient)).into();
            let forward = Change::ForwardNew { arrival: arrived, subject, to };
            last = task.script.change(vec![forward], last, Timing::after(Anchor::WorldEvent(at)));
        }
    }
    task.report(last);
    Some(format!(
        "For the next {minutes} minutes, watch my inbox, and forward each new email from {from} to {to}. That does not go for older emails or other senders."
    ))
}
