//! Changing one setting, however the file spells the way to it.

use indexmap::IndexMap;
use serde_json::Value;

use crate::config::{Checker, Content, Fault, MAX_DEPTH, Node, Schema, Shape};

impl Checker<'_> {
    /// Puts `value` at a path such as `agent.depth` or `labels.0`. A component's settings are reached
    /// through its name. What is missing on the way starts from its default. This checks nothing.
    pub fn set(
        &self,
        node: &mut Node,
        schema: Schema,
        path: &str,
        value: &Node,
    ) -> Result<(), Fault> {
        let keys: Vec<_> = path.split('.').filter(|key| *key != "init_config").collect();
        let reached = (keys.len() <= MAX_DEPTH).then(|| self.reach(node, schema, &keys, value));
        let missing = || value.fault(format!("there is no setting `{path}`"));
        *reached.flatten().ok_or_else(missing)? = value.clone();
        Ok(())
    }

    fn reach<'n>(
        &self,
        node: &'n mut Node,
        schema: Schema,
        keys: &[&str],
        value: &Node,
    ) -> Option<&'n mut Node> {
        let Some((&key, rest)) = keys.split_first() else { return Some(node) };
        if let Some(default) = schema.default().filter(|_| node.is_null()) {
            *node = Node::of(default, &value.place);
        }
        let any = Schema::new(&Value::Null);
        match schema.shape() {
            Shape::Component(_) => {
                if node.as_text().is_some() {
                    node.content = Content::Map([("factory_id".into(), node.clone())].into());
                }
                if key == "factory_id" {
                    return self.reach(entry(node, key, value)?, any, rest, value);
                }
                let id = node.get("factory_id").and_then(Node::as_text);
                let known = self.known.iter().find(|info| Some(&*info.id) == id);
                let schema = known.map_or(any, |info| Schema::new(&info.config));
                self.reach(entry(node, "init_config", value)?, schema, keys, value)
            }
            Shape::Mapping(fields, others) => {
                if let Some(mapping) = Checker::new([]).unlist(node, schema) {
                    *node = mapping;
                }
                let field = fields.iter().find(|field| field.name == key).map(|field| field.schema);
                self.reach(entry(node, key, value)?, field.or(others).unwrap_or(any), rest, value)
            }
            Shape::List(item, _) => self.reach(element(node, key)?, item, rest, value),
            _ if node.as_list().is_some() => self.reach(element(node, key)?, any, rest, value),
            _ => self.reach(entry(node, key, value)?, any, rest, value),
        }
    }
}

fn entry<'n>(node: &'n mut Node, key: &str, value: &Node) -> Option<&'n mut Node> {
    if node.is_null() {
        node.content = Content::Map(IndexMap::new());
    }
    let Content::Map(fields) = &mut node.content else { return None };
    Some(fields.entry(key.into()).or_insert_with(|| Node::of(&Value::Null, &value.place)))
}

fn element<'n>(node: &'n mut Node, position: &str) -> Option<&'n mut Node> {
    let Content::List(items) = &mut node.content else { return None };
    items.get_mut(position.parse::<usize>().ok()?)
}
