//! Ways to pick one record out in words. Each is held against all the records, so it fits no other.
//!
//! At depth 0 a record is named. At each greater depth it is found through one more record.

mod events;
mod people;
mod things;

use crate::task::Task;

pub use things::ALL_ORDERS;

/// Describes the record at a place, if it can.
type Way = fn(&mut Task, usize, usize) -> Option<String>;

impl Task {
    /// `ways` are by depth, and the last serve for any greater one.
    fn describe(&mut self, id: String, at: usize, depth: usize, ways: &[&[Way]]) -> Option<String> {
        self.begin_describing(id)?;
        let ways = ways[depth.min(ways.len() - 1)];
        let first = self.story.chance.below(ways.len());
        let mut ways = ways.iter().cycle().skip(first).take(ways.len());
        ways.find_map(|way| self.attempt(|task| way(task, at, depth)))
    }
}

/// Whether exactly one of them is wanted.
fn is_one<T>(all: impl IntoIterator<Item = T>, is_wanted: impl FnMut(&T) -> bool) -> bool {
    all.into_iter().filter(is_wanted).take(2).count() == 1
}
