use std::borrow::{Borrow, Cow};
use std::collections::BTreeMap;
use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::ops;
use std::sync::Arc;

use foldhash::fast::FixedState;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::index::Index;
use super::tree::Tree;

/// Up to this many entries are searched one by one, and have no index.
const FEW: usize = 8;

/// A map that keeps insertion order and clones in constant time. Changing a value copies that value
/// alone.
///
/// ```
/// use soundstage_api::Map;
///
/// let mut stock = Map::new();
/// stock.insert("pears".to_string(), 3);
/// stock.insert("apples".to_string(), 5);
/// let before = stock.clone();
/// *stock.get_mut("pears").unwrap() -= 1;
/// assert_eq!(stock.keys().collect::<Vec<_>>(), ["pears", "apples"]);
/// assert_eq!((before["pears"], stock["pears"]), (3, 2));
/// ```
pub struct Map<K, V> {
    entries: Tree<Entry<K, V>>,
    index: Index,
}

#[derive(Clone)]
struct Entry<K, V> {
    /// It rises from one entry to the next.
    serial: u64,
    key: K,
    value: V,
}

fn hash(key: &(impl Hash + ?Sized)) -> u64 {
    FixedState::default().hash_one(key)
}

impl<K, V> Map<K, V> {
    /// An empty map.
    pub fn new() -> Self {
        Self { entries: Tree::Empty, index: Index::Empty }
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The entries, oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&K, &V)> + ExactSizeIterator {
        self.entries.iter().map(|entry| (&entry.key, &entry.value))
    }

    /// The keys, oldest first.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &K> + ExactSizeIterator {
        self.iter().map(|(key, _)| key)
    }

    /// The values, oldest first.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = &V> + ExactSizeIterator {
        self.iter().map(|(_, value)| value)
    }

    /// Removes every entry.
    pub fn clear(&mut self) {
        *self = Self::new();
    }
}

impl<K: Hash + Eq + Clone, V> Map<K, V> {
    /// The value of this key.
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.find(key).map(|(_, entry)| &entry.value)
    }

    /// The value of this key, copied first if a clone shares it.
    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
        V: Clone,
    {
        self.entries.get_mut(self.find(key)?.0).map(|entry| &mut Arc::make_mut(entry).value)
    }

    /// The entries, oldest first, to change. Each one reached is copied if a clone shares it.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&K, &mut V)>
    where
        V: Clone,
    {
        self.entries.iter_mut().map(Arc::make_mut).map(|entry| (&entry.key, &mut entry.value))
    }

    /// The value of this key, which `make` supplies if there is none yet.
    pub fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V
    where
        V: Clone,
    {
        let known = self.find(&key).map(|(at, _)| at);
        let at = known.unwrap_or_else(|| self.push(key, make()));
        &mut Arc::make_mut(self.entries.get_mut(at).expect("it was found or added")).value
    }

    /// Whether this key has a value.
    pub fn contains_key<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.find(key).is_some()
    }

    /// Sets a key's value. A new key goes last; a known one keeps its place.
    pub fn insert(&mut self, key: K, value: V) {
        match self.find(&key).map(|(at, entry)| (at, entry.serial)) {
            Some((at, serial)) => {
                let entry = Arc::new(Entry { serial, key, value });
                *self.entries.get_mut(at).expect("it was found") = entry;
            }
            None => _ = self.push(key, value),
        }
    }

    /// For a new key. Returns its position.
    fn push(&mut self, key: K, value: V) -> usize {
        let serial = self.entries.iter().next_back().map_or(0, |last| last.serial + 1);
        let (at, slot) = (self.len(), (hash(&key), serial));
        self.entries.insert(at, Arc::new(Entry { serial, key, value }));
        match self.index {
            Index::Empty => _ = self.build_index(),
            _ => self.index.toggle(slot),
        }
        at
    }

    /// Takes out a key's value. The other entries keep their order.
    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
        V: Clone,
    {
        let entry = self.entries.remove(self.find(key)?.0);
        if !matches!(self.index, Index::Empty) {
            self.index.toggle((hash(key), entry.serial));
        }
        Some(Arc::unwrap_or_clone(entry).value)
    }

    /// Keeps only the entries for which `keep` is true.
    pub fn retain(&mut self, mut keep: impl FnMut(&K, &V) -> bool) {
        let kept = self.entries.iter().filter(|entry| keep(&entry.key, &entry.value));
        self.entries = kept.cloned().collect::<Vec<_>>().into();
        self.build_index();
    }

    /// An entry, and its position.
    fn find<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<(usize, &Arc<Entry<K, V>>)>
    where
        K: Borrow<Q>,
    {
        let has_key = |(_, entry): &(_, &Arc<Entry<K, V>>)| entry.key.borrow() == key;
        if self.len() <= FEW {
            return self.entries.iter().enumerate().find(has_key);
        }
        let hash = hash(key);
        let slots = self.index.near(hash).iter().filter(|slot| slot.0 == hash);
        slots.filter_map(|(_, serial)| self.numbered(*serial)).find(has_key)
    }

    /// Until an entry is removed, a serial number is a position, which spares a search.
    fn numbered(&self, serial: u64) -> Option<(usize, &Arc<Entry<K, V>>)> {
        let entry_at = |at| Some((at, self.entries.get(at).filter(|it| it.serial == serial)?));
        entry_at(serial as usize)
            .or_else(|| entry_at(self.entries.partition_point(|other| other.serial < serial)))
    }

    /// Tells whether two entries may have the same key.
    fn build_index(&mut self) -> bool {
        if self.len() <= FEW {
            self.index = Index::Empty;
            return self
                .keys()
                .enumerate()
                .any(|(at, key)| self.keys().take(at).any(|it| it == key));
        }
        let mut slots = Vec::from_iter(self.entries.iter().map(|it| (hash(&it.key), it.serial)));
        slots.sort_unstable();
        self.index = Index::of_sorted(&slots);
        !slots.is_sorted_by(|a, b| a.0 < b.0)
    }
}

