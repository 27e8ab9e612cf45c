//! The user and their contacts, some of whom share a name.

use soundstage_api::apps::contacts::{Contact, Status};

use super::Story;
use super::vocabulary::*;

pub fn name_of(person: &Contact) -> String {
    format!("{} {}", person.first_name, person.last_name)
}

pub fn email_of(person: &Contact) -> &str {
    person.email.as_deref().unwrap_or_default()
}

pub fn phone_of(person: &Contact) -> &str {
    person.phone.as_deref().unwrap_or_default()
}

pub fn address_of(person: &Contact) -> &str {
    person.address.as_deref().unwrap_or_default()
}

impl Story {
    pub(super) fn meet_people(&mut self, size: usize) {
        let first_name = self.chance.pick(FIRST_NAMES);
        let last_name = self.chance.pick(LAST_NAMES);
        self.life.user = Contact { is_user: true, ..self.new_person(first_name, last_name) };
        // People mostly live in a few places.
        let cities = Vec::from_iter((0..2 + size / 4).map(|_| self.chance.pick(CITIES)));
        let mut relations = RELATIONS.to_vec();
        self.chance.shuffle(&mut relations);
        for at in 0..size {
            let (first, last) = self.new_name(at);
            let mut person = self.new_person(&first, &last);
            person.city_living = Some(self.chance.pick(&cities).into());
            let relation = self.chance.one_in(4).then(|| relations.pop()).flatten();
            person.description = Some(match relation {
                Some(relation) => format!("My {relation}."),
                None => self.chance.pick(ACQUAINTANCES).into(),
            });
            self.life.contacts.push(person);
        }
        self.chance.shuffle(&mut self.life.contacts);
    }

    /// Some take a part of an earlier contact's name, or all of it. None has the user's first name.
    fn new_name(&mut self, earlier: usize) -> (String, String) {
        let at = self.chance.below(earlier);
        let (first, last) = (self.first_name_unlike_users(), self.chance.pick(LAST_NAMES));
        match (self.life.contacts.get(at), self.chance.below(12)) {
            (Some(other), 0) => (other.first_name.clone(), other.last_name.clone()),
            (Some(other), 1 | 2) => (other.first_name.clone(), last.into()),
            (Some(other), 3) => (first.into(), other.last_name.clone()),
            _ => (first.into(), last.into()),
        }
    }

    fn first_name_unlike_users(&mut self) -> &'static str {
        loop {
            let name = self.chance.pick(FIRST_NAMES);
            if name != self.life.user.first_name {
                return name;
            }
        }
    }

    fn new_person(&mut self, first_name: &str, last_name: &str) -> Contact {
        Contact {
            first_name: first_name.into(),
            last_name: last_name.into(),
            contact_id: self.chance.id(),
            age: Some(self.chance.between(22..=71) as u32),
            city_living: Some(self.chance.pick(CITIES).into()),
            status: Status::Employed,
            job: Some(self.chance.pick(JOBS).into()),
            phone: Some(self.new_phone()),
            email: Some(self.new_email(first_name, last_name)),
            address: Some(self.new_address()),
            ..Contact::default()
        }
    }

    /// From 555-0100 to 555-0199, which are kept for fiction.
    pub fn new_phone(&mut self) -> String {
        self.fresh(|chance| format!("{}-555-01{:02}", chance.between(201..=989), chance.below(100)))
    }

    /// It cannot be guessed from the name.
    pub fn new_email(&mut self, first: &str, last: &str) -> String {
        self.fresh(|chance| {
            let (number, host) = (chance.between(2..=99), chance.pick(MAIL_HOSTS));
            let initial = &first[..1];
            let name = one_of!(chance; "{first}.{last}", "{initial}{last}", "{last}.{initial}");
            format!("{}{number}@{host}", name.to_lowercase())
        })
    }

    pub fn new_address(&mut self) -> String {
        format!("{} {}", self.chance.between(2..=180), self.chance.pick(STREETS))
    }

    /// Whether nobody else has their whole name, so that it is enough to name them by.
    pub fn has_own_name(&self, person: usize) -> bool {
        self.namesakes(person).count() == 1
    }

    /// All who have their whole name, and they too.
    pub fn namesakes(&self, person: usize) -> impl Iterator<Item = &Contact> {
        let Contact { first_name, last_name, .. } = &self.life.contacts[person];
        let all = self.life.contacts.iter();
        all.filter(move |it| it.first_name == *first_name && it.last_name == *last_name)
    }
}
