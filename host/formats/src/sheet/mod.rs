//! CSV, as spreadsheets and scripts save it.

mod layout;
mod numbers;
mod records;
mod totals;

use std::cell::OnceCell;
use std::collections::HashSet;

use csv::StringRecord;
use layout::Layout;
use numbers::{Notation, numeral};
use records::Records;
use serde_json::{Number, Value};
use soundstage_api::wire::Object;
use totals::Totals;

use crate::config::{Checker, Fault, Node, Place, Schema, Shape, check_percentage};

/// Yields each row that is not blank, with its place. A row of totals is a fault, which may come last.
pub struct Sheet<'a> {
    text: &'a str,
    layout: Layout,
    records: Records<'a>,
    columns: Vec<Column<'a>>,
    /// Spaces around the column names show that those around cells mean nothing either.
    is_padded: bool,
    /// Takes a pass of its own, which few tables need.
    notation: OnceCell<Notation>,
    totals: Totals,
}

pub struct Column<'a> {
    /// Its field's, however the header spells that.
    pub name: String,
    /// `None` unless its field has a type.
    pub schema: Option<Schema<'a>>,
}

impl<'a> Sheet<'a> {
    /// `row` is the schema of a row, and `other_names` are known beside its fields.
    pub fn open(
        source: &str,
        text: &'a str,
        row: &'a Value,
        other_names: &[&str],
    ) -> Result<Self, Fault> {
        let fields = match Schema::new(row).shape() {
            Shape::Mapping(fields, _) => fields,
            _ => Vec::new(),
        };
        let folded = |name: &str| name.trim().to_lowercase().replace([' ', '-'], "_");
        let known = fields.iter().map(|field| field.name).chain(other_names.iter().copied());
        let known: Vec<_> = known.map(|name| (folded(name), name)).collect();
        let meant = |name: &str| {
            let name = folded(name.trim().trim_matches('"'));
            known.iter().find(|(known, _)| *known == name).map(|(_, meant)| *meant)
        };
        let is_known = |name: &str| meant(name).is_some();

        let layout = Layout::of(text, &is_known);
        let mut records = layout.records(source, text);
        let header = records.next().transpose()?.map(|header| header.cells).unwrap_or_default();
        let is_padded = header.iter().any(|name| name != name.trim());
        let names: Vec<_> = header.iter().map(|name| unpadded(name, is_padded)).collect();
        let place = &records.place;
        if header.as_slice().contains('\0') {
            return Err(place.fault("a column's name holds a NUL; save the file as CSV in UTF-8"));
        }
        if !known.is_empty() && !names.iter().any(|name| is_known(name)) {
            if let Some(line) = layout.rival_line(text, &is_known) {
                let advice = format!("the columns are named on line {line}; remove the rows above");
                return Err(place.fault(advice));
            }
            if names.iter().any(|name| name.parse().is_ok_and(f64::is_finite)) {
                return Err(place.fault("the first row must name the columns"));
            }
        }
        let (mut columns, mut taken) = (Vec::new(), HashSet::new());
        for &name in &names {
            let name = meant(name).filter(|meant| !names.contains(meant)).unwrap_or(name);
            if !name.is_empty() && !taken.insert(name) {
                return Err(place.fault(format!("two columns are named `{name}`")));
            }
            let schema = fields.iter().find(|field| field.name == name).map(|field| field.schema);
            let schema = schema.filter(|schema| !matches!(schema.shape(), Shape::Any));
            columns.push(Column { name: name.into(), schema });
        }
        let (notation, totals) = (OnceCell::new(), Totals::new(columns.len()));
        Ok(Self { text, layout, records, columns, is_padded, notation, totals })
    }

    pub fn columns(&self) -> &[Column<'a>] {
        &self.columns
    }

    /// The number, truth value, list or object that a cell of no type spells, or else its text.
    pub fn spelt(&self, column: &str, cell: &str) -> Value {
        let number = || {
            // Its unit would be lost.
            let (numeral, None) = numeral(cell).filter(|(it, _)| !it.is_percentage)? else {
                return None;
            };
            let (is_json, has_rivals) =
                (cell.parse::<Number>().is_ok(), numeral.rivals().is_some());
            let at = self.columns.iter().position(|it| it.name == column)?;
            let is_number = (has_rivals || !is_json) && self.notation().holds_numbers(at, is_json);
            let read = || self.number(cell, at, &Shape::Any).ok().flatten();
            is_number.then(|| read().map_or_else(|| cell.into(), Value::Number))
        };
        let truth = || cell.to_ascii_lowercase().parse().ok().map(Value::Bool);
        number().or_else(truth).or_else(|| cell.parse().ok()).unwrap_or_else(|| cell.into())
    }

