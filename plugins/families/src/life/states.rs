//! A life as the saved states of the standard apps.

use std::collections::{BTreeMap, HashMap};

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use soundstage_api::apps::contacts::Contact;
use soundstage_api::apps::email::Email;
use soundstage_api::apps::life::Life;
use soundstage_api::apps::messaging::Conversation;
use soundstage_api::prelude::*;

use super::{email_of, name_of, phone_of};

/// Each name is also a class of its app.
pub const CONTACTS: &str = "Contacts";
pub const EMAILS: &str = "Emails";
pub const CHATS: &str = "Chats";
pub const CALENDAR: &str = "Calendar";
pub const SHOPPING: &str = "Shopping";
pub const FILES: &str = "Files";
pub const APPS: [&str; 6] = [CONTACTS, EMAILS, CHATS, CALENDAR, SHOPPING, FILES];

/// One that ARE 1.2.0 has too, so that it loads a task's trace.
pub fn class(app: &str) -> &str {
    match app {
        EMAILS => "EmailClientV2",
        CHATS => "MessagingAppV2",
        _ => app,
    }
}

/// An object, written straight from its entries: a `Value` of each record would take thrice the time.
struct Entries<'a, T>(Vec<(&'a str, T)>);

impl<T: Serialize> Serialize for Entries<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.0.iter().try_for_each(|(key, value)| map.serialize_entry(key, value))?;
        map.end()
    }
}

fn object<'a, T: Serialize>(
    entries: impl IntoIterator<Item = (&'a str, T)>,
) -> Result<Box<RawValue>> {
    Ok(to_raw_value(&Entries(Vec::from_iter(entries)))?)
}

pub fn state(life: &Life, app: &str) -> Result<Box<RawValue>> {
    match app {
        CONTACTS => object([("contacts", object(people(life).map(|it| (&*it.contact_id, it)))?)]),
        EMAILS => object([
            ("user_email", to_raw_value(email_of(&life.user))?),
            ("folders", object([("INBOX", folder(&life.inbox)?), ("SENT", folder(&life.sent)?)])?),
        ]),
        CHATS => chats(life),
        CALENDAR => {
            let mut events = Vec::from_iter(&life.events);
            events.sort_by(|a, b| a.start_datetime.total_cmp(&b.start_datetime));
            object([("events", object(events.into_iter().map(|it| (&*it.event_id, it)))?)])
        }
        SHOPPING => object([
            ("products", object(life.products.iter().map(|it| (&*it.product_id, it)))?),
            ("orders", object(life.orders.iter().map(|it| (&*it.order_id, it)))?),
        ]),
        _ => {
            let files =
                life.files.iter().map(|(path, text)| (path.trim_start_matches('/'), &**text));
            object([("files", directory("", files.collect()))])
        }
    }
}

fn people(life: &Life) -> impl Iterator<Item = &Contact> {
    [&life.user].into_iter().chain(&life.contacts)
}

fn folder(emails: &[Email]) -> Result<Box<RawValue>> {
    let mut emails = Vec::from_iter(emails);
    emails.sort_by(|a, b| b.timestamp.total_cmp(&a.timestamp));
    object([("emails", emails)])
}

fn chats(life: &Life) -> Result<Box<RawValue>> {
    let mut counts = HashMap::<String, usize>::new();
    people(life).for_each(|it| *counts.entry(name_of(it)).or_default() += 1);
    // The app knows one person by each name.
    let label = |it: &Contact| match name_of(it) {
        name if counts[&name] > 1 => format!("{name} ({})", phone_of(it)),
        name => name,
    };
    let names = Vec::from_iter(people(life).map(|it| (phone_of(it), label(it))));
    let by_id = HashMap::<&str, &String>::from_iter(names.iter().map(|(id, name)| (*id, name)));
    let user = phone_of(&life.user);
    // `send_message` writes in the chat that is titled with the other's name.
    let titled = |chat: &Conversation| {
        let other = chat.participant_ids.iter().find(|id| *id != user);
        let name = other.and_then(|id| by_id.get(&**id)).map(|name| name.to_string());
        Conversation { title: chat.title.clone().or(name), ..chat.clone() }
    };
    object([
        ("conversations", object(life.chats.iter().map(|it| (&*it.conversation_id, titled(it))))?),
        ("mode", to_raw_value("PHONE_NUMBER")?),
        ("name_to_id", object(names.iter().map(|(id, name)| (&**name, id)))?),
        ("id_to_name", object(names.iter().map(|(id, name)| (*id, name)))?),
        ("current_user_id", to_raw_value(user)?),
        ("current_user_name", to_raw_value(&names[0].1)?),
    ])
}

/// `files` have paths below it.
fn directory(name: &str, files: Vec<(&str, &str)>) -> Value {
    let (mut folders, mut children) = (BTreeMap::<&str, Vec<_>>::new(), Vec::new());
    for (path, text) in files.into_iter().filter(|(path, _)| !path.is_empty()) {
        match path.split_once('/') {
            Some((folder, below)) => folders.entry(folder).or_default().push((below, text)),
            None => {
                children.push(json!({"name": path, "type": "file", "content": Bytes::from(text)}))
            }
        }
    }
    children.extend(folders.into_iter().map(|(name, files)| directory(name, files)));
    let mut node = json!({"name": name, "type": "directory"});
    node["children"] = children.into();
    node
}
