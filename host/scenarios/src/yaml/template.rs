//! Fills a scenario with a row of a table: `$column` is a cell, and `if` keeps an item for some rows.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use serde_json::Value;
use soundstage_api::suggest;
use soundstage_formats::config::{Content, Fault, Node};

const CONDITIONS: [&str; 2] = ["if", "unless"];

enum Piece<'a> {
    Text(&'a str),
    Column(&'a str),
}

/// `$name` and `${any name}` are columns, and `$$` is a dollar sign, as is one before anything else.
fn pieces(mut text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let Some((before, after)) = text.split_once('$') {
        let length =
            after.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(after.len());
        let (piece, rest) = match after.strip_prefix('{').and_then(|it| it.split_once('}')) {
            Some((name, rest)) => (Piece::Column(name), rest),
            None if after.starts_with(char::is_alphabetic) => {
                (Piece::Column(&after[..length]), &after[length..])
            }
            None => (Piece::Text("$"), after.strip_prefix('$').unwrap_or(after)),
        };
        pieces.extend([Piece::Text(before), piece]);
        text = rest;
    }
    pieces.push(Piece::Text(text));
    pieces.retain(|piece| !matches!(piece, Piece::Text("")));
    pieces
}

/// The columns that a template names.
#[derive(Default)]
pub struct Uses<'a> {
    /// Each with where it first stands.
    pub columns: IndexMap<&'a str, &'a Node>,
    /// The values that conditions name, by column.
    values: BTreeMap<&'a str, BTreeSet<String>>,
}

impl<'a> Uses<'a> {
    pub fn of(template: &'a Node) -> Self {
        let mut uses = Self::default();
        uses.add(template);
        uses
    }

    fn add_text(&mut self, text: &'a str, at: &'a Node) {
        for piece in pieces(text) {
            if let Piece::Column(name) = piece {
                self.columns.entry(name).or_insert(at);
            }
        }
    }

    fn add(&mut self, node: &'a Node) {
        match &node.content {
            Content::Scalar(value, _) => self.add_text(value.as_str().unwrap_or_default(), node),
            Content::List(items) => items.iter().for_each(|item| self.add(item)),
            Content::Map(fields) => {
                for (key, value) in fields {
                    self.add_text(key, value);
                    if !CONDITIONS.contains(&&**key) {
                        self.add(value);
                        continue;
                    }
                    for (column, values) in tests(value) {
                        self.columns.entry(column).or_insert(value);
                        self.values.entry(column).or_default().extend(values.into_iter().flatten());
                    }
                }
            }
        }
    }

    /// Columns that the table lacks, and cells that look like a misspelling of what a condition names.
    pub fn faults(&self, rows: &[Node]) -> Vec<Fault> {
        let known = BTreeSet::from_iter(
            rows.iter().flat_map(Node::as_map).flatten().map(|(name, _)| &**name),
        );
        let unknown = self.columns.iter().filter(|(name, _)| !known.contains(*name));
        let mut faults = Vec::from_iter(unknown.map(|(name, at)| {
            let hint = suggest::hint(name, known.iter().copied());
            at.fault(format!(
                "the table of tasks has no column `{name}` (a dollar sign is written `$$`){hint}"
            ))
        }));
        for (column, values) in &self.values {
            let cells = rows.iter().filter_map(|row| Some((row, folded(row.get(column)?)?)));
            for (row, cell) in
                cells.filter(|(_, cell)| !values.contains(cell) && !cell.contains(char::is_numeric))
            {
                let near =
                    values.iter().find(|it| it.len() > 3 && strsim::osa_distance(it, &cell) == 1);
                faults.extend(near.map(|near| {
                    row.fault(format!("`{column}` is `{cell}`, which no `if` or `unless` names; did you mean `{near}`?"))
                }));
            }
        }
        faults
    }
}

fn folded(node: &Node) -> Option<String> {
    node.as_text().map(|text| text.trim().to_lowercase())
}

