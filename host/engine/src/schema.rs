//! What the host makes of the JSON schemas that packs declare.

use std::borrow::Cow;
use std::ptr;

use schemars::Schema;
use schemars::transform::transform_subschemas;
use serde_json::Value;

/// Up to here a float holds every whole number, so it is the number that was written.
const MAX_EXACT: f64 = ((1u64 << 53) - 1) as f64;

/// The schema without null as a type, a choice or a default, all of which Gemini refuses.
pub fn without_nulls(schema: &Value) -> Value {
    let Ok(mut schema) = Schema::try_from(schema.clone()) else { return schema.clone() };
    remove_nulls(&mut schema);
    schema.into()
}

fn remove_nulls(schema: &mut Schema) {
    transform_subschemas(&mut remove_nulls, schema);
    let Some(schema) = schema.as_object_mut() else { return };
    for key in ["type", "enum", "anyOf", "oneOf"] {
        let is_null = |choice: &Value| match key {
            "type" => choice == "null",
            "enum" => choice.is_null(),
            _ => choice["type"] == "null" || choice.get("const") == Some(&Value::Null),
        };
        let Some(Value::Array(choices)) = schema.get_mut(key) else { continue };
        if choices.iter().all(is_null) {
            continue;
        }
        choices.retain(|choice| !is_null(choice));
        match (key, choices.as_slice()) {
            ("type", [only]) => schema[key] = only.clone(),
            ("anyOf" | "oneOf", [Value::Object(only)]) => {
                let only = only.clone();
                schema.shift_remove(key);
                for (key, value) in only {
                    schema.entry(key).or_insert(value);
                }
            }
            _ => {}
        }
    }
    if schema.get("default") == Some(&Value::Null) {
        schema.shift_remove("default");
    }
}

/// The integer that a float such as `3.0` stands for.
pub fn whole(value: &Value) -> Option<i64> {
    let number = value.as_f64().filter(|_| value.is_f64())?;
    (number.fract() == 0.0 && number.abs() <= MAX_EXACT).then_some(number as i64)
}

/// Writes `3.0` as `3` wherever `schema` takes an integer. `root` is what its references point into.
pub fn fit_integers(value: &mut Value, schema: &Value, root: &Value) {
    if has_whole_float(value) {
        fit(value, vec![schema], root);
    }
}

/// Whether [`with_integers`] could ever change anything.
pub fn mentions_integers(schema: &Value) -> bool {
    schema.to_string().contains(r#""integer""#)
}

/// [`fit_integers`] for JSON text.
pub fn with_integers<'a>(json: &'a str, schema: &Value) -> Cow<'a, str> {
    let may_be_float = |pair: &[u8]| pair[0].is_ascii_digit() && b".eE".contains(&pair[1]);
    if !json.as_bytes().windows(2).any(may_be_float) {
        return json.into();
    }
    match serde_json::from_str(json) {
        Ok(mut value) if has_whole_float(&value) => {
            fit(&mut value, vec![schema], schema);
            value.to_string().into()
        }
        _ => json.into(),
    }
}

fn has_whole_float(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_whole_float),
        Value::Object(fields) => fields.values().any(has_whole_float),
        _ => whole(value).is_some(),
    }
}

/// `schemas` are all that may describe `value`.
fn fit<'a>(value: &mut Value, schemas: Vec<&'a Value>, root: &'a Value) {
    let schemas = with_alternatives(schemas, root);
    match value {
        Value::Array(items) => {
            for (at, item) in items.iter_mut().enumerate() {
                let of_item = |its: &&'a Value| its["prefixItems"].get(at).or(its.get("items"));
                fit(item, schemas.iter().filter_map(of_item).collect(), root);
            }
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                let of_field = |its: &&'a Value| {
                    let patterns = its["patternProperties"].as_object();
                    (its["properties"].get(name))
                        .or_else(|| patterns?.values().next())
                        .or(its.get("additionalProperties"))
                };
                fit(field, schemas.iter().filter_map(of_field).collect(), root);
            }
        }
        _ => {
            let takes_integer = |its: &&Value| {
                its["type"] == "integer" || list(&its["type"]).iter().any(|name| name == "integer")
            };
            if let Some(integer) = whole(value).filter(|_| schemas.iter().any(takes_integer)) {
                *value = integer.into();
            }
        }
    }
}

/// Adds what they refer to and choose among, each once, since references may form a cycle.
fn with_alternatives<'a>(mut pending: Vec<&'a Value>, root: &'a Value) -> Vec<&'a Value> {
    let mut all: Vec<&Value> = Vec::new();
    while let Some(schema) = pending.pop() {
        if !all.iter().any(|known| ptr::eq(*known, schema)) {
            all.push(schema);
            let pointer = schema["$ref"].as_str().and_then(|target| target.strip_prefix('#'));
            pending.extend(pointer.and_then(|pointer| root.pointer(pointer)));
            pending.extend(["anyOf", "oneOf", "allOf"].iter().flat_map(|key| list(&schema[key])));
        }
    }
    all
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn null_goes_from_every_level_but_not_from_names_or_values() {
        let declared = json!({"properties": {
            "default": {"type": ["string", "null"], "enum": ["null", null], "default": null},
            "list": {"type": "array", "items": {"type": ["integer", "null"]}, "default": [null]},
            "record": {"description": "Ours", "anyOf": [
                {"description": "Its", "properties": {"a": {"type": ["number", "null"]}}},
                {"type": "null"},
            ]},
            "any": true,
        }});
        let plain = json!({"properties": {
            "default": {"type": "string", "enum": ["null"]},
            "list": {"type": "array", "items": {"type": "integer"}, "default": [null]},
            "record": {"description": "Ours", "properties": {"a": {"type": "number"}}},
            "any": true,
        }});
        assert_eq!(without_nulls(&declared), plain);
    }

    #[test]
    fn a_whole_float_becomes_an_integer_only_where_one_is_taken() {
        let integer = json!({"type": "integer"});
        let schema = json!({
            "properties": {
                "optional": {"type": ["integer", "null"]},
                "list": {"items": integer},
                "pair": {"prefixItems": [{"type": "number"}, integer]},
                "map": {"additionalProperties": integer},
                "tree": {"$ref": "#/$defs/Tree"},
                "any": true,
            },
            "$defs": {"Tree": {"anyOf": [
                {"$ref": "#/$defs/Tree"}, integer, {"items": {"$ref": "#/$defs/Tree"}},
            ]}},
        });
        for (sent, taken) in [
            (r#"{"optional":-3.0}"#, r#"{"optional":-3}"#),
            (
                r#"{"list":[1e3,2.5,9007199254740992.0]}"#,
                r#"{"list":[1000,2.5,9007199254740992.0]}"#,
            ),
            (r#"{"pair":[1.0,2.0],"map":{"a":0.0}}"#, r#"{"pair":[1.0,2],"map":{"a":0}}"#),
            (r#"{"tree":[[1.0],2.0],"any":3.0}"#, r#"{"tree":[[1],2],"any":3.0}"#),
            (r#"{"optional": "3.0"}"#, r#"{"optional": "3.0"}"#),
        ] {
            assert_eq!(with_integers(sent, &schema), taken);
        }
    }
}
