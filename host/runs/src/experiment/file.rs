//! Experiment files and batches, in our shape and in ADGTK's.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use serde_json::{Value, json};
use soundstage_api::suggest;
use soundstage_api::wire::group;
use soundstage_formats::config::{Checker, Content, Faults, Node, Place};
use soundstage_scenarios::registry::Registry;

const ENDINGS: [&str; 3] = ["yaml", "yml", "json"];
/// Where ADGTK keeps experiments and batches.
const FOLDERS: [&str; 5] = ["", "blueprints", "batch", "batches", "../blueprints"];

#[derive(Clone)]
pub struct Experiment {
    pub name: String,
    /// What the paths in it are relative to.
    pub(crate) folder: PathBuf,
    pub(crate) description: String,
    /// The scenario's id, or the path of its file.
    pub(crate) scenario: Node,
    pub(crate) settings: Node,
    /// The `run` section.
    pub(crate) options: Node,
    pub(crate) datasets: IndexMap<String, Node>,
    pub(crate) sweep: IndexMap<String, Vec<Node>>,
    pub repeats: u32,
    pub seed: Option<u64>,
    pub(crate) changes: Vec<Change>,
    /// Whether thinking time is measured where nothing says how it is counted.
    pub measures_thinking: bool,
}

/// A setting's path, and its new value.
#[derive(Clone)]
pub struct Change(pub(crate) String, pub(crate) Node);

impl Change {
    /// From `KEY=VALUE`.
    pub fn parse(flag: &str, text: &str) -> Result<Self> {
        let (key, value) = text.split_once('=').context("expected KEY=VALUE")?;
        Ok(Self(key.trim().into(), Node::of_words(&format!("{flag} {}", key.trim()), value)?))
    }

    /// From `KEY=A,B`.
    pub fn parse_list(flag: &str, text: &str) -> Result<Self> {
        let (key, values) = text.split_once('=').context("expected KEY=A,B")?;
        let is_bracketed = values.trim().starts_with('[') && !values.contains("],");
        Self::parse(flag, &if is_bracketed { text.into() } else { format!("{key}=[{values}]") })
    }

    /// Whether its value is this text, or holds it.
    pub fn names(&self, text: &str) -> bool {
        fn holds(value: &Value, text: &str) -> bool {
            let inner = value.as_array().into_iter().flatten();
            value == text
                || inner
                    .chain(value.as_object().into_iter().flat_map(|it| it.values()))
                    .any(|it| holds(it, text))
        }
        holds(&self.1.to_value(), text)
    }

    /// An option of the `run` section, as this very value.
    pub fn option(name: &str, value: &Value) -> Self {
        let flag = format!("--{}", name.replace('_', "-"));
        Self(format!("run.{name}"), Node::of(value, &Place::of(&flag)))
    }
}

impl Experiment {
    /// `name` is a file's path or stem, or else a scenario's id. A batch gives all that it lists.
    pub fn find(name: &str, registry: &Registry) -> Result<Vec<Self>> {
        let Some(path) = locate(Path::new(""), name) else {
            let missing = format!("there is no file `{name}`");
            ensure!(Path::new(name).extension().is_none() || registry.get(name).is_some(), missing);
            registry.find(group::SCENARIO, name).context(missing)?;
            let root = Node::of(&json!({"factory_id": name}), &Place::of(name));
            return Ok(vec![Self::of(name, PathBuf::new(), &root)?]);
        };
        let root = Node::read(&path)?;
        let Some(members) = root.get("experiments").or(root.get("jobs")) else {
            return Ok(vec![Self::at(&path, &root)?]);
        };
        let any = Value::Bool(true);
        let listed = json!({"type": "array", "minItems": 1});
        let keys = json!({"name": any, "description": any, "tags": any, "experiments": listed, "jobs": listed});
        Checker::new([]).check(&root, &json!({"type": "object", "properties": keys}))?;
        let read = |member: &Node| {
            let name = member.get("experiment").unwrap_or(member).as_text();
            let name = name.ok_or_else(|| member.fault("expected the name of an experiment"))?;
            let missing =
                || member.fault(format!("there is no experiment `{name}`{}", near(&path, name)));
            Self::read(&locate(&path.with_file_name(""), name).ok_or_else(missing)?)
        };
        members.as_list().unwrap_or_default().iter().map(read).collect()
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::at(path, &Node::read(path)?)
    }

