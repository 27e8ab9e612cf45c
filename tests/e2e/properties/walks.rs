//! Random episodes: among all the standard apps, and in each built-in scenario.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use fastrand::Rng;
use fuzz::rig::{self, TOWN};
use fuzz::{improvise, invariants};
use soundstage_api::wire::Caller;
use soundstage_engine::{Json, PlayedBy, Target};
use soundstage_episode::{Action, Episode, Scenario, Settings};

use super::{BUILT_IN, Case, seeds};

pub struct Walk {
    seed: u64,
    pub start: Episode,
    /// Each with its observation, and whether it failed.
    pub steps: Vec<(Action, Json, bool)>,
    pub end: Episode,
}

static WALKS: LazyLock<Vec<Walk>> = LazyLock::new(|| {
    let in_town = seeds(40).map(|seed| Walk::new(&TOWN, seed, 100, true));
    let in_others = BUILT_IN.iter().map(|scenario| Walk::new(scenario, scenario.seed, 25, false));
    in_town.chain(in_others).collect()
});

pub fn for_each_walk(mut check: impl FnMut(&Walk, &mut Rng)) {
    for walk in WALKS.iter() {
        let case = Case(&walk.start.scenario().id, walk.seed);
        check(walk, &mut case.rng().fork());
    }
}

pub fn open(scenario: &Arc<Scenario>, settings: Settings) -> Episode {
    let mut episode = rig::begin(scenario, PlayedBy::Agent, settings);
    episode.observe(None);
    episode
}

pub fn random_action(episode: &Episode, rng: &mut Rng) -> Action {
    if rng.u8(..12) == 0 {
        return Action::Wait(rng.f64() * 40.0);
    }
    let world = episode.world();
    let is_offered = |target: &Target| {
        let tool = world.apps().tool(*target);
        // An answer would soon end the episode.
        episode.settings().debug || tool.is_for(Caller::Agent) && tool.role.is_none()
    };
    let mut targets = std::iter::repeat_with(|| improvise::target(world, rng));
    let target = targets.find(is_offered).unwrap();
    let args = Json::of(&improvise::arguments(world, target, rng));
    Action::Call { tool: world.apps().full_name(target), args }
}

impl Walk {
    /// The oracle's calls are strewn in, so that turns end and conditions come true. Calls take no
    /// time, so that one can be left out.
    fn new(scenario: &Arc<Scenario>, seed: u64, length: usize, debug: bool) -> Self {
        let case = Case(&scenario.id, seed);
        let mut rng = case.rng();
        let settings = Settings { step_seconds: 0.0, debug, ..Settings::default() };
        let start = open(scenario, settings);
        let reference = scenario.rubric().reference();
        let mut oracle = reference.log().iter().filter(|entry| entry.caller == Caller::Agent);
        let (mut episode, mut steps) = (start.clone(), Vec::new());
        while steps.len() < length && !episode.world().is_over() {
            let action = match (rng.u8(..6) == 0).then(|| oracle.next()).flatten() {
                Some(entry) => Action::Call {
                    tool: reference.apps().full_name(entry.target),
                    args: entry.args.clone(),
                },
                None => random_action(&episode, &mut rng),
            };
            let observation = episode.step(action.clone());
            steps.push((action, Json::of(&observation), observation.error.is_some()));
        }
        invariants::nothing_broke(episode.world());
        Self { seed, start, steps, end: episode }
    }

    /// The apps are as at the end of the walk, and stay so while all that is pending happens.
    #[track_caller]
    pub fn assert_ends_like(&self, episode: &Episode) {
        let fate = |episode: &Episode| {
            let mut later = episode.clone();
            let news = Json::of(&later.step(Action::Wait(1e6)));
            (invariants::snapshots(episode.world()), news, invariants::snapshots(later.world()))
        };
        assert_eq!(fate(episode), fate(&self.end));
    }
}

#[test]
fn the_walks_use_nearly_every_standard_tool_and_many_calls_fail() {
    let in_town = WALKS.iter().filter(|walk| Arc::ptr_eq(walk.start.scenario(), &TOWN));
    let calls: Vec<_> = in_town.flat_map(|walk| walk.end.world().log()).collect();
    let (worked, failed): (Vec<_>, Vec<_>) = calls.into_iter().partition(|it| it.outcome.is_ok());
    assert!(worked.len() > 1500 && failed.len() > 500, "{} and {}", worked.len(), failed.len());

    let (apps, used) = (TOWN.world().apps(), worked.iter().map(|entry| entry.target));
    let used: HashSet<_> = used.collect();
    let unused = apps.targets().filter(|at| !apps.tool(*at).is_internal() && !used.contains(at));
    let unused: Vec<_> = unused.map(|target| apps.full_name(target)).collect();
    assert!(unused.len() <= 5, "no random call of these succeeded: {unused:?}");
}
