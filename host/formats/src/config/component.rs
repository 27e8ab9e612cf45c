//! A component in a file: its id alone, or `factory_id` with `init_config`.

use indexmap::IndexMap;
use serde_json::{Value, json};
use soundstage_api::suggest;
use soundstage_api::wire::ComponentInfo;

use crate::config::check::join;
use crate::config::{Checker, Content, Faults, Node, Schema, Shape, Slot};

/// The last three are ADGTK's, and change nothing.
const KEYS: [&str; 5] = ["factory_id", "init_config", "factory_init", "attribute", "description"];

impl Checker<'_> {
    /// Checks a component's `init_config`, which is a mapping or ADGTK's list of attributes.
    pub fn check_settings(&mut self, node: &Node, of: &ComponentInfo) -> Result<Value, Faults> {
        let value = self.settings(node, of, "");
        self.conclude(value)
    }

    pub(crate) fn component(&mut self, node: &Node, slot: Slot, path: &str) -> Option<Value> {
        for (key, value) in node.as_map().into_iter().flatten() {
            if !KEYS.contains(&key.as_str()) {
                let hint = match suggest::nearest(key, KEYS) {
                    Some(nearest) => format!("did you mean `{nearest}`?"),
                    None => "a component's settings go under `init_config`".into(),
                };
                return Some(
                    self.refuse(value, format!("unknown key `{}`; {hint}", join(path, key))),
                );
            }
        }
        let named = node.get("factory_id").unwrap_or(node);
        let id = named.as_text()?;
        let fitting = self.known.iter().filter(|info| slot.takes(info));
        let Some(&info) = fitting.clone().find(|info| info.id == id) else {
            let cause = match (self.known.iter().find(|info| info.id == id), slot.interface) {
                (Some(info), Some(interface)) if info.group == slot.group => {
                    format!("the {} `{id}` does not offer `{interface}`", slot.group)
                }
                (Some(info), _) => {
                    format!("`{id}` is in the group `{}`, not `{}`", info.group, slot.group)
                }
                (None, _) => format!("no pack has the {} `{id}`", slot.group),
            };
            let hint = suggest::hint(id, fitting.map(|info| info.id.as_str()));
            return Some(self.refuse(named, cause + &hint));
        };
        self.components.push(info);
        let nothing = Node::of(&Value::Null, &node.place);
        let settings = self.settings(node.get("init_config").unwrap_or(&nothing), info, path);
        Some(json!({"factory_id": id, "init_config": settings}))
    }

    fn settings(&mut self, node: &Node, of: &ComponentInfo, path: &str) -> Value {
        let none = json!({"type": "object", "properties": {}});
        let schema = Schema::new(if of.config.is_null() { &none } else { &of.config });
        let node = self.unlist(node, schema).unwrap_or_else(|| node.clone());
        self.value(&node, schema, path)
    }

    /// Turns ADGTK's list of attributes into a mapping.
    pub(crate) fn unlist(&mut self, node: &Node, schema: Schema) -> Option<Node> {
        let Shape::Mapping(fields, _) = schema.shape() else { return None };
        let mut settings = IndexMap::new();
        for item in node.as_list()? {
            let name = item.get("attribute")?.as_text()?;
            // ADGTK gives a list of components the `factory_id` of the last one.
            let field = fields.iter().find(|field| field.name == name);
            let is_list =
                field.is_some_and(|field| matches!(field.schema.shape(), Shape::List(..)));
            let value = match item.as_map()?.get("init_config") {
                _ if item.get("factory_id").is_some() && !is_list => item.clone(),
                Some(value) => value.clone(),
                None => Node::of(&Value::Null, &item.place),
            };
            if settings.insert(name.to_owned(), value).is_some() {
                self.refuse(item, format!("the attribute `{name}` is given twice; remove one"));
            }
        }
        Some(Node { place: node.place.clone(), content: Content::Map(settings) })
    }
}
