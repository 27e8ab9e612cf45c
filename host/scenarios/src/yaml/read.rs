//! From a file to its scenarios, or to all that is wrong with it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use serde::de::DeserializeOwned;
use serde_json::json;
use soundstage_api::wire::{SuiteContents, SuitePart, SuiteTask, group};
use soundstage_engine::{Catalog, Json, NoFiles, Setup};
use soundstage_formats::config::{Checker, Content, Fault, Faults, MAX_BYTES, Node, Schema, Shape};
use soundstage_formats::digest;
use soundstage_formats::text::read_text;

use super::binder::Binder;
use super::build::Task;
use super::document::{FILE, TaskPart, WorldPart};
use super::files::{Files, INCLUDE, is_code, items_of};
use super::template::{Uses, fill};
use crate::registry::Registry;
use crate::suite::Contents;

const WORLD_KEYS: [&str; 5] = ["starts_at", "apps", "life", "setup", "instructions"];
/// They fill the keys of their names, whether or not the template names them.
const OWN_COLUMNS: [&str; 4] = ["id", "summary", "tags", "split"];
/// These are typed by the app or the tool that they are for, once that is known.
const LEFT_FOR_LATER: [&str; 3] = ["state", "args", "each"];

/// One scenario as it is written.
struct Written {
    id: String,
    world: Node,
    node: Node,
    part: TaskPart,
}

struct File {
    name: String,
    scenarios: Vec<Written>,
    files: Files,
}

/// What `list` shows of a file, and the files that it reads. It takes no pack.
pub(crate) fn list(path: &Path) -> Result<(String, Vec<SuiteTask<()>>, Vec<PathBuf>)> {
    let File { name, scenarios, files } = File::read(&path.canonicalize()?, path)?;
    let mut seen = HashSet::new();
    let parts = scenarios.iter().flat_map(|it| [&it.world, &it.node]);
    parts
        .filter(|it| seen.insert(it.to_value().to_string()))
        .try_for_each(|it| files.fetch_all(it))?;
    Ok((name, scenarios.iter().map(|it| it.listed(())).collect(), files.into_paths()))
}

/// This runs the code of the apps that it names. With an `id`, no other scenario is held against them.
pub(crate) fn read(
    real: &Path,
    shown: &Path,
    id: Option<&str>,
    registry: &Registry,
) -> Result<Contents> {
    let File { name, scenarios, files } = File::read(real, shown)?;
    let (mut worlds, mut binders, mut places) = (Vec::new(), Vec::new(), HashMap::new());
    let (mut tasks, mut faults, mut told) = (Vec::new(), Vec::new(), HashSet::new());
    for mut written in scenarios {
        let world = *places.entry(as_written(&written.world).to_string()).or_insert_with(|| {
            let (mut binder, mut node) = (Binder::new(registry, &files), written.world.clone());
            let mut world =
                typed(&mut node, &files).map_err(|it| faults.extend(it)).unwrap_or_default();
            let calls = binder.world(&mut world, &node);
            if binder.faults.is_empty() && faults.is_empty() {
                faults.extend(try_world(&world, &node, &calls, &mut binder, registry).err());
            }
            binders.push(binder);
            worlds.push(world);
            worlds.len() - 1
        });
        if id.is_none_or(|id| id == written.id) && faults.is_empty() {
            let (binder, id) = (&mut binders[world], &written.id);
            let before = binder.faults.len();
            binder.task(&mut written.part, &worlds[world], &written.node);
            let found = binder.faults.split_off(before);
            binder.faults.extend(in_task(id, found, &mut told));
        }
        let part = TaskPart {
            id: None,
            summary: None,
            tags: Vec::new(),
            split: Vec::new(),
            ..written.part.clone()
        };
        tasks.push(written.listed(Json::of(&Task { world, part })));
    }
    conclude(faults.into_iter().chain(binders.into_iter().flat_map(|binder| binder.faults)))?;
    Ok(SuiteContents::new(name, Json::of(&worlds), tasks))
}

