//! Ways to pick out a contact.

use soundstage_api::apps::calendar::CalendarEvent;
use soundstage_api::apps::contacts::Contact;

use super::{Way, is_one};
use crate::life::{email_of, name_of, phone_of};
use crate::task::apps::*;
use crate::task::{Task, require};

/// In a larger address book, nobody is picked out by what only paging through it can find.
const MOST_TO_PAGE: usize = 60;
const PAGE: usize = 10;

const WAYS: &[&[Way]] = &[
    &[by_name],
    &[by_relation, by_job, by_job_and_city, by_first_name_and_city],
    &[by_subject, by_invoice, by_meeting, by_provision, by_notes, by_age],
    &[by_meeting, by_notes],
];

impl Task {
    pub fn person(&mut self, at: usize, depth: usize) -> Option<String> {
        let id = self.contact(at).contact_id.clone();
        match self.vagueness.take() {
            Some(is_ambiguous) => {
                self.begin_describing(id).and_then(|()| by_first_name(self, at, is_ambiguous))
            }
            None => self.describe(id, at, depth, WAYS),
        }
    }

    /// Anyone, and words for them.
    pub fn someone(&mut self, depth: usize) -> Option<(usize, String)> {
        let at = self.story.anyone();
        Some((at, self.person(at, depth)?))
    }

    pub fn contact(&self, at: usize) -> &Contact {
        &self.story.life.contacts[at]
    }

    /// Claims those who fit, and tells how many they are.
    fn claim_all(&mut self, fits: impl Fn(&Contact) -> bool) -> Option<usize> {
        let all = 0..self.story.life.contacts.len();
        let those = Vec::from_iter(all.filter(|at| fits(self.contact(*at))));
        those.iter().try_for_each(|at| self.claim_person(*at)).map(|()| those.len())
    }

    /// The user is in the address book too.
    fn is_only(&self, fits: impl Fn(&Contact) -> bool) -> bool {
        let life = &self.story.life;
        is_one(life.contacts.iter().chain([&life.user]), |it| fits(it))
    }

    fn read_all_contacts(&mut self) -> Option<()> {
        let count = self.story.life.contacts.len() + 1;
        require(count <= MOST_TO_PAGE)?;
        (0..count)
            .step_by(PAGE)
            .for_each(|offset| self.read(contacts().get_contacts().offset(offset)));
        Some(())
    }
}

fn job(person: &Contact) -> String {
    person.job.clone().unwrap_or_default()
}

fn city(person: &Contact) -> String {
    person.city_living.clone().unwrap_or_default()
}

fn by_first_name(task: &mut Task, at: usize, is_ambiguous: bool) -> Option<String> {
    let Contact { first_name, last_name, .. } = task.contact(at).clone();
    let count = task.claim_all(|it| it.first_name == first_name)?;
    // Among those of one whole name, a meeting's attendee would be the same whoever was meant.
    let has_rival = task
        .story
        .life
        .contacts
        .iter()
        .any(|it| it.first_name == first_name && it.last_name != last_name);
    require(if is_ambiguous { has_rival } else { count == 1 })?;
    let words = full_name(task, at)?;
    task.clarification = is_ambiguous.then(|| format!("I mean {words}."));
    task.read(contacts().search_contacts(&first_name));
    Some(first_name)
}

/// A namesake is told apart by job or by city.
fn full_name(task: &mut Task, at: usize) -> Option<String> {
    let person = task.contact(at);
    let (name, job, city) = (name_of(person), job(person), city(person));
    if task.story.has_own_name(at) {
        Some(name)
    } else if is_one(task.story.namesakes(at), |it| it.job == person.job) {
        Some(format!("{name} the {job}"))
    } else {
        let is_alone = is_one(task.story.namesakes(at), |it| it.city_living == person.city_living);
        is_alone.then(|| format!("the {name} who lives in {city}"))
    }
}

fn by_name(task: &mut Task, at: usize, _: usize) -> Option<String> {
    task.read(contacts().search_contacts(name_of(task.contact(at))));
    full_name(task, at)
}

fn by_relation(task: &mut Task, at: usize, _: usize) -> Option<String> {
    let relation = task.contact(at).description.as_deref()?.strip_prefix("My ")?;
    let words = format!("my {}", relation.trim_end_matches('.'));
    task.read_all_contacts().map(|()| words)
}

