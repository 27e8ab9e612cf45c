//! Checking a value against a schema.

use serde_json::Value;
use soundstage_api::suggest;
use soundstage_api::wire::{ComponentInfo, Object};

use crate::config::scalar::{boolean, number};
use crate::config::schema::spelling;
use crate::config::{
    Bounds, Content, Fault, Faults, Field, MAX_DEPTH, MAX_VALUES, Node, Place, Schema, Shape,
};

/// Keys that are meant for people, whatever setting they resemble.
const REMARKS: [&str; 5] = ["comment", "comments", "description", "note", "notes"];

/// Checks values, and notes what they name.
pub struct Checker<'a> {
    pub(crate) known: Vec<&'a ComponentInfo>,
    /// Those that the checked values name, in order.
    pub components: Vec<&'a ComponentInfo>,
    /// The ids of the data sets that they name, which the caller must look for.
    pub datasets: Vec<(String, Place)>,
    /// The keys that were passed over, if it is [`tolerant`](Self::tolerant).
    pub ignored: Vec<Fault>,
    is_tolerant: bool,
    pub(crate) faults: Vec<Fault>,
    /// A default or an alternative may lead back to itself, so the value alone bounds nothing.
    depth: usize,
    steps: usize,
}

impl<'a> Checker<'a> {
    /// `known` are the components that a value may name.
    pub fn new(known: impl IntoIterator<Item = &'a ComponentInfo>) -> Self {
        let known = known.into_iter().collect();
        Self {
            known,
            components: vec![],
            datasets: vec![],
            ignored: vec![],
            is_tolerant: false,
            faults: vec![],
            depth: 0,
            steps: 0,
        }
    }

    /// For a format whose own reader ignores unknown keys. One that looks misspelt is still a fault.
    pub fn tolerant(self) -> Self {
        Self { is_tolerant: true, ..self }
    }

    /// The value as its reader wants it, with defaults filled in; or all that is wrong with it.
    pub fn check(&mut self, node: &Node, schema: &Value) -> Result<Value, Faults> {
        self.check_part(node, Schema::new(schema), "")
    }

    /// The same for a part of a schema. Faults call the value `path`.
    pub fn check_part(&mut self, node: &Node, schema: Schema, path: &str) -> Result<Value, Faults> {
        let value = self.value(node, schema, path);
        self.conclude(value)
    }

    pub(crate) fn conclude(&mut self, value: Value) -> Result<Value, Faults> {
        self.steps = 0;
        self.faults.dedup();
        if self.faults.is_empty() {
            Ok(value)
        } else {
            Err(Faults(std::mem::take(&mut self.faults)))
        }
    }

    pub(crate) fn refuse(&mut self, node: &Node, message: String) -> Value {
        self.faults.push(node.fault(message));
        Value::Null
    }

    pub(crate) fn value(&mut self, node: &Node, schema: Schema, path: &str) -> Value {
        if node.is_null() && schema.nullable {
            return Value::Null;
        }
        self.steps += 1;
        if self.depth > 2 * MAX_DEPTH || self.steps > 4 * MAX_VALUES {
            self.steps = 4 * MAX_VALUES;
            return self.refuse(node, "its schema or its defaults lead back to themselves".into());
        }
        let shape = schema.shape();
        self.depth += 1;
        let value = self.fit(node, &shape, path);
        self.depth -= 1;
        value.unwrap_or_else(|| {
            let hint = match (&shape, node.as_text()) {
                (Shape::Choice(choices), Some(text)) => {
                    suggest::nearest(text, choices.iter().filter_map(|choice| choice.as_str()))
                }
                _ => None,
            };
            let hint = hint.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
            self.refuse(
                node,
                format!("{} must be {shape}, not {}{hint}", subject(path), node.describe()),
            )
        })
    }

    /// `None` if the node itself has the wrong shape.
    fn fit(&mut self, node: &Node, shape: &Shape, path: &str) -> Option<Value> {
        let scalar = if let Content::Scalar(value, _) = &node.content { Some(value) } else { None };
        match shape {
            Shape::Any => Some(node.to_value()),
            Shape::Boolean => {
                scalar?.as_bool().or_else(|| boolean(node.as_text()?)).map(Value::from)
            }
            Shape::Integer(bounds) | Shape::Number(bounds) => {
                self.number(node, shape, *bounds, path)
            }
            Shape::Text { .. } => node.as_text().map(Value::from),
            Shape::Dataset => {
                self.datasets.push((node.as_text()?.into(), node.place.clone()));
                node.as_text().map(Value::from)
            }
            Shape::Choice(choices) => {
                let is_meant = |choice: &&&Value| {
                    scalar == Some(**choice) || node.as_text() == Some(&spelling(choice))
                };
                choices.iter().find(is_meant).map(|choice| Value::clone(choice))
            }
            Shape::List(item, length) => {
                let items = node.as_list().filter(|items| length.hold(items.len() as f64))?;
                let check = |(at, node)| self.value(node, *item, &join(path, &format!("{at}")));
                Some(items.iter().enumerate().map(check).collect())
            }
            Shape::Mapping(fields, others) => (node.is_null() || node.as_map().is_some())
                .then(|| self.mapping(node, fields, *others, path)),
            Shape::Either(alternatives) => Some(self.either(node, alternatives, path)),
            Shape::Component(slot) => self.component(node, *slot, path),
        }
    }

