use std::borrow::{Borrow, Cow};
use std::collections::BTreeMap;
use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::ops::Index;
use std::sync::Arc;

use foldhash::fast::FixedState;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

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
    /// Each with its serial number. Those rise, as this is the order of insertion.
    entries: Tree<(u64, Arc<(K, V)>)>,
    /// The hash of each key with its serial number, in order. It holds no key, so a write copies none.
    index: Tree<(u64, u64)>,
}

fn hash(key: &(impl Hash + ?Sized)) -> u64 {
    FixedState::default().hash_one(key)
}

impl<K, V> Map<K, V> {
    /// An empty map.
    pub fn new() -> Self {
        Self { entries: Tree::Empty, index: Tree::Empty }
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
        self.entries.iter().map(|(_, entry)| (&entry.0, &entry.1))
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
        self.entries.get(self.position(key)?).map(|(_, entry)| &entry.1)
    }

    /// The value of this key, copied first if a clone shares it.
    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
        V: Clone,
    {
        self.entries.get_mut(self.position(key)?).map(|(_, entry)| &mut Arc::make_mut(entry).1)
    }

    /// The entries, oldest first, to change. Each one reached is copied if a clone shares it.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&K, &mut V)>
    where
        V: Clone,
    {
        let entries = self.entries.iter_mut().map(|(_, entry)| Arc::make_mut(entry));
        entries.map(|(key, value)| (&*key, value))
    }

    /// The value of this key, which `make` supplies if there is none yet.
    pub fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V
    where
        V: Clone,
    {
        if !self.contains_key(&key) {
            self.insert(key.clone(), make());
        }
        self.get_mut(&key).expect("just inserted")
    }

    /// Whether this key has a value.
    pub fn contains_key<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.position(key).is_some()
    }

    /// Sets a key's value. A new key goes last; a known one keeps its place.
    pub fn insert(&mut self, key: K, value: V) {
        self.put(Arc::new((key, value)));
    }

    fn put(&mut self, entry: Arc<(K, V)>) {
        if let Some((_, old)) = self.position(&entry.0).and_then(|at| self.entries.get_mut(at)) {
            *old = entry;
            return;
        }
        let serial = self.entries.iter().next_back().map_or(0, |(last, _)| last + 1);
        let slot = (hash(&entry.0), serial);
        self.entries.insert(self.len(), (serial, entry));
        match self.index {
            Tree::Empty => self.build_index(),
            _ => self.index.insert(self.index.partition_point(|other| *other < slot), slot),
        }
    }

    /// Takes out a key's value. The other entries keep their order.
    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
        V: Clone,
    {
        let (serial, entry) = self.entries.remove(self.position(key)?);
        if self.index.len() > 0 {
            let slot = (hash(key), serial);
            self.index.remove(self.index.partition_point(|other| *other < slot));
        }
        Some(Arc::unwrap_or_clone(entry).1)
    }

    /// Keeps only the entries for which `keep` is true.
    pub fn retain(&mut self, mut keep: impl FnMut(&K, &V) -> bool) {
        let kept = self.entries.iter().filter(|(_, entry)| keep(&entry.0, &entry.1));
        self.entries = kept.cloned().collect::<Vec<_>>().into();
        self.build_index();
    }

    fn position<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<usize>
    where
        K: Borrow<Q>,
    {
        let has_key = |(_, entry): &(u64, Arc<(K, V)>)| entry.0.borrow() == key;
        if self.len() <= FEW {
            return self.entries.iter().position(has_key);
        }
        let hash = hash(key);
        (self.index.partition_point(|slot| slot.0 < hash)..)
            .map_while(|at| self.index.get(at).filter(|slot| slot.0 == hash))
            .map(|(_, serial)| self.position_of(*serial))
            .find(|at| self.entries.get(*at).is_some_and(has_key))
    }

    /// Until an entry is removed, a serial number is a position, which spares a search.
    fn position_of(&self, serial: u64) -> usize {
        match self.entries.get(serial as usize) {
            Some((found, _)) if *found == serial => serial as usize,
            _ => self.entries.partition_point(|(other, _)| *other < serial),
        }
    }

    fn build_index(&mut self) {
        let indexed = self.entries.iter().filter(|_| self.len() > FEW);
        let mut slots: Vec<_> = indexed.map(|(serial, entry)| (hash(&entry.0), *serial)).collect();
        slots.sort_unstable();
        self.index = slots.into();
    }

    /// Whether two entries may have the same key.
    fn may_repeat(&self) -> bool {
        match self.len() {
            ..=FEW => self.keys().enumerate().any(|(at, key)| self.position(key) != Some(at)),
            _ => !self.index.iter().is_sorted_by(|a, b| a.0 < b.0),
        }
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

impl<K: Hash + Eq + Clone + Borrow<Q>, Q: Hash + Eq + ?Sized, V> Index<&Q> for Map<K, V> {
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
        let entries: Vec<_> = (0..).zip(entries.into_iter().map(Arc::new)).collect();
        let mut whole = Self { entries: entries.into(), index: Tree::Empty };
        whole.build_index();
        if !whole.may_repeat() {
            return whole;
        }
        let mut map = Self::new();
        whole.entries.iter().for_each(|(_, entry)| map.put(entry.clone()));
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
