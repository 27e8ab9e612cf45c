//! Changes to an input that leave it well-formed, since changed bytes alone seldom get past a JSON parser.

use fastrand::Rng;
use serde_json::{Value, json};
use soundstage_formats::config::Node;

const DICTIONARY: &str = include_str!("../dictionary");

/// Changes text as the fuzzer would.
pub type Garble<'a> = &'a dyn Fn(&str) -> String;

/// Changes one value in one of the parts between `separator`s, or repeats or drops a part.
pub fn parts(input: &str, separator: Option<&str>, rng: &mut Rng, garble: Garble) -> String {
    let Some(separator) = separator else { return document(input, rng, garble) };
    let mut parts: Vec<String> = input.split(separator).map(String::from).collect();
    let (at, other) = (rng.usize(..parts.len()), rng.usize(..parts.len()));
    match rng.u8(..12) {
        0 => drop(parts.remove(at)),
        1 => parts.insert(other, parts[at].clone()),
        _ => parts[at] = document(&parts[at], rng, garble),
    }
    parts.join(separator)
}

fn document(text: &str, rng: &mut Rng, garble: Garble) -> String {
    let yaml = || Some(Node::parse("", text).ok()?.to_value());
    match serde_json::from_str(text).ok().or_else(yaml) {
        Some(mut value @ (Value::Object(_) | Value::Array(_))) => {
            change(&mut value, rng, garble);
            value.to_string()
        }
        _ => garble(text),
    }
}

fn change(root: &mut Value, rng: &mut Rng, garble: Garble) {
    let mut pointers = Vec::new();
    list_pointers(root, String::new(), &mut pointers);
    let chosen = rng.choice(&pointers).unwrap();
    let kind = root.pointer(chosen).map(std::mem::discriminant);
    let others = (0..8).filter_map(|_| root.pointer(rng.choice(&pointers)?));
    let kin = others.min_by_key(|other| Some(std::mem::discriminant(*other)) != kind).cloned();
    let (Some(value), Some(kin)) = (root.pointer_mut(chosen), kin) else { return };

    match (rng.u8(..10), value) {
        (0, value) => *value = extreme(rng),
        (1 | 2, value) => *value = kin,
        (3 | 4, Value::String(text)) => *text = word(rng).into(),
        (5, Value::String(text)) => *text = extreme_text(rng),
        (_, Value::String(text)) if text.starts_with(['{', '[']) && rng.bool() => {
            *text = document(text, rng, garble);
        }
        (_, Value::String(text)) => *text = garble(text),
        (3..6, value @ Value::Number(_)) => *value = rng.i32(-2..130).into(),
        (_, value @ Value::Number(_)) => *value = extreme_number(rng),
        (_, Value::Bool(truth)) => *truth = !*truth,
        (3..6, Value::Array(items)) if !items.is_empty() => {
            items.remove(rng.usize(..items.len()));
        }
        (_, Value::Array(items)) => {
            let item = rng.choice(items.iter()).cloned().unwrap_or_else(|| word(rng).into());
            items.insert(rng.usize(..=items.len()), item);
        }
        (choice, Value::Object(fields)) => match (choice, rng.choice(fields.keys()).cloned()) {
            (3..6, Some(key)) => drop(fields.shift_remove(&key)),
            (6, Some(key)) => drop(fields.insert(garble(&key), fields[&key].clone())),
            (7, _) => drop(fields.insert(word(rng).into(), kin)),
            _ => drop(fields.insert(word(rng).into(), extreme(rng))),
        },
        (_, value) => *value = extreme(rng),
    }
}

fn list_pointers(value: &Value, pointer: String, all: &mut Vec<String>) {
    for (at, item) in value.as_array().into_iter().flatten().enumerate() {
        list_pointers(item, format!("{pointer}/{at}"), all);
    }
    for (key, field) in value.as_object().into_iter().flatten() {
        list_pointers(
            field,
            format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1")),
            all,
        );
    }
    all.push(pointer);
}

fn word(rng: &mut Rng) -> &'static str {
    let quoted = DICTIONARY.lines().filter_map(|line| line.strip_prefix('"')?.strip_suffix('"'));
    rng.choice(quoted.collect::<Vec<_>>()).unwrap()
}

/// A value of any type that lies at the edge of what code expects.
pub fn extreme(rng: &mut Rng) -> Value {
    match rng.u8(..10) {
        0 => Value::Null,
        1 => rng.bool().into(),
        2 => json!([]),
        3 => json!({}),
        4 => (0..rng.choice([1, 60, 120]).unwrap()).fold(json!(1), |inner, _| json!([inner])),
        5..8 => extreme_number(rng),
        _ => extreme_text(rng).into(),
    }
}

fn extreme_number(rng: &mut Rng) -> Value {
    const WHOLE: [u64; 7] = [0, 1, u32::MAX as u64, 1 << 32, 1 << 53, i64::MAX as u64, u64::MAX];
    const REAL: [f64; 10] = [0.0, 5e-324, 1e-7, 0.001, 0.5, 62e9, 253e9, 1e19, 1e200, f64::MAX];
    match rng.u8(..8) {
        0..3 => rng.choice(WHOLE).into(),
        3 => rng.choice([-1, i64::MIN]).into(),
        4 => rng.choice(REAL).map(|real| -real).into(),
        _ => rng.choice(REAL).into(),
    }
}

fn extreme_text(rng: &mut Rng) -> String {
    const TEXTS: [&str; 14] = [
        "",
        " ",
        "\0",
        "\r\n",
        "İß\u{301}😀\u{feff}",
        "..",
        "/",
        "{{}}",
        "NaN",
        "-1",
        "1e999",
        "0000-01-01 00:00:00",
        "9999-12-31 23:59:59",
        "2024-02-29 23:59:60",
    ];
    rng.choice(TEXTS).unwrap().repeat(rng.choice([1, 1, 1, 70]).unwrap())
}
