//! One spelling for characters that differ only in how they are typed.

use std::borrow::Cow;

use unicode_general_category::{GeneralCategory, get_general_category};
use unicode_normalization::UnicodeNormalization;

/// With composed accents, letters of the usual width, and ASCII's digits, spaces, quotes and minus.
///
/// This is less than NFKC, which takes `2²` for `22`.
pub fn normal(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let mut plain = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '‘' | '’' => plain.push('\''),
            '“' | '”' | '„' => plain.push('"'),
            '−' => plain.push('-'),
            'ﬀ'..='ﬆ' | '\u{ff00}'..='\u{ffef}' => plain.extend(letter.nfkc()),
            _ if letter.is_whitespace() => plain.extend(letter.nfkc()),
            _ => plain.push(digit(letter).unwrap_or(letter)),
        }
    }
    plain.nfc().collect::<String>().into()
}

/// Unicode keeps each script's digits together, from 0 to 9.
fn digit(letter: char) -> Option<char> {
    let is_digit = |it: &char| get_general_category(*it) == GeneralCategory::DecimalNumber;
    let below = ('\0'..=letter).rev().take_while(is_digit).count().checked_sub(1)?;
    char::from_digit(below as u32 % 10, 10)
}
