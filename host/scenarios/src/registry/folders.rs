//! Where packs are looked for.

use std::env;
use std::path::{Path, PathBuf};

/// The plugins folder in the user's data folder.
pub fn user_folder() -> Option<PathBuf> {
    Some(dirs::data_dir()?.join("soundstage").join("plugins"))
}

/// The folders to scan, first to last: those `given`, else those in `SOUNDSTAGE_PLUGINS`, else
/// `./plugins` and the user's; and then the workspace's `custom`.
pub fn plugin_folders(given: &[PathBuf]) -> Vec<PathBuf> {
    plugin_folders_in(&env::var_os("WORKSPACE_PATH").map(PathBuf::from).unwrap_or_default(), given)
}

/// [`plugin_folders`] with this workspace in place of `WORKSPACE_PATH`.
pub fn plugin_folders_in(workspace: &Path, given: &[PathBuf]) -> Vec<PathBuf> {
    let mut folders = given.to_vec();
    if folders.is_empty() {
        let listed = env::var_os("SOUNDSTAGE_PLUGINS").unwrap_or_default();
        folders.extend(env::split_paths(&listed).filter(|folder| !folder.as_os_str().is_empty()));
    }
    if folders.is_empty() {
        folders.extend([PathBuf::from("plugins")].into_iter().chain(user_folder()));
    }
    folders.push(workspace.join("custom"));
    folders
}
