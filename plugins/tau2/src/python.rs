//! Python's numbers, where results or rewards depend on them.

use serde_json::Value;

/// `round(x, 2)`, which goes by the exact value: 2.675 is a little less than that, and gives 2.67.
pub fn round2(number: f64) -> f64 {
    format!("{number:.2}").parse().unwrap_or(number)
}

/// `str(x)`.
pub fn float_text(number: f64) -> String {
    let text = format!("{number:?}").to_lowercase();
    let parts =
        text.split_once('e').and_then(|(digits, it)| Some((digits, it.parse::<i32>().ok()?)));
    parts.map_or(text.clone(), |(digits, exponent)| format!("{digits}e{exponent:+03}"))
}

/// `a == b`, for which 2 is 2.0.
pub fn are_equal(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| are_equal(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len()
                && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| are_equal(a, b)))
        }
        _ => a == b,
    }
}

/// `a.lower() == b.lower()`.
pub fn are_equal_in_any_case(a: &str, b: &str) -> bool {
    a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}