    fn number(&mut self, node: &Node, shape: &Shape, bounds: Bounds, path: &str) -> Option<Value> {
        let read = match &node.content {
            Content::Scalar(Value::Number(number), _) => number.clone(),
            // In a flag, `100,200` is more likely meant as two values.
            Content::Scalar(Value::String(text), _)
                if node.place.line.is_some() || !text.contains(',') =>
            {
                match number(text, shape, path) {
                    Ok(number) => number?,
                    Err(doubt) => {
                        let message = format!("{} is {}, {doubt}", subject(path), node.describe());
                        return Some(self.refuse(node, message));
                    }
                }
            }
            _ => return None,
        };
        let float = read.as_f64().filter(|float| bounds.hold(*float))?;
        match shape {
            Shape::Integer(_) if read.is_f64() => (float.fract() == 0.0
                && float.abs() < 2_f64.powi(53))
            .then(|| (float as i64).into()),
            Shape::Integer(_) => Some(read.into()),
            _ => Some(float.into()),
        }
    }

    fn mapping(
        &mut self,
        node: &Node,
        fields: &[Field],
        others: Option<Schema>,
        path: &str,
    ) -> Value {
        let (mut checked, mut rest, mut misspelt) = (Object::new(), Object::new(), Vec::new());
        let names = || fields.iter().map(|field| field.name);
        let given = |key: &str| node.as_map().and_then(|given| given.get(key));
        let is_misspelt = |key: &str| {
            let unset = names().filter(|name| given(name).is_none());
            !REMARKS.contains(&key.trim_start_matches('_'))
                && suggest::nearest(key, unset).is_some()
        };
        for (key, value) in node.as_map().into_iter().flatten() {
            match others {
                _ if names().any(|name| name == key) => {}
                Some(others) => {
                    _ = rest.insert(key.clone(), self.value(value, others, &join(path, key)))
                }
                None if self.is_tolerant && !is_misspelt(key) => {
                    let message =
                        format!("the key `{}` means nothing here, and is ignored", join(path, key));
                    self.ignored.push(value.fault(message));
                }
                None => {
                    misspelt.extend(suggest::nearest(key, names()));
                    let hint = match fields {
                        [] => "; there are no settings here".into(),
                        _ => suggest::hint(key, names()),
                    };
                    self.refuse(value, format!("unknown key `{}`{hint}", join(path, key)));
                }
            }
        }
        for Field { name, schema, required } in fields {
            let path = join(path, name);
            let default = schema.default().map(|default| Node::of(default, &node.place));
            if let Some(value) = given(name).or(default.as_ref()) {
                checked.insert((*name).into(), self.value(value, *schema, &path));
            } else if *required && !misspelt.contains(name) {
                self.refuse(node, format!("`{path}` is missing; it must be {}", schema.shape()));
            }
        }
        checked.append(&mut rest);
        checked.into()
    }

    /// If none fits, the faults are those of the one that came nearest.
    fn either(&mut self, node: &Node, alternatives: &[Schema], path: &str) -> Value {
        let before = (self.faults.len(), self.components.len(), self.datasets.len());
        let mut attempts = Vec::new();
        // Quotes make it text, wherever text will do.
        let is_quoted = matches!(node.content, Content::Scalar(Value::String(_), None));
        let mut alternatives = alternatives.to_vec();
        alternatives.sort_by_key(|it| is_quoted && !matches!(it.shape(), Shape::Text { .. }));
        for alternative in alternatives {
            let value = self.value(node, alternative, path);
            if self.faults.len() == before.0 {
                return value;
            }
            let is_mapping = matches!(alternative.shape(), Shape::Mapping(..));
            attempts.push((is_mapping != node.as_map().is_some(), self.faults.split_off(before.0)));
            self.components.truncate(before.1);
            self.datasets.truncate(before.2);
        }
        let nearest =
            attempts.into_iter().min_by_key(|(is_unlike, faults)| (*is_unlike, faults.len()));
        self.faults.extend(nearest.into_iter().flat_map(|(_, faults)| faults));
        Value::Null
    }
}

fn subject(path: &str) -> String {
    if path.is_empty() { "this".into() } else { format!("`{path}`") }
}

pub(crate) fn join(path: &str, key: &str) -> String {
    if path.is_empty() { key.into() } else { format!("{path}.{key}") }
}
