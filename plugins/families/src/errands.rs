//! Things that a user asks to have done.

use soundstage_api::answer::{Reading, TypedAnswer};
use soundstage_api::apps::contacts::Contact;
use soundstage_api::apps::shopping::Item;

use crate::change::{Change, NewEvent, Text};
use crate::dates::{self, DAY, HOUR};
use crate::describe::ALL_ORDERS;
use crate::life::vocabulary::*;
use crate::life::{ARCHIVES, Group, address_of, colour_of, email_of, name_of, phone_of};
use crate::task::apps::*;
use crate::task::{DrawErrand, Errand, Task, require};

/// Those that may be added to any task. None is of a family that is held out.
pub const EVERYDAY: &[DrawErrand] = &[
    trash_email,
    trash_from_sender,
    forward_email,
    reply_with_time,
    send_file,
    send_message,
    pass_on_number,
    book_meeting,
    cancel_meeting,
    move_meeting,
    update_contact,
    add_contact,
    delete_contact,
    cancel_order,
    buy_cheapest,
    file_away,
    add_to_group,
];

/// Those that take one write, and so can be done at a moment.
pub const BRIEF: &[DrawErrand] = &[
    send_message,
    pass_on_number,
    forward_email,
    send_file,
    cancel_meeting,
    cancel_order,
    trash_email,
];

/// Those that first name a person, where any contact would make sense.
pub const OF_A_PERSON: &[DrawErrand] =
    &[send_message, update_contact, delete_contact, book_meeting];

fn errand(request: String, change: Change) -> Option<Errand> {
    Some(Errand { request, changes: vec![change] })
}

/// `None` if the request would give the value away.
fn fact(answer: TypedAnswer, sentence: String, request: &str) -> Option<Text> {
    (!gives_away(request, &answer)).then_some(Text::Fact(answer, sentence))
}

pub fn gives_away(text: &str, answer: &TypedAnswer) -> bool {
    !matches!(answer.read(text, ""), Reading::Silent | Reading::Wrong)
}

pub fn trash_email(task: &mut Task) -> Option<Errand> {
    let (email, it) = task.some_email(task.depth)?;
    let request =
        one_of!(task.story.chance; "delete {it}", "put {it} in the trash", "get rid of {it}");
    errand(request, Change::TrashEmail { id: email.email_id })
}

pub fn trash_from_sender(task: &mut Task) -> Option<Errand> {
    let (person, who) = task.someone(task.depth)?;
    let address = email_of(task.contact(person)).to_owned();
    let theirs = task.emails_from(&address).filter(|all| (2..=6).contains(&all.len()))?;
    let request = one_of!(task.story.chance;
        "delete every email in my inbox from {who}",
        "clear my inbox of all emails from {who}",
    );
    let changes = theirs.into_iter().map(|it| Change::TrashEmail { id: it.email_id }).collect();
    Some(Errand { request, changes })
}

pub fn forward_email(task: &mut Task) -> Option<Errand> {
    let ((email, it), depth) = (task.some_email(task.depth)?, task.lesser_depth());
    let (person, who) = task.someone(depth)?;
    let to = email_of(task.contact(person)).to_owned();
    require(to != email.sender)?;
    errand(format!("forward {it} to {who}"), Change::Forward { id: email.email_id, to })
}

fn ids_from(task: &Task, sender: &str) -> Vec<String> {
    let theirs = task.story.life.inbox.iter().filter(|it| it.sender == sender);
    theirs.map(|it| it.email_id.clone()).collect()
}

pub fn reply_with_time(task: &mut Task) -> Option<Errand> {
    let ((email, it), depth) = (task.some_email(task.depth)?, task.lesser_depth());
    require(task.story.life.contacts.iter().any(|it| email_of(it) == email.sender))?;
    let (event, meeting) = task.some_event(depth)?;
    let request = one_of!(task.story.chance;
        "reply to {it} with the time at which {meeting} starts",
        "look up what time {meeting} starts, and send that as a reply to {it}",
    );
    let sentence = format!("It starts at {}.", dates::clock(event.start_datetime));
    let text = fact(TypedAnswer::time(event.start_datetime), sentence, &request)?;
    errand(request, Change::Reply { id: email.email_id, text })
}

