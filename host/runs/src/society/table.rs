//! A table that is a folder of Parquet files, written a batch of rows at a time.

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use parquet::basic::{Compression, Encoding};
use parquet::column::reader::get_typed_column_reader;
use parquet::data_type::{ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::reader::{FileReader, RowGroupReader, SerializedFileReader};
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::parser::parse_message_type;
use serde_json::Value;
use soundstage_api::wire::Object;
use soundstage_formats::files::{draft, persist};
use tempfile::NamedTempFile;

use crate::society::files;
use crate::store::FORMAT;

const BATCH_ROWS: usize = 1 << 14;
const BATCH_BYTES: usize = 8 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Whole,
    /// Given and read as a [`Cell::Real`] of Unix seconds.
    Time,
    Real,
    /// Text with few different values.
    Label,
    Text,
}

pub struct Layout {
    pub name: &'static str,
    pub columns: &'static [(&'static str, Kind)],
}

#[derive(Clone, Copy)]
pub enum Cell<'a> {
    Whole(Option<u64>),
    Real(Option<f64>),
    Text(Option<&'a str>),
}

pub struct Table {
    layout: &'static Layout,
    folder: PathBuf,
    columns: Vec<Column>,
    rows: usize,
    bytes: usize,
    file: Option<(SerializedFileWriter<File>, NamedTempFile)>,
}

#[derive(Default)]
struct Column {
    /// For each row, 1 if it has a value.
    present: Vec<i16>,
    wholes: Vec<i64>,
    reals: Vec<f64>,
    text: Vec<u8>,
    lengths: Vec<usize>,
}

impl Table {
    pub fn new(layout: &'static Layout, run: &Path) -> Self {
        let columns = layout.columns.iter().map(|_| Column::default()).collect();
        Self { layout, folder: layout.folder(run), columns, rows: 0, bytes: 0, file: None }
    }

    pub fn push(&mut self, row: &[Cell]) -> Result<()> {
        for (column, cell) in self.columns.iter_mut().zip(row) {
            let value = match *cell {
                Cell::Whole(whole) => whole.map(|whole| column.wholes.push(whole as i64)),
                Cell::Real(real) => real.map(|real| column.reals.push(real)),
                Cell::Text(text) => text.map(|text| {
                    column.text.extend_from_slice(text.as_bytes());
                    column.lengths.push(text.len());
                    self.bytes += text.len();
                }),
            };
            column.present.push(value.is_some().into());
        }
        self.rows += 1;
        if self.rows >= BATCH_ROWS || self.bytes >= BATCH_BYTES {
            self.write_batch().with_context(|| files::cannot_write(&self.folder))?;
        }
        Ok(())
    }

    /// Makes the rows since the last time a file. Move 0 has one even if it is empty, so that a query
    /// always finds the table.
    pub fn seal(&mut self, last_move: u64) -> Result<()> {
        if self.rows == 0 && self.file.is_none() && last_move > 0 {
            return Ok(());
        }
        let mut seal = || {
            self.write_batch()?;
            let (mut writer, draft) = self.file.take().context("it was just opened")?;
            // `into_inner` would turn the cause of a failure into text.
            writer.finish()?;
            drop(writer);
            persist(draft, &self.folder.join(format!("{last_move:09}.parquet")))
        };
        seal().with_context(|| files::cannot_write(&self.folder))
    }

    fn write_batch(&mut self) -> Result<()> {
        let (file, _) = match &mut self.file {
            Some(file) => file,
            none => {
                let draft = draft(&self.folder)?;
                none.insert((self.layout.writer(draft.as_file().try_clone()?)?, draft))
            }
        };
        if self.rows > 0 {
            let mut group = file.next_row_group()?;
            for (column, (_, kind)) in self.columns.iter_mut().zip(self.layout.columns) {
                std::mem::take(column)
                    .write(*kind, group.next_column()?.context("a column too few")?)?;
            }
            group.close()?;
        }
        (self.rows, self.bytes) = (0, 0);
        Ok(())
    }
}

impl Column {
    fn write(self, kind: Kind, mut writer: SerializedColumnWriter) -> Result<()> {
        let present = Some(&self.present[..]);
        match kind {
            Kind::Whole => writer.typed::<Int64Type>().write_batch(&self.wholes, present, None),
            Kind::Real => writer.typed::<DoubleType>().write_batch(&self.reals, present, None),
            Kind::Time => {
                let micros: Vec<_> =
                    self.reals.iter().map(|time| (time * 1e6).round() as i64).collect();
                writer.typed::<Int64Type>().write_batch(&micros, present, None)
            }
            Kind::Label | Kind::Text => {
                let (all, mut end) = (ByteArray::from(self.text), 0);
                let texts = self.lengths.iter().map(|length| {
                    end += length;
                    all.slice(end - length, *length)
                });
                writer.typed::<ByteArrayType>().write_batch(
                    &texts.collect::<Vec<_>>(),
                    present,
                    None,
                )
            }
        }?;
        Ok(writer.close()?)
    }
}

