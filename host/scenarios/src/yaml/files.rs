//! The files that a scenario names: tables, JSON and text.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde_json::Value;
use soundstage_api::suggest;
use soundstage_formats::config::{Content, Fault, MAX_BYTES, MAX_VALUES, Node, Place};
use soundstage_formats::files::is_hidden;
use soundstage_formats::sheet::Sheet;
use soundstage_formats::text::read_text;

pub const INCLUDE: &str = "include";

pub struct Files {
    /// The scenario's real folder, and what messages call it.
    folder: PathBuf,
    shown: PathBuf,
    /// By their real paths.
    texts: RefCell<HashMap<PathBuf, String>>,
}

impl Files {
    pub fn beside(real: &Path, shown: &Path) -> Self {
        Self {
            folder: real.with_file_name(""),
            shown: shown.with_file_name(""),
            texts: RefCell::default(),
        }
    }

    pub fn into_paths(self) -> Vec<PathBuf> {
        self.texts.into_inner().into_keys().collect()
    }

    /// The scenario may be a stranger's, so it gets nothing that is hidden or outside its folder.
    fn text(&self, name: &str, at: &Node) -> Result<String, Fault> {
        let Some(real) = self.folder.join(name).canonicalize().ok().filter(|it| it.is_file())
        else {
            let near = std::fs::read_dir(&self.folder).into_iter().flatten().flatten();
            let near =
                Vec::from_iter(near.filter_map(|entry| entry.file_name().into_string().ok()));
            let hint = suggest::nearest(name, near.iter().map(String::as_str));
            let hint = hint.map(|it| format!("; did you mean `{it}`?")).unwrap_or_default();
            return Err(at.fault(format!("there is no file `{name}` beside this one{hint}")));
        };
        if !real.strip_prefix(&self.folder).is_ok_and(|rest| !is_hidden(rest)) {
            return Err(at.fault(format!(
                "`{name}` is hidden, or outside this file's folder; put it beside this file"
            )));
        }
        if let Some(known) = self.texts.borrow().get(&real) {
            return Ok(known.clone());
        }
        let text = read_text(&real, MAX_BYTES).map_err(|error| at.fault(format!("{error:#}")))?;
        self.texts.borrow_mut().insert(real, text.clone());
        Ok(text)
    }

    /// Finds every file that is included in a node, and reads nothing into it.
    pub fn fetch_all(&self, node: &Node) -> Result<(), Fault> {
        let fetch = |node| self.text(included(node).unwrap_or_default(), node).map(drop);
        includes(node).into_iter().try_for_each(fetch)
    }

    /// What a file holds. The names of a table's columns are spelt as in `columns`.
    pub fn read(&self, name: &str, at: &Node, columns: &[&str]) -> Result<Node, Fault> {
        let (text, source) = (self.text(name, at)?, self.shown.join(name).display().to_string());
        let place = Place { line: Some(1), ..Place::of(&source) };
        let content = match &*ending(name) {
            _ if is_table(name) => Content::List(rows(&source, &text, columns)?),
            "jsonl" | "ndjson" => {
                let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
                let rows = lines.map(|(line, number)| {
                    let place = Place { line: Some(number), ..place.clone() };
                    let row = serde_json::from_str(line)
                        .map_err(|it| place.fault(format!("this line is not JSON: {it}")))?;
                    Ok(spelt_out(Node::of(&row, &place)))
                });
                Content::List(rows.collect::<Result<_, _>>()?)
            }
            "json" | "yaml" | "yml" => return Node::parse(&source, &text),
            _ => Content::Scalar(text.trim_end().into(), None),
        };
        Ok(Node { place, content })
    }

    /// Puts the file in the place of `{include: FILE}`, if that is what the node is.
    pub fn include(&self, node: &mut Node, columns: &[&str]) -> Result<(), Fault> {
        let Some(name) = included(node) else { return Ok(()) };
        let key = node.get("key").and_then(Node::as_text);
        let file = self.read(name, node, &Vec::from_iter(columns.iter().copied().chain(key)))?;
        if let Some(inner) = includes(&file).first() {
            return Err(inner.fault(
                "a file that is included cannot include another; name both in the scenario",
            ));
        }
        *node = match key {
            Some(key) => keyed(&file, key, columns.contains(&key) || columns.is_empty())?,
            None => file,
        };
        Ok(())
    }
}

fn includes(node: &Node) -> Vec<&Node> {
    let values = node.as_map().into_iter().flat_map(IndexMap::values);
    let inner = node.as_list().into_iter().flatten().chain(values).flat_map(includes);
    included(node).map_or_else(|| inner.collect(), |_| vec![node])
}

