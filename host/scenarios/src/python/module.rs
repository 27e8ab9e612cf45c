//! Which files make up a pack in Python. Only their text is looked at.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use soundstage_api::abi::ENTRY_POINT;
use soundstage_formats::files::is_hidden;
use soundstage_formats::text::read_text;

use crate::registry::visible_files;

const MAX_SOURCE_BYTES: u64 = 16 << 20;
/// Of the files beside a module that it may name.
const DATA_ENDINGS: [&str; 9] = ["csv", "tsv", "json", "jsonl", "md", "txt", "yaml", "yml", "toml"];

/// The module that registers a pack.
#[derive(Clone)]
pub(crate) struct Module {
    /// The real folder that it is imported from.
    pub root: PathBuf,
    /// With dots.
    pub name: String,
    pub function: String,
}

fn source(path: &Path) -> Option<String> {
    let is_python = path.extension().is_some_and(|ending| ending == "py");
    (is_python && path.is_file()).then(|| read_text(path, MAX_SOURCE_BYTES).ok())?
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty())
}

fn is_test(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.starts_with("test_") || stem.ends_with("_test") || stem == "conftest"
}

fn is_data(file: &Path) -> bool {
    file.extension().is_some_and(|ending| DATA_ENDINGS.iter().any(|it| ending == *it))
}

/// As in `Path(__file__).parent / "data" / "orders.json"`.
fn quoted_in(text: &str, file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    text.split(['"', '\'']).any(|it| it == name)
}

pub fn defines_pack(path: &Path) -> bool {
    let defines = |line: &str| {
        let rest = line.strip_prefix("def ").unwrap_or(line).strip_prefix(ENTRY_POINT);
        rest.is_some_and(|rest| rest.trim_start().starts_with(['(', '=']))
            || line.trim_end().strip_suffix(ENTRY_POINT).is_some_and(|it| it.ends_with(" as "))
    };
    !is_test(path) && source(path).is_some_and(|text| text.lines().any(defines))
}

/// What to say of a module that was meant to be found, and is neither a pack nor a part of one.
pub fn refusal(path: &Path) -> Option<String> {
    let text = source(path).filter(|_| !is_test(path) && !defines_pack(path))?;
    let folder = path.parent()?;
    let is_placed = ["agents", "envs"].iter().any(|kind| folder.ends_with(kind));
    let is_meant = text.contains("soundstage.pack") || is_placed && !path.ends_with("__init__.py");
    let (real, root) =
        (path.canonicalize().ok()?, Module::at(path).ok().filter(|_| is_meant)?.root);
    let has_it = |pack: &PathBuf| {
        let files = Module::at(pack).and_then(|module| module.files());
        files.is_ok_and(|files| files.iter().any(|file| root.join(file) == real))
    };
    let near = real.ancestors().skip(1).take_while(|folder| folder.starts_with(&root));
    let near = near.flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
    (!near.filter(|file| defines_pack(file)).any(|pack| has_it(&pack))).then(|| {
        format!(
            "it defines no `{ENTRY_POINT}(registry)`, and no pack imports it; `soundstage new NAME --lang python` writes an example"
        )
    })
}

impl Module {
    /// Of a file that [`defines_pack`].
    pub fn at(file: &Path) -> Result<Self> {
        let real = file.canonicalize().context("it cannot be read; check its path")?;
        let is_package = |folder: &&Path| folder.join("__init__.py").is_file();
        let top = real.ancestors().skip(1).take_while(is_package).last().unwrap_or(&real);
        let root = top.with_file_name("");
        let inner = real.strip_prefix(&root)?.with_extension("");
        let parts = inner.iter().filter(|part| *part != "__init__").map(|part| part.to_str());
        let parts = parts.collect::<Option<Vec<_>>>().filter(|all| !all.concat().contains('.'));
        let name =
            parts.context("Python cannot import a module of this name; rename it")?.join(".");
        Ok(Self { root, name, function: ENTRY_POINT.into() })
    }