pub fn send_file(task: &mut Task) -> Option<Errand> {
    let ((path, it), depth) = (task.some_file(task.depth)?, task.lesser_depth());
    let (person, who) = task.someone(depth)?;
    let request = one_of!(task.story.chance;
        "email {it} as an attachment to {who}",
        "attach {it} to an email, and send it to {who}",
    );
    let to = email_of(task.contact(person)).to_owned();
    errand(request, Change::SendFile { theirs: ids_from(task, &to), to, path })
}

pub fn message(task: &Task, person: usize, words: &str) -> Change {
    Change::Message { to: phone_of(task.contact(person)).into(), text: Text::Words(words.into()) }
}

pub fn send_message(task: &mut Task) -> Option<Errand> {
    let (person, who) = task.someone(task.depth)?;
    let words = task.story.chance.pick(MESSAGES);
    let request = one_of!(task.story.chance;
        "send the chat message \"{words}\" to {who}",
        "text \"{words}\" to {who}",
    );
    errand(request, message(task, person, words))
}

pub fn pass_on_number(task: &mut Task) -> Option<Errand> {
    let ((subject, whose), depth) = (task.someone(task.depth)?, task.lesser_depth());
    let (person, who) = task.someone(depth)?;
    let request = one_of!(task.story.chance;
        "look up the phone number of {whose}, and text it to {who}",
        "send {who} a chat message with the phone number of {whose}",
    );
    let number = phone_of(task.contact(subject));
    let text = fact(TypedAnswer::phone(number), format!("The number is {number}."), &request)?;
    errand(request, Change::Message { to: phone_of(task.contact(person)).into(), text })
}

/// A meeting with someone, at a time that is free.
pub fn new_meeting(task: &mut Task) -> Option<(NewEvent, usize, String)> {
    let (person, who) = task.someone(task.depth)?;
    let period = task.story.free_slot(true);
    task.claim_day(period.0)?;
    let attendees = Some(vec![name_of(task.contact(person))]);
    Some((NewEvent { title: task.story.new_title(), period, attendees, place: None }, person, who))
}

pub fn book_meeting(task: &mut Task) -> Option<Errand> {
    let (mut event, _, who) = new_meeting(task)?;
    let (title, when) = (&event.title, task.period(event.period));
    event.place = task.story.chance.one_in(2).then(|| task.story.chance.pick(PLACES).into());
    let place = event.place.as_ref().map(|place| format!(" at {place}")).unwrap_or_default();
    let request = one_of!(task.story.chance;
        "put \"{title}\"{place} in my calendar {when}, with {who} as the attendee",
        "schedule \"{title}\"{place} {when}, and list {who} as attending",
    );
    errand(request, Change::AddEvent(event))
}

pub fn cancel_meeting(task: &mut Task) -> Option<Errand> {
    let (event, it) = task.some_event(task.depth)?;
    task.claim_day(event.start_datetime)?;
    let request =
        one_of!(task.story.chance; "delete {it} from my calendar", "remove {it} from my calendar");
    errand(request, Change::DeleteEvent { id: event.event_id })
}

