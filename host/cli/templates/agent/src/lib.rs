//! A soundstage pack with one agent for societies.

mod agent;

use soundstage_api::prelude::*;

fn register(registry: &mut Registry) {
    registry.resident::<agent::AgentTemplate>();
}

export_pack!(register);
