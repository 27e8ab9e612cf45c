//! Means with intervals, and paired differences.
//!
//! The unit of evidence is the trial for a result, and the item for a tracker's metric. An item's
//! repeats are averaged first, so that repeating a deterministic trial narrows no interval of items.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;
use soundstage_api::wire::Fact;
use soundstage_procedure::Record;
use soundstage_report::{Estimate, mean, mean_difference, mean_interval, proportion};

#[derive(Clone, Debug, Serialize)]
pub struct Figure {
    pub mean: f64,
    /// 95%. One value has none.
    pub interval: Option<(f64, f64)>,
    /// `trials` or `items`.
    pub over: &'static str,
    pub n: usize,
    /// This less the baseline, over the seeds or the items that both have.
    pub difference: Option<Difference>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    pub mean: f64,
    pub interval: Option<(f64, f64)>,
    pub pairs: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Samples {
    pub is_of_items: bool,
    /// By seed, or by item.
    values: IndexMap<String, Vec<f64>>,
    /// The digests of the data sets. Items of other data are other items, whatever they are called.
    data: BTreeSet<String>,
}

/// A measurement that names no item is known by its position.
pub(super) fn gather(all: &mut IndexMap<String, Samples>, record: &Record, seed: u64) {
    for ((tracker, metric), series) in &record.measurements {
        let samples = all.entry(format!("{tracker}.{metric}")).or_default();
        samples.is_of_items = true;
        samples.data.extend(record.datasets.iter().filter_map(|fact| match fact {
            Fact::Dataset { blake3, .. } => Some(blake3.clone()),
            _ => None,
        }));
        for (step, measured) in series.iter().enumerate() {
            let item = measured.item.clone().unwrap_or_else(|| step.to_string());
            samples.values.entry(item).or_default().push(measured.value);
        }
    }
    for (name, value) in &record.metrics {
        if let Some(number) = value.as_f64().or(Value::as_bool(value).map(f64::from)) {
            let samples = all.entry(name.clone()).or_default();
            if !samples.is_of_items {
                samples.values.entry(seed.to_string()).or_default().push(number);
            }
        }
    }
}

impl Samples {
    pub fn of(&self, unit: &str) -> Option<f64> {
        mean(self.values.get(unit)?)
    }

    pub fn units(&self) -> impl Iterator<Item = &String> {
        self.values.keys()
    }

    /// Whether each item is right or wrong. Then Student's interval would have no width at either end.
    fn is_binary(&self) -> bool {
        self.is_of_items && self.units().all(|unit| matches!(self.of(unit), Some(0.0 | 1.0)))
    }

    pub fn figure(&self, baseline: Option<&Self>) -> Option<Figure> {
        let ends = |estimate: Estimate| (estimate.low, estimate.high);
        let values: Vec<_> = self.units().filter_map(|unit| self.of(unit)).collect();
        let estimate = match self.is_binary() {
            true => proportion(values.iter().filter(|value| **value == 1.0).count(), values.len()),
            false => mean_interval(&values),
        };
        let is_alike = |its: &&Self| its.is_of_items == self.is_of_items && its.data == self.data;
        let difference = baseline.filter(is_alike).and_then(|its| {
            let pairs = self.units().filter_map(|unit| Some(self.of(unit)? - its.of(unit)?));
            let differences: Vec<_> = pairs.collect();
            let estimate = match self.is_binary() && its.is_binary() {
                true => mean_difference(&differences),
                false => mean_interval(&differences),
            };
            let (interval, pairs) = (estimate.map(ends), differences.len());
            Some(Difference { mean: mean(&differences)?, interval, pairs })
        });
        Some(Figure {
            mean: mean(&values)?,
            interval: estimate.map(ends),
            over: if self.is_of_items { "items" } else { "trials" },
            n: values.len(),
            difference,
        })
    }
}
