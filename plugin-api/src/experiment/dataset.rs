//! Data sets: in a config, and in a pack.

use std::borrow::Cow;
use std::marker::PhantomData;

use abi_stable::std_types::{RResult, RStr};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::abi::{HostRef, Instance, RawFactory, Reply};
use crate::guard;
use crate::json::to_json;
use crate::wire::{Op, to_dataset};

/// A setting that names a data set with rows of this type. Read it with [`Lab::load`](super::Lab::load).
///
/// The host looks for it before anything runs, and a resumed run notices if it has changed.
pub struct Dataset<Row = Value> {
    id: String,
    rows: PhantomData<fn() -> Row>,
}

impl<Row> Dataset<Row> {
    /// A data set that the code chooses, rather than the user.
    pub fn named(id: impl Into<String>) -> Self {
        Self { id: id.into(), rows: PhantomData }
    }

    /// As the user wrote it.
    pub fn id(&self) -> &str {
        &self.id
    }
}

impl<'de, Row> Deserialize<'de> for Dataset<Row> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::named)
    }
}

impl<Row> JsonSchema for Dataset<Row> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Dataset".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "format": "dataset"})
    }
}

pub(crate) struct DatasetFactory {
    pub file_name: String,
    pub text: &'static str,
}

impl RawFactory for DatasetFactory {
    fn create(&self, _: RStr<'_>, _: &HostRef<'_>) -> RResult<Instance, Reply> {
        RResult::RErr(Reply::refused("a data set is read, not built"))
    }

    fn request(&self, op: RStr<'_>, _: RStr<'_>) -> Reply {
        guard::reply(|| match op.as_str() {
            to_dataset::Contents::NAME => Ok(Reply::ok(to_json(&(&self.file_name, self.text))?)),
            _ => Ok(Reply::unsupported(&op)),
        })
    }
}
