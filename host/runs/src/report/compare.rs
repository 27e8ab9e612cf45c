//! Two runs, task by task.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::report::pairs::{Task, pairs};
use crate::report::statistics::{mean_difference, sign_flip_p_value};
use crate::report::{Counts, Episode, Gap, Range};
use crate::store::{Phase, Run};

/// The second run against the first, over the tasks that both played: scenarios, each with its seed. Each weighs the same.
/// All that it claims holds however the unscored episodes are settled.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// A scenario counts once for each seed.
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
    /// All that has a lesser share of passes in the second run, if only because it is unscored there.
    pub worse: Vec<Change>,
    pub better: Vec<Change>,
}

/// One task in one phase, in either run.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    pub scenario: String,
    /// This and the phase are given if either run has several.
    pub seed: Option<u64>,
    pub phase: Option<Phase>,
    pub first: Counts,
    pub second: Counts,
}

impl Change {
    /// How the second run's share of passes stands to the first's. `None` unless both played it.
    pub(super) fn direction(&self) -> Option<Ordering> {
        Some(self.second.pass_rate()?.lower.total_cmp(&self.first.pass_rate()?.lower))
    }

    pub(super) fn of(&Task { scenario, seed, phase }: &Task, episodes: &[Vec<Episode>; 2]) -> Self {
        let [first, second] = episodes.each_ref().map(|its| Counts::of(its));
        Self { scenario: scenario.into(), seed, phase, first, second }
    }
}

impl Comparison {
    pub(crate) fn of(first: &Run, second: &Run) -> Self {
        Self::over(&pairs([first, second]))
    }

    /// Of these tasks alone.
    pub(super) fn over<'a>(
        pairs: impl IntoIterator<Item = (&'a Task<'a>, &'a [Vec<Episode<'a>>; 2])>,
    ) -> Self {
        let (mut firsts, mut seconds, mut differences) = (Vec::new(), Vec::new(), Vec::new());
        let (mut won, mut lost, mut open, mut unscored) = (Vec::new(), Vec::new(), Vec::new(), 0);
        let (mut worse, mut better, mut planned) = (Vec::new(), Vec::new(), BTreeSet::new());
        let mut over_phases = BTreeMap::<_, [Counts; 2]>::new();
        for (task, episodes) in pairs {
            planned.insert((task.scenario, task.seed));
            let change = Change::of(task, episodes);
            let Some(direction) = change.direction() else { continue };
            let sums = over_phases.entry((task.scenario, task.seed)).or_default();
            sums[0] += change.first;
            sums[1] += change.second;
            match direction {
                Ordering::Less => worse.push(change),
                Ordering::Greater => better.push(change),
                Ordering::Equal => {}
            }
        }
        for ((scenario, seed), counts) in over_phases {
            let name = seed.map_or(scenario.into(), |seed| format!("{scenario} (seed {seed})"));
            let [Some(first), Some(second)] = counts.map(Counts::pass_rate) else { continue };
            let difference = second.less(first);
            if difference.lower > 0.0 {
                won.push(name);
            } else if difference.upper < 0.0 {
                lost.push(name);
            } else if difference.lower < difference.upper {
                open.push(name);
            }
            unscored += counts[0].unscored + counts[1].unscored;
            firsts.push(first);
            seconds.push(second);
            differences.push(difference);
        }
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
            worse,
            better,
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
