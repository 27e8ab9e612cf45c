//! One argument against another, by the rule that the tool declares.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use soundstage_api::time;
use soundstage_api::wire::Compare;
use soundstage_engine::Tool;
use soundstage_formats::text::normal;

use crate::judge::fold::{fold_name, read_alike};

/// Whether an argument or a field of this name holds an id.
pub fn names_an_id(name: &str) -> bool {
    name == "id" || name.ends_with("_id")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likeness {
    Same,
    /// Free text in other words: only a model can tell.
    Reworded,
    Different,
    /// Text in the user's name that still holds a blank such as `[Your Name]`.
    Unfilled(&'static str),
}

/// The rule for an argument, given the oracle's value. Never [`Compare::Auto`].
pub fn rule_for(tool: &Tool, argument: &str, expected: &Value) -> Compare {
    match tool.compare.get(argument) {
        Some(declared) if *declared != Compare::Auto => declared.clone(),
        _ => {
            let is_id = names_an_id(argument);
            let is_choice = ["enum", "oneOf", "const"]
                .iter()
                .any(|key| tool.parameters["properties"][argument].get(key).is_some());
            let is_prose = expected.as_str().is_some_and(|text| {
                text.trim().contains(char::is_whitespace) && time::parse(text).is_err()
            });
            if is_prose && !is_id && !is_choice { Compare::Text } else { Compare::Exact }
        }
    }
}

pub fn compare(rule: &Compare, expected: &Value, actual: &Value, user_name: &str) -> Likeness {
    if equal(expected, actual) {
        return Likeness::Same;
    }
    let texts = |form: fn(&str) -> String| match (expected, actual) {
        (Value::String(expected), Value::String(actual)) => form(expected) == form(actual),
        _ => false,
    };
    let same = match rule {
        Compare::Ignore => true,
        Compare::Auto | Compare::Exact => false,
        Compare::Trimmed => text(expected).trim() == text(actual).trim(),
        Compare::Digits => texts(digits),
        Compare::Path => texts(path),
        Compare::Datetime => {
            instant(expected).is_some_and(|expected| Some(expected) == instant(actual))
        }
        Compare::Set => {
            let form = |item: &Value| with_whole_numbers(item).to_string();
            members(expected, form) == members(actual, form)
        }
        Compare::Paths => {
            members(expected, |item| path(&text(item))) == members(actual, |item| path(&text(item)))
        }
        Compare::People => {
            let user = fold_name(user_name);
            let others = |list| {
                members(list, |name| fold_name(&text(name)))
                    .into_iter()
                    .filter(|name| *name != user)
                    .collect::<Vec<_>>()
            };
            others(expected).is_empty() || others(expected) == others(actual)
        }
        Compare::Text
        | Compare::Label
        | Compare::Place
        | Compare::Message
        | Compare::Letter
        | Compare::Answer => {
            return free_text(rule, expected, actual);
        }
    };
    if same { Likeness::Same } else { Likeness::Different }
}

fn free_text(rule: &Compare, expected: &Value, actual: &Value) -> Likeness {
    if read_alike(expected, actual) {
        return Likeness::Same;
    }
    const BLANKS: [&str; 7] = [
        "[user's name]",
        "[user name]",
        "[user]",
        "[your name]",
        "[my name]",
        "best,\nyour name",
        "best regards,\nyour name",
    ];
    let lower = |value| text(value).to_lowercase().replace("\r\n", "\n");
    let in_users_name = matches!(rule, Compare::Message | Compare::Letter);
    let (expected, actual) = (lower(expected), lower(actual));
    let blank = BLANKS
        .iter()
        .find(|blank| in_users_name && actual.contains(**blank) && !expected.contains(**blank));
    blank.map_or(Likeness::Reworded, |blank| Likeness::Unfilled(blank))
}

/// Equal as JSON, but `5` is `5.0`.
fn equal(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(x), Value::Number(y)) if x.is_f64() || y.is_f64() => {
            x.as_f64() == y.as_f64()
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| equal(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| equal(a, b)))
        }
        _ => a == b,
    }
}

