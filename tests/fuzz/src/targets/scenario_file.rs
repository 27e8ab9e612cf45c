//! A scenario or a trace: read, built, checked, played by the oracle, judged, exported and replayed.

use std::sync::Arc;

use anyhow::Result;
use fastrand::Rng;
use soundstage_api::wire::Caller;
use soundstage_engine::{Json, PlayedBy};
use soundstage_episode::{Build, Scenario, Settings};
use soundstage_models::judge::{CachedJudge, Fallback};
use soundstage_scenarios::trace::{SuppliedFiles, Trace};

use crate::{improvise, invariants, rig};

const CALLS: usize = 24;

pub fn run(input: &[u8]) -> Result<()> {
    let document = soundstage_scenarios::are::decode(input)?;
    document.task();
    if !document.completed_events.is_empty() {
        // With no folder, it answers only from the trace's own record.
        let trace = Trace::open(&document, &*rig::REGISTRY, SuppliedFiles::default(), &[])?;
        trace.judge(&CachedJudge::new(None, 1, Fallback::Undecided), Fallback::Undecided)?;
        trace.replay();
    }

    let scenario = Arc::new(document.to_scenario(&rig::build())?);
    let mut episode = rig::begin(&scenario, PlayedBy::Oracle, Settings::default());
    episode.play_out();
    let outcome = episode.finish();
    invariants::replays_alike(&episode, &outcome);
    soundstage_check::check(&scenario);
    use_apps(&scenario);

    if document.augmentation.is_some() {
        let noisy = Arc::new(document.to_scenario(&Build { noise: Some(1), ..rig::build() })?);
        let mut episode = rig::debug(&noisy);
        episode.advance_to(episode.world().now() + 600.0);
        invariants::nothing_broke(episode.world());
    }
    Ok(())
}

/// A state that loads may still be one that its tools cannot work on.
fn use_apps(scenario: &Arc<Scenario>) {
    let (mut episode, mut rng) = (rig::debug(scenario), Rng::with_seed(scenario.seed));
    let mut targets: Vec<_> = scenario.world().apps().targets().collect();
    rng.shuffle(&mut targets);
    for target in targets.into_iter().take(CALLS) {
        let args = improvise::arguments(episode.world(), target, &mut rng);
        let _ = episode.call(Caller::Env, target, Json::of(&args));
    }
    invariants::nothing_broke(episode.world());
    for app in 0..scenario.world().apps().members.len() {
        invariants::reloads_alike(&mut episode, app);
    }
}
