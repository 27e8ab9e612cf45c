//! What holds for any sequence of calls, tried on seeded random ones. A failure names its seed.

mod nested_calls;
mod orders;
mod states;
mod walks;

use std::sync::{Arc, LazyLock};

use fastrand::Rng;
use fuzz::rig::{self, REGISTRY};
use serde_json::json;
use soundstage_api::wire::group;
use soundstage_engine::Catalog;
use soundstage_episode::{Build, Scenario};

/// A seed, and the world that it is tried in. It is printed if a test panics while it is alive.
struct Case<'a>(&'a str, u64);

impl Case<'_> {
    fn rng(&self) -> Rng {
        Rng::with_seed(self.1)
    }
}

impl Drop for Case<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("this was seed {} in `{}`", self.1, self.0);
        }
    }
}

/// `SOUNDSTAGE_TEST_EFFORT=50` tries fifty times as many.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    let effort = std::env::var("SOUNDSTAGE_TEST_EFFORT").map_or(1, |times| times.parse().unwrap());
    0..usual * effort
}

/// Each built-in scenario that has a world, built with a few seeds.
static BUILT_IN: LazyLock<Vec<Arc<Scenario>>> = LazyLock::new(|| {
    // The families are many, and are tried over more seeds by tests of their own.
    let entries = REGISTRY.entries().filter(|entry| !entry.info.id.starts_with("life_"));
    let infos = entries.map(|entry| &entry.info);
    let infos = infos.filter(|info| info.group == group::SCENARIO && !info.is_procedure());
    let build = |(id, seed): (&String, u64)| {
        let component = REGISTRY.component(group::SCENARIO, id).unwrap();
        let build = Build { seed: Some(seed), ..rig::build() };
        Arc::new(Scenario::from_pack(&component, &json!({}), &build).unwrap())
    };
    infos.flat_map(|info| seeds(3).map(|seed| (&info.id, seed))).map(build).collect()
});
