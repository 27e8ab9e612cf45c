//! Each test takes the walks again with one thing done otherwise, and must see and leave the same.
//! That also catches what no snapshot shows: a used-up id, an alarm, a stale cache.

use fuzz::invariants::{self, COUNTS_REFUSALS};
use fuzz::rig;
use soundstage_engine::{Json, Kind};
use soundstage_episode::{Action, Scenario};
use soundstage_scenarios::are::Document;

use super::walks::{for_each_walk, open, random_action};

#[test]
fn a_fork_never_changes_its_parent() {
    for_each_walk(|walk, rng| {
        let (mut parent, mut forks) = (walk.start.clone(), Vec::new());
        for (action, seen, _) in &walk.steps {
            let mut fork = parent.clone();
            fork.step(random_action(&fork, rng));
            if rng.u8(..16) == 0 {
                fork.finish();
                forks.push((invariants::snapshots(fork.world()), fork));
            }
            assert_eq!(&Json::of(&parent.step(action.clone())), seen, "{action:?}");
        }
        assert_eq!(parent.world().log(), walk.end.world().log());
        walk.assert_ends_like(&parent);
        for (then, fork) in forks {
            assert_eq!(invariants::snapshots(fork.world()), then, "the parent changed its fork");
        }
    });
}

#[test]
fn a_failed_call_changes_nothing() {
    for_each_walk(|walk, _| {
        let mut episode = walk.start.clone();
        // A failed call is logged, and an agent validator may end the episode for the attempt.
        let events = &walk.start.world().plan().events;
        let is_watched = events.iter().any(|event| matches!(event.kind, Kind::AgentValidator(_)));
        for (action, seen, failed) in &walk.steps {
            let is_exempt = is_watched
                || matches!(action, Action::Call { tool, .. } if tool.ends_with(COUNTS_REFUSALS));
            if *failed && !is_exempt {
                let news = Json::of(&episode.step(Action::Wait(0.0))).value();
                assert_eq!(news["notifications"], seen.value()["notifications"], "{action:?}");
            } else {
                assert_eq!(&Json::of(&episode.step(action.clone())), seen, "{action:?}");
            }
        }
        walk.assert_ends_like(&episode);
    });
}

#[test]
fn saving_and_loading_an_app_is_the_identity() {
    for_each_walk(|walk, _| {
        let mut episode = walk.start.clone();
        for (action, seen, _) in &walk.steps {
            if let Action::Call { tool, .. } = action {
                let target = episode.world().apps().offered(tool, |_| true).unwrap();
                invariants::reloads_alike(&mut episode, target.app);
            }
            assert_eq!(&Json::of(&episode.step(action.clone())), seen, "{action:?}");
        }
        for app in 0..episode.world().apps().members.len() {
            invariants::reloads_alike(&mut episode, app);
        }
        walk.assert_ends_like(&episode);
    });
}

#[test]
fn saving_and_loading_a_scenario_is_the_identity() {
    let save = |scenario: &Scenario| Json::of(&Document::of(scenario).unwrap().0);
    for_each_walk(|walk, _| {
        let file = save(walk.start.scenario());
        let loaded = rig::scenario(file.text().as_bytes()).unwrap();
        assert_eq!(save(&loaded), file);
        let mut episode = open(&loaded, walk.start.settings());
        for (action, seen, _) in &walk.steps {
            assert_eq!(&Json::of(&episode.step(action.clone())), seen, "{action:?}");
        }
        walk.assert_ends_like(&episode);
    });
}

#[test]
fn a_replay_equals_the_run() {
    for_each_walk(|walk, _| {
        let mut episode = walk.end.clone();
        let outcome = episode.finish();
        invariants::replays_alike(&episode, &outcome);
    });
}
