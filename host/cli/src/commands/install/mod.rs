//! `install`

mod text;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use soundstage_api::Pack;
use soundstage_api::testing::{DATA, build_library, copy_data};
use soundstage_formats::files::write_atomically;
use soundstage_runs::store::Outputs;
use soundstage_scenarios::registry::{
    Grants, PackSource, Rights, Scanner, Trust, flags, is_library, is_scenario_file, lacking,
    user_folder,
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
    if let texts @ [_, ..] = &text::packs_at(&args.path)[..] {
        return text::install(console, global, built_in, args, texts);
    }
    let source = if args.path.is_dir() {
        build_library(&args.path, &["--profile", &args.compiling.profile])?
    } else {
        args.path.clone()
    };
    let shown = source.display().to_string();
    ensure!(
        is_library(&source) || is_scenario_file(&source),
        "{shown}: expected a pack's folder, a library (.so, .dylib, .dll), a .py file that defines `register_scenarios`, or a scenario (.yaml, .json, .json.gz)"
    );
    let (pack, folder) = (examine(global, &source)?, plugin_folder(global, args)?);
    let (contents, destination) =
        (&pack.contents, folder.join(source.file_name().unwrap_or_default()));
    let scanner = scanner(&without_grants(global), &destination)?;
    let is_same = fs::read(&destination).ok().map(|old| fs::read(&source).ok() == Some(old));
    let old = scanner.examine(&destination).ok();
    let is_rebuilt = old
        .as_ref()
        .is_some_and(|old| old.is_library() && pack.is_library() && old.name() == pack.name());
    let is_replaceable = is_same == Some(true) || is_rebuilt;
    let is_other = !is_replaceable && is_same.is_some();
    // Nothing is lost with a link to a scenario file, and the copy of one is known by its digest.
    let may_be_ours = contents.pack.is_none() && (destination.is_symlink() || !args.link);
    ensure!(
        !is_other || may_be_ours,
        "{} is there already, and holds something else; move it away, or rename {shown}",
        destination.display()
    );
    // A record says that the old pack, and so its data, stands as it was installed.
    let earlier = old.as_ref().and_then(|old| scanner.grants.of(&destination, old.digest()));
    let data = match args.path.is_dir() {
        true => args.path.canonicalize()?.join(DATA),
        false => scanner.grants.data_of(&source).map_or(source.with_extension(DATA), PathBuf::from),
    };
    let data = data.canonicalize().or_else(|_| std::path::absolute(&data))?;
    let data_there = destination.with_extension(DATA);
    let is_folder_there = data_there.symlink_metadata().is_ok_and(|about| !about.is_symlink());
    let is_in_place = is_folder_there && data.starts_with(data_there.canonicalize()?);
    let is_as_installed = earlier.is_some() && !destination.is_symlink()
        || old.as_ref().is_some_and(|old| old.digest() == pack.digest());
    ensure!(
        !pack.is_library() || !is_folder_there || is_in_place || is_as_installed,
        "{} is there already, and is not as `install` left it; move it away",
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

    let granted = global.trust().given;
    if pack.is_library() && !is_in_place {
        copy_data(if args.link { "".as_ref() } else { &data }, &destination)?;
        (args.link && data.is_dir()).then(|| link(&data, &data_there)).transpose()?;
    }
    // Without a record, a pack that can be confined runs all the same.
    let is_needed = !granted.is_empty() || earlier.is_some() || data.is_dir() || !can_confine();
    if pack.is_library() {
        let kept =
            Grants::keep(pack.digest(), args.link.then_some((&*source, data)), granted.clone());
        if is_needed {
            kept?;
        }
    }

    let installed = Installed { source: &source, destination, pack: &pack, earlier };
    report(console, global, built_in, args, &[installed])
}

struct Installed<'a> {
    source: &'a Path,
    destination: PathBuf,
    pack: &'a PackSource,
    /// The grant of what it has replaced.
    earlier: Option<&'a Rights>,
}

/// The flags grant nothing to any other pack, such as the one that is replaced.
fn without_grants(global: &Global) -> Global {
    Global { allowed: Default::default(), ..global.clone() }
}

fn scanner(global: &Global, named: &Path) -> Result<Scanner> {
    workers::launcher(&Global { named: vec![named.into()], ..global.clone() })?.scanner(true)
}

/// It is tried with just the rights that it will have.
fn examine(global: &Global, source: &Path) -> Result<PackSource> {
    let pack = Scanner { grants: Grants::read()?.without_rights(), ..scanner(global, source)? }
        .examine(source);
    pack.with_context(|| format!("{} was not installed", source.display()))
}

fn plugin_folder(global: &Global, args: &Install) -> Result<PathBuf> {
    match args.user {
        true => user_folder().context("you have no data folder; name one with --plugins"),
        false => Ok(global.plugin_folders().swap_remove(0)),
    }
}

fn report(
    console: Console,
    global: &Global,
    built_in: &[Pack],
    args: &Install,
    all: &[Installed],
) -> Result<Exit> {
    let (mut others, Trust { given: granted, is_unconfined, .. }) =
        (without_grants(global), global.trust());
    others.plugins.retain(|folder| folder.exists());
    // This warns of any id that the pack takes from another, or loses to one.
    let Session { mut console, .. } = Session::open(&others, console, built_in, false)?;

    let dropped = Rights::from_iter(
        all.iter().flat_map(|it| it.earlier).flat_map(|it| lacking(it, &granted)),
    );
    if !dropped.is_empty() {
        console.warn(&format!("it no longer has {}, as this replaces its grant", flags(&dropped)));
    }
    if is_unconfined {
        console.warn("--unconfined is not kept; give it to each command that needs it");
    }

    let (contents, Installed { source, destination, .. }) =
        (all.iter().map(|it| &it.pack.contents), &all[0]);
    let components = contents.clone().flat_map(|it| it.components.clone());
    let needs = Rights::from_iter(contents.clone().flat_map(|it| it.needs.clone()));
    if console.json {
        let (name, version) =
            contents.flat_map(|it| &it.pack).next().map(|it| (&it.name, &it.version)).unzip();
        let ids = Vec::from_iter(components.map(|component| component.id.clone()));
        console.value(&json!({"path": destination.display().to_string(), "name": name, "version": version, "components": ids, "needs": needs, "granted": granted}))?;
        return Ok(Exit::Done);
    }
    let (source, destination) = (source.display(), destination.display());
    console.line(match args.link {
        true => format!("Linked {destination} to {source}; whatever is built or saved there next is used at once."),
        false => format!("Installed {destination}"),
    })?;
    console.table(
        "  ",
        &Vec::from_iter(components.map(|it| [&it.group, &it.id, &it.summary].map(String::clone))),
    )?;
    rights_line(&needs, &granted)
        .iter()
        .try_for_each(|line| console.line(format!("Rights: {line}")))?;
    if !lacking(&needs, &granted).is_empty() {
        let all = flags(&(&granted | &lacking(&needs, &granted)));
        console.line(format!("If you trust it, install it again with {all}"))?;
    }
    Ok(Exit::Done)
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
