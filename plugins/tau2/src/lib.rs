//! tau2-bench by Sierra Research, as a suite. It reads the user's own copy of the benchmark's data.
//!
//! Scores must be comparable, so the tools and the rewards keep the benchmark's quirks. A comment marks
//! each that looks like a mistake.

mod airline;
mod calculate;
mod common;
mod data;
mod python;
mod results;
mod retail;
mod reward;
mod scenario;
mod task;
mod telecom;

use soundstage_api::prelude::*;
use soundstage_api::suite::{Shared, Source, Sources, Suite, SuiteContents};
use soundstage_api::{Alias, Component, Pack};

use crate::data::Data;
use crate::task::Task;

/// The pack, to link into a host or to export from a library.
pub const PACK: Pack = Pack::new("tau2", env!("CARGO_PKG_VERSION"), register);

fn register(registry: &mut Registry) {
    registry.suite(Tau2);
    registry.app::<retail::Retail>();
    registry.app::<airline::Airline>();
    registry.app::<telecom::Carrier>();
    registry.app::<telecom::Phone>();
    registry.alias::<telecom::Phone>(Alias::named(telecom::SoloPhone::CLASS).without_user());
    registry.app::<scenario::Ticket>();
}

struct Tau2;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Config {
    /// Telecom with no user: the agent gets a ticket, and the phone's tools too.
    solo: bool,
}

impl Component for Tau2 {
    type Config = Config;

    fn id(&self) -> String {
        "tau2".into()
    }

    fn summary(&self) -> String {
        "Reads a folder of tau2-bench's data/tau2/domains: retail, airline or telecom.".into()
    }
}

impl Suite for Tau2 {
    type Shared = Data;
    type Task = Task;

    fn sources(&self) -> Sources {
        let strings = |all: &[&str]| Vec::from_iter(all.iter().map(|it| it.to_string()));
        Sources {
            folders: ["db.json", "db.toml"].map(|db| strings(&["tasks.json", db])).into(),
            results: strings(&["info", "tasks", "simulations"]),
            nearby: strings(&[&[data::GUIDELINES], results::NEARBY].concat()),
            ..Sources::default()
        }
    }

    fn read(&self, source: &Source) -> Result<SuiteContents<Data, Task>> {
        if source.is_folder() { data::read_domain(source) } else { results::read(source) }
    }

    fn build(
        &self,
        stage: &mut Stage,
        data: &Shared<Data>,
        task: Task,
        config: Config,
    ) -> Result<()> {
        scenario::build(stage, data, task, config.solo)
    }
}