pub fn move_meeting(task: &mut Task) -> Option<Errand> {
    let (event, it) = task.some_event(task.depth)?;
    task.claim_day(event.start_datetime)?;
    // Another part may speak of the next meeting with one of them.
    let everyone = 0..task.story.life.contacts.len();
    let attendees =
        Vec::from_iter(everyone.filter(|at| event.attendees.contains(&name_of(task.contact(*at)))));
    attendees.into_iter().try_for_each(|person| task.claim_person(person))?;
    let start = task.story.free_slot(true).0;
    let period = (start, start + event.end_datetime - event.start_datetime);
    let day = task.events_on(start)?;
    require(day.iter().all(|it| it.end_datetime <= period.0 || it.start_datetime >= period.1))?;
    let (day, clock) = (task.on_day(start), task.clock(start));
    let request = one_of!(task.story.chance;
        "move {it} to {clock} {day}, keeping its length, title, place and attendees",
        "reschedule {it} so that it starts at {clock} {day}, with the same length, title, place and attendees",
    );
    let moved = NewEvent {
        title: event.title,
        period,
        attendees: Some(event.attendees),
        place: event.location,
    };
    Some(Errand {
        request,
        changes: vec![Change::DeleteEvent { id: event.event_id }, Change::AddEvent(moved)],
    })
}

pub fn clear_day(task: &mut Task) -> Option<Errand> {
    let (start, day) = match task.depth {
        0 => {
            let at = task.event_ahead()?;
            let start = task.story.life.events[at].start_datetime;
            (start, task.on_day(start))
        }
        depth => {
            let (event, it) = task.some_event(if depth == 1 { 0 } else { depth })?;
            (event.start_datetime, format!("on the day of {it}, that one included"))
        }
    };
    let events = task.events_on(start).filter(|all| all.len() > 1)?;
    events.iter().try_for_each(|it| task.claim(&it.event_id))?;
    let request = one_of!(task.story.chance; "delete all my meetings {day}", "remove every meeting that I have {day}");
    let changes = events.into_iter().map(|it| Change::DeleteEvent { id: it.event_id }).collect();
    Some(Errand { request, changes })
}

/// A new value for a field of a contact: the change, what the field is called, and the value.
pub fn new_detail(task: &mut Task, person: usize) -> (Change, &'static str, String) {
    let before = Box::new(task.contact(person).clone());
    let (field, called, value) = match task.story.chance.below(3) {
        0 => ("phone", "phone number", task.story.new_phone()),
        1 => {
            ("email", "email address", task.story.new_email(&before.first_name, &before.last_name))
        }
        _ => ("address", "street address", task.story.new_address()),
    };
    (Change::EditContact { before, field, value: value.clone() }, called, value)
}

pub fn update_contact(task: &mut Task) -> Option<Errand> {
    let (person, who) = task.someone(task.depth)?;
    let (change, field, value) = new_detail(task, person);
    require(value != address_of(task.contact(person)))?;
    let request = one_of!(task.story.chance;
        "change the {field} of {who} to {value}",
        "save {value} as the new {field} of {who}",
    );
    errand(request, change)
}

pub fn add_contact(task: &mut Task) -> Option<Errand> {
    let (first, last) = (task.story.chance.pick(FIRST_NAMES), task.story.chance.pick(LAST_NAMES));
    let life = &task.story.life;
    let shares_first_name = |it: &&Contact| it.first_name == first;
    let near = Vec::from_iter(life.contacts.iter().chain([&life.user]).filter(shares_first_name));
    require(near.iter().all(|it| it.last_name != last && !task.is_claimed(&it.contact_id)))?;
    // Claimed, they can no longer be picked out by their first name.
    Vec::from_iter(near.iter().map(|it| it.contact_id.clone()))
        .into_iter()
        .try_for_each(|id| task.claim(id))?;
    task.claim(first)?;
    let phone = task.story.new_phone();
    let request = one_of!(task.story.chance;
        "add {first} {last} to my contacts, with the phone number {phone}",
        "save {phone} as a new contact called {first} {last}",
    );
    errand(request, Change::AddContact { first_name: first.into(), last_name: last.into(), phone })
}

pub fn delete_contact(task: &mut Task) -> Option<Errand> {
    let (person, who) = task.someone(task.depth)?;
    let request = one_of!(task.story.chance; "delete the contact entry for {who}", "remove the contact card of {who}");
    errand(request, Change::DeleteContact { id: task.contact(person).contact_id.clone() })
}

