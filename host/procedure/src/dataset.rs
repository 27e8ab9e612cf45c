//! Data sets: CSV, JSON and JSON Lines.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use soundstage_config::{Checker, Node, Schema, Shape, read_text};

pub const ENDINGS: [&str; 5] = ["jsonl", "ndjson", "json", "csv", "tsv"];
const MAX_BYTES: u64 = 512 << 20;

pub struct Table {
    /// The file's name.
    pub source: String,
    /// Of its text, whatever its encoding and line breaks.
    pub digest: String,
    pub rows: Vec<Value>,
    /// Every cell is text, until a schema says what it means.
    is_untyped: bool,
}

impl Table {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path.display().to_string(), &read_text(path, MAX_BYTES)?)
    }

    pub fn parse(source: String, text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let ending = source.rsplit_once('.').unwrap_or_default().1.to_lowercase();
        let is_untyped = matches!(&*ending, "csv" | "tsv");
        let rows = match &*ending {
            _ if is_untyped => csv_rows(text),
            "json" => json_rows(text),
            "jsonl" | "ndjson" => json_lines(text),
            _ => bail!("{source}: a data set's name ends in .{}", ENDINGS.join(", .")),
        };
        let (rows, digest) = (rows.context(source.clone())?, blake3::hash(text.as_bytes()));
        Ok(Self { source, digest: digest.to_string(), rows, is_untyped })
    }

    /// A cell that does not fit its field stays text, so that the reader names its row.
    pub(crate) fn into_rows(mut self, schema: &Value) -> Vec<Value> {
        let (true, Shape::Mapping(fields, _)) = (self.is_untyped, Schema::new(schema).shape())
        else {
            return self.rows;
        };
        for field in fields {
            let is_any = matches!(field.schema.shape(), Shape::Any);
            let is_text = is_any || matches!(field.schema.shape(), Shape::Text { .. });
            for cell in self.rows.iter_mut().filter_map(|row| row.get_mut(field.name)) {
                let text = cell.as_str().unwrap_or_default();
                let is_record = is_any && text.trim_start().starts_with(['{', '[']);
                if let Some(Ok(record)) = is_record.then(|| serde_json::from_str(text)) {
                    *cell = record;
                } else if !is_text || text.is_empty() && field.schema.nullable {
                    let check = |node| Checker::new([]).check_part(&node, field.schema, "").ok();
                    if let Some(value) = Node::of_words("", text).ok().and_then(check) {
                        *cell = value;
                    }
                }
            }
        }
        self.rows
    }
}

/// An array, or an object that holds one array. Some programs call JSON Lines `.json` too.
fn json_rows(text: &str) -> Result<Vec<Value>> {
    match serde_json::from_str(text) {
        Ok(Value::Array(rows)) => Ok(rows),
        Ok(Value::Object(fields)) if fields.values().filter(|v| v.is_array()).count() == 1 => {
            let rows = fields.into_values().find(Value::is_array).unwrap_or_default();
            Ok(serde_json::from_value(rows)?)
        }
        Ok(_) => bail!("expected an array of rows"),
        Err(error) => json_lines(text).map_err(|_| error.into()),
    }
}

fn json_lines(text: &str) -> Result<Vec<Value>> {
    Ok(serde_json::Deserializer::from_str(text).into_iter().collect::<Result<_, _>>()?)
}

fn csv_rows(text: &str) -> Result<Vec<Value>> {
    let header = text.lines().find(|line| !line.is_empty()).unwrap_or_default();
    let count = |delimiter: &u8| header.bytes().filter(|byte| byte == delimiter).count();
    let delimiter = [b'\t', b';', b','].into_iter().max_by_key(count).unwrap_or(b',');
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).trim(csv::Trim::Headers).flexible(true);
    let mut reader = builder.from_reader(text.as_bytes());
    let names = reader.headers()?.clone();
    for (at, name) in names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
        ensure!(!names.iter().take(at).any(|its| its == name), "two columns are named `{name}`");
    }
    let mut rows = Vec::new();
    for record in reader.records() {
        let record = record?;
        if record.iter().all(|cell| cell.trim().is_empty()) {
            continue;
        }
        let (line, cells) = (record.position().map_or(0, csv::Position::line), record.len());
        ensure!(
            cells == names.len(),
            "line {line} has {cells} cells, and the header {}",
            names.len()
        );
        rows.push(names.iter().zip(&record).collect());
    }
    Ok(rows)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Table;

    #[test]
    fn a_cell_of_no_fixed_type_is_text_unless_it_is_a_json_record() {
        let csv = "any,text\n\"{\"\"a\"\": 1}\",[1]\n007,x\n[sic],y\n";
        let schema =
            json!({"type": "object", "properties": {"any": true, "text": {"type": "string"}}});
        let rows = Table::parse("a.csv".into(), csv).unwrap().into_rows(&schema);
        assert_eq!(rows[0], json!({"any": {"a": 1}, "text": "[1]"}));
        assert_eq!([&rows[1]["any"], &rows[2]["any"]], ["007", "[sic]"]);
    }
}
