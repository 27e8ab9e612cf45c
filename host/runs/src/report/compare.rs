//! Two runs, scenario by scenario.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::report::statistics::{mean_difference, sign_flip_p_value};
use crate::report::{Counts, Gap, Range};
use crate::store::{Phase, Run};

/// The second run against the first, over the scenarios that both played. Each weighs the same.
/// All that it claims holds however the unscored episodes are settled.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    pub scenarios: usize,
    /// Scenarios that either run planned, but not both played.
    pub unpaired: usize,
    /// The episodes of the paired scenarios, in both runs, that are `undecided` or `error`.
    pub unscored: usize,
    /// Each run's pass@1 over the paired scenarios.
    pub first: Option<f64>,
    pub first_upper: Option<f64>,
    pub second: Option<f64>,
    pub second_upper: Option<f64>,
    /// `second` less `first`.
    pub difference: Option<Gap>,
    /// The highest that any settling gives.
    pub p_value: Option<f64>,
    /// Scenarios that the second run passed more often.
    pub won: Vec<String>,
    pub lost: Vec<String>,
    /// Scenarios that are neither won, lost nor drawn until their unscored episodes are settled.
    pub open: Vec<String>,
}

impl Comparison {
    pub(crate) fn of(first: &Run, second: &Run) -> Self {
        let (mut firsts, mut seconds, mut differences) = (Vec::new(), Vec::new(), Vec::new());
        let (mut won, mut lost, mut open, mut unscored) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for (scenario, counts) in pairs(first, second) {
            let [Some(first), Some(second)] = counts.map(Counts::pass_rate) else { continue };
            let difference = second.less(first);
            if difference.lower > 0.0 {
                won.push(scenario.to_owned());
            } else if difference.upper < 0.0 {
                lost.push(scenario.to_owned());
            } else if difference.lower < difference.upper {
                open.push(scenario.to_owned());
            }
            unscored += counts[0].unscored + counts[1].unscored;
            firsts.push(first);
            seconds.push(second);
            differences.push(difference);
        }
        let planned: BTreeSet<_> = first
            .episodes()
            .chain(second.episodes())
            .map(|(planned, _)| &planned.scenario)
            .collect();
        let [(first, first_upper), (second, second_upper)] = [firsts, seconds]
            .map(|rates| Range::mean(&rates).map(|mean| (mean.lower, mean.upper)).unzip());
        let difference = Range::over(&differences, mean_difference)
            .map(|(lower, upper)| Gap::between(lower, upper));
        Self {
            scenarios: differences.len(),
            unpaired: planned.len() - differences.len(),
            unscored,
            first,
            first_upper,
            second,
            second_upper,
            difference,
            p_value: difference.map(|gap| highest_p_value(gap, &differences)),
            won,
            lost,
            open,
        }
    }
}

/// It falls as any one difference moves away from 0 on the side of the whole, so an end has the highest.
fn highest_p_value(gap: Gap, differences: &[Range]) -> f64 {
    if gap.value == 0.0 {
        return 1.0;
    }
    let nearer_end = |range: &Range| if gap.value > 0.0 { range.lower } else { range.upper };
    sign_flip_p_value(&differences.iter().map(nearer_end).collect::<Vec<_>>())
}

/// Each scenario's counts in either run, over the phases in which both played it.
fn pairs<'a>(first: &'a Run, second: &'a Run) -> BTreeMap<&'a str, [Counts; 2]> {
    // Between runs of one phase each, the phase may be the very thing that is compared.
    let match_phases = mixes_phases(first) || mixes_phases(second);
    let played = |run: &'a Run| {
        let episodes: Vec<_> = run.episodes().collect();
        let mut counts = Counts::by(&episodes, |planned| {
            (planned.scenario.as_str(), match_phases.then_some(planned.phase))
        });
        counts.retain(|_, counts| counts.played() > 0);
        counts
    };
    let (firsts, seconds) = (played(first), played(second));
    let mut pairs = BTreeMap::<_, [Counts; 2]>::new();
    for (key @ (scenario, _), first) in firsts {
        let Some(&second) = seconds.get(&key) else { continue };
        for (sum, counts) in pairs.entry(scenario).or_default().iter_mut().zip([first, second]) {
            sum.pass += counts.pass;
            sum.fail += counts.fail;
            sum.unscored += counts.unscored;
        }
    }
    pairs
}

fn mixes_phases(run: &Run) -> bool {
    run.episodes().map(|(planned, _)| planned.phase).collect::<BTreeSet<Phase>>().len() > 1
}
