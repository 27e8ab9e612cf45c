//! A local copy of a folder on the hub.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use soundstage_formats::side_by_side;

use super::listing::HubFile;
use super::{Address, Hub, cache};

const PARALLEL_DOWNLOADS: usize = 4;

impl Hub {
    pub fn folder(&self, address: &str) -> Result<PathBuf> {
        let address = Address::parse(address)
            .filter(|address| !address.parts.is_empty())
            .context("a folder on the hub is written hf://datasets/OWNER/NAME[@REVISION]/FOLDER")?;
        let listed = self.list(&address, &address.parts)?;
        let prefix = address.parts.join("/") + "/";
        let files: Vec<(&str, &HubFile)> = listed
            .iter()
            .filter_map(|file| Some((file.path.strip_prefix(&prefix)?, file)))
            .collect();
        ensure!(!files.is_empty(), "it is not a folder with files in it; check its name");
        let folder = self.cache.folder(&files);
        if !cache::holds(&folder, &files) {
            let download = |(_, file): &(_, &HubFile)| self.download(&address, file);
            side_by_side(&files, PARALLEL_DOWNLOADS, download, |_, done| done.map(drop))?;
            self.cache.keep_folder(&folder, &files)?;
        }
        Ok(folder)
    }
}
