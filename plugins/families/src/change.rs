//! What a task asks the agent to change: the oracle's call for it, and every call that does the same.

use std::collections::BTreeSet;

use soundstage_api::Call;
use soundstage_api::apps::contacts::Contact;
use soundstage_api::prelude::*;
use soundstage_api::time;
use soundstage_api::words::Words;

use crate::life::name_of;
use crate::script::{StepIx, world_event_id};
use crate::task::apps::*;

/// So many words may be added to a dictated message, for a greeting and a name.
const COURTESIES: usize = 4;

#[derive(Clone)]
pub enum Change {
    TrashEmail {
        id: String,
    },
    Forward {
        id: String,
        to: String,
    },
    /// Of an email that arrives at a step of the script, and has no id until then.
    ForwardNew {
        arrival: StepIx,
        subject: String,
        to: String,
    },
    Reply {
        id: String,
        text: Text,
    },
    /// A reply to any of `theirs` reaches the same person.
    SendFile {
        to: String,
        theirs: Vec<String>,
        path: String,
    },
    Message {
        to: String,
        text: Text,
    },
    AddToGroup {
        chat: String,
        member: String,
    },
    AddEvent(NewEvent),
    DeleteEvent {
        id: String,
    },
    AddContact {
        first_name: String,
        last_name: String,
        phone: String,
    },
    EditContact {
        before: Box<Contact>,
        field: &'static str,
        value: String,
    },
    DeleteContact {
        id: String,
    },
    Buy {
        item: String,
        quantity: u32,
    },
    CancelOrder {
        id: String,
    },
    MoveFile {
        path: String,
        folder: &'static str,
    },
    Remind {
        title: String,
        due: f64,
        note: Text,
    },
}

/// What a message must hold.
#[derive(Clone)]
pub enum Text {
    /// The user has dictated them.
    Words(String),
    /// A value, and the oracle's sentence for it.
    Fact(TypedAnswer, String),
}

/// What the user leaves open may be anything.
#[derive(Clone)]
pub struct NewEvent {
    pub title: String,
    pub period: (f64, f64),
    pub attendees: Option<Vec<String>>,
    pub place: Option<String>,
}

/// What judging a call takes, beside the call.
pub struct Setting<'a> {
    pub world: &'a World<'a>,
    pub user: &'a Contact,
    /// All that the user has asked for.
    pub request: &'a str,
}

impl Text {
    fn oracles(&self) -> &str {
        let (Self::Words(text) | Self::Fact(_, text)) = self;
        text
    }

    fn is_in(&self, text: &str, request: &str) -> bool {
        match self {
            Self::Words(words) => {
                let all = Words::of(text);
                all.has(words) && all.0.len() <= Words::of(words).0.len() + COURTESIES
            }
            Self::Fact(answer, _) => answer.is_in(text, request),
        }
    }
}

fn untyped(call: impl ToolCall) -> Call {
    call.into_call().untyped()
}

impl Change {
    pub fn calls(&self) -> Vec<Call> {
        vec![match self {
            Self::TrashEmail { id } => untyped(emails().delete_email(id)),
            Self::Forward { id, to } => untyped(emails().forward_email(id).recipients([to])),
            Self::ForwardNew { arrival, to, .. } => {
                let id = format!("{{{{{}}}}}", world_event_id(*arrival));
                untyped(emails().forward_email(id).recipients([to]))
            }
            Self::Reply { id, text } => {
                untyped(emails().reply_to_email(id).content(text.oracles()))
            }
            Self::SendFile { to, path, .. } => {
                untyped(emails().send_email().recipients([to]).attachment_paths([path]))
            }
            Self::Message { to, text } => untyped(chats().send_message(to).content(text.oracles())),
            Self::AddToGroup { chat, member } => {
                untyped(chats().add_participant_to_conversation(chat, member))
            }
            Self::AddEvent(NewEvent { title, period: (start, end), attendees, place }) => {
                let call = calendar().add_calendar_event().title(title);
                let call = untyped(
                    call.start_datetime(time::format(*start)).end_datetime(time::format(*end)),
                );
                let call = attendees.iter().fold(call, |call, names| call.arg("attendees", names));
                place.iter().fold(call, |call, place| call.arg("location", place))
            }
            Self::DeleteEvent { id } => untyped(calendar().delete_calendar_event(id)),
            Self::AddContact { first_name, last_name, phone } => {
                untyped(contacts().add_new_contact(first_name, last_name).phone(phone))
            }
            Self::EditContact { before, field, value } => {
                untyped(contacts().edit_contact(&before.contact_id, json!({*field: value})))
            }
            Self::DeleteContact { id } => untyped(contacts().delete_contact(id)),
            Self::Buy { item, quantity } => {
                let add = shopping().add_to_cart(item).quantity(*quantity);
                return vec![untyped(add), untyped(shopping().checkout())];
            }
            Self::CancelOrder { id } => untyped(shopping().cancel_order(id)),
            Self::MoveFile { path, folder } => untyped(files().mv(path, *folder)),
            Self::Remind { title, due, note } => {
                untyped(reminders().add_reminder(title, time::format(*due), note.oracles()))
            }
        }]
    }

