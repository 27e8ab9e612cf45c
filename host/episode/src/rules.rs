//! The rules of play. They are part of an episode's value, so they hold through every door.

use serde::{Deserialize, Serialize};
use soundstage_api::wire::ComponentSpec;
use soundstage_engine::Level;

use crate::{Scenario, Toolbox};

/// ARE's limit on an episode's thinking time.
pub const MEASURED_SECONDS: f64 = 1860.0;
/// The usual limit on an agent's calls of its model.
pub const DEFAULT_THOUGHTS: u64 = 80;
/// The same in a conversation, where the user takes some of them.
pub const CONVERSATION_THOUGHTS: u64 = 200;
/// For an agent with no model here, and for any agent between two calls of its model.
pub const DEFAULT_MOVES: u64 = 1000;

/// How the world answers. A trace keeps these, since replaying its calls takes them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The world time that a call takes.
    pub step_seconds: f64,
    pub notifications: Level,
    /// Every tool can be called, and the world stays open until the episode is finished.
    pub debug: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { step_seconds: 1.0, notifications: Level::default(), debug: false }
    }
}

/// What an agent may do and spend. Noise belongs to the scenario, whose events it changes too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rules {
    pub thinking: Thinking,
    pub limits: Limits,
    pub experts: Option<Experts>,
    pub user: UserChoice,
}

/// What decides who plays the user of a conversation, beside its scenario.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct UserChoice {
    /// In place of the scenario's user. With an empty config, it takes that one's.
    pub component: Option<ComponentSpec>,
    pub has_model: bool,
}

impl Rules {
    /// The tools that an agent is offered under them.
    pub fn toolbox(&self, scenario: &Scenario) -> Toolbox {
        Toolbox::of_agent(scenario, self.expert_share(), false)
    }

    pub(crate) fn expert_share(&self) -> f64 {
        self.experts.as_ref().map_or(0.0, |experts| experts.share)
    }

    /// The real thinking time at which an episode ends. With one, a verdict depends on how long the
    /// agent's answers really take.
    pub fn time_limit(&self) -> Option<f64> {
        self.limits.seconds.or((self.thinking == Thinking::Measured).then_some(MEASURED_SECONDS))
    }
}

/// The world time that passes while an agent thinks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Thinking {
    /// As long as the answer really took, without retries. A server's own queue counts.
    Measured,
    Fixed(f64),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// By default [`DEFAULT_THOUGHTS`], [`CONVERSATION_THOUGHTS`] or [`DEFAULT_MOVES`].
    pub steps: Option<u64>,
    pub tokens: Option<u64>,
    /// Of real thinking time; see [`Rules::time_limit`].
    pub seconds: Option<f64>,
}

impl Limits {
    /// The number of steps that stands for no limit.
    pub const ENDLESS: u64 = u64::MAX;
}

/// Agent2Agent: a share of the apps can be reached only by asking another agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Experts {
    pub share: f64,
    pub agent: ComponentSpec,
}
