use serde_json::Value;

use crate::experiment::variant::shown;
use crate::report::{Block, Format};

/// Null is an empty cell, and no text becomes a formula.
pub fn csv(header: &[&str], rows: impl IntoIterator<Item = Vec<Value>>) -> String {
    let cell = |value: &Value| if value.is_null() { String::new() } else { shown(value) };
    let rows = rows.into_iter().map(|row| row.iter().map(cell).collect::<Vec<_>>());
    Format::Csv.render(&[Block::table(header, rows)])
}
