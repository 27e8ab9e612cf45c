//! Where packs are looked for.

use std::env;
use std::path::{Path, PathBuf};

/// The plugins folder in the user's data folder.
pub fn user_folder() -> Option<PathBuf> {
    Some(dirs::data_dir()?.join("soundstage").join("plugins"))
}

/// The folders to scan, first to last: those `given`, else those in `SOUNDSTAGE_PLUGINS`, else
/// `./plugins` and the user's; and then the workspace's `custom`.
pub fn plugin_folders_in(workspace: &Path, given: &[PathBuf]) -> Vec<PathBuf> {
    let mut folders = given.to_vec();
    if folders.is_empty() {
        folders = listed();
    }
    if folders.is_empty() {
        folders.extend([PathBuf::from("plugins")].into_iter().chain(user_folder()));
    }
    folders.push(workspace.join("custom"));
    folders
}

/// Those of the folders that lie in the current one, and that nobody has named.
pub fn unnamed_folders(
    workspace: &Path,
    is_workspace_named: bool,
    given: &[PathBuf],
) -> Vec<PathBuf> {
    let plugins = (given.is_empty() && listed().is_empty()).then(|| "plugins".into());
    let custom = Some(workspace.join("custom")).filter(|_| !is_workspace_named);
    plugins.into_iter().chain(custom).collect()
}

fn listed() -> Vec<PathBuf> {
    let listed = env::var_os("SOUNDSTAGE_PLUGINS").unwrap_or_default();
    env::split_paths(&listed).filter(|folder| !folder.as_os_str().is_empty()).collect()
}
