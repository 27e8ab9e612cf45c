//! Draws one person's life. Each happening leaves records in several apps.

mod app;
mod chats;
mod mail;
mod meetings;
mod people;
mod purchases;
pub mod states;
pub mod vocabulary;

use std::collections::{HashMap, HashSet};

use soundstage_api::apps::life::Life;

use crate::chance::Chance;
use crate::dates::{self, DAY};

pub use app::LifeGenerator;
pub use people::{address_of, email_of, name_of, phone_of};
pub use purchases::{colour_of, is_open};

pub const MAX_SIZE: u32 = 2_000;
pub const ARCHIVES: [&str; 3] = ["/Documents/Archive", "/Documents/Shared", "/Documents/To print"];

/// A life, and what its records mean. Numbers are places in the life's lists.
pub struct Story {
    pub chance: Chance,
    /// At midnight. All that has happened is earlier, and all that is planned is on a later day.
    pub today: f64,
    pub life: Life,
    pub invoices: Vec<Invoice>,
    pub notes: Vec<Notes>,
    pub groups: Vec<Group>,
    pub purchases: Vec<Purchase>,
    /// How many days it reaches back and ahead.
    span: i64,
    /// By day, a bit for each half hour that is taken.
    busy: HashMap<i64, u64>,
    /// By person.
    chats: HashMap<usize, usize>,
    used_texts: HashSet<String>,
}

#[derive(Clone)]
pub struct Invoice {
    pub person: usize,
    pub number: String,
    pub amount: f64,
    pub due: f64,
    pub path: String,
}

/// What the user wrote down after a meeting.
#[derive(Clone)]
pub struct Notes {
    pub event: usize,
    pub path: String,
    pub follows_up: usize,
}

#[derive(Clone)]
pub struct Group {
    pub chat: usize,
    pub title: String,
    /// Who brings what, in the end.
    pub brings: Vec<(usize, &'static str)>,
}

/// The order at the same place.
#[derive(Clone, Copy)]
pub struct Purchase {
    pub product: usize,
    pub time: f64,
    pub recommended_by: Option<usize>,
}

impl Story {
    /// People, and nothing that they have done.
    pub fn of_people(chance: Chance, now: f64, size: usize) -> Self {
        let mut story = Self {
            chance,
            today: dates::midnight(now),
            life: Life::default(),
            invoices: Vec::new(),
            notes: Vec::new(),
            groups: Vec::new(),
            purchases: Vec::new(),
            span: (size as i64 / 2).max(7),
            busy: HashMap::new(),
            chats: HashMap::new(),
            used_texts: HashSet::new(),
        };
        story.meet_people(size);
        story
    }

    pub fn draw(chance: Chance, now: f64, size: usize) -> Self {
        let mut story = Self::of_people(chance, now, size);
        story.life.files.extend(ARCHIVES.map(|folder| (format!("{folder}/"), String::new())));
        for person in 0..size {
            let is_ahead = !story.chance.one_in(3);
            story.arrange_meeting(person, is_ahead, true);
            if story.chance.one_in(2) {
                story.receive_note(person);
            }
            if story.chance.one_in(3) {
                story.receive_invoice(person);
            }
            if story.chance.one_in(2) {
                story.make_purchase();
            }
            if story.chance.one_in(3) {
                story.receive_newsletter();
            }
            if story.chance.one_in(3) {
                story.exchange_greetings(person);
            }
        }
        (0..size.div_ceil(8)).for_each(|_| story.start_group());
        story
    }

    pub fn anyone(&mut self) -> usize {
        self.chance.below(self.life.contacts.len())
    }

    /// A time of day within the span before today.
    fn earlier(&mut self) -> f64 {
        let days = self.chance.between(1..=self.span);
        self.today - days as f64 * DAY + self.chance.between(8 * 3600..=21 * 3600) as f64
    }

    pub fn day_name(&self, time: f64) -> String {
        dates::day(time, self.today)
    }

    /// A text that this life has not used yet. Once they run out, it gets a number.
    fn fresh(&mut self, draw: impl Fn(&mut Chance) -> String) -> String {
        let mut tries = 0;
        loop {
            let mut text = draw(&mut self.chance);
            tries += 1;
            if tries > 8 {
                text += &format!(" Mk{}", self.chance.between(2..=tries));
            }
            if self.used_texts.insert(text.clone()) {
                return text;
            }
        }
    }
}

fn file_name(text: &str) -> String {
    text.to_lowercase().replace([' ', '-'], "_")
}
