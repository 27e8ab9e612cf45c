//! Comparing text while ignoring case, which here means lower-casing both sides and nothing more.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use soundstage_api::prelude::*;

/// A substring to look for in many texts.
pub struct Query {
    needle: String,
    /// Reused for each text, so that a search does not allocate for each record.
    lowered: String,
    trigrams: Vec<usize>,
}

impl Query {
    pub fn new(query: &str) -> Self {
        let needle = query.to_lowercase();
        let trigrams =
            needle.as_bytes().windows(3).filter(|it| it.is_ascii()).map(trigram).collect();
        Self { needle, lowered: String::new(), trigrams }
    }

    /// `texts` must be the same each time for one record.
    pub fn is_in_record<'a, T, I: Iterator<Item = &'a String>>(
        &mut self,
        Searchable { record, trigrams }: &'a Searchable<T>,
        texts: impl Fn(&'a T) -> I,
    ) -> bool {
        let its = trigrams.get_or_init(|| trigrams_of(texts(record)).into());
        self.trigrams.iter().all(|bit| its[bit / 8] & 1 << (bit % 8) != 0)
            && self.is_in_any(texts(record))
    }

    pub fn is_in(&mut self, text: &str) -> bool {
        self.is_in_joined(&[text])
    }

    pub fn is_in_any<'a>(&mut self, texts: impl IntoIterator<Item = &'a String>) -> bool {
        texts.into_iter().any(|text| self.is_in(text))
    }

    /// Whether it is in the text that these parts make when put together.
    pub fn is_in_joined(&mut self, parts: &[&str]) -> bool {
        self.lowered.clear();
        for part in parts {
            if part.is_ascii() || self.ignores_other_letters(part) {
                self.lowered.push_str(part);
            } else {
                self.lowered.push_str(&part.to_lowercase());
            }
        }
        self.lowered.make_ascii_lowercase();
        self.lowered.contains(&self.needle)
    }

    /// Whether lower-casing the text's ASCII is enough, which is many times faster.
    fn ignores_other_letters(&self, text: &str) -> bool {
        self.needle.is_ascii() && !gains_ascii(text)
    }
}

/// Only two other letters become ASCII in lower case: the Kelvin sign, and the dotted capital I.
fn gains_ascii(text: &str) -> bool {
    text.contains('\u{212a}') || text.contains('\u{130}')
}

const TRIGRAM_BITS: u32 = 11;

/// A bit is set for each run of three bytes, whatever their case.
type Trigrams = [u8; 1 << TRIGRAM_BITS >> 3];

fn trigram(bytes: &[u8]) -> usize {
    let folded = u32::from_le_bytes([bytes[0], bytes[1], bytes[2], 0]) | 0x20_20_20;
    (folded.wrapping_mul(0x9e37_79b1) >> (u32::BITS - TRIGRAM_BITS)) as usize
}

fn trigrams_of<'a>(texts: impl Iterator<Item = &'a String>) -> Trigrams {
    let mut all: Trigrams = [0; _];
    for text in texts {
        if gains_ascii(text) {
            return [u8::MAX; _];
        }
        text.as_bytes().windows(3).map(trigram).for_each(|bit| all[bit / 8] |= 1 << (bit % 8));
    }
    all
}

/// A record whose texts never change. Its first search notes their trigrams, for all forks, so that later
/// ones pass over it unless it has all of the query's.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Searchable<T> {
    pub record: T,
    #[serde(skip)]
    trigrams: OnceLock<Arc<Trigrams>>,
}

impl<T> From<T> for Searchable<T> {
    fn from(record: T) -> Self {
        Self { record, trigrams: OnceLock::new() }
    }
}

impl<T> Deref for Searchable<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.record
    }
}

pub fn eq_ignoring_case(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() {
        a.eq_ignore_ascii_case(b)
    } else {
        a.to_lowercase() == b.to_lowercase()
    }
}

#[cfg(test)]
mod tests {
    use super::{Query, Searchable};

    #[test]
    fn a_record_is_found_by_every_part_of_its_texts_and_by_nothing_else() {
        let texts = ["Dear ÅSE, {Matěj} @ 10:30", "5 \u{212a}ELVIN in \u{130}zmir", "ΟΔΟΣ [x]"];
        let records = texts.map(|text| Searchable::from(text.to_owned()));
        let letters = Vec::from_iter(texts.concat().to_lowercase().chars());
        for part in (1..8).flat_map(|length| letters.windows(length)).map(String::from_iter) {
            for record in &records {
                let is_found = Query::new(&part).is_in_record(record, std::iter::once);
                assert_eq!(
                    is_found,
                    record.to_lowercase().contains(&part),
                    "{part} in {}",
                    **record
                );
            }
        }
    }

    #[test]
    fn every_letter_is_found_by_the_ascii_in_its_lower_case() {
        for letter in '\u{80}'..=char::MAX {
            for lower in letter.to_lowercase().filter(char::is_ascii) {
                assert!(Query::new(&lower.to_string()).is_in(&letter.to_string()), "{letter}");
            }
        }
        assert!(Query::new("ÅSE").is_in("Dear Åse") && Query::new("dear").is_in("DEAR Åse"));
    }
}
