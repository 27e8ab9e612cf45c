//! Embeds `web/`, so that an installed binary needs no checkout.

use std::path::PathBuf;
use std::{env, fs};

use walkdir::WalkDir;

fn main() {
    let web = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap()).join("web");
    println!("cargo::rerun-if-changed={}", web.display());
    let files = WalkDir::new(&web).sort_by_file_name().into_iter();
    let rows: String = (files.map(|entry| entry.unwrap().into_path()))
        .filter(|path| {
            path.extension().is_some_and(|it| {
                ["css", "html", "js", "svg"].map(Into::into).contains(&it.to_owned())
            })
        })
        .map(|path| {
            let name = path.strip_prefix(&web).unwrap().to_string_lossy().replace('\\', "/");
            format!("({name:?}, include_str!({path:?})),\n")
        })
        .collect();
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    fs::write(out.join("assets.rs"), format!("&[\n{rows}]")).unwrap();
}