impl Layout {
    pub fn folder(&self, run: &Path) -> PathBuf {
        run.join("replay").join(self.name)
    }

    /// Its files, each with the move that it ends with.
    pub fn parts(&self, run: &Path) -> Result<Vec<(u64, PathBuf)>> {
        files::numbered(&self.folder(run), "", ".parquet")
    }

    fn writer(&self, file: File) -> Result<SerializedFileWriter<File>> {
        let format = KeyValue::new("soundstage.format".into(), FORMAT.to_string());
        let mut properties = WriterProperties::builder()
            .set_key_value_metadata(Some(vec![format]))
            .set_compression(Compression::SNAPPY)
            .set_dictionary_enabled(false)
            .set_statistics_enabled(EnabledStatistics::None);
        let mut fields = String::new();
        for &(name, kind) in self.columns {
            let (stored, meaning) = match kind {
                Kind::Whole => ("int64", ""),
                Kind::Time => ("int64", "(TIMESTAMP(MICROS,false))"),
                Kind::Real => ("double", ""),
                Kind::Label | Kind::Text => ("binary", "(STRING)"),
            };
            fields += &format!("optional {stored} {name} {meaning};");
            properties = match kind {
                Kind::Whole | Kind::Time => {
                    properties.set_column_encoding(name.into(), Encoding::DELTA_BINARY_PACKED)
                }
                Kind::Label => properties.set_column_dictionary_enabled(name.into(), true),
                Kind::Real | Kind::Text => properties,
            };
        }
        let schema = parse_message_type(&format!("message {} {{{fields}}}", self.name))?;
        Ok(SerializedFileWriter::new(file, Arc::new(schema), Arc::new(properties.build()))?)
    }

    /// The rows up to a move: all, or those of one agent.
    pub fn read(&self, run: &Path, last_move: u64, agent: Option<u64>) -> Result<Vec<Object>> {
        let mut rows = Vec::new();
        for (_, path) in self.parts(run)?.iter().filter(|(end, _)| *end <= last_move) {
            // The reader panics at some kinds of damage.
            let read = catch_unwind(AssertUnwindSafe(|| self.read_file(path, agent, &mut rows)));
            (read.unwrap_or_else(|_| Err(anyhow!("it is damaged"))))
                .with_context(|| format!("cannot read {}", path.display()))?;
        }
        Ok(rows)
    }

    fn read_file(&self, path: &Path, agent: Option<u64>, rows: &mut Vec<Object>) -> Result<()> {
        let file = SerializedFileReader::new(File::open(path)?)?;
        for group in 0..file.num_row_groups() {
            let group = file.get_row_group(group)?;
            let wanted: Vec<usize> =
                match agent.zip(self.columns.iter().position(|c| c.0 == "agent")) {
                    Some((agent, column)) => {
                        (cells::<Int64Type>(&*group, column)?.into_iter().enumerate())
                            .filter_map(|(row, id)| (id == Some(agent as i64)).then_some(row))
                            .collect()
                    }
                    None => (0..group.metadata().num_rows() as usize).collect(),
                };
            let mut found = vec![Object::new(); wanted.len()];
            for (at, &(name, kind)) in
                self.columns.iter().enumerate().filter(|_| !wanted.is_empty())
            {
                for (row, value) in found.iter_mut().zip(values(&*group, at, kind, &wanted)?) {
                    row.insert(name.into(), value);
                }
            }
            rows.append(&mut found);
        }
        Ok(())
    }
}

fn values(group: &dyn RowGroupReader, at: usize, kind: Kind, rows: &[usize]) -> Result<Vec<Value>> {
    fn pick<T>(cells: Vec<Option<T>>, rows: &[usize], json: impl Fn(&T) -> Value) -> Vec<Value> {
        rows.iter().map(|row| cells[*row].as_ref().map_or(Value::Null, &json)).collect()
    }
    // An earlier release wrote fewer columns.
    if at >= group.num_columns() {
        return Ok(vec![Value::Null; rows.len()]);
    }
    Ok(match kind {
        Kind::Whole => pick(cells::<Int64Type>(group, at)?, rows, |whole| (*whole).into()),
        Kind::Time => {
            pick(cells::<Int64Type>(group, at)?, rows, |time| (*time as f64 / 1e6).into())
        }
        Kind::Real => pick(cells::<DoubleType>(group, at)?, rows, |real| (*real).into()),
        Kind::Label | Kind::Text => pick(cells::<ByteArrayType>(group, at)?, rows, |text| {
            String::from_utf8_lossy(text.data()).into()
        }),
    })
}

fn cells<T: DataType>(group: &dyn RowGroupReader, at: usize) -> Result<Vec<Option<T::T>>> {
    let (mut present, mut values) = (Vec::new(), Vec::new());
    let mut reader = get_typed_column_reader::<T>(group.get_column_reader(at)?);
    reader.read_records(
        group.metadata().num_rows() as usize,
        Some(&mut present),
        None,
        &mut values,
    )?;
    let mut values = values.into_iter();
    Ok(present.iter().map(|is| if *is == 1 { values.next() } else { None }).collect())
}
