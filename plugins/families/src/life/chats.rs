//! Chats with one person, and groups that plan an outing.

use soundstage_api::apps::messaging::{Conversation, Message};

use super::vocabulary::*;
use super::{Group, Story, phone_of};
use crate::dates::{DAY, MINUTE};

impl Story {
    /// Its place among the chats. It is started if need be.
    pub fn chat_with(&mut self, person: usize) -> usize {
        if let Some(chat) = self.chats.get(&person) {
            return *chat;
        }
        let chat = self.start_chat(&[person], None);
        self.chats.insert(person, chat);
        chat
    }

    fn start_chat(&mut self, people: &[usize], title: Option<String>) -> usize {
        let people = people.iter().map(|at| &self.life.contacts[*at]).chain([&self.life.user]);
        let participant_ids = people.map(|it| phone_of(it).into()).collect();
        let conversation_id = self.chance.id();
        let chat = Conversation { participant_ids, title, conversation_id, ..Default::default() };
        self.life.chats.push(chat);
        self.life.chats.len() - 1
    }

    /// `None` is the user.
    fn post(&mut self, chat: usize, sender: Option<usize>, content: String, timestamp: f64) {
        let sender_id =
            phone_of(sender.map_or(&self.life.user, |at| &self.life.contacts[at])).into();
        let message_id = self.chance.id();
        let message = Message { sender_id, message_id, timestamp, content, ..Message::default() };
        let Conversation { messages, last_updated, .. } = &mut self.life.chats[chat];
        messages.insert(messages.partition_point(|it| it.timestamp <= timestamp), message);
        *last_updated = last_updated.max(timestamp);
    }

    pub(super) fn hear_from(&mut self, person: usize, text: String, time: f64) {
        let chat = self.chat_with(person);
        self.post(chat, Some(person), text, time);
    }

    pub(super) fn write_to(&mut self, person: usize, text: String, time: f64) {
        let chat = self.chat_with(person);
        self.post(chat, None, text, time);
    }

    pub fn exchange_greetings(&mut self, person: usize) {
        let (time, contact) = (self.earlier(), &self.life.contacts[person]);
        let (name, city) =
            (&contact.first_name, contact.city_living.as_deref().unwrap_or_default());
        let question =
            one_of!(self.chance; "How is life in {city}?", "Hi {name}, how have you been?");
        let answer = one_of!(self.chance;
            "Busy, but good. Let us catch up soon.",
            "All well here, thanks for asking!",
            "Rainy. I could use a holiday.",
        );
        self.write_to(person, question, time);
        self.hear_from(person, answer, time + 12.0 * MINUTE);
    }

    /// They send a code, change it, and send another door's. Returns the door and its code today.
    pub fn receive_codes(&mut self, person: usize) -> (&'static str, i64) {
        let mut doors = DOORS.to_vec();
        self.chance.shuffle(&mut doors);
        let (door, other_door, time) = (doors[0], doors[1], self.earlier());
        let [old, new, other] = [(); 3].map(|()| self.chance.between(2300..=9999));
        self.hear_from(person, format!("The code for the {door} is {old}."), time - 3.0 * DAY);
        self.hear_from(
            person,
            format!("We changed the code for the {door}. It is {new} now."),
            time,
        );
        let then = self.earlier();
        self.hear_from(
            person,
            format!("If you need the {other_door}, that code is {other}."),
            then,
        );
        (door, new)
    }

    /// Each member offers to bring something, and sometimes two of them swap.
    pub(super) fn start_group(&mut self) {
        let mut people = Vec::from_iter((0..5).map(|_| self.anyone()));
        people.sort_unstable();
        people.dedup();
        self.chance.shuffle(&mut people);
        if people.len() < 2 {
            return;
        }
        let title = self.fresh(|it| format!("{} {}", it.pick(PASTIMES), it.pick(GATHERINGS)));
        let (chat, mut time) = (self.start_chat(&people, Some(title.clone())), self.earlier());
        self.post(chat, None, "Who is bringing what next time?".into(), time);
        let mut things = PROVISIONS.to_vec();
        self.chance.shuffle(&mut things);
        let mut brings = Vec::from_iter(people.into_iter().zip(things));
        for (person, thing) in brings.clone() {
            time += self.chance.between(30..=900) as f64;
            let text =
                one_of!(self.chance; "I will bring the {thing}.", "Put me down for the {thing}.");
            self.post(chat, Some(person), text, time);
        }
        if self.chance.one_in(2) {
            let ((first, its), (second, others)) = (brings[0], brings[1]);
            self.post(
                chat,
                Some(first),
                format!("I cannot do the {its} after all. Swap, anyone?"),
                time + 60.0,
            );
            let offer = format!("Sure. I will take the {its}, and you bring the {others}.");
            self.post(chat, Some(second), offer, time + 120.0);
            (brings[0].1, brings[1].1) = (others, its);
        }
        self.groups.push(Group { chat, title, brings });
    }
}
