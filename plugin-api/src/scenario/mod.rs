//! Scenarios: apps with their data, an event graph, and validation.

mod adapter;
mod conversation;
mod event;
mod stage;
mod validation;
mod world;

use anyhow::Result;

pub(crate) use adapter::{ScenarioFactory, build_scenario};
pub use event::{Dependencies, Event, EventId, IntoEvent, Seconds, kind};
pub use stage::Stage;
pub use validation::Validation;
pub use world::{LoggedCall, World};

use crate::{Component, NoConfig};

/// A scenario. [`#[scenario]`](macro@crate::scenario) implements this for a function; implement it
/// yourself to register a family of scenarios from a table.
pub trait Scenario: Component {
    /// Sets the stage. The same config and seed must set the same stage.
    fn build(&self, stage: &mut Stage, config: Self::Config) -> Result<()>;
}

type Build = dyn Fn(&mut Stage) -> Result<()> + Send + Sync;

/// See [`Registry::scenario_with`](crate::Registry::scenario_with).
pub(crate) struct Closure {
    pub id: String,
    pub summary: String,
    pub build: Box<Build>,
}

impl Component for Closure {
    type Config = NoConfig;

    fn id(&self) -> String {
        self.id.clone()
    }

    fn summary(&self) -> String {
        self.summary.clone()
    }
}

impl Scenario for Closure {
    fn build(&self, stage: &mut Stage, _: NoConfig) -> Result<()> {
        (self.build)(stage)
    }
}
