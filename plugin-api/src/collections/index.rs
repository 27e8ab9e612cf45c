//! Finds the entries of a [`Map`](super::Map): a trie of their keys' hashes. It holds no key, so a write
//! copies none.

use std::sync::Arc;

use super::unshare;

const BITS: u32 = 4;
const WIDTH: usize = 1 << BITS;

/// A key's hash, and its entry's serial number.
pub(super) type Slot = (u64, u64);

#[derive(Clone, Default)]
pub(super) enum Index {
    #[default]
    Empty,
    /// More than [`WIDTH`] only if their hashes are equal.
    Leaf(Arc<[Slot]>),
    Branch(Arc<[Index]>),
}

/// The child that a hash leads to at this depth. The highest bits come first.
fn digit(hash: u64, depth: u32) -> usize {
    (hash << (BITS * depth) >> (u64::BITS - BITS)) as usize
}

impl Index {
    pub fn of_sorted(slots: &[Slot]) -> Self {
        Self::node(slots, 0)
    }

    fn node(mut sorted: &[Slot], depth: u32) -> Self {
        if sorted.is_empty() {
            return Self::Empty;
        } else if sorted.len() <= WIDTH || depth == u64::BITS / BITS {
            return Self::Leaf(sorted.into());
        }
        let children = (0..WIDTH).map(|child| {
            let own;
            (own, sorted) =
                sorted.split_at(sorted.partition_point(|it| digit(it.0, depth) == child));
            Self::node(own, depth + 1)
        });
        Self::Branch(children.collect())
    }

    fn owners(&self) -> usize {
        match self {
            Self::Empty => 0,
            Self::Leaf(slots) => Arc::strong_count(slots),
            Self::Branch(children) => Arc::strong_count(children),
        }
    }

    /// The slots among which any with this hash are.
    pub fn near(&self, hash: u64) -> &[Slot] {
        let (mut node, mut depth) = (self, 0);
        loop {
            match node {
                Self::Empty => return &[],
                Self::Leaf(slots) => return slots,
                Self::Branch(children) => node = &children[digit(hash, depth)],
            }
            depth += 1;
        }
    }

    /// Adds a slot, or takes it out if it is there.
    pub fn toggle(&mut self, slot: Slot) {
        let (mut node, mut depth) = (self, 0);
        while let Self::Branch(children) = node {
            node = &mut unshare(children, Self::owners)[digit(slot.0, depth)];
            depth += 1;
        }
        let mut slots = node.near(slot.0).to_vec();
        match slots.binary_search(&slot) {
            Ok(at) => _ = slots.remove(at),
            Err(at) => slots.insert(at, slot),
        }
        *node = Self::node(&slots, depth);
    }
}
