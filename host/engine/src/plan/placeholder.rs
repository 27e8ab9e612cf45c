//! Arguments of the form `{{event_id}}` or `{{event_id.key.key}}`.

use serde_json::Value;

use super::EventIx;
use crate::Json;

/// An argument that takes its value from another event's result.
#[derive(Clone, Debug)]
pub struct Reference {
    pub argument: String,
    pub event: EventIx,
    pub path: Vec<String>,
}

impl Reference {
    pub(super) fn inside_braces(value: &Value) -> Option<&str> {
        let inside = value.as_str()?.trim().strip_prefix("{{")?.strip_suffix("}}")?;
        (!inside.contains(['{', '}'])).then(|| inside.trim())
    }

    /// Ids may hold dots too, so the longest prefix that is an id is taken for the id.
    pub(super) fn parse(
        argument: &str,
        text: &str,
        find: impl Fn(&str) -> Option<EventIx>,
    ) -> Option<Self> {
        const MAX_KEYS: usize = 32;
        let ends = [text.len()].into_iter().chain(text.rmatch_indices('.').map(|(at, _)| at));
        ends.take(MAX_KEYS).find_map(|end| {
            let path = text[end..].split('.').skip(1).map(String::from).collect();
            Some(Self { argument: argument.into(), event: find(&text[..end])?, path })
        })
    }

    /// The value, given the event's result; or the key that the result lacks.
    pub fn pick(&self, result: &Json) -> Result<Value, &str> {
        self.path.iter().try_fold(result.value(), |mut value, key| {
            let part = match (&value, key.parse::<usize>()) {
                (Value::Array(_), Ok(index)) => value.get_mut(index),
                _ => value.get_mut(key),
            };
            part.map(Value::take).ok_or(key.as_str())
        })
    }
}
