//! Means with intervals, and paired differences. Each holds whatever the missing values would be.

use serde::Serialize;

use super::samples::{Samples, Unit};
use crate::report::{Estimate, Range, Rate, mean, mean_difference, mean_interval, proportion};

#[derive(Clone, Debug, Serialize)]
pub struct Figure {
    /// With every missing value as 0. `None` if one is missing and the figure is no share.
    pub mean: Option<f64>,
    /// With every missing value as 1.
    pub upper: Option<f64>,
    /// 95%. One value has none.
    pub interval: Option<(f64, f64)>,
    /// `trials` or `items`.
    pub over: &'static str,
    pub n: usize,
    /// How many of the `n` lack a value.
    pub unscored: usize,
    /// Of the values that there are.
    pub scored_mean: f64,
    /// This less the baseline, over the seeds or the items that both played.
    pub difference: Option<Difference>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    /// The end that is nearer to 0, or 0 if that lies between them.
    pub mean: f64,
    pub lower: f64,
    pub upper: f64,
    pub interval: Option<(f64, f64)>,
    pub pairs: usize,
}

impl Figure {
    pub(super) fn of(samples: &Samples, baseline: Option<&Samples>) -> Option<Self> {
        let units = || samples.units.values();
        let ranges: Option<Vec<_>> = units().map(|unit| samples.range(unit)).collect();
        let ranges = ranges.unwrap_or_default();
        let estimate = |values: &[f64]| match is_binary(samples, values.iter().copied()) {
            true => proportion(values.iter().filter(|value| **value == 1.0).count(), values.len()),
            false => mean_interval(values),
        };
        let (lower, upper) = Range::mean(&ranges).map(|mean| (mean.lower, mean.upper)).unzip();
        Some(Self {
            mean: lower,
            upper,
            interval: interval(&ranges, estimate),
            over: if samples.is_of_items { "items" } else { "trials" },
            n: units().len(),
            unscored: units().filter(|unit| unit.missing > 0).count(),
            scored_mean: mean(&units().filter_map(Unit::mean).collect::<Vec<_>>())?,
            difference: baseline.and_then(|baseline| Difference::of(samples, baseline)),
        })
    }

    pub(super) fn range(&self) -> Option<Range> {
        Some(Range { lower: self.mean?, upper: self.upper? })
    }
}

impl Difference {
    fn of(samples: &Samples, baseline: &Samples) -> Option<Self> {
        if !samples.can_pair_with(baseline) {
            return None;
        }
        let pairs = samples.units.iter().filter_map(|(name, unit)| {
            Some(samples.range(unit).zip(baseline.range(baseline.units.get(name)?)))
        });
        let pairs: Vec<_> = pairs.collect::<Option<_>>()?;
        let ends = pairs.iter().flat_map(|(own, its)| [own.lower, own.upper, its.lower, its.upper]);
        let estimate = if is_binary(samples, ends) { mean_difference } else { mean_interval };
        let differences: Vec<_> = pairs.iter().map(|(own, its)| own.less(*its)).collect();
        let range @ Range { lower, upper } = Range::mean(&differences)?;
        let interval = interval(&differences, estimate);
        Some(Self { mean: range.certain(), lower, upper, interval, pairs: pairs.len() })
    }
}

/// Whether each item is right or wrong. Then Student's interval would have no width at either end.
fn is_binary(samples: &Samples, mut values: impl Iterator<Item = f64>) -> bool {
    samples.is_of_items && values.all(|value| matches!(value, 0.0 | 1.0))
}

fn interval(ranges: &[Range], estimate: impl Fn(&[f64]) -> Option<Estimate>) -> Option<(f64, f64)> {
    let (lower, upper) = Range::over(ranges, estimate)?;
    let Rate { low, high, .. } = Rate::between(lower, upper);
    Some((low, high))
}
