//! Names that stand for several of the registry's scenarios: a pack's, and patterns such as `support_*`.

use std::path::Path;

use anyhow::{Result, ensure};
use soundstage_api::wire::group;

use crate::datasets::is_address;
use crate::registry::{Entry, Registry};

/// Every scenario that a pack or a plugin folder has.
pub const EVERY_SCENARIO: &str = "*";

pub fn is_pattern(name: &str) -> bool {
    name.contains(['*', '?'])
}

/// `*` is any text, and `?` any one character.
pub fn matches(pattern: &str, id: &str) -> bool {
    let id = Vec::from_iter(id.chars());
    // For each length, whether the pattern so far matches that much of the id.
    let mut reached = Vec::from_iter((0..=id.len()).map(|length| length == 0));
    for wanted in pattern.chars() {
        if wanted == '*' {
            (1..=id.len()).for_each(|length| reached[length] |= reached[length - 1]);
            continue;
        }
        for length in (1..=id.len()).rev() {
            reached[length] = reached[length - 1] && [id[length - 1], '?'].contains(&wanted);
        }
        reached[0] = false;
    }
    reached[id.len()]
}

/// `None` if the name is no pack's and no pattern. A scenario's id and a path come first.
pub fn scenarios<'a>(registry: &'a Registry, name: &str) -> Result<Option<Vec<&'a Entry>>> {
    let is_id = registry.get(name).is_some_and(|entry| entry.info.group == group::SCENARIO);
    let path = Path::new(name.split('#').next().unwrap_or(name));
    if is_id || is_address(name) || path.exists() || path.components().count() > 1 {
        return Ok(None);
    }
    let playable = (registry.entries())
        .filter(|entry| entry.info.group == group::SCENARIO && !entry.info.is_procedure());
    if is_pattern(name) {
        let found = Vec::from_iter(playable.filter(|entry| matches(name, &entry.info.id)));
        ensure!(
            !found.is_empty() || name == EVERY_SCENARIO,
            "no scenario's id matches `{name}`; `soundstage list` shows those there are"
        );
        return Ok(Some(found));
    }
    let is_its =
        |entry: &&Entry| entry.source.contents.pack.is_some() && entry.source.name() == name;
    if !registry.entries().any(|entry| is_its(&entry)) {
        return Ok(None);
    }
    let found = Vec::from_iter(playable.filter(is_its));
    ensure!(
        !found.is_empty(),
        "the pack `{name}` has no scenario to play; `soundstage list all` shows what it has"
    );
    Ok(Some(found))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_pattern_matches_the_whole_id() {
        for (pattern, id, expected) in [
            ("support_*", "support_refund", true),
            ("support_*", "my_support_refund", false),
            ("*_re*d", "support_refund", true),
            ("*_re*d", "support_refusal", false),
            ("d?sk#*", "désk#1", true),
            ("?", "", false),
            ("**", "", true),
        ] {
            assert_eq!(super::matches(pattern, id), expected, "{pattern} {id}");
        }
    }
}
