//! The figures of any set of episodes.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::Serialize;
use soundstage_api::model::Usage;
use soundstage_store::{Row, Seconds};

use crate::counts::share;
use crate::statistics::{chance_of_all, mean, pass_at_1};
use crate::{Counts, Episode, Estimate};

/// Rates run from 0 to 1, and are `None` where there is nothing to divide by.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    #[serde(flatten)]
    pub counts: Counts,
    /// Over the judged episodes.
    pub pass_at_1: Option<Estimate>,
    /// Over all planned episodes.
    pub passed_of_planned: Option<f64>,
    /// A scenario counts once for each phase.
    pub scenarios: usize,
    /// Those with `k` judged episodes: the only ones of which the next two figures can be known.
    pub complete_scenarios: usize,
    /// The chance of a pass in at least one of `k` tries.
    pub pass_at_k: Option<f64>,
    /// The chance of a pass in all of `k` tries.
    pub pass_hat_k: Option<f64>,
    pub steps: u64,
    pub calls: u64,
    pub malformed: u64,
    /// How many episodes each limit ended.
    pub limits: BTreeMap<String, usize>,
    pub tokens: Option<Known<Usage>>,
    pub judge_tokens: Option<Known<Usage>>,
    pub cost: Option<Known<f64>>,
    pub seconds: Seconds,
}

/// A sum over those episodes that have the figure.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Known<T> {
    pub total: T,
    pub episodes: usize,
}

impl<T: AddAssign> Known<T> {
    fn sum(mut values: impl Iterator<Item = T>) -> Option<Self> {
        let mut known = Self { total: values.next()?, episodes: 1 };
        for value in values {
            known.total += value;
            known.episodes += 1;
        }
        Some(known)
    }
}

impl Summary {
    pub(crate) fn of(episodes: &[Episode], k: usize) -> Self {
        let counts = Counts::of(episodes);
        let rows = || episodes.iter().filter_map(|&(_, row)| row);
        let total = |figure: fn(&Row) -> u64| rows().map(figure).fold(0, u64::saturating_add);
        let time =
            |part: fn(&Seconds) -> f64| rows().fold(0.0, |sum, row| sum + part(&row.seconds));

        // One scenario's results are alike across phases too, so the interval takes them as one.
        let clusters: Vec<_> =
            Counts::by(episodes, |planned| &planned.scenario).into_values().collect();
        let repeats = Counts::of_repeats(episodes);
        let complete = || repeats.iter().filter(|counts| counts.judged() >= k);
        let chance_all_k = |marked: fn(&Counts) -> usize| {
            let chance = |counts: &Counts| chance_of_all(marked(counts), counts.judged(), k);
            mean(&complete().map(chance).collect::<Vec<_>>())
        };

        let mut limits = BTreeMap::new();
        for limit in rows().filter_map(|row| row.limit.clone()) {
            *limits.entry(limit).or_default() += 1;
        }
        Self {
            counts,
            pass_at_1: pass_at_1(&clusters),
            passed_of_planned: share(counts.pass, counts.planned),
            scenarios: repeats.len(),
            complete_scenarios: complete().count(),
            pass_at_k: chance_all_k(|counts| counts.fail).map(|all_fail| 1.0 - all_fail),
            pass_hat_k: chance_all_k(|counts| counts.pass),
            steps: total(|row| row.steps),
            calls: total(|row| row.calls),
            malformed: total(|row| row.malformed),
            limits,
            tokens: Known::sum(rows().filter_map(|row| row.tokens)),
            judge_tokens: Known::sum(rows().filter_map(|row| row.judge_tokens)),
            cost: Known::sum(rows().filter_map(|row| row.cost)),
            seconds: Seconds {
                model: time(|seconds| seconds.model),
                judge: time(|seconds| seconds.judge),
                simulation: time(|seconds| seconds.simulation),
            },
        }
    }
}
