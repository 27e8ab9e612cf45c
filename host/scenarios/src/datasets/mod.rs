//! Reads scenarios from files, folders, JSON Lines, Parquet and the Hugging Face hub.
//!
//! It finds each scenario's bytes, and leaves decoding them to [`crate::are`].

mod capability;
mod hub;
mod lines;
mod local;
mod table;

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
pub use capability::{CAPABILITIES, capability};
pub(crate) use hub::is_address;
use hub::{Address, Hub, Settings};

/// Its address on the hub.
pub const GAIA2: &str = "hf://datasets/meta-agents-research-environments/gaia2";
/// The data sets whose scenarios name the files in [`GAIA2_FILES`].
const GAIA2_FAMILY: [&str; 3] = [
    "meta-agents-research-environments/gaia2",
    "meta-agents-research-environments/gaia2-cli",
    "facebook/omnilingual-gaia2",
];
const GAIA2_FILES: &str =
    "hf://datasets/meta-agents-research-environments/gaia2_filesystem/demo_filesystem";

/// Where a row has its scenario: Gaia2 uses the first, and its successors the second.
const SCENARIO_COLUMNS: [&str; 2] = ["data", "scenario"];

/// One scenario's undecoded file.
#[derive(Debug)]
pub struct Record {
    /// For people: `path`, `path:LINE`, `path#ROW` or `hf://...#ROW`. Lines and rows count from 1.
    pub source: String,
    /// What the hub config or a folder's name tells.
    pub capability: Option<String>,
    /// Plain or gzip JSON, or why it cannot be read. The error does not repeat `source`.
    pub bytes: Result<Vec<u8>>,
}

/// Whether `name` is meant for [`read`], as opposed to being a scenario's id.
pub fn is_source(name: &str) -> bool {
    let path = Path::new(name);
    hub::is_address(name) || path.exists() || local::Format::of(path).is_some()
}

/// Whether it is named as a file with a scenario on each line or row.
pub fn has_rows(path: &Path) -> bool {
    local::Format::of(path).is_some_and(|format| !matches!(format, local::Format::Json))
}

/// Hands `each` the scenarios of `source` one by one, in a stable order, until it breaks.
///
/// A file, line or row that cannot be read is a [`Record`] too. A source that does not exist,
/// holds nothing or cannot be downloaded is an error.
pub fn read(
    source: &str,
    cache: &Path,
    each: &mut dyn FnMut(Record) -> ControlFlow<()>,
) -> Result<()> {
    let read = if hub::is_address(source) {
        Hub::new(Settings::from_env(), cache).read(source, each)
    } else {
        local::read(Path::new(source), each)
    };
    read.with_context(|| source.to_owned())
}

/// The folder that `--files` names: a local path as it is, or a hub folder's copy in `cache`.
pub fn files_folder(address: &str, cache: &Path) -> Result<PathBuf> {
    if !hub::is_address(address) {
        return Ok(address.into());
    }
    Hub::new(Settings::from_env(), cache).folder(address).with_context(|| address.to_owned())
}

/// The address of the files app's contents, if `source` is an edition of Gaia2 on the hub.
pub fn default_files(source: &str) -> Option<String> {
    let repository = Address::parse(source)?.repository.to_ascii_lowercase();
    GAIA2_FAMILY.contains(&&*repository).then(|| GAIA2_FILES.to_owned())
}

/// By address, the commits that [`read`] and [`files_folder`] have found for those on the hub.
/// Without `files`, the [`default_files`] stand for it. It makes no request.
pub fn commits(sources: &[String], files: Option<&str>, cache: &Path) -> BTreeMap<String, String> {
    let implied = || sources.iter().find_map(|source| default_files(source));
    hub::commits(sources, files.map(str::to_owned).or_else(implied), cache)
}