    fn at(path: &Path, root: &Node) -> Result<Self> {
        Self::of(
            &path.file_stem().unwrap_or_default().to_string_lossy(),
            path.with_file_name(""),
            root,
        )
    }

    /// `folder` is what the paths in it are relative to.
    pub fn of(name: &str, folder: PathBuf, root: &Node) -> Result<Self> {
        let any = Value::Bool(true);
        let of_each = |values| json!({"type": ["object", "null"], "additionalProperties": values});
        let schema = json!({"type": "object", "properties": {
            "description": {"type": ["string", "null"]},
            "factory_id": {"type": ["string", "null"]},
            "init_config": any,
            "run": any,
            "datasets": of_each(json!({"type": "string"})),
            "sweep": of_each(json!({"type": "array", "minItems": 1})),
            "repeats": {"type": "integer", "minimum": 1, "maximum": 10_000, "default": 1},
            "seed": {"type": ["integer", "null"], "minimum": 0},
            "attribute": any,
            "factory_init": any,
        }});
        let checked = Checker::new([]).check(root, &schema)?;

        // ADGTK's builder wraps the scenario in a node that has no id.
        let wrapped = root.get("init_config").filter(|_| root.get("factory_id").is_none());
        let holder = wrapped.unwrap_or(root);
        let scenario = holder.get("factory_id").ok_or_else(|| {
            root.fault(
                "`factory_id` is missing; it names the scenario, as `soundstage list` shows it",
            )
        })?;
        if let Some(wrapped) = wrapped {
            let keys = json!({"factory_id": any, "init_config": any, "attribute": any, "factory_init": any, "description": any});
            Checker::new([]).check(wrapped, &json!({"type": "object", "properties": keys}))?;
        }
        let or_nothing =
            |node: Option<&Node>| node.cloned().unwrap_or(Node::of(&Value::Null, &scenario.place));
        let entries = |key| root.get(key).and_then(Node::as_map).cloned().unwrap_or_default();
        let mut experiment = Self {
            name: name.into(),
            folder,
            description: checked["description"].as_str().unwrap_or_default().into(),
            scenario: scenario.clone(),
            settings: or_nothing(holder.get("init_config")),
            options: or_nothing(root.get("run")),
            datasets: entries("datasets"),
            sweep: IndexMap::new(),
            repeats: checked["repeats"].as_u64().unwrap_or(1) as u32,
            seed: checked["seed"].as_u64(),
            changes: Vec::new(),
            measures_thinking: false,
        };
        for (key, values) in entries("sweep") {
            experiment.add_sweep(Change(key, values))?;
        }
        Ok(experiment)
    }

    /// Fixes a setting, so that it is no longer swept.
    pub fn set(&mut self, change: Change) {
        self.sweep.shift_remove(&change.0);
        self.changes.push(change);
    }

    pub fn add_sweep(&mut self, Change(key, values): Change) -> Result<(), Faults> {
        match values.content {
            Content::List(items) if !items.is_empty() => _ = self.sweep.insert(key, items),
            _ => return Err(Faults(vec![values.fault(format!("`{key}` needs a list of values"))])),
        }
        Ok(())
    }
}

fn locate(base: &Path, name: &str) -> Option<PathBuf> {
    let names = [name.to_owned()].into_iter().chain(ENDINGS.map(|end| format!("{name}.{end}")));
    let mut folders = FOLDERS.to_vec();
    // A batch in its own folder may have the name of one of its members.
    if base.ends_with("batch") || base.ends_with("batches") {
        folders.rotate_right(1);
    } else {
        folders.pop();
    }
    let paths = folders
        .into_iter()
        .flat_map(|folder| names.clone().map(move |n| base.join(folder).join(n)));
    paths.into_iter().find(|path| path.is_file())
}

fn near(batch: &Path, name: &str) -> String {
    let folders = FOLDERS.map(|folder| Path::new(".").join(batch.with_file_name(folder)));
    let files = folders.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    let stems: Vec<_> =
        files.filter_map(|file| Some(file.path().file_stem()?.to_str()?.to_owned())).collect();
    let nearest = suggest::nearest(name, stems.iter().map(String::as_str));
    nearest.map(|nearest| format!("; did you mean `{nearest}`?")).unwrap_or_default()
}
