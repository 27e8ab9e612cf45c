//! Estimators and tests.

use std::f64::consts::SQRT_2;

use serde::Serialize;

/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.959_963_984_540_054;

/// A figure with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

pub fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| sum(values) / values.len() as f64)
}

/// 0 where the values cancel but for rounding.
pub(crate) fn sum(values: &[f64]) -> f64 {
    let sum: f64 = values.iter().sum();
    let largest = values.iter().fold(0.0, |largest, value| value.abs().max(largest));
    if sum.abs() < largest * 1e-13 { 0.0 } else { sum }
}

/// The sample standard deviation.
pub fn deviation(values: &[f64]) -> Option<f64> {
    let mean = mean(values).filter(|_| values.len() > 1)?;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    Some((squares / (values.len() - 1) as f64).sqrt())
}

/// The mean of two or more values, with Student's interval.
pub fn mean_interval(values: &[f64]) -> Option<Estimate> {
    let (value, deviation) = (mean(values)?, deviation(values)?);
    let reach = student(values.len() - 1) * deviation / (values.len() as f64).sqrt();
    Some(Estimate { value, low: value - reach, high: value + reach })
}

/// Student's counterpart of [`Z`]: from a table, and beyond that by Fisher's expansion.
fn student(freedom: usize) -> f64 {
    const FEW: [f64; 6] = [12.706_205, 4.302_653, 3.182_446, 2.776_445, 2.570_582, 2.446_912];
    const TERMS: [f64; 5] = [Z, 2.372_271, 2.822_499, 2.555_850, 1.589_534];
    let expansion = || TERMS.iter().rfold(0.0, |rest, term| term + rest / freedom as f64);
    FEW.get(freedom - 1).copied().unwrap_or_else(expansion)
}

/// The share of independent tries that succeeded, with Wilson's interval.
pub fn proportion(successes: usize, tries: usize) -> Option<Estimate> {
    (tries > 0).then(|| wilson(successes as f64 / tries as f64, tries as f64))
}

/// The pass rate, with Wilson's interval at the least effective sample size that any of the groupings
/// gives. A grouping has, for each set of episodes that are alike, how many passed, and of how many.
pub(crate) fn pass_at_1(groupings: &[&[(usize, usize)]]) -> Option<Estimate> {
    let sized = groupings.iter().filter_map(|clusters| effective_size(clusters));
    sized.min_by(|one, other| one.1.total_cmp(&other.1)).map(|(rate, size)| wilson(rate, size))
}

/// The rate, and how many independent episodes would show as much.
fn effective_size(clusters: &[(usize, usize)]) -> Option<(f64, f64)> {
    let sum = |term: &dyn Fn(f64, f64) -> f64| -> f64 {
        clusters.iter().map(|&(passed, played)| term(passed as f64, played as f64)).sum()
    };
    let (passed, played) = (sum(&|passed, _| passed), sum(&|_, played| played));
    if played == 0.0 {
        return None;
    }
    let rate = passed / played;
    let size = if passed == 0.0 || passed == played {
        // Nothing shows how alike repeats are, so assume the worst: that they always agree.
        played.powi(2) / sum(&|_, played| played.powi(2))
    } else {
        let variance = sum(&|passed, played| (passed - rate * played).powi(2)) / played.powi(2);
        (rate * (1.0 - rate) / variance).min(played)
    };
    Some((rate, size))
}

fn wilson(rate: f64, size: f64) -> Estimate {
    let pull = Z * Z / size;
    let centre = (rate + pull / 2.0) / (1.0 + pull);
    let reach = Z * ((rate * (1.0 - rate) + pull / 4.0) / size).sqrt() / (1.0 + pull);
    Estimate {
        value: rate,
        low: (centre - reach).clamp(0.0, rate),
        high: (centre + reach).clamp(rate, 1.0),
    }
}

/// The chance that `k` of `total` episodes, drawn without replacement, are all among some `marked` ones.
pub(crate) fn chance_of_all(marked: usize, total: usize, k: usize) -> f64 {
    (0..k).map(|drawn| marked.saturating_sub(drawn) as f64 / (total - drawn) as f64).product()
}

