//! The random stream from which a life and its task are drawn.

use std::ops::RangeInclusive;

/// Formats one of several texts, drawn from a [`Chance`].
macro_rules! one_of {
    ($chance:expr; $($text:literal),+ $(,)?) => {{
        let texts: &[&dyn Fn() -> String] = &[$(&|| std::fmt::format(format_args!($text))),+];
        texts[$chance.below(texts.len())]()
    }};
}

/// SplitMix64. It is fixed here, not taken from a library, since stored traces depend on every bit.
pub struct Chance(u64);

impl Chance {
    pub fn new(seed: i64) -> Self {
        Self(seed as u64)
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.next()) * count as u128) >> 64) as usize
    }

    pub fn between(&mut self, range: RangeInclusive<i64>) -> i64 {
        range.start() + self.below((range.end() - range.start() + 1) as usize) as i64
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
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// It says nothing of its record, and begins with a letter, so that nobody takes it for a number.
    pub fn id(&mut self) -> String {
        let bits = self.next();
        format!("{:x}{:09x}", 10 + bits % 6, bits >> 28)
    }
}