impl<K, V> Clone for Map<K, V> {
    fn clone(&self) -> Self {
        Self { entries: self.entries.clone(), index: self.index.clone() }
    }
}

impl<K, V> Default for Map<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

/// Maps are equal when they hold equal entries in the same order.
impl<K: PartialEq, V: PartialEq> PartialEq for Map<K, V> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<K: Hash + Eq + Clone + Borrow<Q>, Q: Hash + Eq + ?Sized, V> ops::Index<&Q> for Map<K, V> {
    type Output = V;

    fn index(&self, key: &Q) -> &V {
        self.get(key).expect("no such key in the map")
    }
}

impl<K: Hash + Eq + Clone, V> Extend<(K, V)> for Map<K, V> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
        for (key, value) in entries {
            self.insert(key, value);
        }
    }
}

impl<K: Hash + Eq + Clone, V> FromIterator<(K, V)> for Map<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        // Building the trees whole is several times faster than inserting, but keeps a repeated key.
        let entries = (0..).zip(entries).map(|(serial, (key, value))| Entry { serial, key, value });
        let entries = Vec::from_iter(entries.map(Arc::new)).into();
        let mut whole = Self { entries, index: Index::Empty };
        if !whole.build_index() {
            return whole;
        }
        let (entries, mut map) = (Vec::from_iter(whole.entries.iter().cloned()), Self::new());
        drop(whole);
        map.extend(entries.into_iter().filter_map(Arc::into_inner).map(|it| (it.key, it.value)));
        map
    }
}

impl<'a, K, V> IntoIterator for &'a Map<K, V> {
    type Item = (&'a K, &'a V);
    type IntoIter = Box<dyn DoubleEndedIterator<Item = Self::Item> + 'a>;

    fn into_iter(self) -> Self::IntoIter {
        Box::new(self.iter())
    }
}

impl<K: fmt::Debug, V: fmt::Debug> fmt::Debug for Map<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl<K: Serialize, V: Serialize> Serialize for Map<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de, K: Deserialize<'de> + Hash + Eq + Clone, V: Deserialize<'de>> Deserialize<'de>
    for Map<K, V>
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(MapVisitor(PhantomData))
    }
}

struct MapVisitor<K, V>(PhantomData<(K, V)>);

impl<'de, K: Deserialize<'de> + Hash + Eq + Clone, V: Deserialize<'de>> Visitor<'de>
    for MapVisitor<K, V>
{
    type Value = Map<K, V>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| access.next_entry().transpose()).collect()
    }
}

impl<K: JsonSchema, V: JsonSchema> JsonSchema for Map<K, V> {
    fn schema_name() -> Cow<'static, str> {
        BTreeMap::<K, V>::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        BTreeMap::<K, V>::json_schema(generator)
    }
}
