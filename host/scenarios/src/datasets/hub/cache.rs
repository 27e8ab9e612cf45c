//! What is kept of the hub. Everything is drafted aside and renamed into place, so that it is
//! complete or absent, whoever else is reading or writing.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use soundstage_formats::digest;
use tempfile::{NamedTempFile, TempDir};

use super::listing::HubFile;

pub struct Cache {
    root: PathBuf,
}

impl Cache {
    pub fn within(folder: &Path) -> Cache {
        Cache { root: folder.join("hub") }
    }

    pub fn object(&self, file: &HubFile) -> PathBuf {
        self.root.join("objects").join(&file.oid)
    }

    /// Named after its contents, so that a newer revision never changes a folder that is in use.
    pub fn folder(&self, files: &[(&str, &HubFile)]) -> PathBuf {
        let names: Vec<&str> = files.iter().flat_map(|(path, file)| [*path, &file.oid]).collect();
        self.root.join("folders").join(digest(names.join("\0")))
    }

    pub fn listing(&self, route: &str) -> Option<Vec<HubFile>> {
        let json = fs::read(self.listing_path(route)).ok()?;
        let files: Vec<HubFile> = serde_json::from_slice(&json).ok()?;
        files.iter().all(HubFile::is_safe).then_some(files)
    }

    pub fn keep_listing(&self, route: &str, files: &[HubFile]) -> Result<()> {
        let path = self.listing_path(route);
        let json = serde_json::to_vec(files)?;
        // A cache that is up to date may be read-only.
        if fs::read(&path).is_ok_and(|kept| kept == json) {
            return Ok(());
        }
        let mut draft = self.draft()?;
        draft.write_all(&json).with_context(|| self.unwritable())?;
        self.keep(draft, &path)
    }

    pub fn draft(&self) -> Result<NamedTempFile> {
        let draft = fs::create_dir_all(&self.root).and_then(|()| NamedTempFile::new_in(&self.root));
        draft.with_context(|| self.unwritable())
    }

    pub fn keep(&self, draft: NamedTempFile, path: &Path) -> Result<()> {
        let kept = create_parent(path)
            .and_then(|()| draft.as_file().sync_all())
            .and_then(|()| Ok(draft.persist(path).map(drop)?));
        kept.with_context(|| self.unwritable())
    }

    /// Makes `folder` of cached objects, each under its relative path.
    pub fn keep_folder(&self, folder: &Path, files: &[(&str, &HubFile)]) -> Result<()> {
        let assemble = || {
            let draft = TempDir::new_in(&self.root)?;
            for (relative, file) in files {
                let (object, path) = (self.object(file), draft.path().join(relative));
                create_parent(&path)?;
                fs::hard_link(&object, &path).or_else(|_| fs::copy(&object, &path).map(drop))?;
            }
            create_parent(folder)?;
            if folder.exists() && !holds(folder, files) {
                fs::remove_dir_all(folder)?;
            }
            // Another process may have got there first.
            fs::rename(draft.path(), folder)
                .or_else(|error| if holds(folder, files) { Ok(()) } else { Err(error) })
        };
        assemble().with_context(|| self.unwritable())
    }

    pub fn unwritable(&self) -> String {
        format!("cannot write to {}; make room or set SOUNDSTAGE_CACHE", self.root.display())
    }

    fn listing_path(&self, route: &str) -> PathBuf {
        self.root.join("listings").join(digest(route))
    }
}

pub fn is_whole(path: &Path, file: &HubFile) -> bool {
    fs::metadata(path).is_ok_and(|found| found.is_file() && found.len() == file.size)
}

pub fn holds(folder: &Path, files: &[(&str, &HubFile)]) -> bool {
    files.iter().all(|(relative, file)| is_whole(&folder.join(relative), file))
}

fn create_parent(path: &Path) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}
