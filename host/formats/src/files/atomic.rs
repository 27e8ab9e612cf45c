//! Files that are complete or absent.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use tempfile::NamedTempFile;

use super::Survives;

const TEMPORARY_PREFIX: &str = ".soundstage-tmp-";

/// The file is complete or absent, and whoever has the old one open keeps it. Missing folders are made.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    write_surviving(path, bytes, Survives::PowerCut)
}

pub fn write_surviving(path: &Path, bytes: &[u8], survives: Survives) -> Result<()> {
    let write = || -> Result<()> {
        // Renaming onto a device or a pipe would replace it.
        if fs::metadata(path).is_ok_and(|about| !about.is_file()) {
            return Ok(fs::write(path, bytes)?);
        }
        let mut draft = draft(&std::path::absolute(path)?.with_file_name(""))?;
        draft.as_file_mut().write_all(bytes)?;
        survives.secure(draft.as_file())?;
        Ok(draft.into_temp_path().persist(path)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// An empty file in the folder, which is hidden until [`persist`] names it, and is removed if dropped.
pub fn draft(folder: &Path) -> Result<NamedTempFile> {
    // Opened here rather than by tempfile, so that it gets the usual permissions.
    temporary(folder, |path| fs::File::create_new(path))
}

/// Gives a [`draft`] its name, once all of it is on disk.
pub fn persist(draft: NamedTempFile, path: &Path) -> Result<()> {
    draft.as_file().sync_all()?;
    Ok(draft.into_temp_path().persist(path)?)
}

/// Gives a second name to a file that is never changed in place.
pub fn link_atomically(file: &Path, path: &Path) -> Result<()> {
    let link = |to: &Path| fs::hard_link(file, to).or_else(|_| fs::copy(file, to).map(drop));
    let draft = temporary(&std::path::absolute(path)?.with_file_name(""), link)?;
    // Renaming does nothing if both are names of one file.
    remove(path)?;
    Ok(draft.into_temp_path().persist(path)?)
}

fn temporary<F>(
    folder: &Path,
    mut make: impl FnMut(&Path) -> io::Result<F>,
) -> Result<NamedTempFile<F>> {
    let mut attempt =
        || tempfile::Builder::new().prefix(TEMPORARY_PREFIX).make_in(folder, &mut make);
    Ok(attempt().or_else(|_| fs::create_dir_all(folder).and_then(|()| attempt()))?)
}

/// Removes a file, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", path.display())),
    }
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
