//! CSV, as spreadsheets and scripts save it.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::io::{Chain, Read};

use csv::{Reader, ReaderBuilder, StringRecord};
use serde_json::Value;
use soundstage_api::wire::Object;
use soundstage_config::{Checker, Fault, Node, Place, Schema, Shape};

/// The last wins a tie.
const DELIMITERS: [char; 3] = ['\t', ';', ','];
/// Read after the text. It is a row of its own, unless a quote is still open.
const END: &[u8] = b"\n.";
/// How far down a misplaced header is looked for.
const MAX_TITLE_LINES: usize = 20;

/// Yields each row that is not blank, with its place.
pub struct Sheet<'a> {
    text: &'a str,
    reader: Reader<Chain<&'a [u8], &'static [u8]>>,
    delimiter: char,
    /// Of the last row that was read.
    place: Place,
    columns: Vec<Column<'a>>,
    /// Spaces around the column names show that those around cells mean nothing either.
    is_padded: bool,
    has_decimal_commas: OnceCell<bool>,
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
        let first = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
        let commonest = DELIMITERS.into_iter().max_by_key(|mark| first.matches(*mark).count());
        // Excel is told the delimiter by such a line.
        let declared = match first.trim_end_matches(' ').as_bytes() {
            [b's', b'e', b'p', b'=', mark] => Some(char::from(*mark)),
            _ => None,
        };
        let delimiter = declared.or(commonest).unwrap_or(',');
        let mut reader = ReaderBuilder::new();
        reader.delimiter(delimiter as u8).flexible(true).has_headers(false);
        let mut sheet = Self {
            text,
            reader: reader.from_reader(text.as_bytes().chain(END)),
            delimiter,
            place: Place::of(source),
            columns: Vec::new(),
            is_padded: false,
            has_decimal_commas: OnceCell::new(),
        };
        if declared.is_some() {
            sheet.record()?;
        }
        if let Some(header) = sheet.record()? {
            sheet.name_columns(&header, Schema::new(row), other_names)?;
        }
        Ok(sheet)
    }

    pub fn columns(&self) -> &[Column<'a>] {
        &self.columns
    }

    fn name_columns(
        &mut self,
        header: &StringRecord,
        row: Schema<'a>,
        other_names: &[&str],
    ) -> Result<(), Fault> {
        let fields = if let Shape::Mapping(fields, _) = row.shape() { fields } else { Vec::new() };
        let known = || fields.iter().map(|field| field.name).chain(other_names.iter().copied());
        let folded = |name: &str| name.trim().to_lowercase().replace([' ', '-'], "_");
        let meant = |name: &str| known().find(|known| folded(known) == folded(name));

        self.is_padded = header.iter().any(|name| name != name.trim());
        let names: Vec<_> = header.iter().map(|name| self.unpadded(name)).collect();
        if names.iter().all(|name| meant(name).is_none()) && known().next().is_some() {
            let mut lines = self.text.lines().take(MAX_TITLE_LINES);
            let is_header = |line: &str| line.split(DELIMITERS).any(|name| meant(name).is_some());
            if let Some(above) = lines.position(is_header) {
                let line = above + 1;
                let advice = format!("the columns are named on line {line}; remove the rows above");
                return Err(self.place.fault(advice));
            }
            if names.iter().any(|name| name.parse().is_ok_and(f64::is_finite)) {
                return Err(self.place.fault("the first row must name the columns"));
            }
        }
        let mut taken = HashSet::new();
        for &name in &names {
            let name = meant(name).filter(|meant| !names.contains(meant)).unwrap_or(name);
            if !name.is_empty() && !taken.insert(name) {
                return Err(self.place.fault(format!("two columns are named `{name}`")));
            }
            let schema = fields.iter().find(|field| field.name == name).map(|field| field.schema);
            let schema = schema.filter(|schema| !matches!(schema.shape(), Shape::Any));
            self.columns.push(Column { name: name.into(), schema });
        }
        Ok(())
    }

    fn record(&mut self) -> Result<Option<StringRecord>, Fault> {
        let mut record = StringRecord::new();
        while record.iter().all(|cell| cell.trim().is_empty()) {
            let start = self.reader.position().clone();
            let has_more = self.reader.read_record(&mut record);
            if !has_more.map_err(|error| self.place.fault(error.to_string()))? {
                return Ok(None);
            }
            // The reader passes over empty lines.
            let rest = self.text.bytes().skip(start.byte() as usize);
            let empty = rest.take_while(|byte| *byte == b'\n').count();
            self.place.line = Some(start.line() as usize + empty);
        }
        match self.reader.position().byte() as usize == self.text.len() + END.len() {
            true if record.as_slice().contains('\n') => {
                Err(self.place.fault("a quote is never closed, so the lines below it are one cell"))
            }
            is_end => Ok((!is_end).then_some(record)),
        }
    }

    fn unpadded<'c>(&self, cell: &'c str) -> &'c str {
        // After a space, a quote means nothing to the reader.
        let quoted = || cell.strip_prefix(' ')?.trim().strip_prefix('"')?.strip_suffix('"');
        if self.is_padded { quoted().unwrap_or(cell.trim()) } else { cell }
    }

    fn row(&self, record: &StringRecord) -> Result<Object, Fault> {
        let named = self.columns.iter().filter(|column| !column.name.is_empty());
        if record.len() == 1 && named.clone().nth(1).is_some() {
            let count = named.count();
            return Err(self.place.fault(format!("this row has 1 cell, and the header {count}")));
        }
        let mut row = Object::new();
        for (at, cell) in record.iter().enumerate() {
            match self.columns.get(at).filter(|column| !column.name.is_empty()) {
                Some(column) => {
                    let value = self.value(self.unpadded(cell), column)?;
                    row.extend(value.map(|value| (column.name.clone(), value)));
                }
                // pandas and R number the rows in a first column that has no name.
                None if cell.trim().is_empty() || at == 0 && cell.parse::<u64>().is_ok() => {}
                None => {
                    return Err(self.place.fault(format!(
                        "cell {} is in a column that has no name; the first row must name them all",
                        at + 1
                    )));
                }
            }
        }
        Ok(row)
    }

    /// `None` for a cell that is left out.
    fn value(&self, cell: &str, Column { name, schema }: &Column) -> Result<Option<Value>, Fault> {
        let Some(schema) = *schema else { return Ok(Some(cell.into())) };
        let check = |words: &str| {
            let node =
                Node::of_words("", words).map_err(|fault| self.place.fault(fault.message))?;
            let checked = Checker::new([]).check_part(&node, schema, name);
            checked.map_err(|faults| self.place.fault(&faults.0[0].message))
        };
        Ok(Some(match schema.shape() {
            Shape::Text { .. } if !cell.is_empty() || !schema.nullable => cell.into(),
            _ if cell.trim().is_empty() => return Ok(None),
            Shape::Boolean => check(cell)?,
            Shape::Integer(_) => check(&self.with_point(cell.trim(), name, true)?)?,
            Shape::Number(_) => check(&self.with_point(cell.trim(), name, false)?)?,
            // The type that reads it may take more than its schema tells.
            _ => check(cell).or_else(|_| cell.parse()).unwrap_or_else(|_| cell.into()),
        }))
    }

    /// Spreadsheets put semicolons between cells where the comma is the decimal mark.
    fn with_point(&self, number: &str, column: &str, is_whole: bool) -> Result<String, Fault> {
        let may_be_thousands = |mark| {
            number.trim_start_matches(['-', '+']).split_once(mark).is_some_and(|(high, low)| {
                let are_digits = high.bytes().chain(low.bytes()).all(|byte| byte.is_ascii_digit());
                are_digits
                    && matches!((high.len(), low.len()), (1..=3, 3))
                    && !high.starts_with('0')
            })
        };
        let has_decimal_commas = || self.text.split([';', '\n']).any(has_decimal_comma);
        let is_ambiguous = match self.delimiter {
            ';' if may_be_thousands('.') => {
                is_whole || *self.has_decimal_commas.get_or_init(has_decimal_commas)
            }
            ';' => false,
            _ => may_be_thousands(','),
        };
        if is_ambiguous {
            let (fraction, whole) = (number.replace(',', "."), number.replace([',', '.'], ""));
            return Err(self.place.fault(format!(
                "`{column}` is `{number}`, which may mean {fraction} or {whole}; \
                 save numbers with one decimal mark and no thousands separator"
            )));
        }
        Ok(if has_decimal_comma(number) { number.replace(',', ".") } else { number.into() })
    }
}

fn has_decimal_comma(cell: &str) -> bool {
    cell.contains(',') && cell.trim().replace(',', ".").parse::<f64>().is_ok()
}

impl Iterator for Sheet<'_> {
    type Item = Result<(Place, Object), Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        let record = self.record().transpose()?;
        Some(record.and_then(|record| Ok((self.place.clone(), self.row(&record)?))))
    }
}
