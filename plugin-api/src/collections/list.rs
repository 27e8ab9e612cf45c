use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::ops::Index;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::tree::Tree;

/// A list that clones in constant time. Changing an item copies that item alone.
///
/// ```
/// use soundstage_api::List;
///
/// let mut days: List<&str> = ["Mon", "Wed"].into_iter().collect();
/// let before = days.clone();
/// days.insert(1, "Tue");
/// assert_eq!(days.iter().copied().collect::<Vec<_>>(), ["Mon", "Tue", "Wed"]);
/// assert_eq!(before.len(), 2);
/// ```
pub struct List<T>(Tree<T>);

impl<T> List<T> {
    /// An empty list.
    pub fn new() -> Self {
        Self(Tree::Empty)
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The item at this position.
    pub fn get(&self, index: usize) -> Option<&T> {
        self.0.get(index).map(Arc::as_ref)
    }

    /// The item at this position, copied first if a clone shares it.
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T>
    where
        T: Clone,
    {
        self.0.get_mut(index).map(Arc::make_mut)
    }

    /// The first item.
    pub fn first(&self) -> Option<&T> {
        self.get(0)
    }

    /// The last item.
    pub fn last(&self) -> Option<&T> {
        self.get(self.len().checked_sub(1)?)
    }

    /// The items in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator {
        self.0.iter().map(Arc::as_ref)
    }

    /// The items in order, to change. Each one reached is copied if a clone shares it.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T>
    where
        T: Clone,
    {
        self.0.iter_mut().map(Arc::make_mut)
    }

    /// The position of the first item that is not `is_before`, in a list that is in order by it.
    pub fn partition_point(&self, is_before: impl FnMut(&T) -> bool) -> usize {
        self.0.partition_point(is_before)
    }

    /// Adds an item at the end.
    pub fn push(&mut self, item: T) {
        self.insert(self.len(), item);
    }

    /// Adds an item at this position. Panics if that is past the end.
    pub fn insert(&mut self, index: usize, item: T) {
        self.0.insert(index, Arc::new(item));
    }

    /// Takes out the item at this position. Panics if there is none.
    pub fn remove(&mut self, index: usize) -> T
    where
        T: Clone,
    {
        Arc::unwrap_or_clone(self.0.remove(index))
    }

    /// Keeps only the items for which `keep` is true.
    pub fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        self.0 = self.0.iter().filter(|item| keep(item)).cloned().collect::<Vec<_>>().into();
    }

    /// Sorts the items; equal ones keep their order.
    pub fn sort_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        let mut items: Vec<Arc<T>> = self.0.iter().cloned().collect();
        items.sort_by(|a, b| compare(a, b));
        self.0 = items.into();
    }

    /// Removes every item.
    pub fn clear(&mut self) {
        *self = Self::new();
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: PartialEq> PartialEq for List<T> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<T: Eq> Eq for List<T> {}

impl<T> Index<usize> for List<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        self.get(index).expect("the position is past the end of the list")
    }
}

impl<T> FromIterator<T> for List<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(items.into_iter().map(Arc::new).collect::<Vec<_>>().into())
    }
}

impl<T> Extend<T> for List<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        items.into_iter().for_each(|item| self.push(item));
    }
}

impl<'a, T> IntoIterator for &'a List<T> {
    type Item = &'a T;
    type IntoIter = Box<dyn DoubleEndedIterator<Item = &'a T> + 'a>;

    fn into_iter(self) -> Self::IntoIter {
        Box::new(self.iter())
    }
}

impl<T: fmt::Debug> fmt::Debug for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl<T: Serialize> Serialize for List<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::<T>::deserialize(deserializer).map(Self::from_iter)
    }
}

impl<T: JsonSchema> JsonSchema for List<T> {
    fn schema_name() -> Cow<'static, str> {
        Vec::<T>::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Vec::<T>::json_schema(generator)
    }
}
