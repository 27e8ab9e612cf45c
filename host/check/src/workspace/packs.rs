//! Finds the packs under a folder: sources, and libraries that were dropped in.

use std::fs;
use std::path::{Path, PathBuf};

use soundstage_scenarios::python;
use soundstage_scenarios::registry::is_pack;
use walkdir::{DirEntry, WalkDir};

pub struct Pack {
    pub path: PathBuf,
    pub form: Form,
}

#[derive(PartialEq)]
pub enum Form {
    Source,
    Library,
    /// Why it may not, or cannot, be used.
    Barred(String),
}

/// The folders of the source packs under any folder, which may itself be one. A crate that does not use
/// the API is taken for something else of the user's.
pub fn sources_under(folder: &Path) -> Vec<PathBuf> {
    let is_pack = |pack: &Pack| {
        pack.form == Form::Source
            && manifest(&pack.path).is_some_and(|text| text.contains("soundstage-api"))
    };
    packs_under(folder, &|_| true).into_iter().filter(is_pack).map(|pack| pack.path).collect()
}

/// In the order of their names. A link is followed only if `is_allowed` where it leads.
pub fn packs_under(folder: &Path, is_allowed: &dyn Fn(&Path) -> bool) -> Vec<Pack> {
    const STRAYS: &str = "is a link that leads out of the workspace, or nowhere";
    let mut packs = Vec::new();
    let mut entries =
        walk(folder, |name| name == "examples" || name.starts_with('.') || name.starts_with("__"));
    while let Some(entry) = entries.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                // A link back to a folder above has no I/O error, and leads to nothing new.
                if let (Some(path), Some(cause), 1..) =
                    (error.path(), error.io_error(), error.depth())
                {
                    let form = Form::Barred(format!("it cannot be read ({cause})"));
                    packs.push(Pack { path: path.into(), form });
                }
                continue;
            }
        };
        let (path, is_folder) = (entry.path(), entry.file_type().is_dir());
        let form = if let Some(refusal) = python::refusal(path) {
            Form::Barred(refusal)
        } else if !is_folder && !is_pack(path) {
            continue;
        } else if !is_allowed(path) {
            Form::Barred(format!("it {STRAYS}"))
        } else if !is_folder {
            Form::Library
        } else if !is_source(path) {
            continue;
        } else if let Some(link) = stray_link(path, is_allowed) {
            Form::Barred(format!("its {} {STRAYS}", link.display()))
        } else {
            Form::Source
        };
        packs.push(Pack { path: path.into(), form });
        if is_folder {
            entries.skip_current_dir();
        }
    }
    packs
}

/// Follows links, and leaves out cargo's `target` and whatever else `is_skipped`.
fn walk(
    folder: &Path,
    is_skipped: fn(&str) -> bool,
) -> walkdir::FilterEntry<walkdir::IntoIter, impl FnMut(&DirEntry) -> bool> {
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    entries.filter_entry(move |entry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || name != "target" && !is_skipped(&name)
    })
}

/// A manifest that only gathers others into a cargo workspace is no pack, but one that is broken is.
fn is_source(folder: &Path) -> bool {
    manifest(folder).is_some_and(|text| text.contains("[package]") || !text.contains("[workspace]"))
}

fn manifest(folder: &Path) -> Option<String> {
    let path = Some(folder.join("Cargo.toml")).filter(|path| path.is_file())?;
    Some(fs::read_to_string(path).unwrap_or_default())
}

/// The first link in a source pack that is not allowed, from the pack's folder.
fn stray_link(pack: &Path, is_allowed: &dyn Fn(&Path) -> bool) -> Option<PathBuf> {
    // Emacs marks a file that is being edited with a link to nowhere, whose name starts so.
    let paths =
        walk(pack, |name| name == ".git" || name.starts_with(".#")).filter_map(
            |entry| match entry {
                Ok(entry) => Some(entry.into_path()),
                Err(error) => error.path().map(Path::to_owned),
            },
        );
    let mut links = paths.chain([pack.join("target")]).filter(|path| path.is_symlink());
    Some(links.find(|link| !is_allowed(link))?.strip_prefix(pack).ok()?.into())
}
