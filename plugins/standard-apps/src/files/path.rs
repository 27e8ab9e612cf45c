//! Paths, resolved in the text alone.

use std::fmt;

use soundstage_api::prelude::*;

/// Bounds every recursion over a tree, and keeps its JSON, at two levels a folder, within the 128
/// that serde_json reads.
pub const MAX_DEPTH: usize = 40;
const MAX_NAME_BYTES: usize = 255;

/// The names that lead from the root to a file or folder. None is `.` or `..`.
#[derive(Clone, Default, PartialEq)]
pub struct Path<'a>(Vec<&'a str>);

impl<'a> Path<'a> {
    /// Relative and rooted paths both start at the root.
    pub fn parse(text: &'a str) -> Result<Self> {
        let (mut names, rest) = match text.strip_prefix('~') {
            Some(rest) => (vec!["home", "userhome"], rest),
            None => (Vec::new(), text),
        };
        for name in rest.split('/') {
            match name {
                "" | "." => {}
                ".." => ensure!(names.pop().is_some(), "{text:?} leads outside the user's files"),
                _ => names.push(name),
            }
        }
        Ok(Self(names))
    }

    pub fn names(&self) -> &[&'a str] {
        &self.0
    }

    /// The folder above, and the name in it; `None` for the root.
    pub fn split(&self) -> Option<(Self, &'a str)> {
        self.0.split_last().map(|(name, above)| (Self(above.to_vec()), *name))
    }

    pub fn join(&self, name: &'a str) -> Self {
        Self(self.0.iter().copied().chain([name]).collect())
    }

    /// Whether something may be given this path.
    pub fn ensure_allowed(&self) -> Result<()> {
        ensure_depth(self.0.len())?;
        for name in &self.0 {
            let is_plain = !["", ".", ".."].contains(name) && !name.contains(['/', '\0']);
            ensure!(is_plain, "{name:?} cannot be the name of a file or folder");
            ensure!(name.len() <= MAX_NAME_BYTES, "a name is limited to {MAX_NAME_BYTES} bytes");
        }
        Ok(())
    }
}

pub fn ensure_depth(depth: usize) -> Result<()> {
    ensure!(depth <= MAX_DEPTH, "a path is limited to {MAX_DEPTH} levels");
    Ok(())
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "/{}", self.0.join("/"))
    }
}
