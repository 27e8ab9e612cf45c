//! Which file the id of a data set leads to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use indexmap::IndexMap;
use soundstage_api::suggest;
use soundstage_api::wire::DATASET;
use soundstage_formats::config::Node;
use soundstage_scenarios::registry::{Entry, Registry};
use soundstage_worker::procedure::ENDINGS;

pub struct Inventory<'a> {
    registry: &'a Registry,
    folder: PathBuf,
    pub files: BTreeMap<String, PathBuf>,
}

pub enum Found<'a> {
    File(PathBuf),
    Pack(&'a Entry),
}

impl<'a> Inventory<'a> {
    /// Those that the experiment names come first, then `datasets/` beside it, above it, and here.
    pub fn new(
        registry: &'a Registry,
        folder: &Path,
        named: &IndexMap<String, Node>,
    ) -> Result<Self> {
        let folder = std::path::absolute(Path::new(".").join(folder))?;
        let mut files = BTreeMap::new();
        for (id, path) in named {
            files.insert(id.clone(), folder.join(path.as_text().unwrap_or_default()));
        }
        let above = folder.parent().filter(|_| folder.ends_with("blueprints"));
        for base in [Some(&*folder), above, Some(&std::env::current_dir()?)].into_iter().flatten() {
            let listed = base.join("datasets").read_dir().into_iter().flatten().flatten();
            let mut paths: Vec<_> =
                listed.map(|file| file.path()).filter(|p| is_table(p)).collect();
            paths.sort();
            for path in paths {
                let id = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
                files.entry(id).or_insert(path);
            }
        }
        Ok(Self { registry, folder, files })
    }

    pub fn ids(&self) -> Vec<&str> {
        let of_packs = self.registry.entries().filter(|entry| entry.info.group == DATASET);
        let of_packs =
            of_packs.map(|entry| &entry.info.id).filter(|id| !self.files.contains_key(*id));
        self.files.keys().chain(of_packs).map(String::as_str).collect()
    }

    /// A path is an id too.
    pub fn find(&self, id: &str) -> Result<Found<'a>> {
        let as_path = || Some(self.folder.join(id)).filter(|path| is_table(path));
        if let Some(path) = self.files.get(id).cloned().or_else(as_path) {
            return Ok(Found::File(path));
        }
        if let Ok(entry) = self.registry.find(DATASET, id) {
            return Ok(Found::Pack(entry));
        }
        match suggest::nearest(id, self.ids()) {
            Some(nearest) => bail!("there is no data set `{id}`; did you mean `{nearest}`?"),
            None => bail!(
                "there is no data set `{id}`; save it in datasets/ as CSV, JSON or JSON Lines, \
                 or give its path under `datasets`"
            ),
        }
    }
}

fn is_table(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known)) && path.is_file()
}