/// Of a condition: each column, with the values that it must have one of, if any are named.
fn tests(condition: &Node) -> Vec<(&str, Option<Vec<String>>)> {
    let values = |node: &Node| {
        node.as_list().unwrap_or(std::slice::from_ref(node)).iter().filter_map(folded).collect()
    };
    let column = |name: &'_ str| name.len() - name.trim_start_matches('$').len();
    match (condition.as_map(), condition.as_text()) {
        (Some(fields), _) => {
            fields.iter().map(|(name, it)| (&name[column(name)..], Some(values(it)))).collect()
        }
        (_, name) => Vec::from_iter(name.map(|name| (&name[column(name)..], None))),
    }
}

fn holds(condition: &Node, row: &Node) -> bool {
    tests(condition).into_iter().all(|(column, values)| {
        match (row.get(column).map(folded), values) {
            (Some(Some(cell)), Some(values)) => values.contains(&cell),
            (Some(Some(cell)), None) => !["", "0", "false", "no", "n", "off"].contains(&&*cell),
            (cell, values) => cell.is_some() && values.is_none(),
        }
    })
}

/// `None` for what is left out: a cell that is empty, or an item whose condition fails.
pub fn fill(node: &Node, row: &Node) -> Option<Node> {
    let content = match &node.content {
        Content::Scalar(Value::String(text), _) if text.contains('$') => match pieces(text)[..] {
            [Piece::Column(name)] => return row.get(name).cloned(),
            _ => Content::Scalar(fill_text(text, row).into(), None),
        },
        Content::Scalar(..) => node.content.clone(),
        Content::List(items) => {
            Content::List(items.iter().filter_map(|item| fill(item, row)).collect())
        }
        Content::Map(fields) => {
            let [wanted, unwanted] = CONDITIONS.map(|key| fields.get(key).map(|it| holds(it, row)));
            if wanted == Some(false) || unwanted == Some(true) {
                return None;
            }
            // Without one of its parts a check would mean something else.
            if fields.get("when").is_some_and(|check| has_empty_cell(check, row)) {
                return None;
            }
            let fields = fields.iter().filter(|(key, _)| !CONDITIONS.contains(&key.as_str()));
            Content::Map(
                fields
                    .filter_map(|(key, it)| {
                        Some((fill_text(key, row), fill(&whole_checks(key, it, row), row)?))
                    })
                    .collect(),
            )
        }
    };
    Some(Node { place: node.place.clone(), content })
}

fn has_empty_cell(node: &Node, row: &Node) -> bool {
    let is_empty =
        |text| matches!(pieces(text)[..], [Piece::Column(name)] if row.get(name).is_none());
    let is_kept =
        |it: &&Node| CONDITIONS.iter().all(|key| it.get(key).is_none()) || fill(it, row).is_some();
    let values =
        node.as_map().into_iter().flatten().filter(|(key, _)| !CONDITIONS.contains(&key.as_str()));
    let parts = node.as_list().into_iter().flatten().chain(values.map(|(_, it)| it));
    node.as_text().is_some_and(is_empty)
        || parts.filter(is_kept).any(|part| has_empty_cell(part, row))
}

fn whole_checks<'a>(key: &str, node: &'a Node, row: &Node) -> Cow<'a, Node> {
    let mut node = Cow::Borrowed(node);
    if matches!(key, "checks" | "milestones" | "minefields")
        && let Content::Map(checks) = &mut node.to_mut().content
    {
        checks.retain(|_, check| !has_empty_cell(check, row));
    }
    node
}

fn fill_text(text: &str, row: &Node) -> String {
    let spelt =
        |cell: &Node| cell.as_text().map_or_else(|| cell.to_value().to_string(), String::from);
    let filled = pieces(text).into_iter().map(|piece| match piece {
        Piece::Text(text) => text.into(),
        Piece::Column(name) => row.get(name).map(spelt).unwrap_or_default(),
    });
    filled.collect()
}
