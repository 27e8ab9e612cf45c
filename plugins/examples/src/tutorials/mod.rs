//! One runnable scenario for each idea. `register` lists them in the order in which to read them.

mod app;
mod conditions;
mod environment;
mod event_graph;
mod events;
mod scenario;
mod validation;

use soundstage_api::Registry;

pub fn register(registry: &mut Registry) {
    registry.scenario(scenario::tutorial_scenario);
    registry.scenario(events::tutorial_events);
    registry.scenario(event_graph::tutorial_event_graph);
    registry.scenario(conditions::tutorial_conditional_events);
    registry.scenario(validation::tutorial_validation);
    registry.scenario(environment::tutorial_environment);
    registry.scenario(app::tutorial_app);
    registry.app::<app::Library>();
}
