//! Every kind of component, and every operation of the ABI, as they were in the first release.

mod agents;
mod experiment;
mod lighthouse;
mod radio;
mod scenarios;
mod society;

use soundstage_api::Alias;
use soundstage_api::prelude::*;

fn register(registry: &mut Registry) {
    registry.app::<lighthouse::Lighthouse>();
    registry.alias::<lighthouse::Lighthouse>(Alias::named("FrozenRuin").hidden_from_agent());
    registry.app::<radio::Radio>();
    registry.scenario(scenarios::frozen_watch);
    registry.scenario(scenarios::frozen_office);
    registry.evaluator(scenarios::frozen_thrift);
    registry.agent(agents::frozen_keeper);
    registry.agent(agents::frozen_thinker);
    registry.app::<society::FrozenHarbourEnv>();
    registry.resident::<society::FrozenSkipperAgent>();
    registry.procedure(experiment::frozen_tides);
    registry.component(experiment::frozen_almanac);
    registry.dataset("frozen_ports.csv", "Two ports.", "port,metres\nBrest,6\nCork,4\n");
}

export_pack!(register);