    fn fault(&self, message: impl Into<String>) -> Fault {
        self.records.place.fault(message)
    }

    fn notation(&self) -> &Notation {
        let Self { layout, text, columns, .. } = self;
        let read = || Notation::of(layout.records("", text), columns.len(), layout.delimiter);
        self.notation.get_or_init(read)
    }

    fn row(&self, record: &StringRecord) -> Result<Object, Fault> {
        let named = self.columns.iter().filter(|column| !column.name.is_empty());
        if record.len() == 1 && named.clone().nth(1).is_some() {
            let count = named.count();
            return Err(self.fault(format!("this row has 1 cell, and the header {count}")));
        }
        let mut row = Object::new();
        for (at, cell) in record.iter().enumerate() {
            match self.columns.get(at).filter(|column| !column.name.is_empty()) {
                Some(column) => {
                    let value = self.value(unpadded(cell, self.is_padded), at)?;
                    row.extend(value.map(|value| (column.name.clone(), value)));
                }
                // pandas and R number the rows in a first column that has no name.
                None if cell.trim().is_empty() || at == 0 && cell.parse::<u64>().is_ok() => {}
                None => {
                    return Err(self.fault(format!(
                        "cell {} is in a column that has no name; the first row must name them all",
                        at + 1
                    )));
                }
            }
        }
        Ok(row)
    }

    /// `None` for a cell that is left out.
    fn value(&self, cell: &str, at: usize) -> Result<Option<Value>, Fault> {
        let Column { name, schema } = &self.columns[at];
        let Some(schema) = *schema else { return Ok(Some(cell.into())) };
        let check = |words: &str| {
            let node = Node::of_words("", words).map_err(|fault| self.fault(fault.message))?;
            let checked = Checker::new([]).check_part(&node, schema, name);
            checked.map_err(|faults| self.fault(&faults.0[0].message))
        };
        Ok(Some(match schema.shape() {
            Shape::Text { .. } if !cell.is_empty() || !schema.nullable => cell.into(),
            _ if cell.trim().is_empty() => return Ok(None),
            Shape::Boolean => check(cell)?,
            shape @ (Shape::Integer(_) | Shape::Number(_)) => match self.number(cell, at, &shape) {
                Ok(Some(number)) => check(&number.to_string())?,
                Ok(None) => check(cell)?,
                Err(doubt) => {
                    return Err(self.fault(format!("`{name}` is `{}`, {doubt}", cell.trim())));
                }
            },
            // The type that reads it may take more than its schema tells.
            _ => check(cell).or_else(|_| cell.parse()).unwrap_or_else(|_| cell.into()),
        }))
    }

    /// The error says what else the cell may mean.
    fn number(&self, cell: &str, at: usize, shape: &Shape) -> Result<Option<Number>, String> {
        let Some((numeral, currency)) = numeral(cell) else { return Ok(None) };
        check_percentage(&numeral, shape, &self.columns[at].name)?;
        if currency.is_some() && currency != self.notation().currency(at) {
            return Err("but the amounts above it are in another currency".into());
        }
        Ok(match numeral.rivals() {
            Some(rivals) => {
                let is_whole = matches!(shape, Shape::Integer(_));
                Some(self.notation().choose(rivals, at, is_whole)?.clone())
            }
            None => numeral.with_point.or(numeral.with_comma),
        })
    }

    fn next_row(&mut self) -> Result<Option<(Place, Object)>, Fault> {
        let Some(record) = self.records.next().transpose()? else {
            return self.totals.finish().map(|()| None);
        };
        let (place, row) = (self.records.place.clone(), self.row(&record.cells));
        self.totals.add(record.cells, place.clone())?;
        Ok(Some((place, row?)))
    }
}

fn unpadded(cell: &str, is_padded: bool) -> &str {
    // After a space, a quote means nothing to the reader.
    let quoted = || cell.strip_prefix(' ')?.trim().strip_prefix('"')?.strip_suffix('"');
    if is_padded { quoted().unwrap_or(cell.trim()) } else { cell }
}

impl Iterator for Sheet<'_> {
    type Item = Result<(Place, Object), Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_row().transpose()
    }
}
