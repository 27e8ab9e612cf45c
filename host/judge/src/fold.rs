//! Text as it counts when spelling does not.

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

/// Lower case, without accents, ASCII punctuation or outer white space.
///
/// Punctuation stays where it carries the meaning: in `1.5`, `-3` and `a.b@c.org`.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for word in text.split_inclusive(char::is_whitespace) {
        // Only Latin marks are mere accents: in other scripts they are vowels, or change the letter.
        let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
        let letters: Vec<char> =
            word.nfkd().filter(|c| !is_accent(c)).flat_map(char::to_lowercase).collect();
        let is_address = letters.contains(&'@');
        for (at, &letter) in letters.iter().enumerate() {
            let before = at.checked_sub(1).map_or(' ', |at| letters[at]);
            let after = letters.get(at + 1).copied().unwrap_or(' ');
            let in_number = after.is_ascii_digit()
                && (before.is_ascii_digit()
                    || matches!(letter, '-' | '.') && !before.is_alphabetic());
            let in_address = is_address && before.is_alphanumeric() && after.is_alphanumeric();
            if !letter.is_ascii_punctuation() || in_number || in_address {
                folded.push(letter);
            }
        }
    }
    folded.trim().to_owned()
}

/// [`fold`] for any value. Null is the empty text, and the order of an object's keys does not count.
pub fn fold_value(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => fold(text),
        Value::Bool(flag) => flag.to_string(),
        Value::Number(number) => {
            number.as_f64().map_or(number.to_string(), |number| number.to_string())
        }
        Value::Array(items) => items.iter().map(fold_value).collect::<Vec<_>>().join("\n"),
        Value::Object(fields) => {
            let mut fields: Vec<_> =
                fields.iter().map(|(key, value)| format!("{key}: {}", fold_value(value))).collect();
            fields.sort();
            fields.join("\n")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::fold;

    #[test]
    fn spelling_does_not_count() {
        assert_eq!(fold("  Zoë O'Dowd, it's DONE! "), fold("zoe odowd its done"));
        assert_eq!(fold("It costs 15."), fold("it costs 15"));
    }

    #[test]
    fn numbers_and_addresses_keep_their_marks() {
        for (a, b) in [
            ("1.5", "15"),
            ("-3", "3"),
            (".5", "5"),
            ("1/2", "12"),
            ("a.b@c.org", "ab@c.org"),
            ("か", "が"),
        ] {
            assert_ne!(fold(a), fold(b), "{a} and {b}");
        }
    }
}
