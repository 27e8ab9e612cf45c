//! Installs what needs no build: packs in Python and scenarios in YAML, with the files that they read.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use soundstage_api::Pack;
use soundstage_runs::store::Outputs;
use soundstage_scenarios::registry::{Grants, walk};
use soundstage_scenarios::{python, yaml};

use super::{Installed, examine, link, plugin_folder, report, scanner, without_grants};
use crate::Exit;
use crate::args::{Global, Install};
use crate::console::Console;

/// The file itself, or those in a folder that is no pack in Rust.
pub fn packs_at(path: &Path) -> Vec<PathBuf> {
    let is_text = |file: &PathBuf| python::defines_pack(file) || yaml::is_scenario(file);
    let is_own = |file: &PathBuf| !file.starts_with(path.join("plugins"));
    match path.join("Cargo.toml").exists() {
        true => Vec::new(),
        false => walk(path).map(|(file, _)| file).filter(is_text).filter(is_own).collect(),
    }
}

pub fn install(
    console: Console,
    global: &Global,
    built_in: &[Pack],
    args: &Install,
    files: &[PathBuf],
) -> Result<Exit> {
    let packs = files.iter().map(|file| examine(global, file)).collect::<Result<Vec<_>>>()?;
    let (source, folder) = (args.path.canonicalize()?, plugin_folder(global, args)?);
    ensure!(
        !folder.canonicalize().is_ok_and(|folder| source.starts_with(folder)),
        "{} is in the plugins folder already",
        args.path.display()
    );
    let parts = Vec::from_iter(packs.iter().flat_map(|pack| &pack.files));
    // A file that needs others gets a folder, so that they meet nobody else's.
    let is_whole = args.link || source.is_dir() || parts.len() == 1;
    let name = if is_whole { source.file_name() } else { source.file_stem() };
    let destination = folder.join(name.context("name a pack's own folder")?);
    let root = match is_whole {
        true => source.with_file_name(""),
        false => source
            .ancestors()
            .skip(1)
            .find(|it| parts.iter().all(|part| part.starts_with(it)))
            .unwrap_or(&source)
            .into(),
    };
    let base = if is_whole { &folder } else { &destination };
    let inner = |file: &Path| anyhow::Ok(file.canonicalize()?.strip_prefix(&root)?.to_owned());

    let old = scanner(&without_grants(global), &destination)?;
    let earlier = |file: &PathBuf| {
        let there = base.join(inner(file).ok()?);
        old.grants.of(&there, old.examine(&there).ok()?.digest())
    };
    let installed = files.iter().zip(&packs).map(|(file, pack)| Installed {
        source: &args.path,
        destination: destination.clone(),
        pack,
        earlier: earlier(file),
    });
    let installed = Vec::from_iter(installed);

    if args.link {
        let shown = destination.display();
        ensure!(
            destination.is_symlink() || !destination.exists(),
            "{shown} is there already; move it away"
        );
        ensure!(
            !std::path::absolute(&folder)?.starts_with(&source),
            "{shown} would be a link into itself; run the command from outside the pack's folder, or give --plugins there"
        );
        link(&source, &destination).with_context(|| format!("cannot link {shown}"))?;
    } else {
        let mut outputs = Outputs::default();
        for part in parts {
            let outside =
                || format!("it needs {}; install the folder that holds both", part.display());
            outputs.add(inner(part).with_context(outside)?.to_string_lossy(), fs::read(part)?);
        }
        // Writing through it would replace the author's own files.
        destination.is_symlink().then(|| fs::remove_file(&destination)).transpose()?;
        outputs.write(base)?;
        outputs.remove_others(base, destination.strip_prefix(base)?)?;
    }
    let granted = global.trust().given;
    for (file, it) in files.iter().zip(&installed).filter(|(_, it)| it.pack.is_library()) {
        let linked = args.link.then(|| (&**file, PathBuf::new()));
        let kept = Grants::keep(it.pack.digest(), linked, granted.clone());
        if !granted.is_empty() || it.earlier.is_some() || !soundstage_worker::can_confine() {
            kept?;
        }
    }
    report(console, global, built_in, args, &installed)
}
