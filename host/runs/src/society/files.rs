//! Files that are too large to be built in memory, and are still complete or absent.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Hidden from pandas by its dot, and from DuckDB by its ending. The run's lock leaves one writer.
const UNFINISHED: &str = ".unfinished";

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write in {} (mend the cause, then continue with --resume)", path.display())
}

/// Starts a file in a folder, in place of any that a killed run left unfinished.
pub fn begin(folder: &Path) -> Result<File> {
    fs::create_dir_all(folder)?;
    // It may be a second name of a finished file.
    remove(&folder.join(UNFINISHED))?;
    Ok(File::create(folder.join(UNFINISHED))?)
}

/// Gives the file that [`begin`] started its name.
pub fn finish(file: File, folder: &Path, name: &str) -> Result<()> {
    file.sync_all()?;
    drop(file);
    Ok(fs::rename(folder.join(UNFINISHED), folder.join(name))?)
}

/// Gives a second name to a file that is never changed in place.
pub fn share(file: &Path, folder: &Path, name: &str) -> Result<()> {
    fs::create_dir_all(folder)?;
    let unfinished = folder.join(UNFINISHED);
    remove(&unfinished)?;
    fs::hard_link(file, &unfinished).or_else(|_| fs::copy(file, &unfinished).map(drop))?;
    remove(&folder.join(name))?;
    Ok(fs::rename(unfinished, folder.join(name))?)
}

pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", path.display())),
    }
}

/// The files in a folder whose names are a number between these two parts, in its order.
pub fn numbered(folder: &Path, prefix: &str, suffix: &str) -> Result<Vec<(u64, PathBuf)>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.with_context(|| format!("cannot read {}", folder.display()))?,
    };
    let number = |name: &str| name.strip_prefix(prefix)?.strip_suffix(suffix)?.parse().ok();
    let mut files = Vec::new();
    for entry in entries {
        let entry = entry?;
        files.extend(entry.file_name().to_str().and_then(number).map(|n| (n, entry.path())));
    }
    files.sort();
    Ok(files)
}
