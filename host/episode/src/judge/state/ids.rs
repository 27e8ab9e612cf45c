//! The ids that `Context::new_id` made during play. Which record gets which follows the order of the calls.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use soundstage_engine::World;

use super::diff::{Comparison, is_time};
use super::path::Path;

const LENGTH: usize = 32;

fn ids_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_ascii_hexdigit()).filter(|run| run.len() == LENGTH)
}

/// Without its ids.
pub fn masked(text: &str) -> String {
    ids_in(text).fold(text.into(), |rest: String, id| rest.replace(id, ""))
}

/// Known by those that are not: the ids that a world has before play.
pub struct GeneratedIds(HashSet<String>);

impl GeneratedIds {
    pub fn beside(initial: &World) -> Self {
        let states = (0..initial.apps().members.len()).flat_map(|app| initial.snapshot(app));
        Self(
            states
                .flat_map(|state| Vec::from_iter(ids_in(state.text()).map(String::from)))
                .collect(),
        )
    }

    /// Whether the text has some, and no other id.
    pub fn is_in(&self, text: &str) -> bool {
        ids_in(text).next().is_some() && ids_in(text).all(|id| !self.0.contains(id))
    }
}

/// For each generated id, the records that it stands in. Ids may differ, but not what they tie together.
#[derive(Default)]
pub struct Links(HashMap<String, Vec<String>>);

impl Links {
    pub fn add(&mut self, comparison: &Comparison, path: &Path, value: &Value) {
        self.walk(comparison, path, value, &Value::Null);
    }

    fn walk(&mut self, comparison: &Comparison, path: &Path, value: &Value, record: &Value) {
        match value {
            _ if comparison.rules.exact || comparison.is_ignored(path) => {}
            Value::String(text) if (comparison.is_generated)(text) => {
                let field = path.names().next().filter(|name| !(comparison.is_generated)(name));
                self.note(text, format!("{field:?} {}", outline(comparison, path, record)));
            }
            Value::Array(items) => {
                for (place, item) in items.iter().enumerate() {
                    self.walk(comparison, &path.item(place), item, record);
                }
            }
            Value::Object(fields) => {
                for (key, field) in fields {
                    if (comparison.is_generated)(key) {
                        self.note(key, outline(comparison, &path.field(key), field));
                    }
                    self.walk(comparison, &path.field(key), field, value);
                }
            }
            _ => {}
        }
    }

    fn note(&mut self, text: &str, place: String) {
        ids_in(text).for_each(|id| self.0.entry(id.into()).or_default().push(place.clone()));
    }

    /// The same for two states whose ids differ only in name.
    pub fn into_shape(self) -> Vec<Vec<String>> {
        let mut shape = Vec::from_iter(self.0.into_values());
        shape.iter_mut().for_each(|places| places.sort());
        shape.sort();
        shape
    }
}

/// A record's own texts, as far as they surely count.
fn outline(comparison: &Comparison, path: &Path, record: &Value) -> String {
    let patterns = comparison.rules.ignore.iter().chain(comparison.ignored);
    let may_be_ignored =
        |key: &str| patterns.clone().any(|it| it.ends_with(key) || it.ends_with('*'));
    let texts = record.as_object().into_iter().flatten().filter_map(|(key, value)| {
        let counts =
            !may_be_ignored(key) && !is_time(&path.field(key)) && !(comparison.is_generated)(key);
        Some((key, masked(value.as_str().filter(|_| counts)?)))
    });
    let mut texts = Vec::from_iter(texts);
    texts.sort();
    format!("{texts:?}")
}
