//! From the flags of `serve` and `mcp` to what a held episode needs.

use std::sync::Arc;

use anyhow::Result;
use soundstage_driver::{Agent, Casting, Limits, Thinking};
use soundstage_registry::Registry;
use soundstage_runner::{Locator, Pool, Task};

use crate::args::{Global, Holding};

impl Holding {
    pub fn pool(&self, global: &Global, registry: &Registry, workers: usize) -> Result<Arc<Pool>> {
        self.playing.patience.pool(self.pack_memory, global, registry, workers).map(Arc::new)
    }

    /// `door` is the agent's name in a trace. A client's thinking takes no time in the world.
    pub fn task(&self, door: &str, name: &str, scenario: Locator) -> Task {
        let casting = Casting {
            agent: Agent::Program(door.into()),
            system_prompt: None,
            thinking: Thinking::Fixed(0.0),
            limits: Limits { steps: Some(self.max_steps), tokens: None, seconds: f64::MAX },
            noise: None,
            experts: None,
        };
        self.playing.task(casting, name, scenario)
    }
}
