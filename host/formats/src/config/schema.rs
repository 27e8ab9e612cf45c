//! What a JSON schema asks for, as far as derived schemas go.

use std::fmt;

use serde_json::Value;
use soundstage_api::wire::ComponentInfo;

/// A pack's schema may refer to itself without end.
const MOST_REFERENCES: usize = 16;

/// A part of a schema.
#[derive(Clone, Copy, Debug)]
pub struct Schema<'a> {
    root: &'a Value,
    /// As written where it is used, which may add to what it refers to.
    used: &'a Value,
    defined: &'a Value,
    pub nullable: bool,
}

#[derive(Clone, Debug)]
pub enum Shape<'a> {
    Any,
    Boolean,
    Integer(Bounds),
    Number(Bounds),
    Text {
        multiline: bool,
    },
    Choice(Vec<&'a Value>),
    /// The bounds are on its length.
    List(Schema<'a>, Bounds),
    /// Named fields, and what any other key must hold if there may be one.
    Mapping(Vec<Field<'a>>, Option<Schema<'a>>),
    Either(Vec<Schema<'a>>),
    Component(Slot<'a>),
    /// The id of a data set.
    Dataset,
}

#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    pub name: &'a str,
    pub schema: Schema<'a>,
    pub required: bool,
}

/// A place for a component.
#[derive(Clone, Copy, Debug)]
pub struct Slot<'a> {
    pub group: &'a str,
    /// What the component must offer.
    pub interface: Option<&'a str>,
}

impl Slot<'_> {
    pub fn takes(&self, component: &ComponentInfo) -> bool {
        component.group == self.group
            && self.interface.is_none_or(|wanted| component.interfaces.iter().any(|i| i == wanted))
    }
}

/// Both are included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Option<f64>,
    pub max: Option<f64>,
}

impl Bounds {
    pub fn hold(self, number: f64) -> bool {
        self.min.is_none_or(|min| number >= min) && self.max.is_none_or(|max| number <= max)
    }
}

/// With a leading space, if there are any.
impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.min, self.max) {
            (Some(min), Some(max)) => write!(f, " from {min} to {max}"),
            (Some(min), None) => write!(f, " of {min} or more"),
            (None, Some(max)) => write!(f, " of {max} or less"),
            (None, None) => Ok(()),
        }
    }
}

impl<'a> Schema<'a> {
    pub fn new(root: &'a Value) -> Self {
        Self::within(root, root)
    }

    fn within(root: &'a Value, used: &'a Value) -> Self {
        let (mut defined, mut nullable) = (used, false);
        for _ in 0..MOST_REFERENCES {
            let referred =
                defined["$ref"].as_str().and_then(|to| root.pointer(to.strip_prefix('#')?));
            defined = match (referred, list(&defined["anyOf"])) {
                (Some(referred), _) => referred,
                (None, [some, none]) if none["type"] == "null" => {
                    nullable = true;
                    some
                }
                _ => break,
            };
        }
        nullable |= list(&defined["type"]).contains(&"null".into()) || defined["type"] == "null";
        Self { root, used, defined, nullable }
    }

