//! What the first release promised: its packs load, its files open and its flags are known.
//!
//! Each promise is a function of the host, so that it is held against a later release too.

mod flags;
mod later;
mod pack;
mod stored;

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use walkdir::WalkDir;

use crate::support::{BINARY, Output, ROOT, Sandbox};

fn frozen(path: &str) -> PathBuf {
    Path::new(ROOT).join("tests/frozen").join(path)
}

/// The frozen pack's source, with the release's own API beside it; `None`, with a note, if git
/// cannot give that.
static SOURCE: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let line = fs::read_to_string(frozen("commit.txt")).unwrap();
    let (commit, release) = line.trim().split_once(' ').unwrap();
    let api = format!("{commit}:plugin-api");
    if git(&["cat-file", "-e", commit]).is_none() {
        let _ = writeln!(io::stderr(), "skipped: git or the commit of {release} is not there");
        return None;
    }
    let names = git(&["ls-tree", "-r", "--full-tree", "--name-only", &api]).unwrap();
    let api_files = str::from_utf8(&names).unwrap().lines().map(|name| {
        let contents = git(&["cat-file", "blob", &format!("{api}/{name}")]).unwrap();
        (format!("soundstage-api/{name}"), contents)
    });
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("frozen");
    for (name, contents) in files(&frozen("pack")).chain(api_files) {
        let path = folder.join(name);
        // Cargo would build a file again that was only written again.
        if !fs::read(&path).is_ok_and(|there| there == contents) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, contents).unwrap();
        }
    }
    Some(folder)
});

fn git(args: &[&str]) -> Option<Vec<u8>> {
    let output = Command::new("git").args(args).current_dir(ROOT).output().ok()?;
    output.status.success().then_some(output.stdout)
}

/// Builds the frozen pack on its own, older dependencies.
fn build_frozen(mut cargo: Command, source: &Path, target: &str) -> PathBuf {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join(target);
    cargo.args(["build", "--locked", "--target-dir"]).arg(&target).current_dir(source);
    Output::of(&mut cargo).exits(0);
    target.join(format!("debug/{DLL_PREFIX}frozen{DLL_SUFFIX}"))
}

static FROZEN: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| Some(build_frozen(Command::new(env!("CARGO")), SOURCE.as_ref()?, "packs")));

/// A host, and the build of the frozen pack that it is given.
#[derive(Clone, Copy)]
struct Pairing<'a> {
    host: &'a Path,
    pack: &'a Path,
}

impl Pairing<'_> {
    fn today() -> Option<Self> {
        Some(Self { host: BINARY.as_ref(), pack: FROZEN.as_ref()? })
    }

    /// With the pack, and a copy of this folder of `tests/frozen`.
    fn sandbox(self, folder: &str) -> Sandbox {
        let sandbox = Sandbox::with_binary(self.host);
        sandbox.write(&format!("plugins/frozen{DLL_SUFFIX}"), fs::read(self.pack).unwrap());
        for (name, contents) in files(&frozen(folder)) {
            sandbox.write(&name, contents);
        }
        sandbox
    }
}

/// By their paths in the folder, in order.
fn files(folder: &Path) -> impl Iterator<Item = (String, Vec<u8>)> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(move |entry| {
        let name = entry.path().strip_prefix(folder).unwrap().to_str().unwrap();
        (name.replace('\\', "/"), fs::read(entry.path()).unwrap())
    })
}

/// `--json` with these words, none of which has a space.
fn json(sandbox: &Sandbox, words: &str, code: i32) -> serde_json::Value {
    sandbox.run(&words.split(' ').chain(["--json"]).collect::<Vec<_>>()).exits(code).json()
}

/// A rename across the repository would otherwise mend the very test that should catch it.
#[test]
fn what_is_frozen_has_not_been_edited() {
    let digests = fs::read_to_string(frozen("digests.txt")).unwrap();
    for (folder, digest) in digests.lines().map(|line| line.split_once(' ').unwrap()) {
        let folder = frozen(folder);
        let all: Vec<u8> =
            files(&folder).flat_map(|(name, bytes)| [name.into(), bytes]).flatten().collect();
        assert_eq!(soundstage_formats::digest(&all), digest, "{} has changed", folder.display());
    }
}
