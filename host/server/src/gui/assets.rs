//! The page's files.

use std::borrow::Cow;
use std::fs;
use std::path::Path;

/// Each by its path under `web/`.
const EMBEDDED: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/assets.rs"));

pub fn names() -> impl Iterator<Item = &'static str> {
    EMBEDDED.iter().map(|(name, _)| *name)
}

/// A debug build prefers the file in its checkout, so that an edit needs no compile.
pub fn text(name: &str) -> Option<Cow<'static, str>> {
    let is_plain =
        |part: &str| !part.is_empty() && !part.starts_with('.') && !part.contains(['\\', ':']);
    if cfg!(debug_assertions)
        && name.split('/').all(is_plain)
        && let Ok(text) =
            fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("web").join(name))
    {
        return Some(text.into());
    }
    EMBEDDED.iter().find(|(known, _)| *known == name).map(|(_, text)| (*text).into())
}

pub fn media_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("html") => "text/html; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    }
}
