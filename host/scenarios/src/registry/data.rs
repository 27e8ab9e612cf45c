//! A pack's data: `libdemo.data`, beside `libdemo.so`. It is part of the pack, so a pack's digest covers it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use soundstage_api::testing::DATA;
use soundstage_formats::digest;
use soundstage_formats::files::is_hidden;
use walkdir::WalkDir;

use crate::registry::scan::stamp;
use crate::registry::{Cache, Grants};

const MAX_FILES: usize = 100_000;
const MAX_BYTES: u64 = 1 << 30;

#[derive(Clone)]
pub(crate) struct DataFolder {
    folder: PathBuf,
    files: Vec<PathBuf>,
    pub digest: String,
}

impl DataFolder {
    /// A link could lead to any of the user's files, so only `install --link` can put the data elsewhere.
    pub fn of(library: &Path, grants: &Grants, cache: &Cache) -> Result<Option<Self>> {
        let (linked, beside) = (grants.data_of(library), library.with_extension(DATA));
        let real = linked.unwrap_or(&beside).canonicalize().ok();
        let Some(folder) = real.filter(|real| real.is_dir()) else { return Ok(None) };
        ensure!(
            linked.is_some() || !beside.is_symlink(),
            "its data folder {} is a link; put the folder itself there, or `soundstage install --link` the pack \
             from where it is built",
            beside.display()
        );
        let files = visible_files(&folder)?;
        Self::of_files(folder, files, cache).map(Some)
    }

    /// Only these of the files in a folder, which are in order.
    pub fn of_files(folder: PathBuf, files: Vec<PathBuf>, cache: &Cache) -> Result<Self> {
        let stamps: Option<String> = files.iter().map(|file| stamp(&folder.join(file))).collect();
        let stamp = stamps.map(|stamps| digest(stamps) + "-stamp");
        if let Some(digest) = stamp.as_ref().and_then(|stamp| cache.recall(stamp)) {
            return Ok(Self { folder, files, digest });
        }
        let digest = digest_of(&folder, &files)?;
        stamp.inspect(|stamp| cache.note(stamp, &digest));
        Ok(Self { folder, files, digest })
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.files.iter().map(|file| self.folder.join(file)).collect()
    }

    /// A private copy of it as it was when it was scanned.
    pub fn copy(&self, cache: &Cache) -> Result<PathBuf> {
        let is_whole = |copy: &Path| {
            digest_of(copy, &visible_files(copy).ok()?).ok().filter(|it| *it == self.digest)
        };
        cache.copy_folder(
            &format!("{}.{DATA}", self.digest),
            |copy| is_whole(copy).is_some(),
            |copy| {
                for file in &self.files {
                    fs::create_dir_all(copy.join(file).with_file_name(""))?;
                    fs::write(copy.join(file), fs::read(self.folder.join(file))?)?;
                }
                is_whole(copy)
                    .map(drop)
                    .context("its data changed while this command ran; run it again")
            },
        )
    }
}

/// Relative to the folder, in order. Hidden files and links are none of them.
pub(crate) fn visible_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    let (mut files, mut bytes) = (Vec::new(), 0);
    for entry in entries.filter_entry(|entry| !is_hidden(entry.file_name())) {
        let entry = entry.context("its data cannot be read")?;
        if entry.file_type().is_file() {
            bytes += entry.metadata()?.len();
            files.push(entry.path().strip_prefix(folder)?.into());
        }
        ensure!(
            files.len() <= MAX_FILES && bytes <= MAX_BYTES,
            "its data is over the limit of {MAX_FILES} files or {} MiB; supply it with --files",
            MAX_BYTES >> 20
        );
    }
    Ok(files)
}

fn digest_of(folder: &Path, files: &[PathBuf]) -> Result<String> {
    let line = |file: &PathBuf| {
        let bytes = fs::read(folder.join(file))
            .with_context(|| format!("cannot read its {}", file.display()))?;
        let name = Vec::from_iter(file.iter().map(|part| part.to_string_lossy()));
        Ok(format!("{name:?} {}\n", digest(bytes)))
    };
    files.iter().map(line).collect::<Result<String>>().map(digest)
}