/// The mean of paired differences, each from -1 to 1, with Bonett and Price's interval.
pub fn mean_difference(differences: &[f64]) -> Option<Estimate> {
    let value = mean(differences)?;
    // One made-up win and one loss keep the interval open where few scenarios differ.
    let size = differences.len() as f64 + 2.0;
    let centre = differences.iter().sum::<f64>() / size;
    let mean_square = (sum_of_squares(differences) + 2.0) / size;
    let reach = Z * ((mean_square - centre.powi(2)) / size).sqrt();
    Some(Estimate { value, low: (centre - reach).max(-1.0), high: (centre + reach).min(1.0) })
}

/// How often the differences would add up to as much, either way, if each sign were a coin toss.
pub(crate) fn sign_flip_p_value(differences: &[f64]) -> f64 {
    /// Beyond so many, counting gets slow and the normal approximation is close.
    const MOST_COUNTED: usize = 500;
    /// Rates of up to six repeats are whole numbers of such steps.
    const STEPS: f64 = 60.0;

    let unequal: Vec<f64> = differences.iter().copied().filter(|&d| d != 0.0).collect();
    if unequal.len() > MOST_COUNTED {
        let z = unequal.iter().sum::<f64>().abs() / sum_of_squares(&unequal).sqrt();
        return libm::erfc(z / SQRT_2);
    }
    let steps = |difference: f64| ((difference.abs() * STEPS).round() as usize).max(1);
    let side = |sign: f64| -> usize {
        unequal.iter().filter(|d| d.signum() == sign).map(|&d| steps(d)).sum()
    };
    // `chances[sum]`: that the differences tossed to the lesser side come to `sum` steps.
    let mut chances = vec![0.0; side(1.0).min(side(-1.0)) + 1];
    chances[0] = 1.0;
    for size in unequal.iter().map(|&difference| steps(difference)) {
        for sum in (0..chances.len()).rev() {
            let tossed_here = sum.checked_sub(size).map_or(0.0, |rest| chances[rest]);
            chances[sum] = (chances[sum] + tossed_here) / 2.0;
        }
    }
    (2.0 * chances.iter().sum::<f64>()).min(1.0)
}

/// How often the second run would pass so seldom or less, if the episodes of each task were dealt
/// between the two runs at random. A task has, for each run, how many passed, and of how many.
pub(crate) fn fall_p_value(tasks: &[[(usize, usize); 2]]) -> f64 {
    /// Of passes that could go either way. Beyond so many, the normal approximation is close.
    const MOST_COUNTED: usize = 5000;

    // The least and the most passes that the second run can be dealt.
    let ends = |&[(passed, before), (passes, after)]: &[(usize, usize); 2]| {
        ((passed + passes).saturating_sub(before), (passed + passes).min(after))
    };
    let open = Vec::from_iter(tasks.iter().filter(|task| ends(task).0 < ends(task).1));
    if open.iter().map(|task| ends(task).1 - ends(task).0).sum::<usize>() > MOST_COUNTED {
        let (mut excess, mut variance) = (0.5, 0.0);
        for task in open {
            let [(passed, before), (passes, after)] = task.map(|(a, b)| (a as f64, b as f64));
            let (all, rate) = (before + after, (passed + passes) / (before + after));
            excess += passes - after * rate;
            variance += before * after * rate * (1.0 - rate) / (all - 1.0);
        }
        return libm::erfc(-excess / variance.sqrt() / SQRT_2) / 2.0;
    }
    let log_factorial = |count: usize| libm::lgamma(count as f64 + 1.0);
    let log_ways = |all, some| log_factorial(all) - log_factorial(some) - log_factorial(all - some);
    // `chances[sum]`: that it is dealt `sum` passes more than the least.
    let mut chances =
        vec![0.0; open.iter().map(|task| task[1].0 - ends(task).0).sum::<usize>() + 1];
    chances[0] = 1.0;
    for task @ &[(passed, before), (passes, after)] in open {
        let ((least, most), both) = (ends(task), passed + passes);
        let chance = |dealt| {
            let ways = log_ways(after, dealt) + log_ways(before, both - dealt);
            (ways - log_ways(before + after, both)).exp()
        };
        let own = Vec::from_iter((least..=most).map(chance));
        for sum in (0..chances.len()).rev() {
            chances[sum] = own.iter().zip(chances[..=sum].iter().rev()).map(|(a, b)| a * b).sum();
        }
    }
    chances.iter().sum::<f64>().min(1.0)
}

fn sum_of_squares(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum()
}

