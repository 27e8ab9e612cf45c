//! The figures of any set of episodes.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::Serialize;
use soundstage_api::model::Usage;

use crate::report::counts::share;
use crate::report::statistics::{chance_of_all, pass_at_1};
use crate::report::{Counts, Episode, Range, Rate};
use crate::store::{Row, Seconds};

/// Rates run from 0 to 1, and are `None` where there is nothing to divide by. Each is what it comes
/// to if every unscored episode fails, and its `upper` if they all pass.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    #[serde(flatten)]
    pub counts: Counts,
    /// Over the played episodes.
    pub pass_at_1: Option<Rate>,
    /// Over all planned episodes.
    pub passed_of_planned: Option<f64>,
    /// A scenario counts once for each phase and seed.
    pub scenarios: usize,
    /// Those with `k` played episodes: the only ones of which pass@k and pass^k can be known.
    pub complete_scenarios: usize,
    /// The chance of a pass in at least one of `k` tries.
    pub pass_at_k: Option<f64>,
    pub pass_at_k_upper: Option<f64>,
    /// The chance of a pass in all of `k` tries.
    pub pass_hat_k: Option<f64>,
    pub pass_hat_k_upper: Option<f64>,
    pub steps: u64,
    pub calls: u64,
    pub malformed: u64,
    /// Replies that were cut short or refused.
    pub cut: u64,
    /// How many episodes each limit ended.
    pub limits: BTreeMap<String, usize>,
    pub tokens: Option<Known<Usage>>,
    pub judge_tokens: Option<Known<Usage>>,
    pub cost: Option<Known<f64>>,
    /// Of the user's model, and no part of those.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_tokens: Option<Known<Usage>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_cost: Option<Known<f64>>,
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

        // One scenario's results are alike across seeds and phases, and those of one world even more.
        // The interval of a single scenario can only be about its other worlds.
        let scenarios = Vec::from_iter(Counts::by(episodes, |it| &it.scenario).into_values());
        let worlds =
            Vec::from_iter(Counts::by(episodes, |it| (&it.scenario, it.seed)).into_values());
        let estimate = |passes: fn(Counts) -> usize| {
            let [scenarios, worlds] = [&scenarios, &worlds]
                .map(|sets| Vec::from_iter(sets.iter().map(|&its| (passes(its), its.played()))));
            pass_at_1(&[&worlds, if scenarios.len() > 1 { &scenarios } else { &[] }])
        };
        let ends = estimate(|counts| counts.pass).zip(estimate(Counts::most_passes));

        let repeats = Counts::of_repeats(episodes);
        let complete = || repeats.iter().filter(|counts| counts.played() >= k);
        let chance = |of: &dyn Fn(usize, usize) -> f64| {
            let range = |its: &Counts| Range {
                lower: of(its.pass, its.played()),
                upper: of(its.most_passes(), its.played()),
            };
            Range::mean(&complete().map(range).collect::<Vec<_>>())
                .map(|r| (r.lower, r.upper))
                .unzip()
        };
        let (pass_at_k, pass_at_k_upper) =
            chance(&|passed, played| 1.0 - chance_of_all(played - passed, played, k));
        let (pass_hat_k, pass_hat_k_upper) =
            chance(&|passed, played| chance_of_all(passed, played, k));

        let mut limits = BTreeMap::new();
        for limit in rows().filter_map(|row| row.limit.clone()) {
            *limits.entry(limit).or_default() += 1;
        }
        Self {
            counts,
            pass_at_1: ends.map(|(lower, upper)| Rate::between(lower, upper)),
            passed_of_planned: share(counts.pass, counts.planned),
            scenarios: repeats.len(),
            complete_scenarios: complete().count(),
            pass_at_k,
            pass_at_k_upper,
            pass_hat_k,
            pass_hat_k_upper,
            steps: total(|row| row.steps),
            calls: total(|row| row.calls),
            malformed: total(|row| row.malformed),
            cut: total(|row| row.cut),
            limits,
            tokens: Known::sum(rows().filter_map(|row| row.tokens)),
            judge_tokens: Known::sum(rows().filter_map(|row| row.judge_tokens)),
            cost: Known::sum(rows().filter_map(|row| row.cost)),
            user_tokens: Known::sum(rows().filter_map(|row| row.user_tokens)),
            user_cost: Known::sum(rows().filter_map(|row| row.user_cost)),
            seconds: Seconds {
                user: time(|seconds| seconds.user),
                model: time(|seconds| seconds.model),
                judge: time(|seconds| seconds.judge),
                simulation: time(|seconds| seconds.simulation),
            },
        }
    }
}
