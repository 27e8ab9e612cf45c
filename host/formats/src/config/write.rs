//! YAML for people to read and edit.

use serde_json::Value;

use crate::config::Content;
use crate::config::read::plain;

/// YAML takes a longer key only after a `?`, on a line of its own.
const LONG_KEY: usize = 1024;

/// Block style, which reads back as the same value.
pub fn to_yaml(value: &Value) -> String {
    lines(value).into_iter().map(|line| line + "\n").collect()
}

fn lines(value: &Value) -> Vec<String> {
    let indented = |line: String| if line.is_empty() { line } else { format!("  {line}") };
    let mut all = Vec::new();
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            for (key, value) in fields {
                let (mut key, mut rest) = (text(key), lines(value).into_iter());
                if key.len() >= LONG_KEY {
                    all.push(format!("? {}", std::mem::take(&mut key)));
                }
                if is_block(value) {
                    all.push(format!("{key}:"));
                } else {
                    all.extend(rest.next().map(|first| format!("{key}: {first}")));
                }
                all.extend(rest.map(indented));
            }
        }
        Value::Array(items) if !items.is_empty() => {
            for item in items {
                let mut rest = lines(item).into_iter();
                all.extend(rest.next().map(|first| format!("- {first}")));
                all.extend(rest.map(indented));
            }
        }
        Value::String(words) if suits_a_block(words) => {
            all.push(if words.ends_with('\n') { "|" } else { "|-" }.into());
            all.extend(words.lines().map(String::from));
        }
        Value::String(words) => all.push(text(words)),
        other => all.push(other.to_string()),
    }
    all
}

fn is_block(value: &Value) -> bool {
    value.as_object().is_some_and(|fields| !fields.is_empty())
        || value.as_array().is_some_and(|items| !items.is_empty())
}

fn is_special(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn suits_a_block(words: &str) -> bool {
    words.contains('\n')
        && !words.starts_with(char::is_whitespace)
        && !words.strip_suffix('\n').unwrap_or(words).ends_with(char::is_whitespace)
        && !words.contains(|c| is_special(c) && c != '\n')
}

/// Bare only if no reader could take it for anything else.
fn text(words: &str) -> String {
    let is_bare = words.starts_with(char::is_alphabetic)
        && !words.ends_with(' ')
        && words.chars().all(|c| c.is_alphanumeric() || " -_./,()?".contains(c))
        && !["yes", "no", "on", "off"].contains(&&*words.to_lowercase())
        && matches!(plain(words), Content::Scalar(Value::String(_), _));
    let escaped = |c| if is_special(c) { format!("\\u{:04x}", c as u32) } else { c.to_string() };
    if is_bare {
        words.into()
    } else {
        Value::from(words).to_string().chars().map(escaped).collect()
    }
}