/// With `5` for each `5.0`, and keys in order, so that equal values are written alike.
fn with_whole_numbers(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(with_whole_numbers).collect(),
        Value::Object(fields) => {
            let fields: BTreeMap<_, _> = fields.iter().collect();
            fields
                .into_iter()
                .map(|(key, value)| (key.clone(), with_whole_numbers(value)))
                .collect()
        }
        _ => match value.as_f64() {
            Some(number) if number.fract() == 0.0 && number.abs() < 2_f64.powi(53) => {
                (number as i64).into()
            }
            _ => value.clone(),
        },
    }
}

/// Texts without a digit are not all one number.
fn digits(phone: &str) -> String {
    let digits: String = normal(phone).chars().filter(|letter| letter.is_numeric()).collect();
    if digits.is_empty() { phone.trim().into() } else { digits }
}

/// A string as it is, null as the empty string, anything else as JSON.
pub fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn instant(value: &Value) -> Option<f64> {
    time::parse(value.as_str()?).ok()
}

fn members(list: &Value, form: fn(&Value) -> String) -> BTreeSet<String> {
    match list {
        Value::Null => BTreeSet::new(),
        Value::Array(items) => items.iter().map(form).collect(),
        single => [form(single)].into(),
    }
}

fn path(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match parts.last() {
            Some(last) if part == ".." && *last != ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Likeness::*;
    use super::*;

    #[test]
    fn each_rule_forgives_what_it_says_and_no_more() {
        let cases = [
            (Compare::Exact, json!([5]), json!([5.0]), Same),
            (Compare::Exact, json!(5), json!("5"), Different),
            (Compare::Exact, json!(9007199254740993_u64), json!(9007199254740992_u64), Different),
            (Compare::Trimmed, json!(null), json!(" "), Same),
            (Compare::Trimmed, json!("Ada"), json!("ada"), Different),
            (Compare::Digits, json!("+32 (0) 12"), json!("32012"), Same),
            (Compare::Digits, json!(null), json!(""), Different),
            (Compare::Set, json!(["a", "b"]), json!(["b", "a", "a"]), Same),
            (Compare::Digits, json!("١٢٣"), json!("٤٥٦"), Different),
            (Compare::Digits, json!("١٢٣"), json!("123"), Same),
            (Compare::Digits, json!("none"), json!(""), Different),
            (Compare::Trimmed, json!(3), json!(3.0), Same),
            (Compare::Digits, json!(3), json!(3.0), Same),
            (Compare::Set, json!([3, {"a": 1, "b": 2}]), json!([{"b": 2.0, "a": 1}, 3.0]), Same),
            (Compare::Set, json!([3]), json!([3.5]), Different),
            (Compare::People, json!(["J.-P. Nguyễn"]), json!(["jp nguyen"]), Same),
            (Compare::People, json!(["a.b@c.org"]), json!(["ab@c.org"]), Different),
            (Compare::Answer, json!(9007199254740993_u64), json!(9007199254740992_u64), Reworded),
            (Compare::Set, json!(null), json!([]), Same),
            (Compare::Set, json!(["a"]), json!(["A"]), Different),
            (Compare::Path, json!("/a/b"), json!("a/./c/../b/"), Same),
            (Compare::Path, json!("a"), json!("../a"), Different),
            (Compare::Paths, json!(["/a", "b"]), json!(["./b", "a"]), Same),
            (Compare::Datetime, json!("2024-01-05 09:00:00"), json!("2024-1-5 9:00:00"), Same),
            (Compare::Datetime, json!("soon"), json!("later"), Different),
            (Compare::People, json!(["Zoë Ek"]), json!(["zoe ek", "Ada Byron"]), Same),
            (Compare::People, json!(["Ada Byron"]), json!(["Anyone"]), Same),
            (Compare::People, json!(["Zoë Ek"]), json!([]), Different),
            (Compare::Text, json!({"a": "X.", "b": 1}), json!({"b": 1.0, "a": "x"}), Same),
            (Compare::Label, json!(null), json!("Anything at all"), Reworded),
            (Compare::Letter, json!("Hi"), json!("Hi, [Your Name]"), Unfilled("[your name]")),
            (Compare::Answer, json!("Hi"), json!("Hi, [Your Name]"), Reworded),
        ];
        for (rule, expected, actual, likeness) in cases {
            assert_eq!(
                compare(&rule, &expected, &actual, "Ada Byron"),
                likeness,
                "{rule:?}: {expected} and {actual}"
            );
        }
    }
}
