//! Ways to pick out an event in the calendar, and to say when something is.

use soundstage_api::apps::calendar::CalendarEvent;
use soundstage_api::time;

use super::Way;
use crate::dates::{self, DAY};
use crate::life::name_of;
use crate::task::apps::*;
use crate::task::{Task, require};

const WAYS: &[&[Way]] = &[&[by_title], &[by_time, by_rank], &[by_attendee]];

impl Task {
    pub fn event(&mut self, at: usize, depth: usize) -> Option<String> {
        let id = self.story.life.events[at].event_id.clone();
        match self.vagueness.take() {
            Some(is_ambiguous) => {
                self.begin_describing(id).and_then(|()| by_day(self, at, is_ambiguous))
            }
            None => self.describe(id, at, depth, WAYS),
        }
    }

    pub fn event_ahead(&mut self) -> Option<usize> {
        let today = self.story.today;
        self.story.chance.place_in(&self.story.life.events, |it| it.start_datetime > today)
    }

    /// Any event that is still to come, and words for it.
    pub fn some_event(&mut self, depth: usize) -> Option<(CalendarEvent, String)> {
        let at = self.event_ahead()?;
        let words = self.event(at, depth)?;
        Some((self.story.life.events[at].clone(), words))
    }

    /// Claims and reads a day. Gives its events.
    pub fn events_on(&mut self, time: f64) -> Option<Vec<CalendarEvent>> {
        let day = dates::midnight(time);
        self.claim_day(day)?;
        self.read(
            calendar().get_calendar_events_from_to(time::format(day), time::format(day + DAY)),
        );
        let events = self.story.life.events.iter();
        Some(events.filter(|it| dates::midnight(it.start_datetime) == day).cloned().collect())
    }

    /// As in "on Friday 14 March", or "tomorrow".
    pub fn on_day(&mut self, time: f64) -> String {
        let today = self.story.today;
        match self.story.chance.below(3) {
            0 | 1 if dates::midnight(time) == today + DAY => "tomorrow".into(),
            0 => format!("on {}", dates::month_first(time, today)),
            _ => format!("on {}", dates::day(time, today)),
        }
    }

    pub fn clock(&mut self, time: f64) -> String {
        if self.story.chance.one_in(2) {
            dates::clock(time)
        } else {
            dates::twelve_hour_clock(time)
        }
    }

    /// As in "on Friday 14 March at 14:30, for 30 minutes".
    pub fn period(&mut self, (start, end): (f64, f64)) -> String {
        let (day, minutes) = (self.on_day(start), (end - start) / 60.0);
        let (from, to, at) = (dates::clock(start), dates::clock(end), self.clock(start));
        one_of!(self.story.chance; "{day} from {from} to {to}", "{day} at {at}, for {minutes} minutes")
    }
}

fn by_title(task: &mut Task, at: usize, _: usize) -> Option<String> {
    let title = task.story.life.events[at].title.clone();
    task.read(calendar().search_events(&title));
    Some(one_of!(task.story.chance; "my \"{title}\" meeting", "the \"{title}\" meeting"))
}

fn by_day(task: &mut Task, at: usize, is_ambiguous: bool) -> Option<String> {
    let CalendarEvent { start_datetime: start, title, .. } = task.story.life.events[at].clone();
    require(is_ambiguous == (task.events_on(start)?.len() > 1))?;
    let clock = task.clock(start);
    let which = one_of!(task.story.chance; "The one at {clock}.", "I mean the \"{title}\".");
    task.clarification = is_ambiguous.then_some(which);
    Some(format!("my meeting {}", task.on_day(start)))
}

fn by_time(task: &mut Task, at: usize, _: usize) -> Option<String> {
    let start = task.story.life.events[at].start_datetime;
    task.events_on(start)?;
    Some(format!("my {} meeting {}", task.clock(start), task.on_day(start)))
}

fn by_rank(task: &mut Task, at: usize, _: usize) -> Option<String> {
    let start = task.story.life.events[at].start_datetime;
    let day = task.events_on(start)?;
    let earlier = day.iter().filter(|it| it.start_datetime < start).count();
    let rank = match earlier {
        _ if day.len() == 1 => return None,
        _ if earlier + 1 == day.len() => "last",
        _ => ["first", "second", "third"].get(earlier)?,
    };
    Some(format!("my {rank} meeting {}", task.on_day(start)))
}

fn by_attendee(task: &mut Task, at: usize, depth: usize) -> Option<String> {
    let CalendarEvent { start_datetime: start, attendees, .. } = task.story.life.events[at].clone();
    let (name, today) = (&attendees[task.story.chance.below(attendees.len())], task.story.today);
    let person = task.story.life.contacts.iter().position(|it| name_of(it) == *name)?;
    let is_sooner = |it: &CalendarEvent| {
        (today..start).contains(&it.start_datetime) && it.attendees.contains(name)
    };
    require(
        start > today
            && task.story.has_own_name(person)
            && !task.story.life.events.iter().any(is_sooner),
    )?;
    let words = task.person(person, depth - 1)?;
    task.read(calendar().search_events(name));
    Some(format!("my next meeting with {words}"))
}
