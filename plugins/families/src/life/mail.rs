//! Letters, invoices and newsletters.

use soundstage_api::apps::email::Email;

use super::vocabulary::*;
use super::{Invoice, Story, email_of, file_name, name_of};
use crate::dates::DAY;

impl Story {
    /// Returns its place in the inbox.
    pub(super) fn receive(
        &mut self,
        sender: String,
        subject: String,
        content: String,
        time: f64,
    ) -> usize {
        let email = Email {
            sender,
            recipients: vec![email_of(&self.life.user).into()],
            subject,
            content,
            email_id: self.chance.id(),
            timestamp: time,
            is_read: !self.chance.one_in(3),
            ..Email::default()
        };
        self.life.inbox.push(email);
        self.life.inbox.len() - 1
    }

    pub(super) fn receive_from(
        &mut self,
        person: usize,
        subject: String,
        text: &str,
        time: f64,
    ) -> usize {
        let sender = email_of(&self.life.contacts[person]).into();
        let content = self.letter(person, text);
        self.receive(sender, subject, content, time)
    }

    pub fn letter(&mut self, person: usize, text: &str) -> String {
        let (to, from) = (&self.life.user.first_name, &self.life.contacts[person].first_name);
        let greeting = self.chance.pick(&["Hi", "Hello", "Dear"]);
        let closing = self.chance.pick(&["Best", "Thanks", "Kind regards", "Talk soon"]);
        format!("{greeting} {to},\n\n{text}\n\n{closing},\n{from}")
    }

    pub(super) fn answer(&mut self, email: usize, text: &str) {
        let original = &mut self.life.inbox[email];
        original.is_read = true;
        let answer = Email {
            sender: email_of(&self.life.user).into(),
            recipients: vec![original.sender.clone()],
            subject: format!("Re: {}", original.subject),
            content: format!("{text}\n\n{}", self.life.user.first_name),
            email_id: self.chance.id(),
            parent_id: Some(original.email_id.clone()),
            timestamp: original.timestamp + self.chance.between(600..=7200) as f64,
            is_read: true,
            ..Email::default()
        };
        self.life.sent.push(answer);
    }

    /// The subject and the text of an email about some project.
    pub fn new_note(&mut self) -> (String, String) {
        let subject = self.fresh(|chance| {
            format!("{} for the {}", chance.pick(ENCLOSURES), chance.pick(PROJECTS).to_lowercase())
        });
        let text = one_of!(self.chance;
            "I have put this in our shared folder. Have a look when you get a moment.",
            "As promised, this is ready now. There is no hurry.",
            "I went through it again last night, and I think we are nearly there.",
            "This took longer than I expected. I will bring a copy next time.",
        );
        (subject, text)
    }

    pub fn receive_note(&mut self, person: usize) {
        let ((subject, text), time) = (self.new_note(), self.earlier());
        self.receive_from(person, subject, &text, time);
    }

    /// The user has saved a copy among their files.
    pub fn receive_invoice(&mut self, person: usize) {
        let number = self.fresh(|chance| format!("INV-{}", chance.between(1000..=99_999)));
        let (amount, time) = (self.chance.between(2_000..=60_000) as f64 / 100.0, self.earlier());
        let due = self.today + self.chance.between(3..=45) as f64 * DAY;
        let day = self.day_name(due);
        let text = one_of!(self.chance;
            "Invoice {number} comes to ${amount:.2}, and is due on {day}.",
            "Here is invoice {number} for my recent work. Please pay ${amount:.2} by {day}.",
        );
        self.receive_from(person, format!("Invoice {number}"), &text, time);
        let path = format!("/Downloads/{}.txt", file_name(&number));
        let from = &self.life.contacts[person];
        let (name, address) = (name_of(from), email_of(from));
        let copy = format!(
            "Invoice {number}\nFrom: {name} <{address}>\nAmount: ${amount:.2}\nDue: {day}\n"
        );
        self.life.files.insert(path.clone(), copy);
        self.invoices.push(Invoice { person, number, amount, due, path });
    }

    pub(super) fn receive_newsletter(&mut self) {
        let name = self.chance.pick(NEWSLETTERS);
        let subject = self.fresh(|chance| format!("{name}, issue {}", chance.between(10..=999)));
        let city = self.chance.pick(CITIES);
        let content = one_of!(self.chance;
            "This week: a report from {city}, and your letters.",
            "In this issue, our editors visit {city}. Read on for their picks.",
        );
        let time = self.earlier();
        self.receive(
            format!("news@{}.example", file_name(name).replace('_', "")),
            subject,
            content,
            time,
        );
    }
}
