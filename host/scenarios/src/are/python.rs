//! Values as Python prints them, which is how ARE writes results, and some arguments.

use serde_json::Value;

/// Reads a literal made of lists, tuples, dicts, strings, numbers, `True`, `False` and `None`.
/// It is rewritten as JSON, so that the JSON parser checks its structure and bounds its depth.
pub fn parse(literal: &str) -> Option<Value> {
    let (mut json, mut rest) = (String::new(), literal);
    while let Some(next) = rest.chars().next() {
        let words = [
            ("True", "true"),
            ("False", "false"),
            ("None", "null"),
            ("(", "["),
            (",)", "]"),
            (")", "]"),
        ];
        if let Some((python, word)) = words.iter().find(|(python, _)| rest.starts_with(python)) {
            json.push_str(word);
            rest = &rest[python.len()..];
        } else if matches!(next, '\'' | '"') {
            let text;
            (text, rest) = string(&rest[1..], next)?;
            json.push_str(&Value::String(text).to_string());
        } else {
            json.push(next);
            rest = &rest[next.len_utf8()..];
        }
    }
    serde_json::from_str(&json).ok()
}

/// The string up to the closing quote, and what follows it.
fn string(source: &str, quote: char) -> Option<(String, &str)> {
    let (mut text, mut letters) = (String::new(), source.chars());
    loop {
        text.push(match letters.next()? {
            letter if letter == quote => return Some((text, letters.as_str())),
            '\\' => {
                let escape = letters.next()?;
                let mut code = |digits| {
                    let hex: String = letters.by_ref().take(digits).collect();
                    char::from_u32(u32::from_str_radix(&hex, 16).ok()?)
                };
                match escape {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    'x' => code(2)?,
                    'u' => code(4)?,
                    'U' => code(8)?,
                    itself => itself,
                }
            }
            letter => letter,
        });
    }
}

/// A value's text and the name of its Python type; neither for null. Lists and dicts are JSON.
pub fn print(value: &Value) -> Option<(String, &'static str)> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(true) => ("True".into(), "bool"),
        Value::Bool(false) => ("False".into(), "bool"),
        Value::Number(number) => {
            (number.to_string(), if number.is_f64() { "float" } else { "int" })
        }
        Value::String(text) => (text.clone(), "str"),
        Value::Array(_) => (value.to_string(), "list"),
        Value::Object(_) => (value.to_string(), "dict"),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::parse;

    #[test]
    fn reads_what_python_prints() {
        let printed =
            r#"{'to': ['a', "O'Dowd"], 'one': (1,), 'ok': True, 'no': None, 's': 'True\n\xa0\'é'}"#;
        let value = json!({"to": ["a", "O'Dowd"], "one": [1], "ok": true, "no": null, "s": "True\n\u{a0}'é"});
        assert_eq!(parse(printed), Some(value));
    }

    #[test]
    fn refuses_what_is_no_literal() {
        for text in ["['open", "Email(sender='a')", "['\\xZZ']", &"[".repeat(100_000)] {
            assert_eq!(parse(text), None);
        }
    }
}
