//! A worker's temporary folder.

use std::fs::{self, File};
use std::path::Path;
use std::sync::Once;
use std::time::Duration;
use std::{env, io};

use tempfile::TempDir;

const PREFIX: &str = "soundstage-worker-";
/// A newer one may not be locked yet.
const SETTLED: Duration = Duration::from_secs(60);

/// It is removed when this is dropped, or else, after a kill, by a later command.
pub(crate) struct PrivateFolder {
    folder: TempDir,
    _lock: Option<File>,
}

impl PrivateFolder {
    pub fn new() -> io::Result<Self> {
        static SWEEP: Once = Once::new();
        SWEEP.call_once(remove_abandoned);
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(PREFIX).tempdir()?;
        Ok(Self { _lock: lock(folder.path()), folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

fn lock(folder: &Path) -> Option<File> {
    File::open(folder).ok().filter(|folder| folder.try_lock().is_ok())
}

fn remove_abandoned() {
    let entries = fs::read_dir(env::temp_dir()).into_iter().flatten().flatten();
    for entry in
        entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes()))
    {
        let age =
            || entry.metadata().ok().filter(fs::Metadata::is_dir)?.modified().ok()?.elapsed().ok();
        if age().is_some_and(|age| age > SETTLED) && lock(&entry.path()).is_some() {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
