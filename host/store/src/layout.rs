//! What the files of a run folder are called.

/// Made before anything else, so it also marks a folder as ours while there is no manifest yet.
pub(crate) const LOCK: &str = "soundstage.lock";
pub(crate) const MANIFEST: &str = "manifest.json";
pub(crate) const RESULTS: &str = "results.jsonl";
pub(crate) const SPENDING: &str = "spending.jsonl";
pub(crate) const WORLDS: &str = "worlds";
pub(crate) const TRACES: &str = "traces";
pub(crate) const JOURNALS: &str = "journals";

const LONGEST_NAME: usize = 100;

pub(crate) fn world(digest: &str) -> String {
    format!("{WORLDS}/{}.json.gz", unique_name(digest))
}

pub(crate) fn trace(name: &str) -> String {
    format!("{TRACES}/{}.json.gz", unique_name(name))
}

pub(crate) fn journal(key: &str) -> String {
    format!("{JOURNALS}/{}.jsonl", unique_name(key))
}

/// As much of an untrusted text as is safe in a file name.
pub(crate) fn readable_name(text: &str) -> String {
    let safe = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
    if text.is_empty() { "_".into() } else { text.chars().take(LONGEST_NAME).map(safe).collect() }
}

/// A safe file name that no other text gets, even where the file system ignores case.
pub fn unique_name(text: &str) -> String {
    let name = readable_name(text);
    if name.to_ascii_lowercase() == text {
        return name;
    }
    // Unchanged names hold no dot, so none of them can equal this one.
    format!("{name}.{}", &blake3::hash(text.as_bytes()).to_hex()[..16])
}