fn by_job(task: &mut Task, at: usize, _: usize) -> Option<String> {
    require(task.is_only(|it| it.job == task.contact(at).job))?;
    task.read_all_contacts()?;
    Some(format!("the {} in my contacts", job(task.contact(at))))
}

fn by_job_and_city(task: &mut Task, at: usize, _: usize) -> Option<String> {
    let person = task.contact(at);
    require(task.is_only(|it| (&it.job, &it.city_living) == (&person.job, &person.city_living)))?;
    let words = format!("the {} I know in {}", job(person), city(person));
    task.read_all_contacts().map(|()| words)
}

fn by_first_name_and_city(task: &mut Task, at: usize, _: usize) -> Option<String> {
    let Contact { first_name, city_living, .. } = task.contact(at).clone();
    require(task.is_only(|it| it.first_name == first_name && it.city_living == city_living))?;
    task.read(contacts().search_contacts(&first_name));
    Some(format!("my {} contact {first_name}", city_living?))
}

fn by_age(task: &mut Task, at: usize, _: usize) -> Option<String> {
    let Contact { age, city_living, .. } = task.contact(at).clone();
    let is_there = |it: &Contact| it.city_living == city_living;
    require(!is_there(&task.story.life.user) && task.claim_all(is_there)? > 1)?;
    let rank = match () {
        () if task.is_only(|it| is_there(it) && it.age >= age) => "eldest",
        () if task.is_only(|it| is_there(it) && it.age <= age) => "youngest",
        () => return None,
    };
    task.read_all_contacts()?;
    Some(format!("my {rank} contact in {}", city_living?))
}

fn by_subject(task: &mut Task, at: usize, _: usize) -> Option<String> {
    let address = email_of(task.contact(at)).to_owned();
    let email = task.story.chance.place_in(&task.story.life.inbox, |it| it.sender == address)?;
    let subject = task.subject(email)?;
    task.read(contacts().search_contacts(address));
    Some(format!("the person who sent me the email {subject}"))
}

fn by_invoice(task: &mut Task, at: usize, _: usize) -> Option<String> {
    let invoice = task.story.chance.place_in(&task.story.invoices, |it| it.person == at)?;
    let number = task.story.invoices[invoice].number.clone();
    task.claim_invoice(invoice)?;
    task.read(emails().search_emails(&number));
    task.read(contacts().search_contacts(email_of(task.contact(at))));
    Some(format!("the person who sent me invoice {number}"))
}

fn by_meeting(task: &mut Task, at: usize, depth: usize) -> Option<String> {
    require(task.story.has_own_name(at))?;
    let (name, today) = ([name_of(task.contact(at))], task.story.today);
    let is_theirs = |it: &CalendarEvent| it.attendees == name;
    let event = task.story.chance.place_in(&task.story.life.events, is_theirs)?;
    let words = task.event(event, depth - 2)?;
    task.read(contacts().search_contacts(&name[0]));
    Some(match task.story.life.events[event].start_datetime > today {
        true => format!("the person I am seeing for {words}"),
        false => format!("the person I saw for {words}"),
    })
}

fn by_provision(task: &mut Task, at: usize, _: usize) -> Option<String> {
    let has_them =
        |brings: &[(usize, &'static str)]| brings.iter().find(|it| it.0 == at).map(|it| it.1);
    let group =
        task.story.chance.place_in(&task.story.groups, |it| has_them(&it.brings).is_some())?;
    let group = task.story.groups[group].clone();
    task.read(chats().search(&group.title));
    task.read(chats().read_conversation(&task.story.life.chats[group.chat].conversation_id));
    task.read(contacts().search_contacts(phone_of(task.contact(at))));
    let thing = has_them(&group.brings)?;
    Some(format!("the person who is bringing the {thing} in the \"{}\" chat", group.title))
}

fn by_notes(task: &mut Task, at: usize, depth: usize) -> Option<String> {
    require(task.story.has_own_name(at))?;
    let notes = task.story.chance.place_in(&task.story.notes, |it| it.follows_up == at)?;
    let words = task.notes(notes, depth - 2)?;
    task.read(files().read_document(&task.story.notes[notes].path));
    task.read(contacts().search_contacts(name_of(task.contact(at))));
    Some(format!("the person named for the follow-up in {words}"))
}
