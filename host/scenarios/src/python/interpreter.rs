//! The user's own Python, and the packs that are installed in it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use soundstage_formats::digest;

use super::Module;
use crate::registry::Cache;

const CHOICE: &str = "SOUNDSTAGE_PYTHON";
const CURE: &str = "install Python 3.10 or later and `pip install soundstage`, then activate that environment or set SOUNDSTAGE_PYTHON";

/// Which Python to use. It is asked about itself only when that is needed.
pub struct Python {
    program: PathBuf,
    /// Whether it is more than what happens to be on the path.
    is_chosen: bool,
    found: OnceLock<Result<Interpreter, String>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Interpreter {
    pub(super) executable: String,
    is_recent: bool,
    has_sdk: bool,
    pub(super) path: Vec<String>,
    /// Its files beside those on its path.
    needs: Vec<String>,
    /// Where each one's package is, its module, and its function.
    entry_points: Vec<(String, String, Option<String>)>,
}

impl Python {
    /// `own` is the interpreter that this program runs in.
    pub fn new(own: Option<&Path>) -> Self {
        let set = |name| env::var_os(name).filter(|value| !value.is_empty());
        let chosen = set(CHOICE).map(PathBuf::from).or(own.map(PathBuf::from));
        let is_chosen = chosen.is_some() || set("VIRTUAL_ENV").or(set("CONDA_PREFIX")).is_some();
        let usual = if cfg!(windows) { "python" } else { "python3" };
        Self { program: chosen.unwrap_or(usual.into()), is_chosen, found: OnceLock::new() }
    }

    /// One that can run packs.
    pub(crate) fn interpreter(&self, cache: &Cache) -> Result<&Interpreter> {
        let found = self.found.get_or_init(|| self.find(cache).map_err(|it| format!("{it:#}")));
        let found = found.as_ref().map_err(|why| anyhow!("it is Python, but {why}; {CURE}"))?;
        let program = &found.executable;
        ensure!(found.is_recent, "it is Python, but {program} is too old; {CURE}");
        ensure!(
            found.has_sdk,
            "it is Python, but {program} lacks `soundstage.pack`; run `{program} -m pip install --upgrade soundstage`, \
             or set {CHOICE} to another"
        );
        Ok(found)
    }

    /// The packs with an entry point, each with the path that messages call it.
    pub(crate) fn installed(&self, cache: &Cache) -> Vec<(PathBuf, Result<Module>)> {
        let interpreter = self.is_chosen.then(|| self.interpreter(cache).ok()).flatten();
        let points = interpreter.into_iter().flat_map(|it| &it.entry_points);
        let find = |(location, module, function): &(String, String, Option<String>)| {
            let shown = if location.is_empty() { module } else { location };
            (shown.into(), Module::installed(location.as_ref(), module, function.as_deref()))
        };
        points.map(find).collect()
    }

    fn find(&self, cache: &Cache) -> Result<Interpreter> {
        let variables =
            ["PATH", "PYTHONPATH", "PYTHONHOME", "PYENV_VERSION", "HOME"].map(env::var_os);
        let key = digest(format!("{:?}", (&self.program, variables, env::current_dir().ok())))
            + "-python";
        let known = cache.recall::<(Interpreter, String)>(&key);
        if let Some((known, _)) = known.filter(|(known, stamp)| known.stamp() == *stamp) {
            return Ok(known);
        }
        let (mut command, name) = (Command::new(&self.program), self.program.display());
        command.args(["-c", include_str!("describe.py")]).env_remove("PYTHONSAFEPATH");
        let output = command.stdin(Stdio::null()).output();
        let printed = output.with_context(|| format!("`{name}` cannot be started"))?.stdout;
        let last = printed.trim_ascii().rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
        let found: Interpreter =
            serde_json::from_slice(last).ok().with_context(|| format!("`{name}` does not work"))?;
        cache.note(&key, &(&found, found.stamp()));
        Ok(found)
    }
}

impl Interpreter {
    /// It changes when a package is installed or removed.
    pub(crate) fn stamp(&self) -> String {
        let modified = |path| fs::metadata(path).and_then(|about| about.modified()).ok();
        digest(format!("{:?}", Vec::from_iter(self.readable().map(|it| (it, modified(it))))))
    }

    /// The files and folders that it must be able to read.
    pub fn readable(&self) -> impl Iterator<Item = &Path> {
        self.path.iter().chain(&self.needs).filter(|it| !it.is_empty()).map(Path::new)
    }
}