/// With each scalar's spelling, since `3.10` and `3.1` are two texts.
fn as_written(node: &Node) -> serde_json::Value {
    match &node.content {
        Content::Scalar(value, spelling) => json!([value, spelling]),
        Content::List(items) => items.iter().map(as_written).collect(),
        Content::Map(fields) => fields.iter().map(|(key, it)| (&**key, as_written(it))).collect(),
    }
}

/// Builds it with no task, so that a state or a call that an app refuses is named with its line.
fn try_world(
    world: &WorldPart,
    node: &Node,
    calls: &[Node],
    binder: &mut Binder,
    registry: &Registry,
) -> Result<(), Fault> {
    let mut build = || {
        let (shared, task) = (Json::of(&[world]), Task { world: 0, part: TaskPart::default() });
        let task = serde_json::value::to_raw_value(&task)?;
        let part = SuitePart::Scenario { shared: digest(shared.text()), task, config: json!({}) };
        let suite = registry.component(group::SUITE, super::SUITE)?;
        let built =
            Setup::new(registry, Arc::new(NoFiles), "", 0)
                .with_task(&suite, &part, &|| Ok(shared.clone()))?;
        for name in world.apps.keys() {
            binder.states.insert(name.clone(), built.snapshot(built.apps().app(name)?)?.value());
        }
        binder.world = Some(built);
        anyhow::Ok(())
    };
    let Err(error) = build().map_err(|error| format!("{error:#}")) else { return Ok(()) };
    let (key, cause) = error.split_once(": ").unwrap_or_default();
    let place = match key.split_once('.') {
        Some(("setup", at)) => at.parse().ok().and_then(|at: usize| calls.get(at)),
        Some(("apps", name)) => node.get("apps").and_then(|apps| apps.as_map()?.get(name)),
        _ => None,
    };
    Err(place.map_or_else(|| node.fault(&error), |place| place.fault(cause)))
}

/// A fault of the template is told of its first task alone.
fn in_task(id: &str, faults: Vec<Fault>, told: &mut HashSet<String>) -> Vec<Fault> {
    let task = if id.is_empty() { String::new() } else { format!(" (in the task `{id}`)") };
    let new = faults.into_iter().filter(|it| told.insert(it.to_string()));
    new.map(|it| it.place.fault(it.message + &task)).collect()
}

/// A fault of the template is told once, however many rows have it.
fn conclude(faults: impl IntoIterator<Item = Fault>) -> Result<(), Faults> {
    let mut seen = HashSet::new();
    let faults = Vec::from_iter(faults.into_iter().filter(|fault| seen.insert(fault.to_string())));
    if faults.is_empty() { Ok(()) } else { Err(Faults(faults)) }
}

impl Written {
    fn listed<T>(&self, data: T) -> SuiteTask<T> {
        let TaskPart { summary, task, user, tags, split, .. } = &self.part;
        let summary =
            summary.as_ref().or(task.as_ref()).or(user.as_ref().and_then(|it| it.wants.first()));
        let summary = Vec::from_iter(summary.iter().flat_map(|it| it.split_whitespace())).join(" ");
        SuiteTask { id: self.id.clone(), summary, tags: tags.clone(), splits: split.clone(), data }
    }
}

