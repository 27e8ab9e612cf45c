//! Meetings, with the mail that arranged them and the notes that they left.

use soundstage_api::apps::calendar::CalendarEvent;

use super::vocabulary::*;
use super::{Notes, Story, file_name, name_of};
use crate::dates::{self, DAY, HOUR, MINUTE};

impl Story {
    /// The start and the end of a time on a working day at which nothing is planned. It is then taken.
    pub fn free_slot(&mut self, is_ahead: bool) -> (f64, f64) {
        let mut reach = self.span;
        loop {
            let days = self.chance.between(1..=reach) * if is_ahead { 1 } else { -1 };
            let day = self.today + days as f64 * DAY;
            let (first, length) = (self.chance.between(18..=34), self.chance.pick(&[1, 2, 2, 3]));
            let (halves, busy) = (((1 << length) - 1) << first, self.busy.entry(days).or_default());
            if !dates::is_weekend(day) && *busy & halves == 0 {
                *busy |= halves;
                let start = day + first as f64 * 30.0 * MINUTE;
                return (start, start + f64::from(length) * 30.0 * MINUTE);
            }
            reach += i64::from(self.chance.one_in(8));
        }
    }

    /// Nothing more is planned for this day.
    pub fn close_day(&mut self, time: f64) {
        self.busy.insert(((time - self.today) / DAY).floor() as i64, u64::MAX);
    }

    pub fn new_title(&mut self) -> String {
        self.fresh(|chance| format!("{} {}", chance.pick(PROJECTS), chance.pick(OCCASIONS)))
    }

    pub fn arrange_meeting(&mut self, host: usize, is_ahead: bool, may_have_guest: bool) {
        let (title, place) = (self.new_title(), self.chance.pick(PLACES));
        let (start, end) = self.free_slot(is_ahead);
        let mut people = vec![host];
        let guest = self.anyone();
        let name = |at: usize| name_of(&self.life.contacts[at]);
        if may_have_guest && name(guest) != name(host) && self.chance.one_in(3) {
            people.push(guest);
        }
        let attendees = Vec::from_iter(people.iter().map(|at| name(*at)));
        if self.chance.one_in(2) {
            self.arrange_by_mail(host, &title, start, place);
        } else if self.chance.one_in(2) {
            let (day, time) = (self.day_name(start), self.before(start));
            let text = one_of!(self.chance;
                "See you at {place} on {day}.",
                "Looking forward to the {title}!",
                "I have booked {place} for the {title}.",
            );
            self.hear_from(host, text, time);
            let answer =
                one_of!(self.chance; "Great, see you there.", "Perfect, thanks.", "Noted!");
            self.write_to(host, answer, time + 300.0);
        }
        if !is_ahead {
            self.take_notes(&title, start, &attendees);
        }
        let event = CalendarEvent {
            event_id: self.chance.id(),
            title,
            start_datetime: start,
            end_datetime: end,
            tag: Some(self.chance.pick(EVENT_TAGS).into()),
            location: Some(place.into()),
            attendees,
            ..CalendarEvent::default()
        };
        self.life.events.push(event);
    }

    fn before(&mut self, start: f64) -> f64 {
        self.earlier().min(start - DAY - self.chance.between(0..=3600) as f64)
    }

    /// Sometimes another time was proposed first, which is still in the inbox.
    fn arrange_by_mail(&mut self, host: usize, title: &str, start: f64, place: &str) {
        let (sent, day, clock) = (self.before(start), self.day_name(start), dates::clock(start));
        if !self.chance.one_in(3) {
            let text = one_of!(self.chance;
                "Shall we hold the {title} on {day} at {clock}? {place} has room for us.",
                "I have put us down for {day} at {clock}, at {place}. Tell me if that does not suit.",
                "Confirming the {title}: {day}, {clock}, {place}.",
            );
            let email = self.receive_from(host, title.into(), &text, sent);
            let answer =
                one_of!(self.chance; "That suits me.", "Fine by me, it is in my calendar.");
            return self.answer(email, &answer);
        }
        let first = dates::clock(start + self.chance.pick(&[-HOUR, HOUR, 2.0 * HOUR]));
        let text =
            format!("Would {day} at {first} work for the {title}? I was thinking of {place}.");
        self.receive_from(host, title.into(), &text, sent - 2.0 * DAY);
        let text = format!(
            "Sorry, {first} no longer works for me. Let us make it {clock}, same day and place."
        );
        self.receive_from(host, format!("New time for the {title}"), &text, sent);
    }

    fn take_notes(&mut self, title: &str, start: f64, attendees: &[String]) {
        let (follows_up, event) = (self.anyone(), self.life.events.len());
        let outcome = one_of!(self.chance;
            "We agreed on the plan.",
            "The budget is still open.",
            "We need a second quote.",
            "All is on schedule.",
        );
        let text = format!(
            "{title}, {}\nWith: {}\n{outcome}\nTo follow up: {}\n",
            self.day_name(start),
            attendees.join(", "),
            name_of(&self.life.contacts[follows_up])
        );
        let path = format!("/Documents/Notes/{}.txt", file_name(title));
        self.life.files.insert(path.clone(), text);
        self.notes.push(Notes { event, path, follows_up });
    }
}