pub fn cancel_order(task: &mut Task) -> Option<Errand> {
    let (order, it) = task.some_order(true)?;
    errand(
        format!("cancel {it}"),
        Change::CancelOrder { id: task.story.life.orders[order].order_id.clone() },
    )
}

/// Any product: its name, and its items from the cheapest up.
pub fn some_product(task: &mut Task) -> Option<(String, Vec<Item>)> {
    let at = task.story.chance.place_in(&task.story.life.products, |_| true)?;
    let product = task.story.life.products[at].clone();
    task.claim(&product.name)?;
    task.read(shopping().search_product(&product.name));
    let mut items = Vec::from_iter(product.variants.values().cloned());
    items.sort_by(|a, b| a.price.total_cmp(&b.price));
    Some((product.name, items))
}

/// The change that buys some of an item, and words for how many.
pub fn buy(task: &mut Task, item: &Item) -> Option<(Change, &'static str)> {
    task.claim(ALL_ORDERS)?;
    let (quantity, words) =
        task.story.chance.pick(&[(1, "one"), (2, "two"), (3, "three"), (4, "four")]);
    Some((Change::Buy { item: item.item_id.clone(), quantity }, words))
}

pub fn buy_cheapest(task: &mut Task) -> Option<Errand> {
    let (name, mut items) = some_product(task)?;
    items.retain(|item| item.available);
    let at = if task.depth == 0 { task.story.chance.below(items.len()) } else { 0 };
    let ((change, count), colour) = (buy(task, &items[at])?, colour_of(&items[at]));
    let verb = task.story.chance.pick(&["order", "buy"]);
    let request = match task.depth {
        0 => format!("{verb} {count} of the product \"{name}\" in {colour}"),
        _ => format!(
            "{verb} {count} of the product \"{name}\", in the cheapest colour that is in stock"
        ),
    };
    errand(request, change)
}

pub fn file_away(task: &mut Task) -> Option<Errand> {
    let (path, it) = task.some_file(task.depth)?;
    let folder = task.story.chance.pick(&ARCHIVES);
    let name = folder.rsplit('/').next()?;
    let request =
        one_of!(task.story.chance; "move {it} to {folder}", "move {it} into my \"{name}\" folder");
    errand(request, Change::MoveFile { path, folder })
}

pub fn remind_of_invoice(task: &mut Task) -> Option<Errand> {
    let (at, it) = task.some_invoice(task.depth)?;
    let invoice = task.story.invoices[at].clone();
    let (days, when) = task.story.chance.pick(&[
        (0.0, "the day"),
        (1.0, "the day before"),
        (2.0, "two days before"),
    ]);
    let due = invoice.due - days * DAY + task.story.chance.between(8..=18) as f64 * HOUR;
    let (title, clock) =
        (task.story.chance.pick(&["Pay invoice", "Bill to pay", "Payment due"]), task.clock(due));
    let request = format!(
        "set a reminder \"{title}\" for {clock} {when} {it} is due, with the amount as its description"
    );
    let note =
        fact(TypedAnswer::money(invoice.amount), format!("${:.2}", invoice.amount), &request)?;
    errand(request, Change::Remind { title: title.into(), due, note })
}

pub fn add_to_group(task: &mut Task) -> Option<Errand> {
    let (person, who) = task.someone(task.depth)?;
    let is_without = |group: &Group| group.brings.iter().all(|(member, _)| *member != person);
    let at = task.story.chance.place_in(&task.story.groups, is_without)?;
    let Group { chat, title, .. } = task.story.groups[at].clone();
    task.read(chats().search(&title));
    let chat = task.story.life.chats[chat].conversation_id.clone();
    let request = one_of!(task.story.chance; "add {who} to the \"{title}\" chat", "add {who} to my group chat \"{title}\"");
    errand(request, Change::AddToGroup { chat, member: phone_of(task.contact(person)).into() })
}
