//! Files that are complete or absent.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use tempfile::NamedTempFile;

const TEMPORARY_PREFIX: &str = ".soundstage-tmp-";

/// The file is complete or absent, and whoever has the old one open keeps it. Missing folders are made.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> Result<()> {
        // Renaming onto a device or a pipe would replace it.
        if fs::metadata(path).is_ok_and(|about| !about.is_file()) {
            return Ok(fs::write(path, bytes)?);
        }
        draft(&std::path::absolute(path)?.with_file_name(""), bytes)?.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// A file in the folder that holds these bytes, and has yet to get its name.
pub fn draft(folder: &Path, bytes: &[u8]) -> Result<NamedTempFile> {
    fs::create_dir_all(folder)?;
    // Opened here rather than by tempfile, so that it gets the usual permissions.
    let create = |path: &Path| fs::File::create_new(path);
    let mut file = tempfile::Builder::new().prefix(TEMPORARY_PREFIX).make_in(folder, create)?;
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file)
}

/// [`write_atomically`], as indented JSON.
pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write_atomically(path, (serde_json::to_string_pretty(value)? + "\n").as_bytes())
}

/// Removes what killed writers left in `folder`. A file that stays only takes up space, so failures pass.
pub fn remove_temporaries(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(TEMPORARY_PREFIX) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
