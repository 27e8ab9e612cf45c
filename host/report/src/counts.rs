//! Episodes counted by verdict.

use std::collections::BTreeMap;

use serde::Serialize;
use soundstage_api::wire::Verdict;
use soundstage_store::Planned;

use crate::{Episode, group_by};

/// The other five add up to `planned`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub planned: usize,
    pub pass: usize,
    pub fail: usize,
    pub undecided: usize,
    pub error: usize,
    pub not_run: usize,
}

impl Counts {
    pub fn of(episodes: &[Episode]) -> Self {
        let mut counts = Self { planned: episodes.len(), ..Self::default() };
        for (_, row) in episodes {
            match row.map(|row| row.verdict) {
                Some(Verdict::Pass) => counts.pass += 1,
                Some(Verdict::Fail) => counts.fail += 1,
                Some(Verdict::Undecided) => counts.undecided += 1,
                Some(Verdict::Error) => counts.error += 1,
                None => counts.not_run += 1,
            }
        }
        counts
    }

    pub(crate) fn by<'a, K: Ord>(
        episodes: &[Episode<'a>],
        key: impl Fn(&'a Planned) -> K,
    ) -> BTreeMap<K, Self> {
        group_by(episodes, key).into_iter().map(|(key, group)| (key, Self::of(&group))).collect()
    }

    /// For each scenario under each phase's conditions, the counts of its repeats.
    pub(crate) fn of_repeats(episodes: &[Episode]) -> Vec<Self> {
        Self::by(episodes, |planned| (planned.phase, &planned.scenario)).into_values().collect()
    }

    /// The episodes that say something about the agent.
    pub fn judged(self) -> usize {
        self.pass + self.fail
    }

    /// The share of the judged episodes that passed.
    pub fn pass_rate(self) -> Option<f64> {
        share(self.pass, self.judged())
    }
}

/// Such as `1 run` or `3 runs`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(crate) fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}
