//! Values that remember where they were written.

use indexmap::IndexMap;
use serde_json::Value;

use crate::config::{Fault, Place};
use crate::text::shortened;

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// For a value in a mapping, the line of its key.
    pub place: Place,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// With its spelling if it had no quotes, since a schema may want `3.10` as text or `yes` as true.
    Scalar(Value, Option<String>),
    List(Vec<Node>),
    Map(IndexMap<String, Node>),
}

impl Node {
    /// A value that comes from elsewhere than a file.
    pub fn of(value: &Value, place: &Place) -> Self {
        let content = match value {
            Value::Array(items) => {
                Content::List(items.iter().map(|item| Self::of(item, place)).collect())
            }
            Value::Object(fields) => Content::Map(
                fields.iter().map(|(key, value)| (key.clone(), Self::of(value, place))).collect(),
            ),
            scalar => Content::Scalar(scalar.clone(), None),
        };
        Self { place: place.clone(), content }
    }

    pub fn to_value(&self) -> Value {
        match &self.content {
            Content::Scalar(value, _) => value.clone(),
            Content::List(items) => items.iter().map(Self::to_value).collect(),
            Content::Map(fields) => {
                fields.iter().map(|(key, node)| (key.clone(), node.to_value())).collect()
            }
        }
    }

    /// The value of this key, unless it is null or this is no mapping.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.as_map()?.get(key).filter(|node| !node.is_null())
    }

    pub fn as_map(&self) -> Option<&IndexMap<String, Self>> {
        match &self.content {
            Content::Map(fields) => Some(fields),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<&[Self]> {
        match &self.content {
            Content::List(items) => Some(items),
            _ => None,
        }
    }

    /// A string, or the spelling of a number or a boolean that had no quotes.
    pub fn as_text(&self) -> Option<&str> {
        match &self.content {
            Content::Scalar(Value::String(text), _) => Some(text),
            Content::Scalar(value, spelling) if !value.is_null() => spelling.as_deref(),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.content, Content::Scalar(Value::Null, _))
    }

    pub fn fault(&self, message: impl Into<String>) -> Fault {
        self.place.fault(message)
    }

    /// Short enough for a message.
    pub(crate) fn describe(&self) -> String {
        const LONGEST: usize = 60;
        match &self.content {
            Content::List(_) => "a list".into(),
            Content::Map(_) => "a mapping".into(),
            Content::Scalar(Value::Null, _) => "nothing".into(),
            Content::Scalar(value, spelling) => {
                let text = spelling.clone().unwrap_or_else(|| value.to_string());
                format!("`{}`", shortened(&text, LONGEST))
            }
        }
    }
}
