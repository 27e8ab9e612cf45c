//! The random stream from which a life and its task are drawn.

use std::ops::RangeInclusive;

use soundstage_api::random;

/// Formats one of several texts, drawn from a [`Chance`].
macro_rules! one_of {
    ($chance:expr; $($text:literal),+ $(,)?) => {{
        let texts: &[&dyn Fn() -> String] = &[$(&|| std::fmt::format(format_args!($text))),+];
        texts[$chance.below(texts.len())]()
    }};
}

pub struct Chance(u64);

impl Chance {
    pub fn new(seed: i64) -> Self {
        Self(seed as u64)
    }

    fn next(&mut self) -> u64 {
        random::next(&mut self.0)
    }

    /// 0 if `count` is.
    pub fn below(&mut self, count: usize) -> usize {
        self.between(0..=count.saturating_sub(1) as i64) as usize
    }

    pub fn between(&mut self, range: RangeInclusive<i64>) -> i64 {
        random::int_in(self.next(), range)
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// The place of one of the items that are wanted, if any is.
    pub fn place_in<T>(&mut self, items: &[T], is_wanted: impl Fn(&T) -> bool) -> Option<usize> {
        let places = || (0..items.len()).filter(|at| is_wanted(&items[*at]));
        places().nth(self.below(places().count()))
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        random::shuffle(items, |range| self.between(range));
    }

    /// It says nothing of its record, and begins with a letter, so that nobody takes it for a number.
    pub fn id(&mut self) -> String {
        let bits = self.next();
        format!("{:x}{:09x}", 10 + bits % 6, bits >> 28)
    }
}
