//! What the folders of checkpoints and of the replay's tables have in common.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write in {} (mend the cause, then continue with --resume)", path.display())
}

/// The files in a folder whose names are a number between these two parts, in its order.
pub fn numbered(folder: &Path, prefix: &str, suffix: &str) -> Result<Vec<(u64, PathBuf)>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.with_context(|| format!("cannot read {}", folder.display()))?,
    };
    let number = |name: &str| name.strip_prefix(prefix)?.strip_suffix(suffix)?.parse().ok();
    let mut files = Vec::new();
    for entry in entries {
        let entry = entry?;
        files.extend(entry.file_name().to_str().and_then(number).map(|n| (n, entry.path())));
    }
    files.sort();
    Ok(files)
}
