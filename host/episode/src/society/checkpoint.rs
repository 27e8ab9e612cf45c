//! A society as data. Agents are saved and restored one by one, so no second copy of them is ever held.

use std::sync::Arc;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use soundstage_api::wire::{AgentId, group};
use soundstage_engine::{Broke, Catalog, PackResident, SavedWorld};

use crate::society::state::{Agent, setup};
use crate::society::{Failures, Society};

/// All but the agents.
#[derive(Debug, Serialize, Deserialize)]
pub struct SavedSociety {
    pub seed: u64,
    pub steps: u64,
    pub failures: Failures,
    pub world: SavedWorld,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SavedAgent {
    pub agent_id: AgentId,
    pub agent_class: String,
    pub profile: Box<RawValue>,
    pub state: Box<RawValue>,
}

impl Society {
    pub fn save(&self) -> Result<(SavedSociety, impl Iterator<Item = Result<SavedAgent>>)> {
        let Self { seed, steps, .. } = *self;
        let society = SavedSociety {
            seed,
            steps,
            failures: self.failures.clone(),
            world: self.world.save()?,
        };
        let agents = self.agents.iter().map(|Agent { id, profile, resident }| {
            let unsaved = || Broke(format!("agent {id} cannot be saved"));
            Ok(SavedAgent {
                agent_id: *id,
                agent_class: resident.component.info.id.clone(),
                profile: (**profile).to_owned(),
                state: resident.snapshot().with_context(unsaved)?,
            })
        });
        Ok((society, agents))
    }

    pub fn restore(
        catalog: &dyn Catalog,
        saved: &SavedSociety,
        agents: impl IntoIterator<Item = Result<SavedAgent>>,
    ) -> Result<Self> {
        let world = setup(catalog, saved.seed).restore(&saved.world)?;
        let mut society = Self::around(world, saved.seed)?;
        (society.steps, society.failures) = (saved.steps, saved.failures.clone());
        for agent in agents {
            let SavedAgent { agent_id: id, agent_class, profile, state } = agent?;
            let last = society.agents.last();
            let kind = match last.map(|last| &last.resident.component) {
                Some(kind) if kind.info.id == agent_class => kind.clone(),
                _ => catalog.component(group::RESIDENT, &agent_class)?,
            };
            let profile = match last {
                Some(last) if last.profile.get() == profile.get() => last.profile.clone(),
                _ => Arc::from(profile),
            };
            let resident = PackResident::new(kind, state.get()).with_context(|| {
                format!("the saved state of agent {id} does not fit `{agent_class}`")
            })?;
            society.admit(Agent { id, profile, resident })?;
        }
        Ok(society)
    }
}
