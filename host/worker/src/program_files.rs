//! The files that an agent's program is made of, so that a run never mixes two versions of it.
//!
//! They are those that its command names, and in turn those of the user's own that these name or import.
//! If the command starts the project in the current folder, as `npm start` does, all code there counts.
//! Installed packages are not followed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;
use std::{env, fs};

use serde_json::{Value, json};
use soundstage_formats::digest;
use soundstage_formats::files::run_folder::is_run_folder;
use soundstage_models::names_a_secret;
use walkdir::WalkDir;

use crate::program::words;

const CODE_ENDINGS: [&str; 20] = [
    "py", "js", "mjs", "cjs", "ts", "sh", "bash", "rb", "pl", "pm", "lua", "php", "go", "rs",
    "java", "jar", "kt", "cs", "c", "cpp",
];
/// A program seldom writes such a file, unless it does so in every episode.
const PROMPT_ENDINGS: [&str; 7] = ["txt", "md", "yaml", "yml", "toml", "j2", "jinja"];
const IMPORTS: [&str; 7] =
    ["import", "from", "require", "require_relative", "use", "import_module", "__import__"];
const PROJECT_TOOLS: [&str; 13] = [
    "npm", "pnpm", "yarn", "bun", "deno", "cargo", "go", "make", "just", "uv", "poetry", "mvn",
    "dotnet",
];
const FOREIGN_FOLDERS: [&str; 5] =
    ["node_modules", "site-packages", "target", "venv", "__pycache__"];
const MOST_FILES: usize = 5000;
/// In one folder and those below it.
const MOST_LOOKED_AT: usize = 50_000;
const MAX_BYTES: u64 = 256 << 20;

pub struct ProgramFiles {
    words: Vec<String>,
    /// By their paths from the current folder.
    files: BTreeMap<PathBuf, File>,
    /// Those that had changed by the end of the first episode.
    outputs: OnceLock<BTreeSet<PathBuf>>,
}

struct File {
    /// Any other file may as well be a log that the program writes.
    is_code: bool,
    digest: String,
    length: usize,
    stamp: Option<(u64, SystemTime)>,
}

impl File {
    fn has_changed(&self, path: &Path) -> bool {
        stamp(path) != self.stamp && read(path).is_none_or(|now| digest(now) != self.digest)
    }

    fn has_only_grown(&self, path: &Path) -> bool {
        read(path).is_some_and(|now| {
            now.get(..self.length).is_some_and(|start| digest(start) == self.digest)
        })
    }
}

impl ProgramFiles {
    pub fn of(command: &str) -> Self {
        let words = words(command).unwrap_or_default();
        let here = env::current_dir().and_then(|here| here.canonicalize()).unwrap_or_default();
        let listed =
            |name| Vec::from_iter(env::split_paths(&env::var_os(name).unwrap_or_default()));
        let mut search = Search { here: here.clone(), ..Search::default() };
        [vec![here.clone()], listed("PYTHONPATH")]
            .concat()
            .iter()
            .for_each(|root| search.add_root(root));

        for (at, word) in words.iter().enumerate().filter(|(_, word)| !word.is_empty()) {
            let path = here.join(word);
            search.follow(path.clone(), at == 0 || is_code(&path));
            if path.is_dir() && path != here {
                files_in(&path).for_each(|file| search.follow(file.clone(), is_code(&file)));
            }
            // A word may be a whole line for a shell, and a module is named as it is imported.
            let is_module = at > 0 && words[at - 1] == "-m";
            search.follow_text(&format!("{}{word}", if is_module { "import " } else { "" }), &here);
        }
        // The interpreter differs from machine to machine, so it does not count as code.
        let mut on_path =
            listed("PATH").into_iter().filter_map(|folder| Some(folder.join(words.first()?)));
        on_path.find(|path| path.is_file()).into_iter().for_each(|path| search.follow(path, false));
        search.finish();
        let starts_project =
            words.iter().any(|word| word == "." || PROJECT_TOOLS.contains(&&**word));
        if starts_project && !search.files.values().any(|file| file.is_code) {
            files_in(&here).filter(|file| is_code(file)).for_each(|file| search.follow(file, true));
            search.finish();
        }

        let plain = |word: &String| {
            word.strip_prefix("./").filter(|it| Path::new(it).exists()).unwrap_or(word).into()
        };
        Self {
            words: words.iter().map(plain).collect(),
            files: search.files,
            outputs: OnceLock::new(),
        }
    }

