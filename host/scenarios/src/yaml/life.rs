//! Puts the parts of a drawn life where a file has `{{life.PATH}}`.

use anyhow::{Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::check::part;

/// The id under which a file finds the records.
pub const LIFE: &str = "life";
const OPENING: &str = "{{life.";

/// Under these keys, a value that is one placeholder keeps its type. Anywhere else it becomes text.
const TYPED: [&str; 3] = ["args", "equals", "contains"];

pub fn with_life<T: Serialize + DeserializeOwned>(written: &T, life: &Value) -> Result<T> {
    let mut value = serde_json::to_value(written)?;
    fill(&mut value, life, false)?;
    Ok(serde_json::from_value(value)?)
}

fn fill(value: &mut Value, life: &Value, is_typed: bool) -> Result<()> {
    match value {
        Value::Array(items) => items.iter_mut().try_for_each(|item| fill(item, life, is_typed))?,
        Value::Object(fields) => {
            for (key, field) in fields {
                fill(field, life, is_typed || TYPED.contains(&key.as_str()))?;
            }
        }
        Value::String(text) => {
            let (mut filled, mut rest) = (String::new(), text.as_str());
            while let Some((before, (path, after))) = rest
                .split_once(OPENING)
                .and_then(|(before, it)| Some((before, it.split_once("}}")?)))
            {
                let found = part(life, path.trim());
                ensure!(
                    !found.is_null(),
                    "the life of this seed has no `{path}`; mend the path, or raise `life`"
                );
                if is_typed && filled.is_empty() && before.is_empty() && after.is_empty() {
                    *value = found;
                    return Ok(());
                }
                filled += before;
                filled += &found.as_str().map_or_else(|| found.to_string(), String::from);
                rest = after;
            }
            *text = filled + rest;
        }
        _ => {}
    }
    Ok(())
}
