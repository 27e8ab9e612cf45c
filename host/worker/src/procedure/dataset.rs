//! Data sets: CSV, JSON and JSON Lines.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use soundstage_formats::config::{Schema, Shape};
use soundstage_formats::sheet::Sheet;
use soundstage_formats::text::{check_values, read_text};

pub const ENDINGS: [&str; 5] = ["jsonl", "ndjson", "json", "csv", "tsv"];
const MAX_BYTES: u64 = 512 << 20;
const MAX_VALUES: usize = 5_000_000;

pub struct Table {
    /// The file's name.
    pub source: String,
    /// Of its text, whatever its encoding and line breaks.
    pub digest: String,
    rows: Rows,
}

enum Rows {
    Json(Vec<Value>),
    /// What its cells mean is known only with a schema.
    Csv(String),
}

impl Table {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path.display().to_string(), &read_text(path, MAX_BYTES)?)
    }

    pub fn parse(source: String, text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let ending = source.rsplit_once('.').unwrap_or_default().1.to_lowercase();
        let (count, rows) = match &*ending {
            "csv" | "tsv" => {
                let mut sheet = Sheet::open(&source, text, &Value::Null, &[])?;
                let most = MAX_VALUES / (sheet.columns().len() + 1);
                let mut rows = sheet.by_ref().take(most + 1);
                let count = rows.try_fold(0, |count, row| row.map(|_| count + 1))?;
                ensure!(count <= most, "{source} holds more than the limit of {MAX_VALUES} values");
                (count, Rows::Csv(text.into()))
            }
            "json" | "jsonl" | "ndjson" => {
                let rows = json_rows(text, ending == "json").context(source.clone())?;
                (rows.len(), Rows::Json(rows))
            }
            _ => bail!("{source}: a data set's name ends in .{}", ENDINGS.join(", .")),
        };
        ensure!(count > 0, "{source} has no rows");
        Ok(Self { source, digest: blake3::hash(text.as_bytes()).to_string(), rows })
    }

    pub(crate) fn into_rows(self, schema: &Value) -> Result<Vec<Value>> {
        let mut fields = match Schema::new(schema).shape() {
            Shape::Mapping(fields, _) => fields,
            _ => Vec::new(),
        };
        let text = match self.rows {
            Rows::Json(mut rows) => {
                fields.retain(|field| matches!(field.schema.shape(), Shape::Text { .. }));
                for row in &mut rows {
                    Schema::new(schema).unquote(row, "");
                    fields.iter().for_each(|field| spell_out(row.get_mut(field.name)));
                }
                return Ok(rows);
            }
            Rows::Csv(text) => text,
        };
        fields.retain(|field| matches!(field.schema.shape(), Shape::Any));
        let rows = Sheet::open(&self.source, &text, schema, &[])?.map(|row| {
            let (_, mut row) = row?;
            for field in &fields {
                if let Some(record) = row.get(field.name).and_then(json_record) {
                    row[field.name] = record;
                }
            }
            Ok(row.into())
        });
        rows.collect()
    }
}

/// A field of text takes `42` as it does in CSV.
fn spell_out(field: Option<&mut Value>) {
    if let Some(value @ (Value::Number(_) | Value::Bool(_))) = field {
        *value = value.to_string().into();
    }
}

fn json_record(cell: &Value) -> Option<Value> {
    cell.as_str().filter(|text| text.trim_start().starts_with(['{', '[']))?.parse().ok()
}

/// A row on each line, or an array of them. A `.json` file may be an object that holds one array.
fn json_rows(text: &str, is_document: bool) -> Result<Vec<Value>> {
    check_values(text.as_bytes(), MAX_VALUES)?;
    let values = serde_json::Deserializer::from_str(text).into_iter().take(MAX_VALUES + 1);
    let values: Vec<Value> = values.collect::<Result<_, _>>()?;
    ensure!(values.len() <= MAX_VALUES, "it holds more than the limit of {MAX_VALUES} values");
    Ok(match <[_; 1]>::try_from(values) {
        Ok([Value::Array(rows)]) if is_document || rows.iter().all(Value::is_object) => rows,
        Ok([row]) if !is_document => vec![row],
        Ok([Value::Object(fields)]) if fields.values().filter(|v| v.is_array()).count() == 1 => {
            serde_json::from_value(fields.into_values().find(Value::is_array).unwrap_or_default())?
        }
        Ok(_) => bail!("expected an array of rows"),
        Err(rows) => rows,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Table;

    #[test]
    fn json_gives_each_field_the_type_that_it_asks_for() {
        let lines = r#"{"id": 1.0, "weight": "0.5", "text": 42, "any": "7"}"#;
        let kinds = json!({"id": {"type": "integer"}, "weight": {"type": "number"}, "text": {"type": "string"}, "any": true});
        let schema = json!({"type": "object", "properties": kinds});
        let rows = Table::parse("a.jsonl".into(), lines).unwrap().into_rows(&schema).unwrap();
        assert_eq!(rows, [json!({"id": 1, "weight": 0.5, "text": "42", "any": "7"})]);
    }

    #[test]
    fn a_cell_of_no_fixed_type_is_text_unless_it_is_a_json_record() {
        let csv = "any,text\n\"{\"\"a\"\": 1}\",[1]\n007,x\n[sic],y\n";
        let schema =
            json!({"type": "object", "properties": {"any": true, "text": {"type": "string"}}});
        let rows = Table::parse("a.csv".into(), csv).unwrap().into_rows(&schema).unwrap();
        assert_eq!(rows[0], json!({"any": {"a": 1}, "text": "[1]"}));
        assert_eq!([&rows[1]["any"], &rows[2]["any"]], ["007", "[sic]"]);
    }
}
