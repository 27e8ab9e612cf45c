//! Reads scenarios from files, folders, JSON Lines, Parquet and the Hugging Face hub.
//!
//! This crate finds each scenario's bytes and leaves decoding them to `soundstage-are`.

mod capability;
mod hub;
mod lines;
mod local;
mod table;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

pub use capability::{CAPABILITIES, capability};
use hub::{Address, Hub, Settings};

/// Its address on the hub.
pub const GAIA2: &str = "hf://datasets/meta-agents-research-environments/gaia2";
const GAIA2_FILES: &str =
    "hf://datasets/meta-agents-research-environments/gaia2_filesystem/demo_filesystem";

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

/// The address of the files app's contents, if `source` is Gaia2 on the hub.
pub fn default_files(source: &str) -> Option<String> {
    let (address, gaia2) = (Address::parse(source)?, Address::parse(GAIA2)?);
    address.repository.eq_ignore_ascii_case(&gaia2.repository).then(|| GAIA2_FILES.to_owned())
}

fn check_size(bytes: usize) -> Result<()> {
    let limit = soundstage_are::MAX_BYTES;
    ensure!(bytes as u64 <= limit, "it is larger than the limit of {} MiB", limit >> 20);
    Ok(())
}
