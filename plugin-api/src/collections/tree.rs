//! The sequence under [`List`](super::List) and [`Map`](super::Map): a B-tree that counts its items.
//!
//! Every write to an app starts from a clone, so every write copies the path to its item. The nodes
//! are therefore narrow, and no larger than what they hold. General-purpose persistent vectors copy
//! 64 slots a level, and take tens of microseconds to insert in the middle.

use std::ops::Range;
use std::slice;
use std::sync::Arc;

use super::unshare;

/// The most items or children of a node. Nodes are split, but never merged: only an empty one goes.
const WIDTH: usize = 16;

pub(super) enum Tree<T> {
    Empty,
    Leaf(Arc<[Arc<T>]>),
    /// With the number of items below it. No child is empty.
    Branch(usize, Arc<[Tree<T>]>),
}

impl<T> Tree<T> {
    pub fn len(&self) -> usize {
        match self {
            Self::Empty => 0,
            Self::Leaf(items) => items.len(),
            Self::Branch(len, _) => *len,
        }
    }

    pub fn get(&self, index: usize) -> Option<&Arc<T>> {
        let (leaf, index) = self.leaf(index);
        leaf.get(index)
    }

    pub fn iter(&self) -> Iter<'_, T> {
        Iter { tree: self, front: [].iter(), between: 0..self.len(), back: [].iter() }
    }

    /// As [`slice::partition_point`].
    pub fn partition_point(&self, mut is_before: impl FnMut(&T) -> bool) -> usize {
        let (mut node, mut skipped) = (self, 0);
        while let Self::Branch(_, children) = node {
            let at =
                children[1..].partition_point(|child| child.get(0).is_some_and(|it| is_before(it)));
            skipped += children[..at].iter().map(Self::len).sum::<usize>();
            node = &children[at];
        }
        skipped + node.leaf(0).0.partition_point(|item| is_before(item))
    }

    /// The leaf that holds a position, and the position in it.
    fn leaf(&self, index: usize) -> (&[Arc<T>], usize) {
        match self {
            Self::Empty => (&[], index),
            Self::Leaf(items) => (items, index),
            Self::Branch(len, children) => {
                let (at, index) = locate(children, *len, index);
                children[at].leaf(index)
            }
        }
    }

    fn owners(&self) -> usize {
        match self {
            Self::Empty => 0,
            Self::Leaf(items) => Arc::strong_count(items),
            Self::Branch(_, children) => Arc::strong_count(children),
        }
    }

    fn branch(children: Arc<[Self]>) -> Self {
        Self::Branch(children.iter().map(Self::len).sum(), children)
    }

    pub fn get_mut(&mut self, index: usize) -> Option<&mut Arc<T>> {
        match self {
            Self::Empty => None,
            Self::Leaf(items) => unshare(items, Arc::strong_count).get_mut(index),
            Self::Branch(len, children) => {
                let (at, index) = locate(children, *len, index);
                unshare(children, Self::owners)[at].get_mut(index)
            }
        }
    }

    pub fn iter_mut(&mut self) -> Box<dyn Iterator<Item = &mut Arc<T>> + '_> {
        match self {
            Self::Empty => Box::new(std::iter::empty()),
            Self::Leaf(items) => Box::new(Arc::make_mut(items).iter_mut()),
            Self::Branch(_, children) => {
                Box::new(Arc::make_mut(children).iter_mut().flat_map(Self::iter_mut))
            }
        }
    }

    pub fn insert(&mut self, index: usize, item: Arc<T>) {
        assert!(index <= self.len(), "cannot insert at {index}, past the length {}", self.len());
        *self = match self.inserted(index, item) {
            (whole, None) => whole,
            (left, Some(right)) => Self::branch([left, right].into()),
        };
    }

    /// This node with one more item, in two halves if it has grown too wide.
    fn inserted(&self, index: usize, item: Arc<T>) -> (Self, Option<Self>) {
        match self {
            Self::Empty => (Self::Leaf([item].into()), None),
            Self::Leaf(items) => halves(splice(items, index..index, [item]), Self::Leaf),
            Self::Branch(len, children) => {
                let (at, index) = locate(children, *len, index);
                let children = match children[at].inserted(index, item) {
                    (whole, None) => splice(children, at..at + 1, [whole]),
                    (left, Some(right)) => splice(children, at..at + 1, [left, right]),
                };
                halves(children, Self::branch)
            }
        }
    }

    pub fn remove(&mut self, index: usize) -> Arc<T> {
        let Some(item) = self.get(index).cloned() else {
            panic!("cannot remove at {index}, past the length {}", self.len())
        };
        *self = self.without(index);
        item
    }

    fn without(&self, index: usize) -> Self {
        match self {
            Self::Leaf(items) if items.len() > 1 => Self::Leaf(splice(items, index..index + 1, [])),
            Self::Branch(len, children) if *len > 1 => {
                let (at, index) = locate(children, *len, index);
                Self::branch(match children[at].without(index) {
                    Self::Empty => splice(children, at..at + 1, []),
                    child => splice(children, at..at + 1, [child]),
                })
            }
            _ => Self::Empty,
        }
    }
}

