//! Offsets and limits.

use soundstage_api::apps::PageInfo;
use soundstage_api::prelude::*;

/// The part of a list that a caller asks for. Both numbers may be far larger than the list.
#[derive(Clone, Copy)]
pub struct Page {
    pub offset: usize,
    pub limit: usize,
}

impl Page {
    pub fn of<I: IntoIterator>(self, entries: I) -> impl Iterator<Item = I::Item> {
        entries.into_iter().skip(self.offset).take(self.limit)
    }

    /// It starts at the offset even if that is past the end.
    pub fn range(self, total: usize) -> (usize, usize) {
        (self.offset, self.offset.saturating_add(self.limit).min(total))
    }

    pub fn info(self, total: usize) -> PageInfo {
        PageInfo { range: self.range(total), total }
    }

    pub fn ensure_starts_within(self, total: usize, entries: &str) -> Result<()> {
        ensure!(self.offset <= total, "offset {} is past the {total} {entries}", self.offset);
        Ok(())
    }
}
