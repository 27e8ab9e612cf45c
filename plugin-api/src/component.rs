//! What scenarios, agents and evaluators have in common.

use anyhow::{Context, Result};
use schemars::transform::Transform;
use schemars::{JsonSchema, Schema};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::json::{from_value, parse};
use crate::wire::ComponentInfo;

/// Something that is listed by id, and built on demand from JSON config.
pub trait Component: Send + Sync + 'static {
    /// A struct, or [`NoConfig`].
    type Config: DeserializeOwned + JsonSchema + Send + Sync;

    /// Unique among all components in all packs.
    fn id(&self) -> String;

    /// One line, for `soundstage list`.
    fn summary(&self) -> String;

    /// What `soundstage list --tags` filters by.
    fn tags(&self) -> Vec<String> {
        Vec::new()
    }
}

/// The config of a component that takes none.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoConfig {}

pub(crate) fn describe<C: Component>(component: &C, group: &str) -> ComponentInfo {
    ComponentInfo {
        id: component.id(),
        group: group.into(),
        summary: component.summary(),
        tags: component.tags(),
        config: schemars::schema_for!(C::Config).into(),
        ..ComponentInfo::default()
    }
}

/// No config, which `()` and `None` write as null, is the empty one.
pub(crate) fn read_config<T: DeserializeOwned>(json: &str) -> Result<T> {
    parse(if json == "null" { "{}" } else { json }).context("the config is wrong")
}

/// What `#[range]`, `#[choices]` and `#[multiline]` add to a schema. On a list they are for its items.
pub fn constraint(keyword: &'static str, value: Value) -> impl Transform {
    move |schema: &mut Schema| {
        let schema = schema.ensure_object();
        match schema.get_mut("items").and_then(Value::as_object_mut) {
            Some(items) => items.insert(keyword.into(), value.clone()),
            None => schema.insert(keyword.into(), value.clone()),
        };
    }
}

/// The value of a `#[default]`. A wrong one is found when the pack registers.
pub fn default_of<T: DeserializeOwned>(field: &str, value: Value) -> T {
    from_value(&value).unwrap_or_else(|error| panic!("the default of `{field}` is wrong: {error}"))
}