impl<T> Clone for Tree<T> {
    fn clone(&self) -> Self {
        match self {
            Self::Empty => Self::Empty,
            Self::Leaf(items) => Self::Leaf(items.clone()),
            Self::Branch(len, children) => Self::Branch(*len, children.clone()),
        }
    }
}

/// The child that holds a position, or else the last, and the position in it.
fn locate<T>(children: &[Tree<T>], len: usize, mut index: usize) -> (usize, usize) {
    let last = children.len() - 1;
    if let Some(in_last) = index.checked_sub(len - children[last].len()) {
        return (last, in_last);
    }
    let mut at = 0;
    while index >= children[at].len() {
        index -= children[at].len();
        at += 1;
    }
    (at, index)
}

fn splice<T: Clone, const N: usize>(slots: &[T], out: Range<usize>, new: [T; N]) -> Arc<[T]> {
    let (before, after) = (slots[..out.start].iter().cloned(), slots[out.end..].iter().cloned());
    before.chain(new).chain(after).collect()
}

fn halves<S: Clone, N>(slots: Arc<[S]>, node: fn(Arc<[S]>) -> N) -> (N, Option<N>) {
    match slots.len() {
        ..=WIDTH => (node(slots), None),
        len => (node(slots[..len / 2].into()), Some(node(slots[len / 2..].into()))),
    }
}

impl<T> From<Vec<Arc<T>>> for Tree<T> {
    fn from(items: Vec<Arc<T>>) -> Self {
        /// Nodes with room to grow, so that the first insertion splits none.
        fn level<S, N>(slots: Vec<S>, node: fn(Arc<[S]>) -> N) -> Vec<N> {
            const FILL: usize = WIDTH * 3 / 4;
            let (nodes, mut slots) = (slots.len().div_ceil(FILL), slots.into_iter());
            (0..nodes).map(|_| node(slots.by_ref().take(FILL).collect())).collect()
        }

        match items.len() {
            0 => Self::Empty,
            1..=WIDTH => Self::Leaf(items.into()),
            _ => {
                let mut nodes = level(items, Self::Leaf);
                while nodes.len() > WIDTH {
                    nodes = level(nodes, Self::branch);
                }
                Self::branch(nodes.into())
            }
        }
    }
}

pub(super) struct Iter<'a, T> {
    tree: &'a Tree<T>,
    front: slice::Iter<'a, Arc<T>>,
    /// The positions of the leaves that neither end has reached.
    between: Range<usize>,
    back: slice::Iter<'a, Arc<T>>,
}

impl<'a, T> Iterator for Iter<'a, T> {
    type Item = &'a Arc<T>;

    #[inline]
    fn next(&mut self) -> Option<&'a Arc<T>> {
        if self.front.len() == 0 && !self.between.is_empty() {
            self.front = self.tree.leaf(self.between.start).0.iter();
            self.between.start += self.front.len();
        }
        self.front.next().or_else(|| self.back.next())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.front.len() + self.between.len() + self.back.len();
        (len, Some(len))
    }
}

impl<T> DoubleEndedIterator for Iter<'_, T> {
    fn next_back(&mut self) -> Option<Self::Item> {
        if self.back.len() == 0 && !self.between.is_empty() {
            self.back = self.tree.leaf(self.between.end - 1).0.iter();
            self.between.end -= self.back.len();
        }
        self.back.next_back().or_else(|| self.front.next_back())
    }
}

impl<T> ExactSizeIterator for Iter<'_, T> {}
