//! Components in the config of another.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::sync::OnceLock;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::wire::{PROCEDURE, group};

/// What a kind of component takes and gives. Two packs agree on one by its group, its name and the
/// JSON of its types, so neither needs the other's code.
pub trait Interface: 'static {
    /// Where `soundstage list` shows those that offer it: `agent`, `evaluator`, or a group of your own.
    const GROUP: &'static str;
    /// Tells them from the others in the group.
    const NAME: &'static str;
    /// What a call takes.
    type Input: Serialize + DeserializeOwned + Send + Sync;
    /// What it gives.
    type Output: Serialize + DeserializeOwned;
}

/// The interface of a [`#[procedure]`](macro@crate::procedure).
pub struct Procedure;

impl Interface for Procedure {
    const GROUP: &'static str = group::SCENARIO;
    const NAME: &'static str = PROCEDURE;
    type Input = ();
    type Output = ();
}

/// An evaluator that scores one answer from 0 to 1, as `exact-match`, `token-f1` and `valid-json` do.
pub struct Scorer;

impl Interface for Scorer {
    const GROUP: &'static str = group::EVALUATOR;
    const NAME: &'static str = "scorer";
    type Input = Pair;
    type Output = f64;
}

/// What a [`Scorer`] is given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pair {
    /// What was given.
    pub answer: Value,
    /// What should have been.
    pub expected: Value,
}

impl Pair {
    /// An answer, and the right one.
    pub fn of(answer: impl Into<Value>, expected: impl Into<Value>) -> Self {
        Self { answer: answer.into(), expected: expected.into() }
    }
}

/// A setting that is itself a component, from any pack. Call it with [`Lab::call`](super::Lab::call).
///
/// The interview offers all that have the interface, and goes on with the questions of the one chosen.
/// In a file it is an id, or `factory_id` with `init_config`.
pub struct Nested<I> {
    id: String,
    pub(super) config: Value,
    /// The host's number for it, once it is built.
    pub(super) instance: OnceLock<usize>,
    interface: PhantomData<fn() -> I>,
}

impl<I> Nested<I> {
    /// A component that the code chooses, rather than the user.
    pub fn new(id: impl Into<String>, config: Value) -> Self {
        Self { id: id.into(), config, instance: OnceLock::new(), interface: PhantomData }
    }

    /// The id of the component that was chosen.
    pub fn id(&self) -> &str {
        &self.id
    }
}

impl<'de, I> Deserialize<'de> for Nested<I> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = Value::deserialize(deserializer)?;
        match written.get("factory_id").unwrap_or(&written) {
            Value::String(id) => Ok(Self::new(id, written["init_config"].clone())),
            _ => {
                Err(serde::de::Error::custom("expected an id, or `factory_id` with `init_config`"))
            }
        }
    }
}

impl<I: Interface> JsonSchema for Nested<I> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        I::NAME.into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": ["object", "string"],
            "format": "component",
            "x-group": I::GROUP,
            "x-interface": I::NAME,
        })
    }
}
