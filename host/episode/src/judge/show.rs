//! Calls, values and times in the words of a reason.

use serde_json::Value;
use soundstage_engine::{AppTable, Json, Target};

/// A value as JSON, cut short in the middle if it is longer than `width` characters.
pub fn value_text(value: &Value, width: usize) -> String {
    let text = value.to_string();
    let length = text.chars().count();
    if length <= width {
        return text;
    }
    let (head, tail) = (width * 3 / 4, width / 4);
    let tail = text.chars().skip(length - tail);
    text.chars().take(head).chain(['…']).chain(tail).collect()
}

/// Such as `Mail__delete_email(email_id: "41f2")`. Defaults are left out, so a call reads the same
/// from a trace, which has them filled in.
pub fn call_text(apps: &AppTable, target: Target, args: &Json) -> String {
    let args = args.value();
    let schemas = &apps.tool(target).parameters["properties"];
    let given = (args.as_object().into_iter().flatten())
        .filter(|(name, value)| !value.is_null() && **value != schemas[name]["default"]);
    let args: Vec<_> =
        given.map(|(name, value)| format!("{name}: {}", value_text(value, 72))).collect();
    format!("{}({})", apps.full_name(target), args.join(", "))
}

/// Seconds to the millisecond, without trailing zeros.
pub fn seconds(seconds: f64) -> String {
    format!("{}s", (seconds * 1000.0).round() / 1000.0 + 0.0)
}

/// Of two unequal values, the smallest parts in which they first differ, and the path to them.
pub fn first_mismatch<'a>(mut a: &'a Value, mut b: &'a Value) -> (String, &'a Value, &'a Value) {
    let mut path = Vec::new();
    loop {
        let part = match (a, b) {
            (Value::Array(a), Value::Array(b)) if a.len() == b.len() => a
                .iter()
                .zip(b)
                .enumerate()
                .find(|(_, (a, b))| a != b)
                .map(|(at, (a, b))| (at.to_string(), a, b)),
            (Value::Object(a), Value::Object(b)) => a
                .iter()
                .find_map(|(key, a)| b.get(key).filter(|b| a != *b).map(|b| (key.clone(), a, b))),
            _ => None,
        };
        let Some((key, inner_a, inner_b)) = part else { return (path.join("."), a, b) };
        path.push(key);
        (a, b) = (inner_a, inner_b);
    }
}
