//! What a trace notes of a run only to see later whether anything has changed.

use std::collections::BTreeMap;

use soundstage_api::wire::PackInfo;
use soundstage_engine::World;
use soundstage_episode::Scenario;
use soundstage_formats::digest;

/// By the name of the app.
pub(crate) type Digests = BTreeMap<String, String>;

/// Most writes return just an id, so only the state shows whether they did the same again.
pub(crate) fn state_digests(world: &World) -> Digests {
    let digests = world.apps().members.iter().enumerate().filter_map(|(at, app)| {
        Some((app.name.clone(), digest(world.snapshot(at).ok()?.text())[..16].to_owned()))
    });
    digests.collect()
}

pub(crate) fn packs_of(scenario: &Scenario) -> Vec<PackInfo> {
    let apps = scenario.world().apps().members.iter().map(|app| &app.class.component.pack);
    let mut packs: Vec<_> =
        apps.chain(scenario.origin.as_ref().map(|origin| &origin.pack)).cloned().collect();
    packs.sort_by(|a, b| (&a.name, &a.version).cmp(&(&b.name, &b.version)));
    packs.dedup();
    packs
}
