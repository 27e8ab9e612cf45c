//! Scenarios as data: a suite that reads a YAML file, and the tables and texts beside it.

mod binder;
mod build;
mod check;
mod document;
mod files;
mod life;
mod read;
mod template;

use std::path::{Path, PathBuf};

pub use document::editor_schema;
pub(crate) use read::{list, read};
use soundstage_api::Pack;
use soundstage_formats::config::MAX_BYTES;
use soundstage_formats::text::read_text;

/// The id of the suite.
pub const SUITE: &str = "yaml";
pub(crate) const PACK: Pack =
    Pack::new("yaml", env!("CARGO_PKG_VERSION"), |registry| registry.suite(build::Yaml));

const ENDINGS: [&str; 2] = [".yaml", ".yml"];

pub fn is_yaml(path: &Path) -> bool {
    let name = path.as_os_str().to_string_lossy().to_lowercase();
    ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// The real paths of the files that it reads.
pub fn files_of(path: &Path) -> anyhow::Result<Vec<PathBuf>> {
    Ok(list(path)?.2)
}

/// Tells it from an experiment's or a society's file by its keys, even if it cannot be parsed.
pub fn is_scenario(path: &Path) -> bool {
    let text = (is_yaml(path) && path.is_file()).then(|| read_text(path, MAX_BYTES).ok()).flatten();
    text.is_some_and(|text| has_own_keys(&text))
}

fn has_own_keys(text: &str) -> bool {
    let keys =
        text.lines().filter_map(|line| Some(line.split_once(':')?.0.trim_end().trim_matches('"')));
    let own = ["apps", "task", "user", "oracle", "success", "scenarios"];
    keys.clone().any(|key| own.contains(&key)) && !keys.clone().any(|key| key == "factory_id")
}
