//! A scenario's event graph, and what its validation reports.

use serde::{Deserialize, Deserializer, Serialize};

use super::Object;
use crate::answer::TypedAnswer;

/// JSON writes a number that is not finite as null. Reading it back lets the host refuse it by name.
fn any_number<'de, D: Deserializer<'de>>(reader: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(reader)?.unwrap_or(f64::NAN))
}

/// What a built scenario asks of the engine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PlanSpec {
    /// Seconds after which the episode ends; none for no limit.
    pub duration: Option<f64>,
    /// Seconds in a tick, the unit of polling.
    #[serde(deserialize_with = "any_number")]
    pub tick: f64,
    pub events: Vec<EventSpec>,
    /// The scenario answers [`super::to_scenario::Validate`].
    pub validates: bool,
    /// Further judges of the finished world.
    pub evaluators: Vec<ComponentSpec>,
    /// Whether the agent's writes must match the oracle's. By default they must, unless the
    /// scenario validates or has a milestone.
    pub judged_by_oracle: Option<bool>,
    /// Whether the apps must end as the oracle leaves them. In a conversation, this takes the place of
    /// that default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judged_by_state: Option<bool>,
    /// Beside what each app's [`super::StateRules`] ignore.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignored_state: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sayings: Vec<Saying>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub answers: Vec<TypedAnswer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversation: Option<ConversationSpec>,
    /// What the agent is told in place of its own guidance.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instructions: Option<String>,
    /// Tools are offered as `tool`, not as `App__tool`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub bare_tool_names: bool,
    /// A step of the oracle that fails is no error.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub oracle_may_fail: bool,
}

/// Phrases of which the agent must say one, or none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Saying {
    pub phrases: Vec<String>,
    pub is_forbidden: bool,
}

/// A talk with no fixed number of turns. It lasts until a tool with the role `ends_conversation` is called.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ConversationSpec {
    /// Without one, nobody answers.
    pub user: Option<ComponentSpec>,
    /// The id of the user that plays in its place, with the same config, if the run has a model for users.
    pub model_user: Option<String>,
    /// Of both sides together. Calls that are sent at once are one, and their results another.
    pub max_messages: Option<u64>,
    /// Failed calls, of both sides together.
    pub max_errors: Option<u64>,
}

impl Default for PlanSpec {
    fn default() -> Self {
        Self {
            duration: None,
            tick: 1.0,
            events: Vec::new(),
            validates: false,
            evaluators: Vec::new(),
            judged_by_oracle: None,
            judged_by_state: None,
            ignored_state: Vec::new(),
            sayings: Vec::new(),
            answers: Vec::new(),
            conversation: None,
            instructions: None,
            bare_tool_names: false,
            oracle_may_fail: false,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EventSpec {
    pub id: String,
    pub dependencies: Vec<String>,
    pub when: When,
    pub action: Action,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum When {
    /// Seconds after the last dependency, or after the start if there is none.
    After(#[serde(deserialize_with = "any_number")] f64),
    /// Unix seconds; later if a dependency is.
    At(#[serde(deserialize_with = "any_number")] f64),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// A call by the user or the environment. The judge takes no notice of a `background` one.
    World {
        call: CallSpec,
        background: bool,
    },
    /// What a perfect agent would do.
    Oracle {
        call: CallSpec,
        timing: Option<Timing>,
    },
    /// Releases its successors once its test is true.
    Condition(Polling),
    /// Tests of the world, polled.
    Validator(Watch),
    /// Tests of each call that the agent makes.
    AgentValidator(Watch),
    /// Releases its successors once the agent has answered the user this many times.
    Replies(u32),
    /// Takes the result of the agent's first successful call of a tool in a turn, counted from 0, for
    /// placeholders in a scenario whose oracle steps were withheld.
    StandIn {
        app: String,
        tool: String,
        turn: usize,
    },
    Stop,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallSpec {
    /// An app's name, or `@` and the name of an interface for the first app that offers it.
    pub app: String,
    pub tool: String,
    pub args: Object,
}

/// How the time of an agent's call must relate to that of the oracle's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Timing {
    OnTime,
    NoLater,
    NoEarlier,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Polling {
    pub every_ticks: u32,
    /// In ticks, from when the event is first due.
    pub timeout: Option<u32>,
}

impl Default for Polling {
    fn default() -> Self {
        Self { every_ticks: 1, timeout: None }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Watch {
    /// The names of the tests that must each be true once.
    pub milestones: Vec<String>,
    /// The names of the tests that must never be true.
    pub minefields: Vec<String>,
    pub polling: Polling,
}

/// One named part of a scenario's own validation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub name: String,
    pub passed: bool,
    #[serde(default)]
    pub rationale: String,
    /// If present, a judge model decides instead of `passed`.
    #[serde(default)]
    pub content: Option<ContentCheck>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ContentCheck {
    pub requirement: String,
    pub text: String,
}

/// A component, by id, with its config.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ComponentSpec {
    pub id: String,
    pub config: serde_json::Value,
}
