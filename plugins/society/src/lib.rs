//! Example residents and environments, to run as they are and to learn from.

mod advanced_agent;
mod commoner;
mod counter;
mod person;
mod pool;
mod simple_agent;
mod walker;

use soundstage_api::Pack;
use soundstage_api::prelude::*;

/// The pack, to link into a host or to export from a library.
pub const PACK: Pack = Pack::new("society", env!("CARGO_PKG_VERSION"), register);

fn register(registry: &mut Registry) {
    registry.resident::<simple_agent::SimpleAgent>();
    registry.resident::<advanced_agent::AdvancedAgent>();
    registry.resident::<commoner::CommonerAgent>();
    registry.resident::<walker::WalkerAgent>();
    registry.resident::<person::PersonAgent>();
    registry.app::<counter::SimpleEnv>();
    registry.app::<pool::AdvancedEnv>();
    registry.evaluator(pool::fair_shares);
}
