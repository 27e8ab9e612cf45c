//! How to know a run folder, for those who must keep out of one as well as those who read it.

use std::fs;
use std::path::Path;

use serde_json::Value;

/// Made before anything else, so it also marks a folder as ours while there is no manifest yet.
pub const LOCK: &str = "soundstage.lock";
pub const MANIFEST: &str = "manifest.json";
pub const RESULTS: &str = "results.jsonl";

/// Other programs write a `manifest.json` too, and a copied run may lack the lock file.
pub fn is_run_folder(folder: &Path) -> bool {
    let has = |name| folder.join(name).is_file();
    let is_ours = |bytes: Vec<u8>| {
        let manifest: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        ["format", "kind", "host"].iter().all(|field| manifest.get(field).is_some())
    };
    has(MANIFEST)
        && (has(LOCK) || has(RESULTS) || fs::read(folder.join(MANIFEST)).is_ok_and(is_ours))
}
