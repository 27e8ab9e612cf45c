//! Parquet: a scenario in each row's `data` or `scenario` column.

use std::fs::File;
use std::panic::{self, AssertUnwindSafe};

use anyhow::{Context, Result, anyhow, bail, ensure};
use parquet::basic::Type;
use parquet::column::reader::{ColumnReaderImpl, get_typed_column_reader};
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::{ColumnDescPtr, SchemaDescriptor};

use crate::are::check_size;
use crate::datasets::SCENARIO_COLUMNS;

const ID_COLUMNS: [&str; 2] = ["scenario_id", "id"];

pub struct Table {
    reader: SerializedFileReader<File>,
    rows: usize,
}

impl Table {
    pub fn open(file: File) -> Result<Table> {
        let reader = guarded(|| SerializedFileReader::new(file)).map_err(unreadable)?;
        // Each row of a damaged group becomes an error, so a wild count must not get through.
        let metadata = reader.metadata();
        let counted = metadata
            .row_groups()
            .iter()
            .try_fold(0usize, |sum, group| sum.checked_add(group.num_rows().try_into().ok()?));
        let stated = usize::try_from(metadata.file_metadata().num_rows()).ok();
        let rows = counted.filter(|_| counted == stated);
        let rows = rows.ok_or_else(|| unreadable("its row counts disagree".into()))?;
        Ok(Table { reader, rows })
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// One item for every row, readable or not.
    pub fn scenarios(self) -> Result<impl Iterator<Item = Result<Vec<u8>>>> {
        let found = SCENARIO_COLUMNS.iter().find_map(|name| Some((name, self.column(name)?)));
        let Some((name, (index, column))) = found else {
            bail!("it has no `data` or `scenario` column, only: {}", self.column_names());
        };
        ensure!(is_text(column), "its `{name}` column must hold JSON as strings or binary");
        let cells =
            (0..self.reader.num_row_groups()).flat_map(move |group| self.cells(group, index));
        Ok(cells.map(move |cell| {
            let cell = cell?.with_context(|| format!("its `{name}` is null"))?;
            check_size(cell.len() as u64).map(|()| cell.data().to_vec())
        }))
    }

    /// The index of the first row that has this id.
    pub fn find(&self, id: &str) -> Result<Option<usize>> {
        let columns = ID_COLUMNS.iter().filter_map(|name| self.column(name));
        let columns: Vec<_> = columns.filter(|(_, column)| is_text(column)).collect();
        ensure!(
            !columns.is_empty(),
            "it has no `scenario_id` or `id` column of strings to pick by, only: {}",
            self.column_names()
        );
        for (index, _) in columns {
            let cells =
                (0..self.reader.num_row_groups()).flat_map(|group| self.cells(group, index));
            for (row, cell) in cells.enumerate() {
                if cell?.is_some_and(|cell| cell.data() == id.as_bytes()) {
                    return Ok(Some(row));
                }
            }
        }
        Ok(None)
    }

    fn schema(&self) -> &SchemaDescriptor {
        self.reader.metadata().file_metadata().schema_descr()
    }

    fn column(&self, name: &str) -> Option<(usize, &ColumnDescPtr)> {
        let mut columns = self.schema().columns().iter().enumerate();
        columns.find(|(_, column)| column.path().parts().first().is_some_and(|top| top == name))
    }

    fn column_names(&self) -> String {
        let fields = self.schema().root_schema().get_fields();
        fields.iter().map(|field| field.name()).collect::<Vec<_>>().join(", ")
    }

    /// A text column's cells in one row group. Damage costs the rest of that group, and no more.
    fn cells(
        &self,
        group: usize,
        column: usize,
    ) -> impl Iterator<Item = Result<Option<ByteArray>>> + use<> {
        let mut reader = guarded(|| {
            let reader = self.reader.get_row_group(group)?.get_column_reader(column)?;
            Ok(get_typed_column_reader(reader))
        });
        let metadata = self.reader.metadata().row_group(group);
        // A page is unpacked whole, so cells that are too large must be refused before that.
        let bytes = metadata.columns().get(column).map_or(0, |chunk| chunk.uncompressed_size());
        let mean_size = usize::try_from(bytes / metadata.num_rows().max(1)).unwrap_or(0);
        (0..metadata.num_rows()).map(move |_| {
            check_size(mean_size as u64)?;
            let cell = match &mut reader {
                Ok(reader) => guarded(|| next_cell(reader)),
                Err(cause) => Err(cause.clone()),
            };
            cell.inspect_err(|cause| reader = Err(cause.clone())).map_err(unreadable)
        })
    }
}

fn is_text(column: &ColumnDescPtr) -> bool {
    let is_flat = column.path().parts().len() == 1 && column.max_rep_level() == 0;
    is_flat && column.physical_type() == Type::BYTE_ARRAY
}

fn next_cell(
    reader: &mut ColumnReaderImpl<ByteArrayType>,
) -> Result<Option<ByteArray>, ParquetError> {
    let mut values = Vec::new();
    match reader.read_records(1, Some(&mut Vec::new()), None, &mut values)? {
        (0, ..) => Err(ParquetError::EOF("the column ends before its last row".into())),
        _ => Ok(values.pop()),
    }
}

/// The `parquet` crate panics on some kinds of damage.
fn guarded<T>(read: impl FnOnce() -> Result<T, ParquetError>) -> Result<T, String> {
    match panic::catch_unwind(AssertUnwindSafe(read)) {
        Ok(result) => result.map_err(|error| error.to_string()),
        Err(_) => Err("its contents are inconsistent".into()),
    }
}

fn unreadable(cause: String) -> anyhow::Error {
    anyhow!(
        "cannot read it as Parquet ({cause}); \
         download it again, or write it with snappy, zstd, gzip or no compression"
    )
}
