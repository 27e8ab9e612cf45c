//! Two runs, scenario by scenario.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use soundstage_store::{Phase, Run};

use crate::statistics::{mean, mean_difference, sign_flip_p_value};
use crate::{Counts, Estimate};

/// The second run against the first, over the scenarios that both judged. Each weighs the same.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    pub scenarios: usize,
    /// Scenarios that either run planned, but not both judged.
    pub unpaired: usize,
    /// Each run's pass@1 over the paired scenarios.
    pub first: Option<f64>,
    pub second: Option<f64>,
    /// `second` less `first`.
    pub difference: Option<Estimate>,
    pub p_value: Option<f64>,
    /// Scenarios that the second run passed more often.
    pub won: Vec<String>,
    pub lost: Vec<String>,
}

impl Comparison {
    pub(crate) fn of(first: &Run, second: &Run) -> Self {
        let (mut firsts, mut seconds, mut differences) = (Vec::new(), Vec::new(), Vec::new());
        let (mut won, mut lost) = (Vec::new(), Vec::new());
        for (scenario, [first, second]) in pairs(first, second) {
            let (Some(first), Some(second)) = (first.pass_rate(), second.pass_rate()) else {
                continue;
            };
            if second > first {
                won.push(scenario.to_owned());
            } else if second < first {
                lost.push(scenario.to_owned());
            }
            firsts.push(first);
            seconds.push(second);
            differences.push(second - first);
        }
        let planned: BTreeSet<_> = first
            .episodes()
            .chain(second.episodes())
            .map(|(planned, _)| &planned.scenario)
            .collect();
        Self {
            scenarios: differences.len(),
            unpaired: planned.len() - differences.len(),
            first: mean(&firsts),
            second: mean(&seconds),
            difference: mean_difference(&differences),
            p_value: (!differences.is_empty()).then(|| sign_flip_p_value(&differences)),
            won,
            lost,
        }
    }
}

/// Each scenario's counts in either run, over the phases in which both judged it.
fn pairs<'a>(first: &'a Run, second: &'a Run) -> BTreeMap<&'a str, [Counts; 2]> {
    // Between runs of one phase each, the phase may be the very thing that is compared.
    let match_phases = mixes_phases(first) || mixes_phases(second);
    let judged = |run: &'a Run| {
        let episodes: Vec<_> = run.episodes().collect();
        let mut counts = Counts::by(&episodes, |planned| {
            (planned.scenario.as_str(), match_phases.then_some(planned.phase))
        });
        counts.retain(|_, counts| counts.judged() > 0);
        counts
    };
    let (firsts, seconds) = (judged(first), judged(second));
    let mut pairs = BTreeMap::<_, [Counts; 2]>::new();
    for (key @ (scenario, _), first) in firsts {
        let Some(&second) = seconds.get(&key) else { continue };
        for (sum, counts) in pairs.entry(scenario).or_default().iter_mut().zip([first, second]) {
            sum.pass += counts.pass;
            sum.fail += counts.fail;
        }
    }
    pairs
}

fn mixes_phases(run: &Run) -> bool {
    run.episodes().map(|(planned, _)| planned.phase).collect::<BTreeSet<Phase>>().len() > 1
}
