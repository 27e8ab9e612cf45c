//! SplitMix64, the random numbers behind every seed, for a generator that keeps a stream of its own.
//!
//! It is fixed here, not taken from a library, because stored traces depend on every bit.

use std::ops::{Range, RangeInclusive};

const GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

/// Draws from the stream whose state this is. Any number will do as the first state.
pub fn next(state: &mut u64) -> u64 {
    let bits = nth(*state, 0);
    *state = state.wrapping_add(GAMMA);
    bits
}

/// The number that would be drawn after `skipped` others.
pub fn nth(state: u64, skipped: u64) -> u64 {
    let state = state.wrapping_add(GAMMA.wrapping_mul(skipped.wrapping_add(1)));
    let mixed = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ (mixed >> 31)
}

/// Spreads drawn numbers evenly over the range.
pub fn float_in(bits: u64, range: Range<f64>) -> f64 {
    let unit = (bits >> 11) as f64 / (1u64 << 53) as f64;
    range.start + unit * (range.end - range.start)
}

/// The same for whole numbers. It panics if the range is empty.
pub fn int_in(bits: u64, range: RangeInclusive<i64>) -> i64 {
    assert!(!range.is_empty(), "cannot draw from the empty range {range:?}");
    let width = u128::from(range.end().abs_diff(*range.start())) + 1;
    range.start().wrapping_add_unsigned(((u128::from(bits) * width) >> 64) as u64)
}

/// Puts the items in a random order. `draw` gives a number in a range.
pub fn shuffle<T>(items: &mut [T], mut draw: impl FnMut(RangeInclusive<i64>) -> i64) {
    for last in (1..items.len()).rev() {
        items.swap(last, draw(0..=last as i64) as usize);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn draws_the_reference_sequence() {
        let mut state = 0;
        assert_eq!(super::next(&mut state), 0xe220_a839_7b1d_cdaf);
        assert_eq!(super::next(&mut state), 0x6e78_9e6a_a1b9_65f4);
        assert_eq!(super::nth(0, 1), 0x6e78_9e6a_a1b9_65f4);
    }
}
