//! `hf://` addresses, and the hub's routes for them.

use std::iter;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub fn is_address(name: &str) -> bool {
    name.starts_with("hf://")
}

/// `hf://datasets/OWNER/NAME[@REVISION][/PART...]`
pub struct Address {
    /// `OWNER/NAME`
    pub repository: String,
    revision: String,
    pub parts: Vec<String>,
}

impl Address {
    pub fn parse(text: &str) -> Option<Address> {
        let path = text.strip_prefix("hf://datasets/")?.trim_end_matches('/');
        let parts: Vec<&str> = path.split('/').collect();
        let [owner, name, rest @ ..] = parts.as_slice() else { return None };
        let (name, revision) = name.split_once('@').unwrap_or((name, "main"));
        let mut names = parts.iter().copied().chain([name, revision]);
        if names.any(|name| matches!(name, "" | "." | "..")) {
            return None;
        }
        Some(Address {
            repository: format!("{owner}/{name}"),
            // A revision with slashes is written `refs%2Fpr%2F1`.
            revision: percent_decode_str(revision).decode_utf8().ok()?.into_owned(),
            parts: rest.iter().map(|part| part.to_string()).collect(),
        })
    }

    pub fn revision_route(&self) -> String {
        format!("/api{}", self.route("revision", None, iter::empty()))
    }

    /// Without a commit, this and the next name the revision as it was written.
    pub fn tree_route(&self, commit: Option<&str>, folder: &[String]) -> String {
        let tree = self.route("tree", commit, folder.iter().map(String::as_str));
        format!("/api{tree}?recursive=true")
    }

    pub fn file_route(&self, commit: Option<&str>, path: &str) -> String {
        self.route("resolve", commit, path.split('/'))
    }

    fn route<'a>(
        &'a self,
        verb: &'a str,
        commit: Option<&'a str>,
        path: impl Iterator<Item = &'a str>,
    ) -> String {
        let revision = commit.unwrap_or(&self.revision);
        let parts = self.repository.split('/').chain([verb, revision]).chain(path);
        parts.fold("/datasets".into(), |route, part| {
            format!("{route}/{}", utf8_percent_encode(part, RESERVED))
        })
    }
}
