//! A pack for the tests of the judge and of `check`. Only the scenarios in [`sound`] are sound.

mod broken;
mod helpdesk;
mod lenient;
mod sound;
mod unrepeatable;

use soundstage_api::prelude::*;

fn register(registry: &mut Registry) {
    registry.app::<helpdesk::Helpdesk>();
    registry.evaluator(helpdesk::few_tickets);
    sound::register(registry);
    broken::register(registry);
    lenient::register(registry);
    unrepeatable::register(registry);
}

export_pack!(register);
