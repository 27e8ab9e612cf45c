//! Embeds the files that `soundstage new` writes, so that an installed binary needs no checkout.

use std::path::{Path, PathBuf};
use std::{env, fs};

use walkdir::WalkDir;

fn main() {
    let root = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap()).join("../..");
    let folders = [
        ("SCENARIO", "sdk-template"),
        ("AGENT", "host/cli/templates/agent"),
        ("ENV", "host/cli/templates/env"),
        ("EXPERIMENT", "host/cli/templates/experiment"),
        ("PYTHON_SCENARIO", "host/cli/templates/python/scenario"),
        ("PYTHON_AGENT", "host/cli/templates/python/agent"),
        ("PYTHON_ENV", "host/cli/templates/python/env"),
        ("PYTHON_EXPERIMENT", "host/cli/templates/python/experiment"),
        ("YAML", "host/cli/templates/yaml"),
        ("API", "plugin-api"),
    ];
    let mut code = folders.map(|(name, path)| folder(name, &root.join(path))).concat();
    for (name, file) in [("LOCK", "Cargo.lock"), ("RUSTFMT", "rustfmt.toml")] {
        code += &format!("const {name}: &str = include_str!({:?});\n", root.join(file));
    }
    fs::write(PathBuf::from(env::var_os("OUT_DIR").unwrap()).join("scaffold.rs"), code).unwrap();
}

fn folder(name: &str, folder: &Path) -> String {
    println!("cargo::rerun-if-changed={}", folder.display());
    let entries = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| !["target", "runs"].iter().any(|its| entry.file_name() == *its));
    let files: String = (entries.map(|entry| entry.unwrap().into_path()))
        .filter(|path| {
            path.extension().is_some_and(|extension| {
                ["rs", "toml", "md", "yaml", "csv", "py"].iter().any(|its| extension == *its)
            })
        })
        .map(|path| {
            format!("({:?}, include_str!({path:?})),\n", path.strip_prefix(folder).unwrap())
        })
        .collect();
    format!("const {name}: &[(&str, &str)] = &[\n{files}];\n")
}
