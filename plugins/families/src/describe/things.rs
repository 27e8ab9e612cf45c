//! Ways to pick out an email, an order, an invoice and a file.

use soundstage_api::apps::email::Email;

use super::{Way, is_one};
use crate::life::{email_of, is_open, phone_of};
use crate::task::apps::*;
use crate::task::{Task, require};

/// What parts claim that add an order, or rank them.
pub const ALL_ORDERS: &str = "orders";

impl Task {
    /// Any email in the inbox, and words for it.
    pub fn some_email(&mut self, depth: usize) -> Option<(Email, String)> {
        let at = self.story.chance.place_in(&self.story.life.inbox, |_| true)?;
        let email = self.story.life.inbox[at].clone();
        let words = match self.vagueness.take() {
            Some(is_ambiguous) => by_sender_alone(self, at, is_ambiguous)?,
            None if depth == 0 => format!("the email {}", self.subject(at)?),
            None => self.describe(email.email_id.clone(), at, depth, &[&[by_sender]])?,
        };
        Some((email, words))
    }

    /// An email's subject in quotes, if no other email has it within its own.
    pub(super) fn subject(&mut self, at: usize) -> Option<String> {
        let Email { email_id, subject, .. } = self.story.life.inbox[at].clone();
        require(is_one(&self.story.life.inbox, |it| it.subject.contains(&subject)))?;
        self.begin_describing(email_id)?;
        self.read(emails().search_emails(&subject));
        Some(format!("\"{subject}\""))
    }

    /// Claims and reads all that they have sent.
    pub fn emails_from(&mut self, address: &str) -> Option<Vec<Email>> {
        let theirs = self.story.life.inbox.iter().filter(|it| it.sender == address);
        let theirs = Vec::from_iter(theirs.cloned());
        theirs.iter().try_for_each(|it| self.claim(&it.email_id))?;
        self.read(emails().search_emails(address));
        Some(theirs)
    }

    /// Any order, or any that is open, and words for it.
    pub fn some_order(&mut self, must_be_open: bool) -> Option<(usize, String)> {
        const WAYS: &[&[Way]] = &[&[by_product], &[by_recency, by_total], &[by_recommender]];
        let orders = &self.story.life.orders;
        let at = self.story.chance.place_in(orders, |it| !must_be_open || is_open(it))?;
        let words = self.describe(orders[at].order_id.clone(), at, self.depth, WAYS)?;
        self.read(shopping().list_orders());
        Some((at, words))
    }

    /// Its file and its email.
    pub(super) fn claim_invoice(&mut self, at: usize) -> Option<()> {
        let invoice = self.story.invoices[at].clone();
        let email =
            self.story.life.inbox.iter().find(|it| it.subject.ends_with(&invoice.number))?;
        self.claim(email.email_id.clone())?;
        self.begin_describing(invoice.path)
    }

    pub fn some_invoice(&mut self, depth: usize) -> Option<(usize, String)> {
        let at = self.story.chance.place_in(&self.story.invoices, |_| true)?;
        let invoice = self.story.invoices[at].clone();
        self.claim_invoice(at)?;
        if depth == 0 {
            self.read(emails().search_emails(&invoice.number));
            return Some((at, format!("invoice {}", invoice.number)));
        }
        require(is_one(&self.story.invoices, |it| it.person == invoice.person))?;
        let words = self.person(invoice.person, depth - 1)?;
        self.read(emails().search_emails(email_of(self.contact(invoice.person))));
        Some((at, format!("the invoice from {words}")))
    }

    pub(super) fn notes(&mut self, at: usize, depth: usize) -> Option<String> {
        let notes = self.story.notes[at].clone();
        self.begin_describing(notes.path)?;
        let words = self.event(notes.event, depth)?;
        self.read(files().tree());
        Some(format!("my notes on {words}"))
    }

    /// The path of any file, and words for it.
    pub fn some_file(&mut self, depth: usize) -> Option<(String, String)> {
        if depth > 0 && self.story.chance.one_in(2) {
            let at = self.story.chance.place_in(&self.story.notes, |_| true)?;
            return Some((self.story.notes[at].path.clone(), self.notes(at, depth - 1)?));
        }
        self.read(files().tree());
        if depth > 0 {
            let (at, words) = self.some_invoice(depth - 1)?;
            return Some((
                self.story.invoices[at].path.clone(),
                format!("my saved copy of {words}"),
            ));
        }
        let at = self.story.chance.below(self.story.life.files.len());
        let path = self.story.life.files.get_index(at)?.0.clone();
        let name = path.rsplit('/').next().filter(|name| !name.is_empty())?;
        let words = format!("the file {name}");
        self.claim(&path).map(|()| (path, words))
    }
}

fn sender(task: &Task, at: usize) -> Option<usize> {
    let life = &task.story.life;
    life.contacts.iter().position(|it| email_of(it) == life.inbox[at].sender)
}

fn by_sender_alone(task: &mut Task, at: usize, is_ambiguous: bool) -> Option<String> {
    let words = task.person(sender(task, at)?, 0)?;
    let Email { sender, subject, .. } = task.story.life.inbox[at].clone();
    let theirs = task.emails_from(&sender)?;
    require(
        is_ambiguous == (theirs.len() > 1) && is_one(&theirs, |it| it.subject.contains(&subject)),
    )?;
    task.clarification = is_ambiguous.then(|| format!("The one with the subject \"{subject}\"."));
    Some(format!("the email from {words}"))
}

fn by_sender(task: &mut Task, at: usize, depth: usize) -> Option<String> {
    let words = task.person(sender(task, at)?, depth - 1)?;
    let Email { sender, timestamp, .. } = task.story.life.inbox[at].clone();
    let theirs = task.emails_from(&sender)?;
    let which = match theirs.len() {
        1 => "",
        _ if is_one(&theirs, |it| it.timestamp >= timestamp) => "latest ",
        _ if is_one(&theirs, |it| it.timestamp <= timestamp) => "oldest ",
        _ => return None,
    };
    Some(format!("the {which}email from {words}"))
}

fn product_name(task: &Task, order: usize) -> String {
    task.story.life.products[task.story.purchases[order].product].name.clone()
}

fn by_product(task: &mut Task, at: usize, _: usize) -> Option<String> {
    let name = product_name(task, at);
    task.claim(&name)?;
    task.read(shopping().search_product(&name));
    Some(format!("my order of the {name}"))
}

fn by_recency(task: &mut Task, at: usize, _: usize) -> Option<String> {
    let purchases = &task.story.purchases;
    require(is_one(purchases, |it| it.time >= purchases[at].time))?;
    task.claim(ALL_ORDERS).map(|()| "my most recent order".into())
}

fn by_total(task: &mut Task, at: usize, _: usize) -> Option<String> {
    let orders = &task.story.life.orders;
    let total = orders[at].order_total;
    let rank = match orders.len() {
        1 => return None,
        _ if is_one(orders, |it| it.order_total >= total) => "most expensive",
        _ if is_one(orders, |it| it.order_total <= total) => "cheapest",
        _ => return None,
    };
    task.claim(ALL_ORDERS).map(|()| format!("my {rank} order"))
}

fn by_recommender(task: &mut Task, at: usize, depth: usize) -> Option<String> {
    let friend = task.story.purchases[at].recommended_by?;
    require(is_one(&task.story.purchases, |it| it.recommended_by == Some(friend)))?;
    let words = task.person(friend, depth - 2)?;
    task.read(chats().list_conversations_by_participant(phone_of(task.contact(friend))));
    by_product(task, at, depth)?;
    Some(format!("my order of the product recommended to me in a chat by {words}"))
}
