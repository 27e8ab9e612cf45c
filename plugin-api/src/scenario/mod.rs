//! Scenarios: apps with their data, an event graph, and validation.

mod adapter;
mod event;
mod stage;
mod validation;
mod world;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

pub(crate) use adapter::ScenarioFactory;
pub use event::{Dependencies, Event, EventId, IntoEvent, Seconds, kind};
pub use stage::Stage;
pub use validation::Validation;
pub use world::{LoggedCall, World};

use crate::wire::{ComponentInfo, group};

/// A scenario. [`#[scenario]`](macro@crate::scenario) implements this for a function; implement it
/// yourself to register a family of scenarios from a table.
pub trait Scenario: Send + Sync + 'static {
    /// What `--config` may set: a struct, or [`NoConfig`].
    type Config: DeserializeOwned + JsonSchema;

    /// Unique among all scenarios in all packs.
    fn id(&self) -> String;

    /// One line, for `soundstage list`.
    fn summary(&self) -> String;

    /// What `soundstage list --tags` filters by.
    fn tags(&self) -> Vec<String> {
        Vec::new()
    }

    /// Sets the stage. The same config and seed must set the same stage.
    fn build(&self, stage: &mut Stage, config: Self::Config) -> Result<()>;

    #[doc(hidden)]
    fn describe(&self) -> ComponentInfo {
        ComponentInfo {
            id: self.id(),
            group: group::SCENARIO.into(),
            summary: self.summary(),
            tags: self.tags(),
            config: schemars::schema_for!(Self::Config).into(),
            interfaces: Vec::new(),
        }
    }
}

/// The config of a component that takes none.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoConfig {}