/// The expected values come from SciPy and statsmodels.
#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_near(found: f64, expected: f64) {
        assert!((found - expected).abs() < 1e-7, "{found} is not {expected}");
    }

    #[track_caller]
    fn assert_estimate(found: Option<Estimate>, [value, low, high]: [f64; 3]) {
        let found = found.unwrap();
        assert_near(found.value, value);
        assert_near(found.low, low);
        assert_near(found.high, high);
    }

    fn pass_at_1(scenarios: &[(usize, usize)]) -> Option<Estimate> {
        super::pass_at_1(&[scenarios])
    }

    #[test]
    fn a_fall_has_fishers_test_for_one_task_and_mcnemars_for_single_runs() {
        assert_near(fall_p_value(&[[(5, 5), (0, 5)]]), 1.0 / 252.0);
        assert_near(fall_p_value(&[[(3, 4), (1, 4)]]), 17.0 / 70.0);
        let p = |won, lost| {
            let tasks = [([(0, 1), (1, 1)], won), ([(1, 1), (0, 1)], lost), ([(1, 1); 2], 9)];
            fall_p_value(&tasks.map(|(task, count)| vec![task; count]).concat())
        };
        assert_near(p(1, 5), 7.0 / 64.0);
        assert_near(p(5, 1), 63.0 / 64.0);
        assert_near(p(0, 0), 1.0);
        assert_near(p(230, 270), 0.08103235 / 2.0);
        // Either side of where counting ends.
        assert!((p(2440, 2560) - p(2441, 2561)).abs() < 1e-4);
    }

    #[test]
    fn repeats_that_agree_add_no_evidence() {
        for k in [1, 3] {
            let seven_of_ten = [vec![(k, k); 7], vec![(0, k); 3]].concat();
            assert_estimate(pass_at_1(&seven_of_ten), [0.7, 0.39677815, 0.89220873]);
            assert_estimate(pass_at_1(&[(0, k); 10]), [0.0, 0.0, 0.2775328]);
            assert_estimate(pass_at_1(&[(k, k); 4]), [1.0, 0.51010916, 1.0]);
        }
    }

    #[test]
    fn uneven_repeats_follow_the_cluster_robust_variance() {
        let counts = [(3, 3), (3, 3), (2, 3), (0, 3), (0, 3), (1, 2), (0, 1), (3, 3)];
        assert_estimate(pass_at_1(&counts), [0.57142857, 0.28552312, 0.81646697]);
    }

    #[test]
    fn repeats_are_never_worth_more_than_their_number() {
        assert_estimate(pass_at_1(&[(7, 10)]), [0.7, 0.39677815, 0.89220873]);
        assert_eq!(pass_at_1(&[(0, 0)]), None);
    }

    #[test]
    fn means_have_students_interval() {
        for (freedom, quantile) in [(7, 2.364624), (10, 2.228139), (30, 2.042272), (1000, 1.962339)]
        {
            assert!((student(freedom) - quantile).abs() < 1e-4, "{freedom}");
        }
        let Estimate { value, low, high } = mean_interval(&[1.0, 2.0, 6.0]).unwrap();
        assert_eq!(format!("{value} {low:.4} {high:.4}"), "3 -3.5724 9.5724");
        assert_eq!(mean_interval(&[1.0]), None);
    }

    #[test]
    fn draws_are_hypergeometric() {
        assert_near(chance_of_all(3, 5, 3), 0.1);
        assert_near(chance_of_all(4, 5, 3), 0.4);
        assert_near(chance_of_all(2, 5, 3), 0.0);
    }

    #[test]
    fn paired_differences() {
        let differences = [2, 2, 0, 1, -1, 1, 3, 0, 0, 0].map(|thirds| f64::from(thirds) / 3.0);
        assert_estimate(mean_difference(&differences), [0.26666667, -0.08894798, 0.53339242]);
        assert_near(sign_flip_p_value(&differences), 0.125);
    }

    #[test]
    fn single_runs_give_mcnemars_test() {
        let p = |won, lost| {
            sign_flip_p_value(&[vec![1.0; won], vec![-1.0; lost], vec![0.0; 9]].concat())
        };
        assert_near(p(5, 1), 0.21875);
        assert_near(p(1, 5), 0.21875);
        assert_near(p(0, 0), 1.0);
        assert_near(p(3, 3), 1.0);
        assert_near(p(270, 230), 0.08103235);
        assert_near(p(540, 460), 0.01141204);
    }
}
