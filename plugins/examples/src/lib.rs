//! Example scenarios, and a tutorial for each part of the API. Run any with `soundstage run ID -o`.

mod evaluators;
mod extraction;
mod files;
mod office;
mod scorers;
mod support;
mod triage;
mod tutorials;

use soundstage_api::{Pack, Registry};

/// The pack, to link into a host or to export from a library.
pub const PACK: Pack = Pack::new("examples", env!("CARGO_PKG_VERSION"), register);

fn register(registry: &mut Registry) {
    registry.scenario(office::my_custom_scenario);
    registry.scenario(office::multi_app_workflow);
    registry.scenario(office::complex_validation_scenario);
    registry.scenario(office::email_management_scenario);
    registry.scenario(files::scenario_find_image_file);
    registry.scenario(triage::inbox_triage);
    registry.evaluator(evaluators::call_budget);
    registry.component(scorers::exact_match);
    registry.component(scorers::token_f1);
    registry.component(scorers::valid_json);
    support::register(registry);
    extraction::register(registry);
    tutorials::register(registry);
}
