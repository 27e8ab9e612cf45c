use std::path::Path;

use walkdir::WalkDir;

/// Stands for the names and the contents of all files in a folder.
pub fn folder_digest(folder: &Path) -> String {
    let mut hasher = blake3::Hasher::new();
    for file in WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
    {
        hasher.update(
            file.path().strip_prefix(folder).unwrap_or(file.path()).as_os_str().as_encoded_bytes(),
        );
        let _ = std::fs::File::open(file.path())
            .and_then(|contents| hasher.update_reader(contents).map(drop));
    }
    hasher.finalize().to_hex()[..32].to_owned()
}
