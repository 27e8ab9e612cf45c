//! Which episodes of two runs are of the same task.

use std::collections::BTreeMap;

use crate::report::Episode;
use crate::store::{Phase, Planned, Run};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Task<'a> {
    pub scenario: &'a str,
    pub seed: Option<u64>,
    pub phase: Option<Phase>,
}

/// The episodes in either run, of each task that either has planned.
pub(super) fn pairs<'a>(runs: [&'a Run; 2]) -> BTreeMap<Task<'a>, [Vec<Episode<'a>>; 2]> {
    // Between runs of one phase or one seed each, that may be the very thing that is compared.
    let by_phase = runs.iter().any(|run| run.manifest.mixes(|planned| planned.phase));
    let by_seed = runs.iter().any(|run| run.manifest.mixes(|planned| planned.seed));
    let task = |planned: &'a Planned| Task {
        scenario: &planned.scenario,
        seed: by_seed.then_some(planned.seed.unwrap_or(0)),
        phase: by_phase.then_some(planned.phase),
    };
    let mut pairs = BTreeMap::<_, [Vec<_>; 2]>::new();
    for (side, run) in runs.into_iter().enumerate() {
        for episode in run.episodes() {
            pairs.entry(task(episode.0)).or_default()[side].push(episode);
        }
    }
    pairs
}