    /// Stands for the command and its code, wherever that lies.
    pub fn identity(&self) -> Value {
        let code = self.files.values().filter(|file| file.is_code).map(|file| &file.digest);
        let code = digest(json!(BTreeSet::from_iter(code)).to_string());
        json!({"command": digest(json!(self.words).to_string()), "code": code})
    }

    /// As they were when the run began.
    pub fn digests(&self) -> BTreeMap<String, String> {
        self.files
            .iter()
            .map(|(path, file)| (path.display().to_string(), file.digest.clone()))
            .collect()
    }

    /// The files that the program turns out to write. Call it after each episode.
    pub fn outputs(&self) -> Vec<String> {
        let changed =
            || self.files.iter().filter(|(path, file)| !file.is_code && file.has_changed(path));
        self.outputs.get_or_init(|| changed().map(|(path, _)| path.clone()).collect());
        let outputs = changed().filter(|(path, file)| !self.is_edit(path, file));
        outputs.map(|(path, _)| path.display().to_string()).collect()
    }

    /// A file that the user has changed since the run began.
    pub(crate) fn edited(&self) -> Option<String> {
        let edited = self
            .files
            .iter()
            .find(|(path, file)| file.has_changed(path) && self.is_edit(path, file));
        edited.map(|(path, _)| path.display().to_string())
    }

    fn is_edit(&self, path: &Path, file: &File) -> bool {
        let is_input = self.outputs.get().is_some_and(|outputs| !outputs.contains(path));
        file.is_code || is_input && has_ending(path, &PROMPT_ENDINGS) && !file.has_only_grown(path)
    }
}

#[derive(Default)]
struct Search {
    here: PathBuf,
    /// The folders that hold the user's own files.
    roots: Vec<PathBuf>,
    /// All files in those, by each word that may stand for them.
    by_name: HashMap<String, Vec<PathBuf>>,
    by_module: HashMap<String, Vec<PathBuf>>,
    /// Each with whether it is code.
    pending: Vec<(PathBuf, bool)>,
    files: BTreeMap<PathBuf, File>,
}

impl Search {
    fn add_root(&mut self, folder: &Path) {
        let Ok(folder) = folder.canonicalize() else { return };
        if self.roots.iter().any(|root| folder.starts_with(root)) {
            return;
        }
        for file in files_in(&folder) {
            let word = |part: Option<&std::ffi::OsStr>| {
                part.unwrap_or_default().to_string_lossy().into_owned()
            };
            self.by_name.entry(word(file.file_name())).or_default().push(file.clone());
            if is_code(&file) {
                // A package's name stands for all the code in it.
                let packages = file
                    .ancestors()
                    .skip(1)
                    .take_while(|it| *it != folder)
                    .map(|it| word(it.file_name()));
                for module in packages.chain([word(file.file_stem())]) {
                    self.by_module.entry(module).or_default().push(file.clone());
                }
            }
        }
        self.roots.push(folder);
    }

    fn follow(&mut self, path: PathBuf, is_code: bool) {
        self.pending.push((path, is_code));
    }

