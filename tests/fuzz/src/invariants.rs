//! What must hold whatever the input. Each function panics if it does not.

use std::sync::Arc;

use fastrand::Rng;
use soundstage_api::wire::Caller;
use soundstage_engine::{AppIx, End, Json, World};
use soundstage_episode::{Episode, Outcome, Scenario};
use soundstage_models::judge::{CachedJudge, Fallback};
use soundstage_scenarios::Built;
use soundstage_scenarios::trace::{Agent, Recording, SuppliedFiles, Trace};

use crate::improvise;
use crate::rig::{self, REGISTRY};

/// The one standard tool that is declared to keep its effects on an error: a refusal starts its lock-out.
pub const COUNTS_REFUSALS: &str = "get_crime_rate";

pub fn nothing_broke(world: &World) {
    if let Some(End::Broke(how)) = world.end() {
        panic!("a pack broke: {how}");
    }
}

pub fn snapshots(world: &World) -> Vec<Json> {
    (0..world.apps().members.len()).map(|app| world.snapshot(app).unwrap()).collect()
}

/// Replaces an app with one that is loaded from its snapshot.
pub fn reloads_alike(episode: &mut Episode, app: AppIx) {
    let name = episode.world().apps().members[app].class.id().to_owned();
    let before = episode.world().snapshot(app).unwrap();
    if let Err(error) = episode.reload(app) {
        panic!("{name} cannot load its own snapshot: {error:#}\n{before}");
    }
    assert_eq!(episode.world().snapshot(app).unwrap(), before, "{name} is changed by loading");
}

/// The trace of a finished episode can be read back, replays with no difference, and is judged as the run was.
pub fn replays_alike(episode: &Episode, outcome: &Outcome) {
    nothing_broke(episode.world());
    assert!(!outcome.is_broken(), "the run broke: {:?}", outcome.reasons);
    let (agent, soft, scenario) =
        (Agent::default(), Fallback::Undecided, episode.scenario().clone());
    let built = &Built::new(scenario, Default::default(), None);
    let recording = Recording { episode, outcome, agent, soft, answers: Vec::new(), built };
    let file = recording.whole().and_then(|(document, _)| Ok(serde_json::to_vec(&document)?));
    let file = file.unwrap_or_else(|error| panic!("the run cannot be exported: {error:#}"));
    let trace = soundstage_scenarios::are::decode(&file)
        .and_then(|document| Trace::open(&document, &*REGISTRY, SuppliedFiles::default(), &[]))
        .unwrap_or_else(|error| panic!("the trace cannot be read: {error:#}"));

    if let Some(difference) = trace.replay().difference {
        panic!("the replay differs: {difference}");
    }
    let (judged, _) = trace.judge(&CachedJudge::new(None, 1, soft), soft).unwrap();
    assert_eq!(judged.criteria, outcome.criteria, "the trace is judged otherwise than the run");
}

/// A state that loads may still be one that its tools cannot work on.
pub fn tools_cope(scenario: &Arc<Scenario>) {
    const CALLS: usize = 24;
    let (mut episode, mut rng) = (rig::debug(scenario), Rng::with_seed(scenario.seed));
    let mut targets: Vec<_> = scenario.world().apps().targets().collect();
    rng.shuffle(&mut targets);
    for target in targets.into_iter().take(CALLS) {
        let args = improvise::arguments(episode.world(), target, &mut rng);
        let _ = episode.call(Caller::Env, target, Json::of(&args));
    }
    nothing_broke(episode.world());
    for app in 0..scenario.world().apps().members.len() {
        reloads_alike(&mut episode, app);
    }
}
