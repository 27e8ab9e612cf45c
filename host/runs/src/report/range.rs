//! Figures that unscored episodes leave open.

use serde::Serialize;

use crate::report::{Estimate, mean, sum};

/// What a figure comes to at the least and at the most, however the unscored episodes are settled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub lower: f64,
    pub upper: f64,
}

impl Range {
    pub fn mean(ranges: &[Self]) -> Option<Self> {
        let (lower, upper) = Self::over(ranges, mean)?;
        Some(Self { lower, upper })
    }

    /// A statistic of all the lower ends, and of all the upper ends.
    pub fn over<T>(ranges: &[Self], statistic: impl Fn(&[f64]) -> Option<T>) -> Option<(T, T)> {
        let (lowers, uppers): (Vec<_>, Vec<_>) = ranges.iter().map(|r| (r.lower, r.upper)).unzip();
        statistic(&lowers).zip(statistic(&uppers))
    }

    pub fn less(self, other: Self) -> Self {
        Self { lower: sum(&[self.lower, -other.upper]), upper: sum(&[self.upper, -other.lower]) }
    }

    /// Of a difference: as much of it as no settling can take away.
    pub fn certain(self) -> f64 {
        self.lower.max(self.upper.min(0.0))
    }

    /// One number if nothing is open.
    pub fn shown(self, number: impl Fn(f64) -> String) -> String {
        match self.lower == self.upper {
            true => number(self.lower),
            false => format!("{} to {}", number(self.lower), number(self.upper)),
        }
    }
}

/// A share of the played episodes. Its 95% interval holds for both of its ends.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Rate {
    /// If every unscored episode fails.
    pub value: f64,
    /// If they all pass.
    pub upper: f64,
    pub low: f64,
    pub high: f64,
}

impl Rate {
    pub fn between(lower: Estimate, upper: Estimate) -> Self {
        let (low, high) = (lower.low.min(upper.low), lower.high.max(upper.high));
        Self { value: lower.value, upper: upper.value, low, high }
    }

    pub fn range(self) -> Range {
        Range { lower: self.value, upper: self.upper }
    }
}

/// A difference of two rates. Its 95% interval holds for both of its ends.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Gap {
    /// The end that is nearer to 0, or 0 if that lies between them.
    pub value: f64,
    pub lower: f64,
    pub upper: f64,
    pub low: f64,
    pub high: f64,
}

impl Gap {
    pub(crate) fn between(lower: Estimate, upper: Estimate) -> Self {
        let rate @ Rate { value: lower, upper, low, high } = Rate::between(lower, upper);
        Self { value: rate.range().certain(), lower, upper, low, high }
    }

    pub fn range(self) -> Range {
        Range { lower: self.lower, upper: self.upper }
    }
}