    /// Of an entry point, whose package or module is at `location`.
    pub fn installed(location: &Path, name: &str, function: Option<&str>) -> Result<Self> {
        ensure!(
            location.is_file() || location.join("__init__.py").is_file(),
            "an entry point names `{name}`, which is no module or package; install its package again"
        );
        let (root, function) =
            (location.canonicalize()?.with_file_name(""), function.unwrap_or(ENTRY_POINT));
        Ok(Self { root, name: name.into(), function: function.into() })
    }

    fn top(&self) -> &str {
        self.name.split('.').next().unwrap_or_default()
    }

    /// Where its data files are, from the root.
    pub fn data_folder(&self) -> &Path {
        Path::new(if self.is_package(self.top()) { self.top() } else { "" })
    }

    fn is_package(&self, name: &str) -> bool {
        self.root.join(name).join("__init__.py").is_file()
    }

    /// From the root: all of a package; or a module, the neighbours that it imports, and the data files that
    /// these name.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        let (mut files, mut seen) = (BTreeSet::new(), BTreeSet::new());
        let mut waiting = vec![self.top().to_owned()];
        while let Some(name) = waiting.pop() {
            if !seen.insert(name.clone()) {
                continue;
            }
            let file = format!("{name}.py");
            if self.is_package(&name) {
                files.extend(self.files_in(&name, &|_| true)?);
            } else if let Some(text) = source(&self.root.join(&file)).filter(|_| self.holds(&file))
            {
                let is_import = |it: &&str| matches!(words(it).next(), Some("import" | "from"));
                let imports = text.split(['\n', ':', ';']).filter(is_import);
                let named = imports.flat_map(|it| {
                    words(
                        it.split_once(" import ")
                            .filter(|_| it.contains("from "))
                            .map_or(it, |it| it.0),
                    )
                });
                // What lies beside an installed module is other packages, which it imports from there.
                waiting.extend(named.filter(|_| !self.is_among_packages()).map(String::from));
                let quoted = Vec::from_iter(
                    text.split(['"', '\'']).filter(|it| it.len() < 256 && self.holds(it)),
                );
                let is_wanted = |file: &Path| is_data(file) && quoted_in(&text, file);
                for name in quoted {
                    files.extend(
                        Some(PathBuf::from(name))
                            .filter(|it| is_data(it) && self.root.join(it).is_file()),
                    );
                    files.extend(self.files_in(name, &is_wanted)?);
                }
                files.insert(file.into());
            } else {
                // A package may do without `__init__.py`.
                files.extend(
                    self.files_in(&name, &|file| file.extension().is_some_and(|it| it == "py"))?,
                );
            }
        }
        Ok(files.into_iter().collect())
    }

    /// Nothing unless it is a folder.
    fn files_in(&self, folder: &str, is_wanted: &dyn Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
        if !self.holds(folder) || !self.root.join(folder).is_dir() {
            return Ok(Vec::new());
        }
        let is_made = |file: &Path| file.iter().any(|it| it == "__pycache__" || it == "runs");
        let inside = visible_files(&self.root.join(folder))?.into_iter();
        Ok(inside
            .filter(|it| !is_made(it) && is_wanted(it))
            .map(|it| Path::new(folder).join(it))
            .collect())
    }

    fn is_among_packages(&self) -> bool {
        self.root.ends_with("site-packages") || self.root.ends_with("dist-packages")
    }

    /// Whether it is under the root, and neither hidden nor reached by a link.
    fn holds(&self, file: &str) -> bool {
        let is_plain = |part| matches!(part, Component::Normal(it) if !is_hidden(it));
        let path = self.root.join(file);
        let is_itself = || path.canonicalize().is_ok_and(|real| real == path);
        !file.is_empty() && Path::new(file).components().all(is_plain) && is_itself()
    }
}