impl File {
    fn read(real: &Path, shown: &Path) -> Result<Self> {
        let (source, files) = (shown.display().to_string(), Files::beside(real, shown));
        let text = read_text(real, MAX_BYTES)?;
        ensure!(
            super::has_own_keys(&text),
            "{source} is no scenario, which has `apps`, a `task` or a `user`; an experiment's file is for \
             `soundstage experiment run`, whose --dry-run checks it, and a society's for `soundstage society run`"
        );
        let mut root = Node::parse(&source, &text)?;
        let stem = shown.file_stem().unwrap_or_default().to_string_lossy();
        let name = take(&mut root, "id").and_then(|it| it.as_text().map(String::from));
        let name = name.unwrap_or_else(|| stem.trim_end_matches(".scenario").into());

        let (variants, is_one) = match take(&mut root, "scenarios") {
            Some(list) => {
                let all = list.as_list().ok_or_else(|| list.fault("`scenarios` must be a list"))?;
                (all.iter().map(|own| merged(&root, own)).collect(), false)
            }
            None => (vec![root.clone()], root.get("tasks").is_none()),
        };
        let mut nodes = Vec::new();
        for mut variant in variants {
            match take(&mut variant, "tasks") {
                Some(table) => nodes.extend(filled(&variant, table, &files)?),
                None => nodes.push(variant),
            }
        }
        let (mut scenarios, mut faults, mut ids) = (Vec::new(), Vec::new(), HashSet::new());
        let mut told = HashSet::new();
        for (mut node, number) in nodes.into_iter().zip(1..) {
            let parts =
                WORLD_KEYS.iter().filter_map(|key| Some(((*key).into(), take(&mut node, key)?)));
            let world = Node { content: Content::Map(parts.collect()), place: root.place.clone() };
            let id_or_number = |id: Option<&str>| match id {
                _ if is_one => String::new(),
                Some(id) => id.into(),
                None => format!("{number}"),
            };
            let part = match typed::<TaskPart>(&mut node, &files) {
                Ok(part) => part,
                Err(found) => {
                    let id = id_or_number(node.get("id").and_then(Node::as_text));
                    faults.extend(in_task(&id, found, &mut told));
                    continue;
                }
            };
            let id = id_or_number(part.id.as_deref());
            if !ids.insert(id.clone()) {
                let message = format!("an earlier task has the id `{id}` too; give each its own");
                faults.push(node.get("id").unwrap_or(&node).fault(message));
            }
            scenarios.push(Written { id, world, node, part });
        }
        conclude(faults)?;
        ensure!(!scenarios.is_empty(), "{source} has no task; add a row or a scenario");
        Ok(Self { name, scenarios, files })
    }
}

fn take(node: &mut Node, key: &str) -> Option<Node> {
    let Content::Map(fields) = &mut node.content else { return None };
    fields.shift_remove(key).filter(|it| !it.is_null())
}

/// A scenario's own keys take the place of the file's, but it adds to these.
fn merged(file: &Node, own: &Node) -> Node {
    let (Some(common), Some(fields)) = (file.as_map(), own.as_map()) else { return own.clone() };
    let mut all = common.clone();
    for (key, value) in fields {
        let mut value = value.clone();
        match (&**key, all.get(key), &mut value.content) {
            (
                "apps" | "user" | "success" | "checks" | "milestones" | "minefields" | "evaluators",
                Some(common),
                Content::Map(_),
            ) => value = merged(common, &value),
            (
                "setup" | "tags" | "knows" | "ignore" | "must_say" | "must_not_say",
                Some(common),
                _,
            ) => {
                let lone =
                    |it: &Node| if key == "tags" { items_of(it, true) } else { vec![it.clone()] };
                let items = |it: &Node| it.as_list().map_or_else(|| lone(it), Vec::from);
                value.content = Content::List([items(common), items(&value)].concat());
            }
            _ => {}
        }
        all.insert(key.clone(), value);
    }
    Node { place: own.place.clone(), content: Content::Map(all) }
}

/// A scenario for each row.
fn filled(template: &Node, mut table: Node, files: &Files) -> Result<Vec<Node>, Faults> {
    let (uses, one) = (Uses::of(template), |fault| Faults(vec![fault]));
    let columns = Vec::from_iter(uses.columns.keys().copied().chain(OWN_COLUMNS));
    match table.as_text() {
        Some(name) => table = files.read(name, &table, &columns).map_err(one)?,
        None => files.include(&mut table, &columns).map_err(one)?,
    }
    let rows = table
        .as_list()
        .filter(|rows| !rows.is_empty() && rows.iter().all(|it| it.as_map().is_some()));
    let rows =
        rows.ok_or_else(|| one(table.fault("`tasks` must have rows, each with named cells")))?;
    conclude(uses.faults(rows))?;
    let scenario = |row: &Node| {
        let own = OWN_COLUMNS.iter().filter(|key| **key == "tags" || template.get(key).is_none());
        let own = own.filter_map(|key| Some(((*key).into(), row.get(key)?.clone())));
        let own = Node { place: template.place.clone(), content: Content::Map(own.collect()) };
        Some(merged(&fill(template, row)?, &own))
    };
    Ok(rows.iter().filter_map(scenario).collect())
}

