//! Things that a user wants to know. A question is drawn first, so it may add to the life what it asks about.

use soundstage_api::answer::TypedAnswer;

use crate::dates;
use crate::errands::some_product;
use crate::life::vocabulary::*;
use crate::life::{email_of, name_of, phone_of};
use crate::task::apps::*;
use crate::task::{Task, require};

pub struct Question {
    /// A whole sentence.
    pub text: String,
    pub answer: TypedAnswer,
    /// The oracle's.
    pub reply: String,
}

pub type DrawQuestion = fn(&mut Task) -> Option<Question>;

fn question(text: String, answer: TypedAnswer, reply: String) -> Option<Question> {
    Some(Question { text, answer, reply })
}

fn among(name: &str, all: &[&str]) -> TypedAnswer {
    TypedAnswer::name(name, all.iter().copied().filter(|other| *other != name))
}

pub fn contact_detail(task: &mut Task) -> Option<Question> {
    let (person, who) = task.someone(task.depth)?;
    let contact = task.contact(person).clone();
    let chance = &mut task.story.chance;
    match chance.below(5) {
        0 => {
            let phone = phone_of(&contact);
            let text = one_of!(chance; "What is the phone number of {who}?", "On what number can I call {who}?");
            question(text, TypedAnswer::phone(phone), format!("The number is {phone}."))
        }
        1 => {
            let address = email_of(&contact);
            let text = one_of!(chance; "What is the email address of {who}?", "What email address do I have for {who}?");
            question(text, TypedAnswer::email(address), format!("The address is {address}."))
        }
        2 => {
            let city = contact.city_living?;
            let text = one_of!(chance; "In which city does {who} live?", "Which city do I have on file for {who}?");
            question(text, among(&city, CITIES), format!("The city is {city}."))
        }
        3 => {
            let job = contact.job?;
            let text = one_of!(chance; "What is the job of {who}?", "What job do I have on file for {who}?");
            question(text, among(&job, JOBS), format!("The job is {job}."))
        }
        _ => {
            let age = contact.age?;
            let text = one_of!(chance; "How old is {who}?", "What is the age of {who}?");
            question(text, TypedAnswer::number(age), format!("The age is {age}."))
        }
    }
}

pub fn find_person(task: &mut Task) -> Option<Question> {
    let (person, who) = task.someone(task.depth + 1)?;
    let name = name_of(task.contact(person));
    let others = task.story.life.contacts.iter().map(name_of).filter(|other| *other != name);
    let answer = TypedAnswer::name(&name, others);
    let text = one_of!(task.story.chance; "What is the full name of {who}?", "Tell me the full name of {who}.");
    question(text, answer, format!("That is {name}."))
}

pub fn count_emails(task: &mut Task) -> Option<Question> {
    let (person, who) = task.someone(task.depth)?;
    (0..task.story.chance.between(2..=9)).for_each(|_| task.story.receive_note(person));
    let address = email_of(task.contact(person)).to_owned();
    let theirs = task.emails_from(&address)?;
    let text = one_of!(task.story.chance;
        "How many emails in my inbox are from {who}?",
        "Count the emails in my inbox from {who}.",
    );
    question(text, TypedAnswer::number(theirs.len() as u32), format!("There are {}.", theirs.len()))
}

pub fn count_meetings(task: &mut Task) -> Option<Question> {
    let (person, who) = task.someone(task.depth)?;
    require(task.story.has_own_name(person))?;
    (0..task.story.chance.between(2..=8))
        .for_each(|_| task.story.arrange_meeting(person, true, false));
    task.story.arrange_meeting(person, false, false);
    let (name, today) = (name_of(task.contact(person)), task.story.today);
    let theirs = task
        .story
        .life
        .events
        .iter()
        .filter(|it| it.start_datetime > today && it.attendees.contains(&name));
    let theirs = Vec::from_iter(theirs.map(|it| (it.event_id.clone(), it.start_datetime)));
    for (id, start) in &theirs {
        task.claim(id).and_then(|()| task.claim_day(*start))?;
    }
    task.read(calendar().search_events(name));
    let text = one_of!(task.story.chance;
        "How many upcoming meetings do I have with {who}?",
        "Count my future meetings with {who}.",
    );
    question(text, TypedAnswer::number(theirs.len() as u32), format!("You have {}.", theirs.len()))
}

