//! An argument is written as text beside the name of its Python type.

use anyhow::{Context, Result};
use serde_json::Value;
use soundstage_api::wire::Object;

use crate::are::document::Argument;
use crate::are::{printed, python};

pub fn decode_all(arguments: &[Argument]) -> Result<Object> {
    let decoded = arguments.iter().map(|argument| {
        let value = decode(argument).with_context(|| format!("argument `{}`", argument.name))?;
        Ok((argument.name.clone(), value))
    });
    decoded.collect()
}

fn decode(Argument { value, value_type, soundstage, .. }: &Argument) -> Result<Value> {
    // People who write files by hand give plain JSON, with or without a type.
    let (Value::String(text), Some(declared)) = (value, value_type) else {
        return Ok(value.clone());
    };
    let inner = declared.strip_prefix("typing.").unwrap_or(declared).strip_prefix("Optional[");
    let nullable = inner.is_some() || declared.ends_with("| None") || declared.starts_with("None");
    let mut words = inner.unwrap_or(declared).split(|letter: char| !letter.is_alphanumeric());
    let base = words.find(|word| !matches!(*word, "" | "None" | "typing")).unwrap_or("NoneType");

    let trimmed = text.trim();
    let unreadable = || format!("{text:?} is not of its type `{declared}`");
    Ok(match base.to_lowercase().as_str() {
        _ if text.is_empty() && nullable => soundstage.clone().unwrap_or_default(),
        _ if trimmed.starts_with("{{") && trimmed.ends_with("}}") => value.clone(),
        "nonetype" => Value::Null,
        "bool" => ["true", "1", "t", "y", "yes"].contains(&trimmed.to_lowercase().as_str()).into(),
        "int" => Value::Number(trimmed.parse().ok().with_context(unreadable)?),
        "float" => trimmed
            .parse::<f64>()
            .ok()
            .filter(|number| number.is_finite())
            .with_context(unreadable)?
            .into(),
        "list" | "dict" | "tuple" => serde_json::from_str(text)
            .ok()
            .or_else(|| python::parse(text))
            .with_context(unreadable)?,
        _ => printed::parse(base, text).unwrap_or_else(|| value.clone()),
    })
}

pub fn encode_all(args: &Object) -> Vec<Argument> {
    let encode = |(name, value): (&String, &Value)| {
        let (text, value_type) = python::print(value).unzip();
        // ARE refuses an empty text unless its type admits null.
        let is_empty = value == "";
        Argument {
            name: name.clone(),
            value: text.into(),
            value_type: if is_empty { Some("Optional[str]") } else { value_type }.map(String::from),
            soundstage: is_empty.then(|| value.clone()),
        }
    };
    args.iter().map(encode).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn decodes_declared_bare_and_printed_types() {
        let cases = [
            ("[\"a\"]", "list[str] | None", json!(["a"])),
            ("['a']", "list", json!(["a"])),
            ("{\"a\": 1}", "Optional[dict[str, Any]]", json!({"a": 1})),
            ("", "str | None", json!(null)),
            ("", "str", json!("")),
            ("None", "NoneType", json!(null)),
            ("None", "str", json!("None")),
            ("YES", "bool", json!(true)),
            ("5", "float", json!(5.0)),
            ("{{order}}", "int", json!("{{order}}")),
        ];
        for (text, declared, expected) in cases {
            let argument = Argument {
                name: "x".into(),
                value: text.into(),
                value_type: Some(declared.into()),
                soundstage: None,
            };
            assert_eq!(decode(&argument).unwrap(), expected, "{text:?} as {declared}");
        }
    }

    #[test]
    fn what_is_encoded_decodes_to_itself() {
        let args = json!({"a": "", "b": null, "c": 1.0, "d": -3, "e": false, "f": [""], "g": {"h": {}}, "i": " ", "j": 1e300});
        let args = args.as_object().unwrap();
        assert_eq!(&decode_all(&encode_all(args)).unwrap(), args);
    }
}
