//! Evaluators that score one answer, for any procedure.

use std::collections::BTreeMap;

use soundstage_api::prelude::*;

#[config]
pub struct Matching {
    /// Should letter case and spare white space be ignored?
    #[default(false)]
    lenient: bool,
}

/// Score 1 if the answer equals the expected one, and otherwise 0.
#[component(offers = Scorer, id = "exact-match", tags("answers"))]
pub async fn exact_match(_: &mut Lab, pair: Pair, matching: &Matching) -> Result<f64> {
    Ok(are_equal(&pair.answer, &pair.expected, matching.lenient).into())
}

/// Score the overlap of the answer's words with the expected ones, as F1.
#[component(offers = Scorer, id = "token-f1", tags("answers"))]
pub async fn token_f1(_: &mut Lab, pair: Pair) -> Result<f64> {
    // Between two texts, `3.10` need not be `3.1`.
    let by_value = holds_number(&pair.answer) || holds_number(&pair.expected);
    let [given, expected] = [&pair.answer, &pair.expected].map(|it| count_words(it, by_value));
    let shared: usize =
        given.iter().map(|(word, count)| *count.min(expected.get(word).unwrap_or(&0))).sum();
    let all: usize = given.values().chain(expected.values()).sum();
    Ok(if all == 0 { 1.0 } else { 2.0 * shared as f64 / all as f64 })
}

/// Score 1 if the answer is JSON, as text or already parsed, and otherwise 0.
#[component(offers = Scorer, id = "valid-json", tags("answers"))]
pub async fn valid_json(_: &mut Lab, pair: Pair) -> Result<f64> {
    Ok(f64::from(match &pair.answer {
        Value::String(text) => text.parse::<Value>().is_ok(),
        parsed => !parsed.is_null(),
    }))
}

/// Numbers are compared by value, and keys in any order. A model answers in text, so a text equals the
/// number, truth value, list or object that it spells.
fn are_equal(a: &Value, b: &Value, lenient: bool) -> bool {
    match (a, b) {
        (Value::String(a), Value::String(b)) if lenient => {
            a.to_lowercase().split_whitespace().eq(b.to_lowercase().split_whitespace())
        }
        (Value::String(text), other) | (other, Value::String(text)) if !other.is_string() => {
            let text = if other.is_boolean() { &text.to_lowercase() } else { text };
            let spelt = text.parse::<Value>().ok().filter(|spelt| !spelt.is_string());
            spelt.is_some_and(|spelt| are_equal(&spelt, other, lenient))
        }
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => {
            a.as_f64() == b.as_f64()
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| are_equal(a, b, lenient))
        }
        (Value::Object(a), Value::Object(b)) => {
            let is_in_b = |(key, a)| b.get::<String>(key).is_some_and(|b| are_equal(a, b, lenient));
            a.len() == b.len() && a.iter().all(is_in_b)
        }
        _ => a == b,
    }
}

/// In lower case and without punctuation around them; signs such as `-`, `<` and `%` are part of a word.
/// Of an object, only the values count.
fn count_words(value: &Value, by_value: bool) -> BTreeMap<String, usize> {
    const AROUND: &str = "\"'`()[]{},;:“”„‘’«»¿¡「」（）、，";
    const AFTER: &str = ".!?…。！？।؟";
    let mut counts = BTreeMap::new();
    for word in text_of(value).to_lowercase().replace("**", "").split_whitespace() {
        let word = word.trim_start_matches(|c| AROUND.contains(c));
        let word = word.trim_end_matches(|c| AROUND.contains(c) || AFTER.contains(c));
        let number = word.parse().ok().filter(|_| by_value).map(Value::Number);
        if !word.is_empty() {
            *counts.entry(number.map_or(word.into(), |it| text_of(&it))).or_default() += 1;
        }
    }
    counts
}

fn holds_number(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(holds_number),
        Value::Object(fields) => fields.values().any(holds_number),
        other => other.is_number(),
    }
}

fn text_of(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(|item| text_of(item) + " ").collect(),
        Value::Object(fields) => fields.values().map(|field| text_of(field) + " ").collect(),
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or(0.0).to_string(),
        other => other.to_string(),
    }
}
