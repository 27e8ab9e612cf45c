//! Forks and failed calls in the `workbench` pack, whose tools call each other, schedule calls and fail halfway.

use soundstage_worker::Launcher;
use std::sync::Arc;

use fastrand::Rng;
use serde_json::json;
use soundstage_api::wire::group;
use soundstage_engine::{Catalog, Json};
use soundstage_episode::judge::Ruling;
use soundstage_episode::{Action, Build, Episode, Scenario, Settings};
use soundstage_scenarios::registry::{Cache, Registry, Scanner};
use soundstage_scenarios::trace::SuppliedFiles;

use super::{Case, seeds};
use crate::support::{BINARY, Sandbox, library};

const STEPS: usize = 30;

/// An episode in which calls take no time, so that nothing but the call can change the world.
fn desk() -> Episode {
    let sandbox = Sandbox::new();
    let scanner = Scanner {
        cache: Cache::at(&sandbox.path("cache")).unwrap().into(),
        ..Launcher::of(BINARY).scanner(false).unwrap()
    };
    let built_in = [soundstage_standard_apps::PACK];
    let registry = Registry::scan(&[library("workbench")], &built_in, scanner).unwrap();
    let files = Arc::new(SuppliedFiles::default());
    let build =
        Build { catalog: &registry, files, seed: None, evaluators: Vec::new(), noise: None };
    let component = registry.component(group::SCENARIO, "desk").unwrap();
    let scenario = Scenario::from_pack(&component, &json!({}), &build).unwrap();
    let settings = Settings { step_seconds: 0.0, ..Settings::default() };
    Episode::start(Arc::new(scenario), settings, Arc::new(Ruling::Undecided))
}

fn random_action(rng: &mut Rng) -> Action {
    let apps = ["Notebook", "Spare"];
    let note = json!({"text": rng.u32(..).to_string()});
    let (tool, args) = match rng.u8(..7) {
        0 => return Action::Wait(rng.f64() * 10.0),
        1 => ("write", note),
        2 => ("write", json!({"text": 7})),
        3 => ("fumble", json!({})),
        4 => ("write_later", json!({"delay": rng.i8(-5..20)})),
        5 => ("set_alarm", json!({"delay": rng.u8(1..20)})),
        _ => {
            let (app, tool) = (rng.choice(apps), rng.choice(["write", "fumble"]));
            ("relay", json!({"app": app, "tool": tool, "args": note, "then_fail": rng.bool()}))
        }
    };
    Action::Call { tool: format!("{}__{tool}", rng.choice(apps).unwrap()), args: Json::of(&args) }
}

/// All that can be seen of an episode's apps, now and once all that is pending has happened.
fn fate(episode: &Episode) -> Vec<Json> {
    let states = |episode: &Episode| [0, 1].map(|app| episode.world().snapshot(app).unwrap());
    let mut later = episode.clone();
    let news = Json::of(&later.step(Action::Wait(100.0)));
    let args = Json::of(&json!({"text": "draws the next id"}));
    later.step(Action::Call { tool: "Notebook__write".into(), args });
    [&states(episode)[..], &[news], &states(&later)].concat()
}

/// Calls `check` after each step of some random episodes.
fn for_each_state(check: impl Fn(&Episode, &mut Rng)) {
    let start = desk();
    for seed in seeds(20) {
        let case = Case("desk", seed);
        let (mut episode, mut rng) = (start.clone(), case.rng());
        for _ in 0..STEPS {
            episode.step(random_action(&mut rng));
            check(&episode, &mut rng);
        }
    }
}

#[test]
fn a_fork_never_changes_its_parent() {
    for_each_state(|parent, rng| {
        let before = (fate(parent), parent.world().log().clone());
        let mut fork = parent.clone();
        for _ in 0..5 {
            fork.step(random_action(rng));
        }
        assert_eq!((fate(parent), parent.world().log().clone()), before);
    });
}

#[test]
fn two_forks_answer_the_same_action_alike() {
    for_each_state(|parent, rng| {
        let action = random_action(rng);
        let [first, second] = [parent.clone(), parent.clone()]
            .map(|mut fork| (Json::of(&fork.step(action.clone())), fate(&fork)));
        assert_eq!(first, second);
    });
}

#[test]
fn a_failed_call_changes_nothing() {
    for_each_state(|episode, rng| {
        let failure = std::iter::repeat_with(|| random_action(rng)).find_map(|action| {
            let mut fork = episode.clone();
            fork.step(action).error.map(|_| fork)
        });
        assert_eq!(fate(&failure.unwrap()), fate(episode));
    });
}
