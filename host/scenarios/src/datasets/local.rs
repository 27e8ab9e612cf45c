//! Scenarios in a file or a folder on this machine.

use std::fs::File;
use std::io::Read;
use std::iter;
use std::ops::ControlFlow;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use walkdir::{DirEntry, WalkDir};

use crate::are::{MAX_BYTES, check_size};
use crate::datasets::lines::Lines;
use crate::datasets::table::Table;
use crate::datasets::{Record, capability};

#[derive(Clone, Copy)]
pub enum Format {
    Json,
    JsonLines,
    Parquet,
}

const ENDINGS: [(&str, Format); 5] = [
    (".json", Format::Json),
    (".json.gz", Format::Json),
    (".jsonl", Format::JsonLines),
    (".jsonl.gz", Format::JsonLines),
    (".parquet", Format::Parquet),
];

impl Format {
    pub fn of(path: &Path) -> Option<Format> {
        let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
        ENDINGS.into_iter().find_map(|(ending, format)| name.ends_with(ending).then_some(format))
    }
}

/// Scenarios, each with its place in its file: nothing, `:LINE` or `#ROW`.
type Scenarios = Box<dyn Iterator<Item = (String, Result<Vec<u8>>)>>;

pub fn read(source: &Path, each: &mut dyn FnMut(Record) -> ControlFlow<()>) -> Result<()> {
    let exists = source.try_exists().context("cannot look at it")?;
    ensure!(exists, "there is no such file or folder");
    let mut records = WalkDir::new(source)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path()))
        .flat_map(|entry| records(source, entry))
        .peekable();
    ensure!(
        records.peek().is_some(),
        "it holds no scenarios; those are read from {} files",
        ENDINGS.map(|(ending, _)| ending).join(", ")
    );
    let _ = records.try_for_each(each);
    Ok(())
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(soundstage_formats::files::is_hidden)
}

fn records(
    source: &Path,
    entry: walkdir::Result<DirEntry>,
) -> impl Iterator<Item = Record> + use<> {
    let (path, depth, scenarios) = match entry {
        Ok(entry) => (entry.path().to_owned(), entry.depth(), open(&entry)),
        Err(error) => {
            (error.path().unwrap_or(source).to_owned(), error.depth(), unwalkable(&error))
        }
    };
    let capability = folder_capability(&path, depth);
    scenarios.unwrap_or_else(|error| whole_file(Err(error))).map(move |(place, bytes)| Record {
        source: format!("{}{place}", path.display()),
        capability: capability.map(str::to_owned),
        bytes,
    })
}

fn unwalkable(error: &walkdir::Error) -> Result<Scenarios> {
    // A broken link fails before the filter sees it, and editors leave hidden ones as locks.
    if error.depth() > 0 && error.path().is_some_and(is_hidden) {
        return Ok(Box::new(iter::empty()));
    }
    Err(match error.io_error() {
        Some(cause) => anyhow!("cannot open it: {cause}"),
        None => anyhow!("it links back to a folder that holds it; remove the link"),
    })
}

fn open(entry: &DirEntry) -> Result<Scenarios> {
    let path = entry.path();
    let is_named = entry.depth() == 0;
    let format = Format::of(path).or(is_named.then_some(Format::Json));
    let Some(format) = format.filter(|_| !path.is_dir()) else {
        return Ok(Box::new(iter::empty()));
    };
    // Opening a pipe that happens to lie in the folder would block for ever.
    ensure!(is_named || entry.file_type().is_file(), "it is not a regular file");
    let file = File::open(path).context("cannot open it")?;
    Ok(match format {
        Format::Json => whole_file(contents(file)),
        Format::JsonLines => {
            Box::new(Lines::open(file)?.map(|(line, bytes)| (format!(":{line}"), bytes)))
        }
        Format::Parquet => {
            let rows = Table::open(file)?.scenarios()?;
            Box::new(rows.zip(1u64..).map(|(bytes, row)| (format!("#{row}"), bytes)))
        }
    })
}

fn whole_file(bytes: Result<Vec<u8>>) -> Scenarios {
    Box::new(iter::once((String::new(), bytes)))
}

fn contents(file: File) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(MAX_BYTES + 1).read_to_end(&mut bytes).context("cannot read it")?;
    check_size(bytes.len() as u64).map(|()| bytes)
}

/// Looks within the source, and at the two nearest folders for the sake of `CONFIG/SPLIT/FILE`.
/// A folder further up that is called `search` says nothing about the data.
fn folder_capability(file: &Path, depth: usize) -> Option<&'static str> {
    let file = std::path::absolute(file).ok()?;
    let mut folders = file.ancestors().skip(1).take(depth.max(2));
    folders.find_map(|folder| capability(folder.file_name()?.to_str()?))
}
