//! Small apps and scenarios, each of which shows one behaviour of the engine.

mod breakage;
mod graphs;
mod notebook;
mod refusals;
mod watches;

use soundstage_api::prelude::*;

fn register(registry: &mut Registry) {
    registry.app::<notebook::Notebook>();
    registry.scenario(refusals::refused);
    breakage::register(registry);
    graphs::register(registry);
    watches::register(registry);
}

export_pack!(register);
