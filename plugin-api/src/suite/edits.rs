use serde::{Deserialize, Serialize};

use crate::Map;

/// The records of [`Shared`](super::Shared) data that play has changed or added, by key. Each keeps its
/// original, so two final states are compared without a look at the rest.
///
/// ```
/// # use soundstage_api::{Map, suite::Edits};
/// let stock = Map::from_iter([("pears".to_string(), 3)]);
/// let mut edits = Edits::default();
/// *edits.edit("pears", &stock["pears"]) -= 1;
/// assert_eq!((edits.get("pears", stock.get("pears")), stock["pears"]), (Some(&2), 3));
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Edits<V>(Map<String, Edit<V>>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Edit<V> {
    #[serde(rename = "$was")]
    was: Option<V>,
    #[serde(rename = "$now")]
    now: V,
}

impl<V> Default for Edits<V> {
    fn default() -> Self {
        Self(Map::new())
    }
}

impl<V: Clone> Edits<V> {
    /// The record as it is now, given its original if it has one.
    pub fn get<'a>(&'a self, key: &str, original: Option<&'a V>) -> Option<&'a V> {
        self.0.get(key).map(|edit| &edit.now).or(original)
    }

    /// The record, to change. The first time, it is a copy of the original.
    pub fn edit(&mut self, key: &str, original: &V) -> &mut V {
        let first = || Edit { was: Some(original.clone()), now: original.clone() };
        &mut self.0.get_or_insert_with(key.into(), first).now
    }

    /// The same for a key that may have no original, or no record at all.
    pub fn get_mut(&mut self, key: &str, original: Option<&V>) -> Option<&mut V> {
        match original {
            Some(original) => Some(self.edit(key, original)),
            None => self.0.get_mut(key).map(|edit| &mut edit.now),
        }
    }

    /// Adds a record that has no original.
    pub fn add(&mut self, key: impl Into<String>, record: V) {
        self.0.insert(key.into(), Edit { was: None, now: record });
    }
}