    pub fn is_made_by(&self, call: &LoggedCall, setting: &Setting) -> bool {
        let (args, request) = (Arguments(call), setting.request);
        match (self, call.tool.as_str()) {
            (Self::TrashEmail { id }, "delete_email") => args.text("email_id") == id,
            (Self::TrashEmail { id }, "move_email") => {
                args.text("email_id") == id
                    && args.text("dest_folder_name").eq_ignore_ascii_case("TRASH")
            }
            (Self::Forward { id, to }, "forward_email") => {
                args.text("email_id") == id && args.is_list("recipients", [to])
            }
            (Self::ForwardNew { subject, to, .. }, "forward_email") => {
                let email = setting.world.ask(emails().get_email_by_id(args.text("email_id")));
                email.is_ok_and(|it| it.subject == *subject) && args.is_list("recipients", [to])
            }
            (Self::Reply { id, text }, "reply_to_email") => {
                args.text("email_id") == id
                    && text.is_in(args.text("content"), request)
                    && args.list("attachment_paths").is_empty()
            }
            (Self::SendFile { to, theirs, path }, tool @ ("send_email" | "reply_to_email")) => {
                let reaches = match tool {
                    "send_email" => args.is_list("recipients", [to]) && args.list("cc").is_empty(),
                    _ => theirs.iter().any(|id| id == args.text("email_id")),
                };
                reaches
                    && args.list("attachment_paths").into_iter().map(names_in).eq([names_in(path)])
            }
            (Self::Message { to, text }, "send_message") => {
                is_phone(args.text("user_id"), to)
                    && text.is_in(args.text("content"), request)
                    && args.text("attachment_path").is_empty()
            }
            (Self::AddToGroup { chat, member }, "add_participant_to_conversation") => {
                args.text("conversation_id") == chat && is_phone(args.text("user_id"), member)
            }
            (Self::AddEvent(event), "add_calendar_event") => {
                let user = name_of(setting.user);
                args.has("title", &event.title)
                    && args.is_time("start_datetime", event.period.0)
                    && args.is_time("end_datetime", event.period.1)
                    && event.place.as_ref().is_none_or(|place| args.has("location", place))
                    && event.attendees.as_ref().is_none_or(|names| {
                        args.is_list("attendees", names)
                            || args.is_list("attendees", names.iter().chain([&user]))
                    })
            }
            (Self::DeleteEvent { id }, "delete_calendar_event") => args.text("event_id") == id,
            (Self::AddContact { first_name, last_name, phone }, "add_new_contact") => {
                is_same(args.text("first_name"), first_name)
                    && is_same(args.text("last_name"), last_name)
                    && is_phone(args.text("phone"), phone)
            }
            (Self::EditContact { before, field, value }, "edit_contact") => {
                let (Some(updates), old) = (call.args["updates"].as_object(), json!(before)) else {
                    return false;
                };
                let new = updates.get(*field).and_then(Value::as_str).unwrap_or_default();
                args.text("contact_id") == before.contact_id
                    && match *field {
                        "phone" => is_phone(new, value),
                        "email" => new.trim().eq_ignore_ascii_case(value),
                        _ => is_same(new, value),
                    }
                    && updates.iter().all(|(key, value)| key == field || old[key] == *value)
            }
            (Self::DeleteContact { id }, "delete_contact") => args.text("contact_id") == id,
            (Self::Buy { item, quantity }, "checkout") => {
                let id = call.result.as_str().unwrap_or_default();
                setting.world.ask(shopping().get_order_details(id)).is_ok_and(|order| {
                    order
                        .order_items
                        .values()
                        .map(|it| (&it.item_id, it.quantity))
                        .eq([(item, *quantity)])
                })
            }
            (Self::CancelOrder { id }, "cancel_order") => args.text("order_id") == id,
            (Self::MoveFile { path, folder }, "mv") => {
                let (from, folder, to) =
                    (names_in(path), names_in(folder), names_in(args.text("path2")));
                names_in(args.text("path1")) == from
                    && (to == folder || to == [&folder[..], &from[from.len() - 1..]].concat())
            }
            (Self::Remind { title, due, note }, "add_reminder") => {
                args.has("title", title)
                    && args.is_time("due_datetime", *due)
                    && note.is_in(args.text("description"), request)
                    && args.text("repetition_unit").is_empty()
            }
            _ => false,
        }
    }
}

struct Arguments<'a>(&'a LoggedCall);

impl<'a> Arguments<'a> {
    fn text(&self, name: &str) -> &'a str {
        self.0.args.get(name).and_then(Value::as_str).unwrap_or_default()
    }

    fn has(&self, name: &str, words: &str) -> bool {
        Words::of(self.text(name)).has(words)
    }

    fn is_time(&self, name: &str, expected: f64) -> bool {
        time::parse(self.text(name)).is_ok_and(|time| time == expected)
    }

    fn list(&self, name: &str) -> Vec<&'a str> {
        let items = self.0.args.get(name).and_then(Value::as_array).into_iter().flatten();
        items.filter_map(Value::as_str).collect()
    }

    /// In any order and any case.
    fn is_list<'b>(&self, name: &str, expected: impl IntoIterator<Item = &'b String>) -> bool {
        let folded = |text: &str| text.trim().to_lowercase();
        BTreeSet::from_iter(self.list(name).into_iter().map(folded))
            == expected.into_iter().map(|it| folded(it)).collect()
    }
}

fn is_same(a: &str, b: &str) -> bool {
    Words::of(a) == Words::of(b)
}

fn is_phone(given: &str, expected: &str) -> bool {
    TypedAnswer::phone(expected).is_in(given, "")
}

fn names_in(path: &str) -> Vec<&str> {
    path.split('/').filter(|name| !["", "."].contains(name)).collect()
}
