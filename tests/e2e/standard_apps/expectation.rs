//! Holds a value against a recorded one, which may have placeholders such as `$id1` and `$any`.

use std::collections::HashMap;

use serde_json::{Map, Value};

/// The arrays whose order means nothing.
const UNORDERED: [&str; 3] = ["participants", "participant_ids", "children"];

/// The ids that one case's placeholders have been bound to.
#[derive(Default)]
pub struct Bindings(HashMap<String, String>);

impl Bindings {
    /// Puts the bound ids in place of their placeholders.
    pub fn fill(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.resolve(text).into(),
            Value::Array(items) => items.iter().map(|item| self.fill(item)).collect(),
            Value::Object(fields) => {
                fields.iter().map(|(key, field)| (self.resolve(key), self.fill(field))).collect()
            }
            other => other.clone(),
        }
    }

    /// An `Err` says where the two differ.
    pub fn check(&mut self, expected: &Value, actual: &Value) -> Result<(), String> {
        let agrees = match (expected, actual) {
            (Value::String(any), _) if any == "$any" => true,
            (Value::String(expected), Value::String(actual)) => self.text_agrees(expected, actual),
            (Value::Number(expected), Value::Number(actual)) => {
                let (expected, actual) = (expected.as_f64().unwrap(), actual.as_f64().unwrap());
                // Tight enough to tell apart two Unix times that differ by a millisecond.
                (expected - actual).abs() <= 1e-13 * expected.abs()
            }
            (Value::Object(shortened), Value::String(text)) => {
                let part = |key| shortened.get(key).and_then(Value::as_str);
                part("$starts").is_some_and(|start| text.starts_with(start))
                    && part("$omits").is_some_and(|omitted| !text.contains(omitted))
            }
            (Value::Array(expected), Value::Array(actual)) if expected.len() == actual.len() => {
                for (position, (expected, actual)) in expected.iter().zip(actual).enumerate() {
                    self.check(expected, actual).map_err(|at| format!("[{position}]{at}"))?;
                }
                true
            }
            (Value::Object(expected), Value::Object(actual)) if expected.len() == actual.len() => {
                return self.check_fields(expected, actual);
            }
            _ => expected == actual,
        };
        if agrees { Ok(()) } else { Err(format!(": expected {expected}, got {actual}")) }
    }

    pub fn check_unordered(&mut self, expected: &Value, actual: &Value) -> Result<(), String> {
        self.check(&sorted(self.fill(expected)), &sorted(actual.clone()))
    }

    fn check_fields(
        &mut self,
        expected: &Map<String, Value>,
        actual: &Map<String, Value>,
    ) -> Result<(), String> {
        for (key, expected) in expected {
            let actual = actual.get(self.resolve(key)).ok_or(format!(".{key} is missing"))?;
            let outcome = if UNORDERED.contains(&key.as_str()) {
                self.check_unordered(expected, actual)
            } else {
                self.check(expected, actual)
            };
            outcome.map_err(|at| format!(".{key}{at}"))?;
        }
        Ok(())
    }

    fn text_agrees(&mut self, expected: &str, actual: &str) -> bool {
        if expected == "$text" {
            return !actual.is_empty();
        }
        let is_fresh = !actual.is_empty() && !self.0.values().any(|id| id == actual);
        if expected.starts_with("$id") && is_fresh {
            self.0.entry(expected.into()).or_insert(actual.into());
        }
        self.resolve(expected) == actual
    }

    fn resolve<'a>(&'a self, text: &'a str) -> &'a str {
        self.0.get(text).map_or(text, String::as_str)
    }
}

fn sorted(mut array: Value) -> Value {
    if let Some(items) = array.as_array_mut() {
        items.sort_by_key(|item| item.get("name").unwrap_or(item).to_string());
    }
    array
}
