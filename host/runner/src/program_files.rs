//! The files that an agent's program is made of, so that a run never mixes two versions of it.
//!
//! They are those that its command names, and in turn those that these name or import from the user's
//! own folders. Installed packages are not followed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs};

use serde_json::{Value, json};
use soundstage_engine::digest;
use walkdir::WalkDir;

use crate::program::words;

const CODE_ENDINGS: [&str; 12] =
    ["py", "js", "mjs", "cjs", "ts", "sh", "bash", "rb", "pl", "lua", "go", "jar"];
const IMPORTS: [&str; 3] = ["import", "from", "require"];
const FOREIGN_FOLDERS: [&str; 4] = ["node_modules", "site-packages", "target", "venv"];
const MOST_FILES: usize = 5000;
const MAX_BYTES: u64 = 256 << 20;

/// What results call a program. Any argument may be a key, so only those that name its code are kept.
pub fn program_name(command: &str) -> String {
    let words = words(command).unwrap_or_default();
    let is_python = words.iter().any(|word| word.contains("python"));
    let mut shown: Vec<&str> = Vec::new();
    for (at, word) in words.iter().enumerate() {
        let is_module = is_python && (word == "-m" || at > 0 && words[at - 1] == "-m");
        let is_plain = (at == 0 || is_module) && !word.contains(['=', ' ']);
        shown.push(if is_plain || Path::new(word).is_file() { word } else { "…" });
    }
    shown.dedup();
    shown.join(" ")
}

pub struct ProgramFiles {
    words: Vec<String>,
    files: BTreeMap<PathBuf, File>,
}

struct File {
    /// Any other file may as well be a log that the program writes.
    is_code: bool,
    digest: String,
    stamp: Option<(u64, SystemTime)>,
}

impl File {
    fn has_changed(&self, path: &Path) -> bool {
        stamp(path) != self.stamp && !fs::read(path).is_ok_and(|now| digest(now) == self.digest)
    }
}

impl ProgramFiles {
    pub fn of(command: &str) -> Self {
        let words = words(command).unwrap_or_default();
        let here = env::current_dir().and_then(|here| here.canonicalize()).unwrap_or_default();
        let listed =
            |name| Vec::from_iter(env::split_paths(&env::var_os(name).unwrap_or_default()));
        let roots = [vec![here.clone(), here.join("src")], listed("PYTHONPATH")].concat();

        let mut named = Vec::new();
        for (at, word) in words.iter().enumerate() {
            named.push((here.join(word), at == 0 || is_code(Path::new(word))));
            // A word may be a whole line for a shell, and a module is named as it is imported.
            named.extend(names_in(&format!("import {word}"), &roots));
        }
        // The interpreter differs from machine to machine, so it does not count as code.
        let on_path =
            listed("PATH").into_iter().filter_map(|folder| Some(folder.join(words.first()?)));
        named.extend(on_path.into_iter().find(|path| path.is_file()).map(|path| (path, false)));

        let mut files = BTreeMap::new();
        while let Some((path, is_code)) = named.pop().filter(|_| files.len() < MOST_FILES) {
            let Ok(path) = path.canonicalize() else { continue };
            let shown = path.strip_prefix(&here).unwrap_or(&path).to_owned();
            let stamp = stamp(&path).filter(|(size, _)| *size <= MAX_BYTES);
            let is_new = files.get(&shown).is_none_or(|known: &File| is_code && !known.is_code);
            let Some(bytes) = stamp.filter(|_| is_new).and_then(|_| fs::read(&path).ok()) else {
                continue;
            };
            if let (true, Ok(text)) = (is_code || bytes.starts_with(b"#!"), str::from_utf8(&bytes))
            {
                let roots = [&[path.with_file_name("")], &roots[..]].concat();
                let is_own = |path: &Path| roots.iter().any(|root| path.starts_with(root));
                named.extend(names_in(text, &roots).into_iter().filter(|(path, _)| is_own(path)));
            }
            files.insert(shown, File { is_code, digest: digest(bytes), stamp });
        }
        Self { words, files }
    }

    /// Stands for the command and its code, wherever that lies.
    pub fn identity(&self) -> Value {
        let code = self.files.values().filter(|file| file.is_code).map(|file| &file.digest);
        let code = digest(json!(BTreeSet::from_iter(code)).to_string());
        json!({"command": digest(json!(self.words).to_string()), "code": code})
    }

    /// Without the files that have changed since the run began and are no code: the program writes those.
    pub fn digests(&self) -> BTreeMap<String, String> {
        let inputs =
            self.files.iter().filter(|(path, file)| file.is_code || !file.has_changed(path));
        inputs.map(|(path, file)| (path.display().to_string(), file.digest.clone())).collect()
    }

    pub(crate) fn edited_code(&self) -> Option<String> {
        let edited = self.files.iter().find(|(path, file)| file.is_code && file.has_changed(path));
        edited.map(|(path, _)| path.display().to_string())
    }
}

/// The paths that a text may mean, each with whether it is code. Most are of no file.
fn names_in(text: &str, roots: &[PathBuf]) -> Vec<(PathBuf, bool)> {
    let mut names = BTreeSet::new();
    for line in text.lines() {
        let words = line.split(|c: char| !c.is_alphanumeric() && !"_-./".contains(c));
        let imports = words.clone().any(|word| IMPORTS.contains(&word));
        let is_name = |word: &&str| !word.is_empty() && (imports || word.contains(['.', '/']));
        names.extend(words.filter(is_name).map(|word| (word, imports)));
    }
    let mut paths = Vec::new();
    for ((name, imports), root) in
        names.iter().flat_map(|name| roots.iter().map(move |root| (name, root)))
    {
        // As in `$HERE/lib.sh`, a path may begin with a variable.
        for path in
            [*name, name.split_once('/').map_or("", |(_, rest)| rest)].map(|it| root.join(it))
        {
            let is_hidden =
                path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            paths.extend((!is_hidden && path.is_file()).then(|| (path.clone(), is_code(&path))));
        }
        let module = if name.contains('/') {
            name.to_string()
        } else {
            name.trim_start_matches('.').replace('.', "/")
        };
        if *imports && module.contains(char::is_alphanumeric) {
            paths
                .extend(CODE_ENDINGS.map(|ending| (root.join(format!("{module}.{ending}")), true)));
            let package =
                module.split('/').next().filter(|_| !name.contains('/')).unwrap_or(&module);
            paths.extend(code_in(&root.join(package)).map(|path| (path, true)));
        }
    }
    paths
}

fn code_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(folder).min_depth(1).into_iter().filter_entry(|entry| {
        let name = entry.file_name().to_string_lossy();
        !name.starts_with('.') && !FOREIGN_FOLDERS.contains(&&*name)
    });
    entries
        .take(10 * MOST_FILES)
        .flatten()
        .map(|entry| entry.into_path())
        .filter(|path| is_code(path))
}

fn is_code(path: &Path) -> bool {
    path.extension().is_some_and(|ending| CODE_ENDINGS.iter().any(|known| ending == *known))
}

fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    let about = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    Some((about.len(), about.modified().ok()?))
}
