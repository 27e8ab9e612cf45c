//! Binary data in tool results and app state.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use anyhow::{Context, Result};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Bytes that forks share. In JSON they are `{"$bytes": "<base64>"}`, so that a reader can tell
/// them from text.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Bytes(Arc<Box<[u8]>>);

#[derive(Serialize, Deserialize, schemars::JsonSchema)]
struct Tagged {
    #[serde(rename = "$bytes")]
    base64: String,
}

impl Bytes {
    /// Decodes standard base64.
    pub fn from_base64(text: &str) -> Result<Self> {
        Ok(STANDARD.decode(text).context("the content is not valid base64")?.into())
    }

    /// Encodes as standard base64.
    pub fn to_base64(&self) -> String {
        STANDARD.encode(self)
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        // Boxed, so that they need not be copied behind a count.
        Self(Arc::new(bytes.into()))
    }
}

impl From<&[u8]> for Bytes {
    fn from(bytes: &[u8]) -> Self {
        bytes.to_vec().into()
    }
}

impl From<&str> for Bytes {
    fn from(text: &str) -> Self {
        text.as_bytes().into()
    }
}

impl fmt::Debug for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{} bytes>", self.len())
    }
}

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Tagged { base64: self.to_base64() }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Tagged { base64 } = Tagged::deserialize(deserializer)?;
        Self::from_base64(&base64).map_err(serde::de::Error::custom)
    }
}

impl schemars::JsonSchema for Bytes {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Bytes".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        Tagged::json_schema(generator)
    }
}
