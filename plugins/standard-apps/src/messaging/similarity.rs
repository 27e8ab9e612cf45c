//! How alike two names are, from 0 to 100: RapidFuzz's `WRatio`. Its Rust port has only the plain
//! ratio, so the weighted mix of ratios is made here.

use std::collections::BTreeSet;

use rapidfuzz::distance::indel;

/// A match that ignores the order of words counts for a little less.
const WORD_WEIGHT: f64 = 0.95;
/// So does a match with only a part of the longer text.
const PART_WEIGHT: f64 = 0.9;

/// The score, if it is high enough for the two to be taken for the same name.
pub fn close_match(a: &str, b: &str) -> Option<f64> {
    let (a_length, b_length) = (a.chars().count(), b.chars().count());
    let (shorter, longer) = (a_length.min(b_length), a_length.max(b_length));
    // From here on `WRatio` is at most 60. Stopping also bounds the work that a long query makes.
    if longer >= 8 * shorter {
        return None;
    }
    let best_other = if 2 * longer < 3 * shorter {
        word_ratio(a, b) * WORD_WEIGHT
    } else {
        (part_ratio(a, b) * PART_WEIGHT).max(part_word_ratio(a, b) * WORD_WEIGHT * PART_WEIGHT)
    };
    Some(ratio(a, b).max(best_other)).filter(|score| *score >= 80.0)
}

fn ratio(a: &str, b: &str) -> f64 {
    100.0 * indel::normalized_similarity(a.chars(), b.chars())
}

/// The best ratio of the shorter text with a stretch of the longer one.
fn part_ratio(a: &str, b: &str) -> f64 {
    let (a, b): (Vec<char>, Vec<char>) = (a.chars().collect(), b.chars().collect());
    best_stretch(&a, &b).max(best_stretch(&b, &a))
}

/// Slides `needle` along `text`, letting it hang over both ends. Gives 0 if it is the longer.
fn best_stretch(needle: &[char], text: &[char]) -> f64 {
    if needle.is_empty() || needle.len() > text.len() {
        return 0.0;
    }
    let scorer = indel::BatchComparator::new(needle.iter().copied());
    let stretches = (1..text.len() + needle.len())
        .map(|end| &text[end.saturating_sub(needle.len())..end.min(text.len())]);
    let scores = stretches.map(|stretch| scorer.normalized_similarity(stretch.iter().copied()));
    100.0 * scores.fold(0.0, f64::max)
}

/// The best of the token-sort and token-set ratios.
fn word_ratio(a: &str, b: &str) -> f64 {
    let (a_words, b_words) = (word_set(a), word_set(b));
    if a_words.is_empty() || b_words.is_empty() {
        return 0.0;
    }
    let shared = || a_words.intersection(&b_words);
    let only_shared = joined(shared());
    let a_arranged = joined(shared().chain(a_words.difference(&b_words)));
    let b_arranged = joined(shared().chain(b_words.difference(&a_words)));
    ratio(&sorted_words(a), &sorted_words(b))
        .max(set_ratio(&a_arranged, &b_arranged))
        .max(set_ratio(&only_shared, &a_arranged))
        .max(set_ratio(&only_shared, &b_arranged))
}

/// [`ratio`], but rounded as RapidFuzz rounds it for word sets. That decides scores of exactly 80.
fn set_ratio(a: &str, b: &str) -> f64 {
    let length = a.chars().count() + b.chars().count();
    100.0 - 100.0 * indel::distance(a.chars(), b.chars()) as f64 / length as f64
}

fn part_word_ratio(a: &str, b: &str) -> f64 {
    let (a_words, b_words) = (word_set(a), word_set(b));
    if !a_words.is_disjoint(&b_words) {
        return 100.0;
    }
    part_ratio(&sorted_words(a), &sorted_words(b))
        .max(part_ratio(&joined(&a_words), &joined(&b_words)))
}

fn word_set(text: &str) -> BTreeSet<&str> {
    text.split_whitespace().collect()
}

fn sorted_words(text: &str) -> String {
    let mut words: Vec<_> = text.split_whitespace().collect();
    words.sort_unstable();
    words.join(" ")
}

fn joined<'a>(words: impl IntoIterator<Item = &'a &'a str>) -> String {
    words.into_iter().copied().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::close_match;

    #[test]
    fn scores_are_those_of_rapidfuzz() {
        assert_eq!(close_match("ana", "ana roy"), Some(90.0));
        assert_eq!(close_match("roy ana", "ana roy"), Some(95.0));
        assert_eq!(close_match("genamax sox", "o genama"), Some(80.0));
        assert_eq!(close_match("kim", "ana roy"), None);
        assert_eq!(close_match("", ""), None);
    }
}
