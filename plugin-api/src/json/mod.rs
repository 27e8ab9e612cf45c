//! JSON to and from an author's types, with each fault placed by its path.

mod reader;

use anyhow::{Result, anyhow};
use reader::{Fault, Numbers};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub fn to_json<T: Serialize + ?Sized>(value: &T) -> Result<String> {
    Ok(serde_json::to_string(value)?)
}

/// Reads an app's saved state. No state, or an empty one, is the default state.
pub fn parse_saved<T: DeserializeOwned + Default>(saved: Option<&str>) -> Result<T> {
    let inside = |json: &str| json.strip_prefix('{')?.strip_suffix('}').map(|s| s.trim().len());
    let Some(json) = saved.filter(|json| inside(json) != Some(0)) else { return Ok(T::default()) };
    match serde_json::from_str(json) {
        Ok(state) => Ok(state),
        // Slower, so it is only for a state that does not read as it stands.
        Err(_) => reader::read(&parse(json)?, Numbers::Loose).map_err(placed),
    }
}

/// Reads JSON that is part of a larger text, so a fault is placed by its path and not by its line.
pub(crate) fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json)
        .map_err(|cause| placed(Fault { path: path_of_fault::<T>(json), cause }))
}

/// Reads a whole file, so a fault is placed by its line too.
pub(crate) fn parse_file<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|cause| at(&path_of_fault::<T>(json), &cause.to_string()))
}

pub(crate) fn from_value<T: DeserializeOwned>(value: &Value) -> Result<T> {
    reader::read(value, Numbers::Strict).map_err(placed)
}

/// Tracking the path slows reading, so it is done only once there is a fault to place.
fn path_of_fault<T: DeserializeOwned>(json: &str) -> String {
    match reader::read::<T>(&serde_json::from_str(json).unwrap_or_default(), Numbers::Strict) {
        Ok(_) => String::new(),
        Err(fault) => fault.path,
    }
}

fn placed(Fault { path, cause }: Fault) -> anyhow::Error {
    let (has_line, cause) = (cause.line() > 0, cause.to_string());
    let without_line = cause.rsplit_once(" at line ").filter(|_| has_line);
    at(&path, without_line.map_or(&cause, |(cause, _)| cause))
}

fn at(path: &str, cause: &str) -> anyhow::Error {
    if path.is_empty() { anyhow!("{cause}") } else { anyhow!("at `{path}`: {cause}") }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use serde::Deserialize;
    use serde_json::json;
    use serde_json::value::RawValue;

    use super::*;

    #[derive(Debug, Default, Deserialize)]
    #[serde(default, deny_unknown_fields)]
    struct Shop {
        raw: Option<Box<RawValue>>,
        stock: BTreeMap<u32, Vec<Item>>,
        corner: Option<(f64, char)>,
    }

    #[derive(Debug, Deserialize, PartialEq)]
    enum Item {
        Gift,
        Priced { cents: u32, label: String },
    }

    #[test]
    fn a_fault_is_placed_by_its_path() {
        let stocked = |item| json!({"raw": {"any": [1]}, "stock": {"7": ["Gift", item]}});
        for (shop, expected) in [
            (stocked(json!("Loan")), "at `stock.7[1]`: unknown variant `Loan`"),
            (
                stocked(json!({"Priced": {"cents": "5"}})),
                "at `stock.7[1].Priced.cents`: invalid type: string \"5\"",
            ),
            (stocked(json!({"Priced": {"cents": 5}})), "at `stock.7[1].Priced`: missing field"),
            (json!({"corner": [1, "a", 2]}), "at `corner`: "),
            (json!({"corner": [null, "a"]}), "at `corner[0]`: invalid type: null"),
            (json!({"stok": 1}), "at `stok`: unknown field"),
            (json!(3), "invalid type: integer `3`"),
        ] {
            for error in [parse::<Shop>(&shop.to_string()), from_value(&shop)] {
                let error = error.unwrap_err().to_string();
                assert!(error.starts_with(expected) && !error.contains("line"), "{error}");
            }
        }
    }

    #[test]
    fn a_saved_state_may_spell_its_numbers_loosely() {
        let saved = |cents: Value| {
            let item = json!({"Priced": {"cents": cents, "label": "12"}});
            let shop = json!({"stock": {"7": [item]}, "corner": [" 1.5", "4"]});
            parse_saved::<Shop>(Some(&shop.to_string()))
        };
        for shop in [json!("5"), json!(5.0), json!("5.0")].map(|cents| saved(cents).unwrap()) {
            assert_eq!(shop.stock[&7], [Item::Priced { cents: 5, label: "12".into() }]);
            assert_eq!(shop.corner, Some((1.5, '4')));
        }
        assert!(saved(json!(5.5)).is_err() && saved(json!("five")).is_err());
    }
}
