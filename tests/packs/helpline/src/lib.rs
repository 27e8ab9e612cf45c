//! Users, suites and final states, as a third party would write them.

mod boards;
mod suite;
mod talks;

use soundstage_api::prelude::*;

fn register(registry: &mut Registry) {
    boards::register(registry);
    talks::register(registry);
    registry.suite(suite::Stock);
    registry.app::<suite::Shelf>();
}

export_pack!(register);