    fn get(self, keyword: &str) -> &'a Value {
        self.used.get(keyword).unwrap_or(&self.defined[keyword])
    }

    fn alternatives(self) -> &'a [Value] {
        list(self.defined.get("oneOf").unwrap_or(&self.defined["anyOf"]))
    }

    pub fn default(self) -> Option<&'a Value> {
        self.used.get("default").or(self.defined.get("default"))
    }

    /// The first paragraph of its description, and the rest, each on one line.
    pub fn question_and_hint(self) -> (String, String) {
        let text = self.get("description").as_str().unwrap_or_default();
        let (question, hint) = text.split_once("\n\n").unwrap_or((text, ""));
        [question, hint].map(|text| text.split_whitespace().collect::<Vec<_>>().join(" ")).into()
    }

    pub fn shape(self) -> Shape<'a> {
        let part = |part| Self::within(self.root, part);
        let bounds = |min, max| Bounds { min: self.get(min).as_f64(), max: self.get(max).as_f64() };
        let kinds = self.get("type");
        let mut kinds =
            list(kinds).iter().chain([kinds]).filter_map(Value::as_str).filter(|k| *k != "null");
        let (kind, format) = (kinds.next(), self.get("format").as_str());
        if let Some(choices) = self.choices().filter(|_| kind != Some("array")) {
            return Shape::Choice(choices);
        }
        match (kind, format) {
            (_, Some("component")) => Shape::Component(Slot {
                group: self.get("x-group").as_str().unwrap_or_default(),
                interface: self.get("x-interface").as_str(),
            }),
            (_, Some("dataset")) => Shape::Dataset,
            _ if kinds.next().is_some() => Shape::Any,
            (Some("boolean"), _) => Shape::Boolean,
            (Some("integer"), _) => Shape::Integer(bounds("minimum", "maximum")),
            (Some("number"), _) => Shape::Number(bounds("minimum", "maximum")),
            (Some("string"), _) => Shape::Text { multiline: format == Some("multiline") },
            (Some("array"), _) => {
                Shape::List(part(self.get("items")), bounds("minItems", "maxItems"))
            }
            (Some("object"), _) => self.mapping(),
            _ if self.alternatives().is_empty() => Shape::Any,
            _ => Shape::Either(self.alternatives().iter().map(part).collect()),
        }
    }

    /// An enum whose variants have comments is written as alternatives.
    fn choices(self) -> Option<Vec<&'a Value>> {
        let own = |schema: &'a Value| match schema.get("const") {
            Some(only) => Some(std::slice::from_ref(only)),
            None => schema["enum"].as_array().map(Vec::as_slice),
        };
        let choices = match own(self.used).or(own(self.defined)) {
            Some(choices) => vec![choices],
            None => self.alternatives().iter().map(own).collect::<Option<_>>()?,
        };
        let choices: Vec<_> = choices.into_iter().flatten().filter(|c| !c.is_null()).collect();
        (!choices.is_empty()).then_some(choices)
    }

    /// A struct has no other keys, even if it would ignore them: a misspelt one must not pass.
    fn mapping(self) -> Shape<'a> {
        let (properties, required) = (self.get("properties").as_object(), self.get("required"));
        let fields = properties.into_iter().flatten().map(|(name, field)| Field {
            name,
            schema: Self::within(self.root, field),
            required: list(required).iter().any(|its| its == name),
        });
        let is_flattened = !self.alternatives().is_empty() || self.get("allOf").is_array();
        let others = match self.get("additionalProperties") {
            _ if is_flattened || self.get("patternProperties").is_object() => Some(&Value::Null),
            Value::Bool(false) => None,
            Value::Null if properties.is_some() => None,
            others => Some(others),
        };
        Shape::Mapping(fields.collect(), others.map(|others| Self::within(self.root, others)))
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Words that can follow "must be".
impl fmt::Display for Shape<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any | Self::Either(_) => f.write_str("a value"),
            Self::Boolean => f.write_str("true or false"),
            Self::Integer(bounds) => write!(f, "a whole number{bounds}"),
            Self::Number(bounds) => write!(f, "a number{bounds}"),
            Self::Text { .. } => f.write_str("text"),
            Self::Choice(choices) => {
                let choices: Vec<_> = choices.iter().map(|choice| spelling(choice)).collect();
                write!(f, "one of `{}`", choices.join("`, `"))
            }
            Self::List(_, Bounds { min: None, max: None }) => f.write_str("a list"),
            Self::List(_, length) => write!(f, "a list with a length{length}"),
            Self::Mapping(..) => f.write_str("a mapping"),
            Self::Component(slot) => write!(f, "one of the group `{}`", slot.group),
            Self::Dataset => f.write_str("the id of a data set"),
        }
    }
}

pub(crate) fn spelling(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}
