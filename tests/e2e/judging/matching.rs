//! The search for a pairing of the oracle's steps with the agent's calls, in process.

mod look_alikes;
mod puzzle;

use fastrand::Rng;
use puzzle::{Call, Puzzle, Step};
use soundstage_api::wire::Timing;
use soundstage_episode::judge::Verdict;

/// Few recipients and few delays, so that twins and tied anchors are common.
fn random_steps(rng: &mut Rng) -> Vec<Step> {
    let step = |at: usize| {
        let parents: Vec<usize> = (0..at).filter(|_| rng.u8(..4) == 0).collect();
        Step {
            to: u8::from(rng.u8(..5) == 0),
            forwards: rng.choice(parents.clone()).filter(|_| rng.bool()),
            parents,
            delay: rng.choice([1.0, 1.0, 20.0, 40.0]).unwrap(),
            timing: rng
                .choice([None, None, Some(Timing::NoLater), Some(Timing::NoEarlier)])
                .unwrap(),
        }
    };
    (0..7).map(step).collect()
}

fn disturb(calls: &mut [Call], rng: &mut Rng) {
    let (at, other) = (rng.usize(1..calls.len()), rng.usize(..calls.len()));
    match rng.u8(..3) {
        0 => calls[at].forwards = calls[at].forwards.map(|_| rng.usize(..at)),
        1 => (calls[at].to, calls[other].to) = (calls[other].to, calls[at].to),
        _ => {
            let pause = f64::from(rng.u8(..60));
            calls[at..].iter_mut().for_each(|call| call.time += pause);
        }
    }
}

#[test]
fn the_search_agrees_with_brute_force() {
    let (mut passes, mut failures) = (0, 0);
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let puzzle = Puzzle::new(random_steps(&mut rng));
        for _ in 0..4 {
            let mut calls = puzzle.valid_run(&mut rng);
            assert_eq!(puzzle.judge(&calls), Verdict::Pass, "seed {seed}: {calls:?}");
            for _ in 0..2 {
                disturb(&mut calls, &mut rng);
                let (expected, count) = match puzzle.is_solved_by(&calls) {
                    true => (Verdict::Pass, &mut passes),
                    false => (Verdict::Fail, &mut failures),
                };
                *count += 1;
                assert_eq!(puzzle.judge(&calls), expected, "seed {seed}: {calls:?}");
            }
        }
    }
    assert!(passes > 400 && failures > 400, "a lopsided sample: {passes} and {failures}");
}
