//! Reads a call's arguments one by one, so that each fault names its argument.

use std::borrow::Cow;
use std::fmt;

use anyhow::{Result, anyhow, bail};
use serde::de::{DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::json::{from_value, parse};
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
        let Some(json) = self.given(name) else { return Err(missing(name)) };
        parse(json).map_err(|error| within(error, "argument", name))
    }

    pub fn optional<T: DeserializeOwned>(&self, name: &str, default: fn() -> Value) -> Result<T> {
        match self.given(name) {
            Some(_) => self.required(name),
            None => from_value(&default()).map_err(|error| within(error, "the default of", name)),
        }
    }

    fn given(&self, name: &str) -> Option<&str> {
        // Of a repeated key the last counts, as it does for every other reader of the same JSON.
        self.0.iter().rfind(|(given, _)| given.0 == name).map(|(_, json)| json.get())
    }
}

fn missing(name: &str) -> anyhow::Error {
    anyhow!("missing argument `{name}`")
}

fn within(error: anyhow::Error, what: &str, name: &str) -> anyhow::Error {
    error.context(format!("{what} `{name}`"))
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
