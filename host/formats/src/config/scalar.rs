//! Numbers and truth values that are written as text.

use serde_json::{Number, Value};

use crate::config::{Bounds, Checker, Node, Place, Schema, Shape};
use crate::text::Numeral;

/// The number in a text, where the decimal mark is the point. The error says what else it may mean.
pub(crate) fn number(text: &str, shape: &Shape, name: &str) -> Result<Option<Number>, String> {
    let Some(numeral) = Numeral::of(text) else { return Ok(None) };
    check_percentage(&numeral, shape, name)?;
    match numeral.rivals() {
        Some(rivals) if text.contains(',') && !matches!(shape, Shape::Integer(_)) => {
            Err(either_of(rivals))
        }
        _ => Ok(numeral.with_point),
    }
}

/// Words that can follow a number with two readings.
pub fn either_of((one, other): (&Number, &Number)) -> String {
    format!("which may mean {one} or {other}; write it with no thousands separator")
}

/// `25%` is 0.25, but a field that counts in percent would want 25.
pub fn check_percentage(numeral: &Numeral, shape: &Shape, name: &str) -> Result<(), String> {
    let counts_percent = || {
        matches!(shape, Shape::Integer(_) | Shape::Number(Bounds { max: Some(100.0), .. }))
            || ["percent", "pct"].iter().any(|word| name.to_lowercase().contains(word))
    };
    match numeral.is_percentage && counts_percent() {
        true => Err("which may mean a share of 1 or of 100; write it with no `%`".into()),
        false => Ok(()),
    }
}

/// With the words that YAML 1.1 and a prompt allow.
pub(crate) fn boolean(word: &str) -> Option<bool> {
    match &*word.trim().to_lowercase() {
        "true" | "yes" | "y" | "on" => Some(true),
        "false" | "no" | "n" | "off" => Some(false),
        _ => None,
    }
}

impl Schema<'_> {
    /// Turns `"3"` or `3.0` into the number that the schema asks for, and `"true"` into a truth value.
    /// All else stays as it is, for the value's own reader to take or refuse.
    pub fn unquote(self, value: &mut Value, name: &str) {
        match (self.shape(), value) {
            (Shape::List(item, _), Value::Array(items)) => {
                items.iter_mut().for_each(|value| item.unquote(value, name));
            }
            (Shape::Mapping(fields, others), Value::Object(given)) => {
                for (key, value) in given {
                    let field = fields.iter().find(|field| field.name == key);
                    if let Some(schema) = field.map(|field| field.schema).or(others) {
                        schema.unquote(value, key);
                    }
                }
            }
            (Shape::Number(_), Value::Number(_)) => {}
            (Shape::Boolean | Shape::Integer(_) | Shape::Number(_), value)
                if value.is_string() || value.is_f64() =>
            {
                let node = Node::of(value, &Place { line: Some(1), ..Place::of(name) });
                if let Ok(read) = Checker::new([]).check_part(&node, self, name) {
                    *value = read;
                }
            }
            _ => {}
        }
    }
}
