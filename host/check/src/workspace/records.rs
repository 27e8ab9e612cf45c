//! The record of each registered module, under `.agentsociety`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::{Value, json};
use soundstage_formats::files::{self, unique_name};

use crate::workspace::Kind;
use crate::workspace::root::Root;
use crate::workspace::wire::{Listed, SCHEMA_VERSION};

/// Makes the records of a kind those of these modules, and returns their paths in the same order.
pub fn refresh(root: &Root, kind: Kind, modules: &[Listed]) -> Result<Vec<PathBuf>> {
    let mut written = Vec::new();
    for module in modules {
        let path =
            |name: &str| root.generated(format!("{}/{}.json", folder(kind), unique_name(name)));
        let plain = path(&module.class_name.to_lowercase())?;
        // Two names may differ only in case.
        let path = if written.contains(&plain) { path(&module.class_name)? } else { plain };
        write_json(&path, module)?;
        written.push(path);
    }
    remove_all_but(root, kind, &written)?;
    Ok(written)
}

/// Removes records, and returns how many. A record is a plain JSON file marked `is_custom`.
pub fn remove_all_but(root: &Root, kind: Kind, kept: &[PathBuf]) -> Result<usize> {
    let entries = fs::read_dir(root.generated(folder(kind))?).into_iter().flatten().flatten();
    let files = entries.filter(|entry| entry.file_type().is_ok_and(|its| its.is_file()));
    let is_record = |path: &PathBuf| {
        path.extension().is_some_and(|ending| ending == "json")
            && read_json(path).is_ok_and(|record| record["is_custom"] == true)
    };
    let stale: Vec<_> = files
        .map(|file| file.path())
        .filter(|path| !kept.contains(path) && is_record(path))
        .collect();
    for path in &stale {
        fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
    }
    Ok(stale.len())
}

fn folder(kind: Kind) -> &'static str {
    match kind {
        Kind::Agent => "agent_classes",
        Kind::EnvModule => "env_modules",
    }
}

/// Writes an object, with the version of its format.
pub fn write_json(path: &Path, object: &impl Serialize) -> Result<()> {
    let mut record = serde_json::to_value(object)?;
    record["schema_version"] = json!(SCHEMA_VERSION);
    files::write_json(path, &record)
}

pub fn read_json(path: &Path) -> Result<Value> {
    const MAX_BYTES: u64 = 32 << 20;
    let text = soundstage_formats::text::read_text(path, MAX_BYTES)?;
    text.parse().with_context(|| format!("cannot read {}", path.display()))
}
