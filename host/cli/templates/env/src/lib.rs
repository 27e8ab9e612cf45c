//! A soundstage pack with one environment for societies.

mod garden;

use soundstage_api::prelude::*;

fn register(registry: &mut Registry) {
    registry.app::<garden::EnvTemplate>();
}

export_pack!(register);