pub fn meeting_detail(task: &mut Task) -> Option<Question> {
    let (event, it) = task.some_event(task.depth)?;
    let (start, day) = (event.start_datetime, task.story.day_name(event.start_datetime));
    let chance = &mut task.story.chance;
    match chance.below(3) {
        0 => {
            let text =
                one_of!(chance; "At what time does {it} start?", "Tell me the start time of {it}.");
            question(
                text,
                TypedAnswer::time(start),
                format!("It starts at {}.", dates::clock(start)),
            )
        }
        1 => {
            let text = one_of!(chance; "On what date is {it}?", "Tell me the date of {it}.");
            require(!it.contains("tomorrow"))?;
            question(text, TypedAnswer::date(start), format!("It is on {day}."))
        }
        _ => {
            let (place, text) = (
                event.location?,
                one_of!(chance; "Where is {it}?", "Tell me the location of {it}."),
            );
            question(text, among(&place, PLACES), format!("It is at {place}."))
        }
    }
}

pub fn invoice_total(task: &mut Task) -> Option<Question> {
    let (person, who) = task.someone(task.depth)?;
    (0..task.story.chance.between(2..=3)).for_each(|_| task.story.receive_invoice(person));
    let address = email_of(task.contact(person)).to_owned();
    task.emails_from(&address)?;
    let theirs = task.story.invoices.iter().filter(|it| it.person == person);
    let amounts = Vec::from_iter(theirs.map(|it| it.amount));
    let total: f64 = amounts.iter().sum();
    let answer = TypedAnswer::money(total).with_beside(amounts.iter().map(|it| format!("{it:.2}")));
    let text = one_of!(task.story.chance;
        "What is the total of all the invoices from {who}?",
        "Add up the invoices that I have had from {who}.",
    );
    question(text, answer, format!("They come to ${total:.2}."))
}

pub fn invoice_due(task: &mut Task) -> Option<Question> {
    let (at, it) = task.some_invoice(task.depth)?;
    let due = task.story.invoices[at].due;
    let text = one_of!(task.story.chance; "By what date must I pay {it}?", "What is the due date of {it}?");
    question(text, TypedAnswer::date(due), format!("It is due on {}.", task.story.day_name(due)))
}

pub fn order_total(task: &mut Task) -> Option<Question> {
    let (at, it) = task.some_order(false)?;
    let order = &task.story.life.orders[at];
    let (total, prices) = (order.order_total, order.order_items.values());
    let text = one_of!(task.story.chance; "How much did I pay in all for {it}?", "What was the total of {it}?");
    let answer = TypedAnswer::money(total).with_beside(prices.map(|it| format!("{:.2}", it.price)));
    question(text, answer, format!("It came to ${total:.2}."))
}

pub fn door_code(task: &mut Task) -> Option<Question> {
    let (person, who) = task.someone(task.depth)?;
    let (door, code) = task.story.receive_codes(person);
    let chat = task.story.chat_with(person);
    task.read(chats().get_existing_conversation_ids([phone_of(task.contact(person))]));
    task.read(chats().read_conversation(&task.story.life.chats[chat].conversation_id).limit(30));
    let text = one_of!(task.story.chance;
        "What is the current code for the {door}, according to my chat with {who}?",
        "I was texted the code for the {door} by {who}. What is it now?",
    );
    question(text, TypedAnswer::number(code as u32), format!("The code is {code}."))
}

pub fn best_price(task: &mut Task) -> Option<Question> {
    let (name, items) = some_product(task)?;
    let price = items.iter().find(|item| item.available)?.price;
    let text = one_of!(task.story.chance;
        "What is the lowest price at which the {name} is in stock?",
        "What does the {name} cost in the cheapest colour that I can order today?",
    );
    question(text, TypedAnswer::money(price), format!("It costs ${price:.2}."))
}
