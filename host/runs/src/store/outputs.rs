//! Files that are written among the user's own, and replace none of those.

use std::collections::BTreeMap;
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use soundstage_formats::digest;
use soundstage_formats::files::{draft, write_atomically, write_json};

/// In a folder that has any: the digest of each file as it was written.
const WRITTEN: &str = ".soundstage-written.json";

/// Files for one folder, by their paths within it.
#[derive(Default)]
pub struct Outputs(Vec<(String, Vec<u8>)>);

impl Outputs {
    pub fn add(&mut self, path: impl Into<String>, bytes: impl Into<Vec<u8>>) {
        self.0.push((path.into(), bytes.into()));
    }

    /// Into the folder of the run that they are made from, where their names are taken for this.
    pub fn write_into_own(&self, folder: &Path) -> Result<()> {
        self.0.iter().try_for_each(|(path, bytes)| write_atomically(&folder.join(path), bytes))
    }

    /// Removes what was written under this path, stands as it was, and is none of these files.
    pub fn remove_others(&self, folder: &Path, under: &Path) -> Result<()> {
        for (path, digests) in written_in(folder) {
            let is_other =
                Path::new(&path).starts_with(under) && self.0.iter().all(|(own, _)| *own != path);
            let is_ours =
                || fs::read(folder.join(&path)).is_ok_and(|bytes| digests.contains(&digest(bytes)));
            if is_other && !path.contains("..") && Path::new(&path).is_relative() && is_ours() {
                fs::remove_file(folder.join(&path))?;
            }
        }
        Ok(())
    }

    /// Writes all or none. A file that is there is replaced only if it stands as this wrote it.
    pub fn write(&self, folder: &Path) -> Result<()> {
        let mut written = written_in(folder);
        let mut foreign = Vec::new();
        for (path, bytes) in &self.0 {
            let (new, known) = (digest(bytes), written.entry(path.clone()).or_default());
            let old = match fs::read(folder.join(path)) {
                Err(error) if error.kind() == ErrorKind::NotFound => None,
                read => Some(digest(
                    &read
                        .with_context(|| format!("cannot read {}", folder.join(path).display()))?,
                )),
            };
            if old.as_ref().is_some_and(|old| *old != new && !known.contains(old)) {
                foreign.push(folder.join(path).display().to_string());
            }
            // Both, since a kill may leave either.
            *known = old.filter(|old| *old != new).into_iter().chain([new]).collect();
        }
        ensure!(
            foreign.is_empty(),
            "nothing was written, as it would replace what soundstage did not write, or what has been edited \
             since: {}; move that away, or choose another folder",
            foreign.join(", ")
        );
        write_json(&folder.join(WRITTEN), &written)?;
        self.write_into_own(folder)
    }
}

fn written_in(folder: &Path) -> BTreeMap<String, Vec<String>> {
    serde_json::from_slice(&fs::read(folder.join(WRITTEN)).unwrap_or_default()).unwrap_or_default()
}

/// Writes `STEM.ENDING` in a folder, or else `STEM-2.ENDING` and so on: the first that is not there.
pub fn write_beside(folder: &Path, stem: &str, ending: &str, bytes: &[u8]) -> Result<PathBuf> {
    let cannot_write =
        || format!("cannot write {}", folder.join(format!("{stem}{ending}")).display());
    let mut draft =
        draft(&std::path::absolute(Path::new(".").join(folder))?).with_context(cannot_write)?;
    let mut file = draft.as_file();
    file.write_all(bytes).and_then(|()| file.sync_all()).with_context(cannot_write)?;
    for number in 1.. {
        let suffix = if number > 1 { format!("-{number}") } else { String::new() };
        let path = folder.join(format!("{stem}{suffix}{ending}"));
        match draft.persist_noclobber(&path) {
            Ok(_) => return Ok(path),
            Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => draft = taken.file,
            Err(failed) => return Err(failed.error).with_context(cannot_write),
        }
    }
    unreachable!("some number is free")
}
