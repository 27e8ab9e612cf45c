//! Text as it counts when spelling does not.
//!
//! Only what is known to mean nothing is dropped. A difference that stays goes to a judge model, but
//! one that is dropped is a pass.

use serde_json::Value;
use soundstage_formats::text::normal;
use unicode_normalization::UnicodeNormalization;

/// What may end a sentence or a clause.
const STOPS: [char; 11] = ['.', ',', ';', ':', '!', '?', '。', '、', '،', '؟', '।'];
/// What may stand around a word, or around the whole text.
const PAIRS: [(&str, &str); 7] =
    [("(", ")"), ("\"", "\""), ("'", "'"), ("`", "`"), ("**", "**"), ("«", "»"), ("「", "」")];
/// A shorter word with a hyphen may be a difference, as `a-b` is.
const SHORTEST_COMPOUND: usize = 5;

/// Whether two values differ in spelling alone. Accents may be left out, but `má` is not `mà`.
pub fn read_alike(a: &Value, b: &Value) -> bool {
    let [a, b] = [a, b].map(words_of);
    let is_without_accents = |a: &str, b: &str| unaccented(a).to_lowercase() == b.to_lowercase();
    a.to_lowercase() == b.to_lowercase() || is_without_accents(&a, &b) || is_without_accents(&b, &a)
}

/// In lower case, and without Latin accents or the punctuation of a sentence.
pub fn fold(text: &str) -> String {
    unaccented(&unpunctuated(text)).to_lowercase()
}

/// [`fold`], and without the marks of initials and double names. An address keeps them.
pub fn fold_name(name: &str) -> String {
    let name = fold(name);
    if name.contains('@') { name } else { name.replace(['.', '-', '\'', '"', '(', ')'], "") }
}

/// Null is the empty text, and the order of an object's keys does not count.
fn words_of(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => unpunctuated(text),
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or(0.0).to_string(),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
        Value::Array(items) => items.iter().map(words_of).collect::<Vec<_>>().join("\n"),
        Value::Object(fields) => {
            let mut fields: Vec<_> =
                fields.iter().map(|(key, value)| format!("{key}: {}", words_of(value))).collect();
            fields.sort();
            fields.join("\n")
        }
    }
}

fn unpunctuated(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    for piece in bare(normal(text).trim()).split_inclusive(char::is_whitespace) {
        let (word, space) = piece.split_at(piece.trim_end().len());
        let word = bare(word);
        let are_letters = |part: &str| !part.is_empty() && part.chars().all(char::is_alphabetic);
        match word.split(['\'', '-']).all(are_letters) {
            true if word.chars().count() < SHORTEST_COMPOUND => kept += &word.replace('\'', ""),
            true => kept += &word.replace(['\'', '-'], ""),
            false => kept += word,
        }
        kept += space;
    }
    kept
}

/// Without the stops after it and the pairs around it. What has no letter or digit, as `:)`, stays whole.
fn bare(mut text: &str) -> &str {
    if !text.contains(char::is_alphanumeric) {
        return text;
    }
    loop {
        // `0.3...` goes on.
        let stopped = if text.ends_with("..") { text } else { text.trim_end_matches(STOPS) };
        let stopped = stopped.trim_start_matches(['¿', '¡']).trim();
        let inner = PAIRS.iter().find_map(|(open, close)| {
            let inner = stopped.strip_prefix(open)?.strip_suffix(close)?;
            (!inner.contains(open) && !inner.contains(close)).then_some(inner)
        });
        match inner {
            Some(inner) => text = inner,
            None => return stopped,
        }
    }
}

/// Only on a Latin letter is a mark a mere accent: elsewhere it is a vowel, or makes `й` of `и` and `≠` of `=`.
fn unaccented(text: &str) -> String {
    let base = |letter: char| letter.nfd().next().filter(char::is_ascii_alphabetic);
    text.chars().map(|letter| base(letter).unwrap_or(letter)).collect()
}

#[cfg(test)]
mod tests {
    fn read_alike(a: &str, b: &str) -> bool {
        super::read_alike(&a.into(), &b.into())
    }

    #[test]
    fn spelling_does_not_count() {
        for (a, b) in [
            ("  Zoë O'Dowd, it's DONE! ", "zoe odowd its done"),
            ("It costs 15.", "it costs 15"),
            ("**42**.", "42"),
            ("(2.5)", "2.5"),
            ("“Send the e-mail.”", "send the email"),
            ("It’s 50%!", "it's 50%"),
            ("C++.", "c++"),
            ("¿Qué?", "que"),
            ("Oui\u{a0}!", "oui"),
            ("Cafe\u{301}", "CAFÉ"),
            ("İzmir", "izmir"),
            ("「４２」。", "42"),
            ("−3", "-3"),
            ("ΟΔΟΣ", "οδος"),
        ] {
            assert!(read_alike(a, b), "{a} and {b}");
        }
    }

    #[test]
    fn what_carries_meaning_stays() {
        let pairs = "1.5|15  -3|3  .5|5  1/2|12  a.b@c.org|ab@c.org  a-b@c.org|ab@c.org  <9|>9  <= 9|9  \
            9%|9  $9|9  $9|€9  ~9|9  9+|9  B+|B-  B-|B  F#|F  C++|C  A*|A  a-b|ab  a - b|a + b  x != y|x = y  \
            x ≠ y|x = y  ∉|∈  3²|32  x₂|x2  ½|1⁄2  ℝ|R  x̄|x  6'|6\"  f'|f  [0, 1)|(0, 1]  (a + b) * c|a + b * c  \
            :)|:(  ?|  0.3...|0.3  a_b.txt|ab.txt  .env|env  ../a|/a  ＜９|＞９  -٣|٣  ٣.٥|٣٥  -五|五  \
            か|が  мой|мои  ή|η  má|mà  कम|काम";
        for (a, b) in pairs.split("  ").map(|pair| pair.split_once('|').unwrap()) {
            assert!(!read_alike(a, b), "{a} and {b}");
        }
    }
}
