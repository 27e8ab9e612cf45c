//! Fifty calls that look alike end in a pass or a failure, never at the search's work limit.

use fastrand::Rng;
use soundstage_api::wire::Timing;
use soundstage_episode::judge::Verdict;

use super::puzzle::{Call, Puzzle, Step};

/// Right runs pass, and runs that are off in one place get a verdict either way.
fn assert_decided(step: impl Fn(usize) -> Step) {
    let puzzle = Puzzle::new((0..50).map(step).collect());
    for seed in 0..4 {
        let mut rng = Rng::with_seed(seed);
        let calls = puzzle.valid_run(&mut rng);
        assert_eq!(puzzle.judge(&calls), Verdict::Pass, "seed {seed}");

        let mut late = calls.clone();
        late[rng.usize(25..50)..].iter_mut().for_each(|call| call.time += 30.0);
        assert_ne!(puzzle.judge(&late), Verdict::Error, "seed {seed}");
    }
}

/// Step `at` of a plan that is cut into chains of this length.
fn in_chains(length: usize, at: usize, delay: f64) -> Step {
    Step {
        parents: Vec::from_iter((!at.is_multiple_of(length)).then(|| at - 1)),
        delay,
        ..Step::default()
    }
}

/// The same, where each step forwards the email of the one before.
fn forwarding(length: usize, at: usize, delay: f64) -> Step {
    let step = in_chains(length, at, delay);
    Step { forwards: step.parents.first().copied(), ..step }
}

#[test]
fn independent_calls_with_different_windows() {
    let timings = [None, Some(Timing::NoLater), Some(Timing::NoEarlier)];
    assert_decided(|at| Step {
        timing: timings[at % 3],
        ..in_chains(1, at, 2.0 + 3.0 * at as f64)
    });
}

#[test]
fn pairs_that_create_and_use() {
    assert_decided(|at| forwarding(2, at, 1.0));
}

#[test]
fn pairs_that_create_and_use_each_at_its_own_time() {
    assert_decided(|at| forwarding(2, at, 2.0 + 2.0 * at as f64));
}

#[test]
fn pairs_in_which_only_the_time_ties_the_second_to_the_first() {
    assert_decided(|at| in_chains(2, at, [1.0, 60.0][at % 2]));
}

#[test]
fn pairs_with_a_delay_of_their_own() {
    assert_decided(|at| in_chains(2, at, [1.0, 10.0 * at as f64][at % 2]));
}

#[test]
fn one_chain() {
    assert_decided(|at| in_chains(50, at, 20.0));
}

#[test]
fn five_chains() {
    assert_decided(|at| in_chains(10, at, 1.0));
}

#[test]
fn five_timed_chains() {
    assert_decided(|at| in_chains(10, at, 40.0));
}

#[test]
fn five_chains_of_forwards() {
    assert_decided(|at| forwarding(10, at, 1.0));
}

#[test]
fn one_result_used_twice_and_another_never_fails() {
    let puzzle = Puzzle::new((0..50).map(|at| forwarding(2, at, 1.0)).collect());
    let sends = (0..25).map(|_| None);
    let forwards = (0..25).map(|at: usize| Some(at.min(23)));
    let calls: Vec<_> =
        sends.chain(forwards).map(|forwards| Call { to: 0, forwards, time: 1.0 }).collect();
    assert_eq!(puzzle.judge(&calls), Verdict::Fail);
}

#[test]
fn one_second_call_too_late_for_any_first_fails() {
    let puzzle = Puzzle::new((0..50).map(|at| in_chains(2, at, [1.0, 60.0][at % 2])).collect());
    let times = (0..25).chain(60..84).chain([200]);
    let calls: Vec<_> =
        times.map(|time| Call { to: 0, forwards: None, time: f64::from(time) }).collect();
    assert_eq!(puzzle.judge(&calls), Verdict::Fail);
}