fn typed<T: DeserializeOwned>(node: &mut Node, files: &Files) -> Result<T, Vec<Fault>> {
    prepare(node, Schema::new(&FILE), "", files).map_err(|fault| vec![fault])?;
    let mut outline = node.clone();
    blank_out(&mut outline);
    let value = Checker::new([]).check(&outline, &FILE).map_err(|faults| faults.0)?;
    serde_json::from_value(value).map_err(|error| vec![node.fault(error.to_string())])
}

/// A table under `each` is not read yet.
fn blank_out(node: &mut Node) {
    match &mut node.content {
        Content::Map(fields) => fields.iter_mut().for_each(|(key, it)| match &**key {
            "each" if it.get(INCLUDE).is_some() => it.content = Content::List(Vec::new()),
            _ => blank_out(it),
        }),
        Content::List(items) => items.iter_mut().for_each(blank_out),
        Content::Scalar(..) => {}
    }
}

/// Includes files, and makes a list of a lone item or a cell where the schema wants one.
pub(super) fn prepare(
    node: &mut Node,
    schema: Schema,
    key: &str,
    files: &Files,
) -> Result<(), Fault> {
    let shape = schema.shape();
    let row = match &shape {
        Shape::List(item, _) | Shape::Mapping(_, Some(item)) => item.shape(),
        _ => Shape::Any,
    };
    let columns = if let Shape::Mapping(fields, _) = row {
        fields.iter().map(|it| it.name).collect()
    } else {
        Vec::new()
    };
    files.include(node, &columns)?;
    if let (Shape::List(item, _), false) = (&shape, node.is_null() || node.as_list().is_some()) {
        let is_one = key == "wants" || matches!(item.shape(), Shape::List(..));
        let has_commas = !key.ends_with("say") && key != "said";
        node.content =
            Content::List(if is_one { vec![node.clone()] } else { items_of(node, has_commas) });
    }
    let any = Schema::new(&serde_json::Value::Null);
    match (&mut node.content, shape) {
        (Content::List(items), shape) => {
            let item = if let Shape::List(item, _) = shape { item } else { any };
            items.iter_mut().try_for_each(|it| prepare(it, item, key, files))
        }
        (Content::Map(given), shape) => {
            let (fields, others) = if let Shape::Mapping(fields, others) = shape {
                (fields, others)
            } else {
                (Vec::new(), None)
            };
            // An empty cell is a key that is left out.
            given.retain(|name, it| {
                !it.is_null()
                    || name == "equals"
                    || fields.iter().all(|field| field.name != name || field.required)
            });
            let is_document =
                fields.iter().any(|field| matches!(field.name, "call" | "class" | "ask"));
            let now = given
                .iter_mut()
                .filter(|(name, _)| !(is_document && LEFT_FOR_LATER.contains(&name.as_str())));
            for (name, value) in now {
                let schema =
                    fields.iter().find(|field| field.name == name).map(|field| field.schema);
                prepare(value, schema.or(others).unwrap_or(any), name, files)?;
            }
            Ok(())
        }
        // Where no type is known, 0977 is an id.
        (Content::Scalar(value @ serde_json::Value::Number(_), Some(spelling)), Shape::Any)
            if is_code(spelling) =>
        {
            *value = spelling.as_str().into();
            Ok(())
        }
        _ => Ok(()),
    }
}
