//! Reads a call's arguments one by one, so that each fault names its argument.

use std::borrow::Cow;
use std::fmt;

use anyhow::{Context, Result, anyhow, bail};
use serde::de::{DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::parse;
use crate::suggest;

pub struct Arguments<'a>(Vec<(Name<'a>, &'a RawValue)>);

#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Arguments<'a> {
    pub(crate) fn parse(json: &'a str) -> Result<Self> {
        let mut reader = serde_json::Deserializer::from_str(json);
        reader
            .deserialize_map(ArgumentsVisitor)
            .map_err(|_| anyhow!("the arguments must be a JSON object"))
    }

    pub fn refuse_unknown(&self, known: &[&str]) -> Result<()> {
        match self.0.iter().find(|(name, _)| !known.contains(&&*name.0)) {
            None => Ok(()),
            Some((name, _)) if known.is_empty() => {
                bail!("unknown argument `{}`; this tool takes none", name.0)
            }
            Some((name, _)) => {
                bail!(
                    "unknown argument `{}`{}",
                    name.0,
                    suggest::hint(&name.0, known.iter().copied())
                )
            }
        }
    }

    pub fn required<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        self.given(name).with_context(|| format!("missing argument `{name}`"))?
    }

    pub fn optional<T: DeserializeOwned>(&self, name: &str, default: fn() -> Value) -> Result<T> {
        self.given(name).unwrap_or_else(|| {
            serde_json::from_value(default()).with_context(|| format!("the default of `{name}`"))
        })
    }

    fn given<T: DeserializeOwned>(&self, name: &str) -> Option<Result<T>> {
        // Of a repeated key the last counts, as it does for every other reader of the same JSON.
        let (_, json) = self.0.iter().rfind(|(given, _)| given.0 == name)?;
        Some(parse(json.get()).with_context(|| format!("argument `{name}`")))
    }
}

struct ArgumentsVisitor;

impl<'de> Visitor<'de> for ArgumentsVisitor {
    type Value = Arguments<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| access.next_entry().transpose())
            .collect::<Result<_, _>>()
            .map(Arguments)
    }
}
