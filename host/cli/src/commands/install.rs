//! `install`

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use soundstage_api::Pack;
use soundstage_api::testing::build_library;
use soundstage_formats::files::write_atomically;
use soundstage_runs::store::Outputs;
use soundstage_scenarios::registry::{
    Contents, Scanner, is_library, is_scenario_file, user_folder,
};

use crate::args::{Global, Install};
use crate::console::Console;
use crate::session::{self, Session};
use crate::{Exit, workers};

pub fn install(
    console: Console,
    global: &Global,
    built_in: &[Pack],
    args: &Install,
) -> Result<Exit> {
    ensure!(args.path.exists(), "{}: there is no such file or folder", args.path.display());
    session::ensure_workspace(global)?;
    let source = if args.path.is_dir() {
        build_library(&args.path, &["--profile", &args.compiling.profile])?
    } else {
        args.path.clone()
    };
    let shown = source.display().to_string();
    ensure!(
        is_library(&source) || is_scenario_file(&source),
        "{shown}: expected a pack's folder, a library (.so, .dylib, .dll) or a scenario file (.json, .json.gz)"
    );
    let scanner = workers::launcher(global)?.scanner(true)?;
    let (_, contents) =
        scanner.examine(&source).with_context(|| format!("{shown} was not installed"))?;

    let folder = match args.user {
        true => user_folder().context("you have no data folder; name one with --plugins")?,
        false => global.plugin_folders().swap_remove(0),
    };
    let destination = folder.join(source.file_name().unwrap_or_default());
    let is_replaceable = is_build_of(&scanner, &destination, &contents);
    let is_other = !is_replaceable
        && fs::read(&destination).is_ok_and(|old| fs::read(&source).ok() != Some(old));
    // Nothing is lost with a link to a scenario file, and the copy of one is known by its digest.
    let may_be_ours = contents.pack.is_none() && (destination.is_symlink() || !args.link);
    ensure!(
        !is_other || may_be_ours,
        "{} is there already, and holds something else; move it away, or rename {shown}",
        destination.display()
    );
    match args.link {
        true => link(&source, &destination).with_context(|| {
            let note = if cfg!(windows) { " (on Windows, links need Developer Mode)" } else { "" };
            format!("cannot link {}{note}", destination.display())
        })?,
        false if contents.pack.is_some() || destination.is_symlink() => {
            write_atomically(&destination, &fs::read(&source)?)?
        }
        false => {
            let mut outputs = Outputs::default();
            outputs
                .add(source.file_name().unwrap_or_default().to_string_lossy(), fs::read(&source)?);
            outputs.write(&folder)?
        }
    }

    let mut global = global.clone();
    global.plugins.retain(|folder| folder.exists());
    // This warns of any id that the pack takes from another, or loses to one.
    let Session { mut console, .. } = Session::open(&global, console, built_in, false)?;

    let (name, version) = contents.pack.map(|pack| (pack.name, pack.version)).unzip();
    if console.json {
        let ids: Vec<_> = contents.components.iter().map(|component| &component.id).collect();
        console.value(&json!({"path": destination.display().to_string(), "name": name, "version": version, "components": ids}))?;
        return Ok(Exit::Done);
    }
    console.line(match args.link {
        true => format!(
            "Linked {} to {shown}; whatever is built there next is used at once.",
            destination.display()
        ),
        false => format!("Installed {}", destination.display()),
    })?;
    let rows = contents
        .components
        .into_iter()
        .map(|component| [component.group, component.id, component.summary]);
    console.table("  ", &rows.collect::<Vec<_>>())?;
    Ok(Exit::Done)
}

/// Whether a library is there that is another build of the same pack.
fn is_build_of(scanner: &Scanner, destination: &Path, new: &Contents) -> bool {
    let name = |contents: &Contents| contents.pack.as_ref().map(|pack| pack.name.clone());
    let old = || scanner.examine(destination).ok();
    new.pack.is_some() && old().is_some_and(|(_, old)| name(&old) == name(new))
}

/// Made under another name and then renamed, so that the pack is never missing.
fn link(source: &Path, destination: &Path) -> Result<()> {
    #[cfg(unix)]
    use std::os::unix::fs::symlink;
    #[cfg(windows)]
    use std::os::windows::fs::symlink_file as symlink;

    let (source, folder) =
        (source.canonicalize()?, std::path::absolute(destination)?.with_file_name(""));
    fs::create_dir_all(&folder)?;
    let is_itself =
        !destination.is_symlink() && destination.canonicalize().is_ok_and(|real| real == source);
    ensure!(!is_itself, "the library is in the plugins folder already");
    tempfile::Builder::new()
        .make_in(folder, |path| symlink(&source, path))?
        .persist(destination)?;
    Ok(())
}
