//! The shape of the file. Unknown keys are ignored at every level.

use std::collections::BTreeMap;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use serde_json::{Number, Value};
use soundstage_api::wire::{Caller, Object, PackInfo, PlanSpec};
use soundstage_engine::Json;
use soundstage_episode::Origin;

pub const VERSION: &str = "are_simulation_v1";

/// The version of what stands under our own keys.
pub const FORMAT: u32 = 1;

/// Null stands for an empty list or record in many files.
fn or_empty<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    reader: D,
) -> Result<T, D::Error> {
    Ok(Option::deserialize(reader)?.unwrap_or_default())
}

/// In quotes or not, as ARE reads it.
fn any_number<'de, D: Deserializer<'de>>(reader: D) -> Result<Option<Number>, D::Error> {
    let value = Value::deserialize(reader)?;
    let number = match &value {
        Value::Null => return Ok(None),
        Value::String(text) => text.trim().parse().ok(),
        other => other.as_number().cloned(),
    };
    number.map(Some).ok_or_else(|| D::Error::custom(format!("{value} is not a number")))
}

fn seconds<'de, D: Deserializer<'de>>(reader: D) -> Result<Option<f64>, D::Error> {
    Ok(any_number(reader)?.and_then(|number| number.as_f64()))
}

fn index<'de, D: Deserializer<'de>>(reader: D) -> Result<usize, D::Error> {
    let index = whole_number(reader)?.ok_or_else(|| D::Error::custom("null is not a number"))?;
    index.try_into().map_err(D::Error::custom)
}

/// Some tools write every number with a point.
fn whole_number<'de, D: Deserializer<'de>>(reader: D) -> Result<Option<u64>, D::Error> {
    let Some(number) = any_number(reader)? else { return Ok(None) };
    let whole = number.as_u64().or_else(|| number.to_string().strip_suffix(".0")?.parse().ok());
    let refusal = || D::Error::custom(format!("{number} is not a whole number, 0 or more"));
    whole.map(Some).ok_or_else(refusal)
}

fn upper_case<'de, D: Deserializer<'de>>(reader: D) -> Result<String, D::Error> {
    Ok(String::deserialize(reader)?.trim().to_uppercase())
}

#[derive(Serialize, Deserialize)]
pub struct Document {
    pub version: String,
    pub metadata: Metadata,
    #[serde(default, deserialize_with = "or_empty")]
    pub apps: Vec<App>,
    #[serde(default, deserialize_with = "or_empty")]
    pub events: Vec<Event>,
    #[serde(default, deserialize_with = "or_empty")]
    pub completed_events: Vec<Event>,
    #[serde(default, deserialize_with = "or_empty")]
    pub world_logs: Vec<Box<RawValue>>,
    pub context: Option<Value>,
    pub augmentation: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub soundstage: Option<Extension>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Metadata {
    pub definition: Definition,
    #[serde(default, deserialize_with = "or_empty")]
    pub simulation: Object,
    #[serde(default, deserialize_with = "or_empty")]
    pub annotation: Object,
    pub execution: Option<Execution>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Definition {
    pub scenario_id: String,
    #[serde(default, deserialize_with = "whole_number")]
    pub seed: Option<u64>,
    #[serde(default, deserialize_with = "seconds")]
    pub duration: Option<f64>,
    #[serde(default, deserialize_with = "seconds")]
    pub time_increment_in_seconds: Option<f64>,
    #[serde(default, deserialize_with = "seconds")]
    pub start_time: Option<f64>,
    #[serde(default, deserialize_with = "or_empty")]
    pub tags: Vec<String>,
    /// Where the world is, for a trace that leaves it out.
    pub hf_metadata: Option<Dataset>,
}

#[derive(Serialize, Deserialize)]
pub struct Dataset {
    pub dataset: String,
    pub split: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Execution {
    #[serde(default, deserialize_with = "or_empty")]
    pub placeholders: Vec<StandIn>,
}

/// Which of the agent's calls takes the place of an oracle event that the file withholds.
#[derive(Serialize, Deserialize)]
pub struct StandIn {
    pub parent_tool_name: String,
    #[serde(deserialize_with = "index")]
    pub parent_turn_idx: usize,
    pub parent_event_id: String,
}

#[derive(Serialize, Deserialize)]
pub struct App {
    pub name: String,
    pub class_name: Option<String>,
    pub app_state: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub soundstage: Option<AppExtension>,
}

/// What ARE's record of an app lacks.
#[derive(Serialize, Deserialize)]
pub struct AppExtension {
    pub pack: PackInfo,
}

impl App {
    pub fn class(&self) -> &str {
        self.class_name.as_deref().unwrap_or(&self.name)
    }
}

/// A planned event or a completed one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub class_name: Option<String>,
    #[serde(deserialize_with = "upper_case")]
    pub event_type: String,
    #[serde(default, deserialize_with = "seconds")]
    pub event_time: Option<f64>,
    pub event_id: String,
    #[serde(default, deserialize_with = "or_empty")]
    pub dependencies: Vec<String>,
    #[serde(default, deserialize_with = "seconds")]
    pub event_relative_time: Option<f64>,
    pub action: Option<Action>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event_time_comparator: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metadata: Option<Completion>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub soundstage: Option<CallExtension>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Action {
    #[serde(default, deserialize_with = "or_empty")]
    pub action_id: String,
    pub app: Option<String>,
    pub function: Option<String>,
    pub operation_type: Option<String>,
    #[serde(default, deserialize_with = "or_empty")]
    pub args: Vec<Argument>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    pub name: String,
    #[serde(default)]
    pub value: Value,
    pub value_type: Option<String>,
    /// The value, where ARE's spelling loses it: ARE reads the empty string as null.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub soundstage: Option<Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Completion {
    /// As Python prints it.
    pub return_value: Value,
    pub return_value_type: Option<String>,
    pub exception: Option<String>,
    pub exception_stack_trace: Option<String>,
}

/// What ARE's record of a call lacks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallExtension {
    pub caller: Caller,
    /// The call was one of the plan's events.
    pub planned: bool,
    pub result: Value,
}

/// What ARE's file lacks.
#[derive(Default, Serialize, Deserialize)]
pub struct Extension {
    pub format: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    /// The file alone cannot rebuild the world: it takes the code of the origin's pack.
    #[serde(default)]
    pub needs_pack: bool,
    /// The whole plan, if `events` holds less.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plan: Option<PlanSpec>,
    /// The whole state of each app whose `app_state` holds less.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub snapshots: BTreeMap<String, Box<RawValue>>,
    /// For a trace in a run folder, the digest of the file in its `worlds` that holds the scenario.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub world: Option<String>,
    /// For a task of a suite, the data that all its tasks share.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shared: Option<Json>,
    /// How the run was made and judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<Value>,
}