    /// `folder` is where the text lies.
    fn follow_text(&mut self, text: &str, folder: &Path) {
        let (mut names, mut modules) = (BTreeSet::new(), BTreeSet::new());
        for line in text.lines() {
            let paths = line.split(|c: char| !c.is_alphanumeric() && !"_-./".contains(c));
            for path in paths.clone().filter(|path| path.starts_with("..")) {
                // As in `sys.path.insert(0, "..")`.
                let above = folder.join(path);
                if line.contains("sys.path") {
                    self.add_root(&above)
                } else {
                    self.follow(above.clone(), is_code(&above))
                }
            }
            names.extend(
                paths
                    .clone()
                    .filter_map(|path| path.rsplit('/').next())
                    .filter(|name| name.contains('.')),
            );
            let words = paths.flat_map(|path| path.split(['.', '/']));
            if !line.trim_start().starts_with(['#', '/'])
                && words.clone().any(|word| IMPORTS.contains(&word))
            {
                modules.extend(words.filter(|word| !IMPORTS.contains(word)));
            }
        }
        let named = names.iter().filter_map(|name| self.by_name.get(*name));
        let imported = modules.iter().filter_map(|module| self.by_module.get(*module));
        self.pending
            .extend(named.chain(imported).flatten().map(|file| (file.clone(), is_code(file))));
        // In a large folder, the search has not got as far as everything.
        let beside = modules
            .iter()
            .flat_map(|module| CODE_ENDINGS.map(|ending| format!("{module}.{ending}")));
        let beside = beside
            .chain(names.iter().filter(|name| !name.starts_with('.')).map(|name| name.to_string()));
        self.pending.extend(beside.map(|name| (folder.join(&name), is_code(name.as_ref()))));
        if names.contains(".env") || modules.contains("dotenv") {
            self.pending.extend([folder, &self.here].map(|folder| (folder.join(".env"), false)));
        }
    }

    fn finish(&mut self) {
        while let Some((path, is_code)) =
            self.pending.pop().filter(|_| self.files.len() < MOST_FILES)
        {
            let Ok(path) = path.canonicalize() else { continue };
            let shown = path.strip_prefix(&self.here).unwrap_or(&path).to_owned();
            let stamp = stamp(&path).filter(|(size, _)| *size <= MAX_BYTES);
            let is_new = self.files.get(&shown).is_none_or(|known| is_code && !known.is_code);
            let Some(bytes) = stamp.filter(|_| is_new).and_then(|_| read(&path)) else { continue };
            if let (true, Ok(text)) = (is_code || bytes.starts_with(b"#!"), str::from_utf8(&bytes))
            {
                let folder = path.with_file_name("");
                if is_code {
                    self.add_root(&folder);
                }
                self.follow_text(text, &folder);
            }
            self.files
                .insert(shown, File { is_code, length: bytes.len(), digest: digest(bytes), stamp });
        }
    }
}

/// Without the keys in a `.env` file, since another key makes no other agent.
fn read(path: &Path) -> Option<Vec<u8>> {
    let bytes = fs::read(path).ok()?;
    if !path.ends_with(".env") {
        return Some(bytes);
    }
    let is_plain =
        |line: &&str| !line.split_once('=').is_some_and(|(name, _)| names_a_secret(name.trim()));
    Some(Vec::from_iter(String::from_utf8_lossy(&bytes).lines().filter(is_plain)).join("\n").into())
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries =
        WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter().filter_entry(|entry| {
            let name = entry.file_name().to_string_lossy();
            let is_foreign = || FOREIGN_FOLDERS.contains(&&*name) || is_run_folder(entry.path());
            !name.starts_with('.') && (!entry.file_type().is_dir() || !is_foreign())
        });
    entries
        .take(MOST_LOOKED_AT)
        .flatten()
        .filter(|it| !it.file_type().is_dir())
        .map(|it| it.into_path())
}

fn is_code(path: &Path) -> bool {
    has_ending(path, &CODE_ENDINGS)
}

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|ending| endings.iter().any(|known| ending == *known))
}

fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    let about = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    Some((about.len(), about.modified().ok()?))
}
