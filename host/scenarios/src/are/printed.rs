//! ARE writes an argument that is a record or an enum's member as Python prints it.

use serde_json::Value;
use soundstage_api::time;
use soundstage_api::wire::Object;

/// The label that starts a line, the field that it stands for, and how to read what follows.
type Field = (&'static str, &'static str, fn(&str) -> Option<Value>);

const EMAIL: &[Field] = &[
    ("From", "sender", text),
    ("To", "recipients", list),
    ("CC", "cc", list),
    ("Subject", "subject", text),
    ("Content", "content", text),
];

const CALENDAR_EVENT: &[Field] = &[
    ("EventID", "event_id", text),
    ("Title", "title", text),
    ("Start", "start_datetime", moment),
    ("End", "end_datetime", moment),
    ("Tag", "tag", optional),
    ("Description", "description", optional),
    ("Location", "location", optional),
    ("Attendees", "attendees", list),
];

const CONTACT: &[Field] = &[
    ("Contact ID", "contact_id", text),
    ("First Name", "first_name", text),
    ("Last Name", "last_name", text),
    ("Gender", "gender", choice),
    ("Age", "age", crate::are::python::parse),
    ("Nationality", "nationality", optional),
    ("City Living", "city_living", optional),
    ("Country", "country", optional),
    ("Status", "status", choice),
    ("Job", "job", optional),
    ("Description", "description", optional),
    ("Phone", "phone", optional),
    ("Email", "email", optional),
    ("Is User", "is_user", crate::are::python::parse),
    ("Address", "address", optional),
];

/// `None` unless `printed` is how a value of the Python class `class` prints.
pub fn parse(class: &str, printed: &str) -> Option<Value> {
    match class {
        "Email" => record(EMAIL, printed),
        "CalendarEvent" => record(CALENDAR_EVENT, printed),
        "Contact" => record(CONTACT, printed.trim()),
        "EmailFolderName" => printed.strip_prefix("EmailFolderName.").map(Value::from),
        _ => None,
    }
}

/// The labels come in order, and a line without the next one belongs to the field before it.
fn record(fields: &[Field], printed: &str) -> Option<Value> {
    let mut texts: Vec<String> = Vec::new();
    for line in printed.split('\n') {
        let next = fields.get(texts.len());
        match next.and_then(|(label, ..)| line.trim_start().strip_prefix(label)?.strip_prefix(':'))
        {
            Some(text) => texts.push(text.strip_prefix(' ').unwrap_or(text).into()),
            None => texts.last_mut()?.extend(["\n", line]),
        }
    }
    let read =
        |(at, (_, name, read)): (usize, &Field)| Some(((*name).into(), read(texts.get(at)?)?));
    fields.iter().enumerate().map(read).collect::<Option<Object>>().map(Value::Object)
}

fn text(text: &str) -> Option<Value> {
    Some(text.into())
}

fn optional(text: &str) -> Option<Value> {
    Some((text != "None").then_some(text).into())
}

fn list(text: &str) -> Option<Value> {
    Some(text.split(", ").filter(|item| !item.is_empty()).collect())
}

fn moment(text: &str) -> Option<Value> {
    let text = text.strip_suffix("+00:00")?;
    let (seconds, fraction) = text.split_once('.').unwrap_or((text, "0"));
    Some((time::parse(seconds).ok()? + format!("0.{fraction}").parse::<f64>().ok()?).into())
}

/// `Female` from `Gender.FEMALE`.
fn choice(text: &str) -> Option<Value> {
    let (initial, rest) = text.rsplit('.').next()?.split_at_checked(1)?;
    Some(format!("{initial}{}", rest.to_lowercase()).into())
}
