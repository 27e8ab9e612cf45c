//! A soundstage pack. Ids are shared by all packs, so begin yours with the pack's name.

pub mod chores;
pub mod todo;

use soundstage_api::prelude::*;

fn register(registry: &mut Registry) {
    registry.app::<todo::Todo>();
    registry.scenario(chores::sdk_template_chores);
}

export_pack!(register);
