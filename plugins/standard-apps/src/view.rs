//! Records as the web page shows them.

use soundstage_api::apps::calendar::CalendarEvent;
use soundstage_api::apps::contacts::Contact;
use soundstage_api::apps::email::Email;
use soundstage_api::apps::messaging::{Conversation, Message};
use soundstage_api::interfaces::{Group, Item};

/// The user's own emails are told apart by their recipients.
pub fn email(email: &Email, is_own: bool) -> Item {
    let attachments: Vec<_> = email.attachments.keys().map(String::as_str).collect();
    Item::new(&email.email_id, &email.subject)
        .from(if is_own {
            format!("To {}", email.recipients.join(", "))
        } else {
            email.sender.clone()
        })
        .text(&email.content)
        .at(email.timestamp)
        .unread(!email.is_read && !is_own)
        .field("To", if is_own { String::new() } else { email.recipients.join(", ") })
        .field("Cc", email.cc.join(", "))
        .field("Attached", attachments.join(", "))
}

pub fn event(event: &CalendarEvent) -> Item {
    Item::new(&event.event_id, &event.title)
        .text(or_empty(&event.description))
        .at(event.start_datetime)
        .until(event.end_datetime)
        .field("Where", or_empty(&event.location))
        .field("With", event.attendees.join(", "))
        .field("Tag", or_empty(&event.tag))
}

pub fn contact(contact: &Contact) -> Item {
    Item::new(&contact.contact_id, format!("{} {}", contact.first_name, contact.last_name))
        .text(or_empty(&contact.description))
        .own(contact.is_user)
        .field("Job", or_empty(&contact.job))
        .field("Email", or_empty(&contact.email))
        .field("Phone", or_empty(&contact.phone))
        .field("Address", or_empty(&contact.address))
        .field("City", or_empty(&contact.city_living))
        .field("Country", or_empty(&contact.country))
        .field("Nationality", or_empty(&contact.nationality))
        .field("Age", contact.age.map(|age| age.to_string()).unwrap_or_default())
}

/// `name_of` gives the name of a participant.
pub fn conversation<'a>(
    conversation: &'a Conversation,
    user: &str,
    name_of: impl Fn(&'a str) -> &'a str,
) -> Group {
    let message = |message: &'a Message| {
        Item::new(&message.message_id, "")
            .from(name_of(&message.sender_id))
            .text(&message.content)
            .at(message.timestamp)
            .own(message.sender_id == user)
            .field("Attached", or_empty(&message.attachment_name))
    };
    let title = or_empty(&conversation.title);
    Group::new(&conversation.conversation_id, title, conversation.messages.iter().map(message))
}

fn or_empty(text: &Option<String>) -> &str {
    text.as_deref().unwrap_or_default()
}
