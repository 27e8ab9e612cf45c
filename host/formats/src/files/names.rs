//! File names made from anybody's text.

const LONGEST_NAME: usize = 100;

/// As much of an untrusted text as is safe in a file name.
pub fn readable_name(text: &str) -> String {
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

/// Whether a file's name, or any part of a relative path, begins with a dot.
pub fn is_hidden(path: impl AsRef<std::path::Path>) -> bool {
    path.as_ref().iter().any(|part| part.as_encoded_bytes().starts_with(b"."))
}
