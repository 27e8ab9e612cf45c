//! A soundstage pack with one experiment. Ids are shared by all packs, so begin yours with its name.

mod forecaster;
mod procedure;

use soundstage_api::prelude::*;

const VISITORS: &str = "experiment_template_visitors.csv";

fn register(registry: &mut Registry) {
    registry.procedure(procedure::score_forecasts);
    registry.component(forecaster::moving_average);
    registry.dataset(VISITORS, "Made-up visitors by day.", include_str!("../data/visitors.csv"));
}

export_pack!(register);
