//! `install`

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use soundstage_api::testing::{DATA, build_library, copy_data};
use soundstage_api::{Pack, Right};
use soundstage_formats::files::write_atomically;
use soundstage_runs::store::Outputs;
use soundstage_scenarios::registry::{
    Contents, Grants, Scanner, is_library, is_scenario_file, lacking, user_folder,
};
use soundstage_worker::can_confine;

use super::list::rights_line;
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
    // The flags grant nothing to any other library, such as the one that this replaces.
    let (trust, mut others) =
        (global.trust(), Global { allowed: Default::default(), ..global.clone() });
    let scanner = |global: &Global, named: &Path| {
        workers::launcher(&Global { named: vec![named.into()], ..global.clone() })?.scanner(true)
    };
    // It is tried with just the rights that it will have.
    let pack = Scanner { grants: Grants::default(), ..scanner(global, &source)? }.examine(&source);
    let pack = pack.with_context(|| format!("{shown} was not installed"))?;
    let contents = &pack.contents;

    let folder = match args.user {
        true => user_folder().context("you have no data folder; name one with --plugins")?,
        false => global.plugin_folders().swap_remove(0),
    };
    let destination = folder.join(source.file_name().unwrap_or_default());
    let scanner = scanner(&others, &destination)?;
    let is_same = fs::read(&destination).ok().map(|old| fs::read(&source).ok() == Some(old));
    let is_replaceable = is_same == Some(true) || is_build_of(&scanner, &destination, contents);
    let is_other = !is_replaceable && is_same.is_some();
    // Nothing is lost with a link to a scenario file, and the copy of one is known by its digest.
    let may_be_ours = contents.pack.is_none() && (destination.is_symlink() || !args.link);
    ensure!(
        !is_other || may_be_ours,
        "{} is there already, and holds something else; move it away, or rename {shown}",
        destination.display()
    );
    let data_there = destination.with_extension(DATA);
    ensure!(
        is_replaceable || !pack.is_library() || !data_there.exists(),
        "{} is there already, without its pack; move it away",
        data_there.display()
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

    let mut granted = trust.given;
    if pack.is_library() {
        let data =
            if args.path.is_dir() { args.path.join(DATA) } else { source.with_extension(DATA) };
        if args.link && data.is_dir() {
            copy_data("".as_ref(), &destination)?;
            link(&data, &data_there)?;
            granted.insert(Right::Read(data.canonicalize()?.to_string_lossy().into()));
        } else {
            copy_data(&data.canonicalize().unwrap_or(data), &destination)?;
        }
        // Where packs are confined, it takes no record to run one with the usual rights.
        let linked = args.link.then_some(&*source);
        if !granted.is_empty() || !can_confine() || scanner.grants.has(&source, pack.digest()) {
            Grants::keep(pack.digest(), linked, granted.clone())?;
        }
    }

    others.plugins.retain(|folder| folder.exists());
    // This warns of any id that the pack takes from another, or loses to one.
    let Session { mut console, .. } = Session::open(&others, console, built_in, false)?;

    let (name, version) = contents.pack.as_ref().map(|pack| (&pack.name, &pack.version)).unzip();
    if console.json {
        let ids: Vec<_> = contents.components.iter().map(|component| &component.id).collect();
        console.value(&json!({"path": destination.display().to_string(), "name": name, "version": version, "components": ids, "needs": contents.needs, "granted": granted}))?;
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
        .iter()
        .cloned()
        .map(|component| [component.group, component.id, component.summary]);
    console.table("  ", &rows.collect::<Vec<_>>())?;
    rights_line(&contents.needs, &granted)
        .iter()
        .try_for_each(|line| console.line(format!("Rights: {line}")))?;
    if !lacking(&contents.needs, &granted).is_empty() {
        console.line("If you trust it with what it needs, install it again with those flags.")?;
    }
    Ok(Exit::Done)
}

/// Whether a library is there that is another build of the same pack.
fn is_build_of(scanner: &Scanner, destination: &Path, new: &Contents) -> bool {
    let name = |contents: &Contents| contents.pack.as_ref().map(|pack| pack.name.clone());
    let old = || scanner.examine(destination).ok();
    new.pack.is_some() && old().is_some_and(|old| name(&old.contents) == name(new))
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
