//! How packs, components and tools describe themselves.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Sources, ToolKind};

/// The groups of components that the host knows. Packs may add others.
pub mod group {
    pub const SCENARIO: &str = "scenario";
    pub const APP: &str = "app";
    pub const AGENT: &str = "agent";
    pub const EVALUATOR: &str = "evaluator";
    pub const RESIDENT: &str = "resident";
    pub const USER: &str = "user";
    pub const SUITE: &str = "suite";
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PackInfo {
    pub name: String,
    pub version: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ComponentInfo {
    pub id: String,
    pub group: String,
    /// One line.
    pub summary: String,
    pub tags: Vec<String>,
    /// The JSON schema of the config, or null if there is none.
    pub config: Value,
    /// The named interfaces that it offers.
    pub interfaces: Vec<String>,
    /// For a suite, what it reads.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sources: Option<Sources>,
}

/// The tools of an app class. Asked for only when a scenario uses the class.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AppInfo {
    pub tools: Vec<ToolInfo>,
    #[serde(default)]
    pub state: StateRules,
    /// The JSON schema of its state as a scenario file holds it, or null if it does not say.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub schema: Value,
}

/// What counts when an app's final state is compared with the one that the oracle leaves.
///
/// A pattern is the end of a path of field names, such as `is_read` or `orders.*.note`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StateRules {
    /// Fields that do not count.
    pub ignore: Vec<String>,
    /// Lists whose order counts.
    pub ordered: Vec<String>,
    /// Generated ids, times, all order and every bit of a number count.
    pub exact: bool,
}

/// In a snapshot, `{"$was": A, "$now": B}` is a record of shared data that has become `B`. Where there is
/// no such entry, the record is still `A`.
pub const WAS: &str = "$was";
pub const NOW: &str = "$now";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolInfo {
    pub name: String,
    pub description: String,
    /// A JSON schema of type `object`, with each optional argument's `default`.
    pub parameters: Value,
    pub callers: Vec<Caller>,
    /// The judge's label: writes are compared with the oracle's, reads are free.
    pub write: bool,
    /// It takes `&self`. A read need not be read-only: a cab quote is stored.
    pub read_only: bool,
    pub role: Option<Role>,
    pub kind: Option<ToolKind>,
    /// How each argument is compared with the oracle's; [`Compare::Auto`] if not listed.
    pub compare: IndexMap<String, Compare>,
    /// Another tool of this app that does the same job, so the judge takes one for the other.
    pub judged_as: Option<String>,
    /// A write that is only a read when this argument has one of these values.
    pub read_when: Option<(String, Vec<Value>)>,
    /// It is handed `2.0` as that, even where its schema says `integer`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub numbers_as_sent: bool,
}

/// Who calls a tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Caller {
    /// The agent, or the oracle in its place.
    Agent,
    /// The simulated user.
    User,
    /// The environment: other people, shops, drivers.
    Env,
    /// The scenario, while it populates or inspects the world.
    Setup,
    /// Another app, in a nested call.
    App,
    /// A caller that a later version defines.
    #[serde(other)]
    Unknown,
}

/// What a tool means for the conversation between user and agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The user gives the agent a task.
    OpensTurn,
    /// The agent answers the user.
    EndsTurn,
    /// The agent lets time pass.
    Waits,
    /// Either side ends a conversation.
    EndsConversation,
    /// The host notes what the agent's model wrote beside its calls.
    Aside,
    #[serde(other)]
    Unknown,
}

/// How the judge compares an agent's argument with the oracle's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Compare {
    /// `Text` for a string of several words, unless the argument is an id or one of a fixed set of
    /// values; otherwise `Exact`.
    #[default]
    Auto,
    /// Not compared.
    Ignore,
    /// Equal as JSON; numbers by value.
    Exact,
    /// Equal but for outer white space. Null is the empty string.
    Trimmed,
    /// The same digits in the same order, as for phone numbers.
    Digits,
    /// The same members in any order. Null is the empty list.
    Set,
    /// The same path once `.`, `..` and spare slashes are resolved.
    Path,
    /// A `Set` of `Path`s.
    Paths,
    /// The same `YYYY-MM-DD HH:MM:SS` instant.
    Datetime,
    /// A `Set` of names, loosely spelt and without the user's. Anything goes if the oracle names
    /// nobody else.
    People,
    /// Free text that must agree in substance.
    Text,
    /// A title or note, which may be worded freely unless the task dictates it.
    Label,
    /// A place or an address.
    Place,
    /// A chat message sent in the user's name.
    Message,
    /// An email sent in the user's name: a `Message` that may be signed.
    Letter,
    /// The agent's answer to the user.
    Answer,
}

impl Compare {
    /// Whether other words may mean the same, which only a judge model can tell.
    pub fn is_free_text(&self) -> bool {
        use Compare::*;
        matches!(self, Text | Label | Place | Message | Letter | Answer)
    }
}