fn included(node: &Node) -> Option<&str> {
    node.get(INCLUDE)?.as_text().filter(|_| {
        node.as_map().into_iter().flatten().all(|(key, _)| key == INCLUDE || key == "key")
    })
}

fn ending(name: &str) -> String {
    name.rsplit_once('.').unwrap_or_default().1.to_lowercase()
}

fn is_table(name: &str) -> bool {
    matches!(&*ending(name), "csv" | "tsv")
}

fn keyed(table: &Node, key: &str, keeps_column: bool) -> Result<Node, Fault> {
    let mut rows = IndexMap::new();
    for row in table.as_list().ok_or_else(|| table.fault("`key` takes a file of rows"))? {
        let mut cells = row.as_map().cloned().unwrap_or_default();
        let hint = || match cells.contains_key(key) {
            true => "; fill it in".into(),
            false => suggest::hint(key, cells.keys().map(String::as_str)),
        };
        let id = row.get(key).and_then(Node::as_text);
        let id = id.ok_or_else(|| row.fault(format!("this row has no `{key}`{}", hint())))?;
        cells.retain(|name, _| keeps_column || name != key);
        if rows
            .insert(id.to_owned(), Node { place: row.place.clone(), content: Content::Map(cells) })
            .is_some()
        {
            return Err(
                row.fault(format!("an earlier row has the `{key}` {id} too; give each its own"))
            );
        }
    }
    Ok(Node { place: table.place.clone(), content: Content::Map(rows) })
}

/// So that a number will do where text is wanted, as it does in YAML.
fn spelt_out(mut node: Node) -> Node {
    node.content = match node.content {
        Content::Scalar(value @ (Value::Number(_) | Value::Bool(_)), _) => {
            Content::Scalar(value.clone(), Some(value.to_string()))
        }
        Content::List(items) => Content::List(items.into_iter().map(spelt_out).collect()),
        Content::Map(fields) => {
            Content::Map(fields.into_iter().map(|(key, it)| (key, spelt_out(it))).collect())
        }
        text => text,
    };
    node
}

/// Such as 0977 or +4420, which a number would lose a part of.
pub fn is_code(text: &str) -> bool {
    matches!(text.as_bytes(), [b'+', ..] | [b'0', b'0'..=b'9', ..])
}

/// An empty cell is null.
fn rows(source: &str, text: &str, columns: &[&str]) -> Result<Vec<Node>, Fault> {
    let mut sheet = Sheet::open(source, text, &Value::Null, columns)?;
    if sheet.columns().is_empty() {
        return Err(Place::of(source).fault("it is empty; its first row must name the columns"));
    }
    let most = MAX_VALUES / (sheet.columns().len() + 1);
    let rows = sheet.by_ref().take(most + 1).collect::<Result<Vec<_>, _>>()?;
    if rows.len() > most {
        return Err(Place::of(source).fault(format!(
            "it has more than the limit of {MAX_VALUES} cells and rows; split it"
        )));
    }
    let cell = |column: &str, text: &str, place: &Place| {
        let content = match sheet.spelt(column, text) {
            _ if text.is_empty() => Content::Scalar(Value::Null, None),
            // As text, it is the same however the spreadsheet writes numbers.
            Value::Number(number) if !is_code(text) => {
                let own = if text.parse::<serde_json::Number>().is_ok() {
                    text.into()
                } else {
                    number.to_string()
                };
                Content::Scalar(number.into(), Some(own.strip_suffix(".0").unwrap_or(&own).into()))
            }
            truth @ Value::Bool(_) => Content::Scalar(truth, Some(text.into())),
            whole @ (Value::Array(_) | Value::Object(_)) => {
                return spelt_out(Node::of(&whole, place));
            }
            _ => Content::Scalar(text.into(), None),
        };
        Node { place: place.clone(), content }
    };
    let row = |(place, cells): &(Place, soundstage_api::wire::Object)| {
        let cells = cells.iter().map(|(name, it)| {
            (name.clone(), cell(name, it.as_str().unwrap_or_default().trim(), place))
        });
        Node { place: place.clone(), content: Content::Map(cells.collect()) }
    };
    Ok(rows.iter().map(row).collect())
}

/// The items of a cell of text, which stand between semicolons or on lines, or else with `has_commas`
/// between commas. Anything else is one item.
pub fn items_of(node: &Node, has_commas: bool) -> Vec<Node> {
    let cell = node.as_text().filter(|_| is_table(&node.place.source));
    let Some(text) = cell else { return vec![node.clone()] };
    let marks: &[char] =
        if has_commas && !text.contains([';', '\n']) { &[','] } else { &[';', '\n'] };
    let items = text.split(marks).map(str::trim).filter(|item| !item.is_empty());
    items.map(|item| Node::of(&item.into(), &node.place)).collect()
}
