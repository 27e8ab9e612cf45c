//! The values of each figure, and those that trials left out.
//!
//! The unit of evidence is the trial for a result, and the item for a tracker's metric. An item's
//! repeats are averaged first, so that repeating a deterministic trial narrows no interval of items.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;
use soundstage_api::wire::{Fact, Object};
use soundstage_worker::procedure::Record;

use crate::report::{Range, mean};

/// The figures that the host counts. However small, they are no shares.
pub(super) const EFFORT: [&str; 6] =
    ["steps", "calls", "tokens", "cost", "user_tokens", "user_cost"];

type Items = IndexMap<String, Vec<f64>>;

/// What one trial that was played adds to the figures. One that broke adds nothing but its gaps.
#[derive(Clone, Debug, Default)]
pub(super) struct Measured {
    seed: u64,
    series: IndexMap<String, Items>,
    /// How many values of each series were no numbers.
    discarded: IndexMap<String, usize>,
    results: IndexMap<String, f64>,
    /// The digests of the data sets. Items of other data are other items, whatever they are called.
    data: BTreeSet<String>,
}

impl Measured {
    pub fn nothing(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }

    /// A measurement that names no item is known by its position.
    pub fn of(record: &Record, seed: u64) -> Self {
        let series = record.measurements.iter().map(|((tracker, metric), series)| {
            let mut items = Items::new();
            for (step, measured) in series.iter().enumerate() {
                let item = measured.item.clone().unwrap_or_else(|| step.to_string());
                items.entry(item).or_default().push(measured.value);
            }
            (format!("{tracker}.{metric}"), items)
        });
        let discarded = record.measurements.keys().map(|(tracker, metric)| {
            // All that a pack's tracker says of such a value.
            let warning = format!("a value of `{metric}` was ");
            let warnings = record.observations.iter().filter(|entry| {
                matches!(&entry.fact, Fact::Warn { message } if message.starts_with(&warning))
            });
            (format!("{tracker}.{metric}"), warnings.count())
        });
        let results = record.metrics.iter().filter_map(|(name, value)| {
            Some((name.clone(), value.as_f64().or(Value::as_bool(value).map(f64::from))?))
        });
        let data = record.datasets.iter().filter_map(|fact| match fact {
            Fact::Dataset { blake3, .. } => Some(blake3.clone()),
            _ => None,
        });
        Self {
            seed,
            series: series.collect(),
            discarded: discarded.collect(),
            results: results.collect(),
            data: data.collect(),
        }
    }
}

/// What all trials of an experiment show of its figures.
#[derive(Default)]
pub(super) struct Survey<'a> {
    /// The most items that a trial measured, by figure and data.
    fullest: IndexMap<(&'a str, &'a BTreeSet<String>), &'a Items>,
    /// The figures with a value that no share can have.
    unbounded: BTreeSet<&'a str>,
}

impl<'a> Survey<'a> {
    pub fn add(&mut self, trial: &'a Measured) {
        let is_share = |value: &f64| (0.0..=1.0).contains(value);
        for (name, items) in &trial.series {
            let fullest = self.fullest.entry((name, &trial.data)).or_insert(items);
            if items.len() > fullest.len() {
                *fullest = items;
            }
            self.unbounded.extend((!items.values().flatten().all(is_share)).then_some(&**name));
        }
        let others = trial.results.iter().filter(|(_, value)| !is_share(value));
        self.unbounded.extend(others.map(|(name, _)| &**name));
    }

    /// Each figure that any of a variant's trials has.
    pub fn samples(&self, trials: &'a [Measured], setting: &Object) -> IndexMap<String, Samples> {
        let names = trials.iter().flat_map(|trial| trial.series.keys().chain(trial.results.keys()));
        let samples = names.collect::<IndexSet<_>>().into_iter().map(|name| {
            let is_share = !EFFORT.contains(&&**name) && !self.unbounded.contains(&**name);
            let samples =
                self.of_items(name, trials, setting).unwrap_or_else(|| of_results(name, trials));
            (name.clone(), Samples { is_share, ..samples })
        });
        samples.collect()
    }

    fn of_items(&self, name: &'a str, trials: &'a [Measured], setting: &Object) -> Option<Samples> {
        let mut samples = Samples { is_of_items: true, ..Samples::default() };
        let mut without = 0;
        for trial in trials {
            let Some(items) = trial.series.get(name) else {
                without += 1;
                continue;
            };
            samples.data.extend(trial.data.iter().cloned());
            for (item, values) in items {
                samples.unit(item).values.extend(values);
            }
            let skipped = self.skipped(name, trial, setting);
            let unnamed =
                (skipped.len()..trial.discarded[name]).map(|at| format!("no number {}", at + 1));
            for item in skipped.iter().map(|item| (*item).clone()).chain(unnamed) {
                samples.unit(&item).missing += 1;
            }
        }
        samples.units.values_mut().for_each(|unit| unit.missing += without);
        (without < trials.len()).then_some(samples)
    }

    /// The items that another trial measured beside all of this one's, in the same data.
    fn skipped(&self, name: &'a str, trial: &'a Measured, setting: &Object) -> Vec<&'a String> {
        let (items, fullest) = (&trial.series[name], self.fullest[&(name, &trial.data)]);
        // As in a sweep of `sample=10,100`.
        let asked_for_so_many = setting.values().any(|value| *value == items.len());
        let is_another_draw = items.keys().any(|item| !fullest.contains_key(item));
        // Without a data set, nothing says that two series should be equally long.
        if trial.data.is_empty() || asked_for_so_many || is_another_draw {
            return Vec::new();
        }
        fullest.keys().filter(|item| !items.contains_key(*item)).collect()
    }
}

fn of_results(name: &str, trials: &[Measured]) -> Samples {
    let mut samples = Samples::default();
    for trial in trials {
        let unit = samples.unit(&trial.seed.to_string());
        match trial.results.get(name) {
            Some(&value) => unit.values.push(value),
            None => unit.missing += 1,
        }
    }
    samples
}

/// One figure of one variant.
#[derive(Clone, Debug, Default)]
pub(super) struct Samples {
    pub is_of_items: bool,
    /// Whether a missing value is known to lie from 0 to 1.
    is_share: bool,
    /// By seed, or by item.
    pub units: IndexMap<String, Unit>,
    data: BTreeSet<String>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Unit {
    values: Vec<f64>,
    /// How many trials were played and gave it no value.
    pub missing: usize,
}

impl Unit {
    /// Of the values that there are.
    pub fn mean(&self) -> Option<f64> {
        mean(&self.values)
    }
}

impl Samples {
    fn unit(&mut self, name: &str) -> &mut Unit {
        self.units.entry(name.into()).or_default()
    }

    /// `None` if it lacks a value that could be anything.
    pub fn range(&self, Unit { values, missing }: &Unit) -> Option<Range> {
        let (sum, count) =
            (values.iter().fold(0.0, |sum, more| sum + more), (values.len() + missing) as f64);
        (*missing == 0 || self.is_share)
            .then(|| Range { lower: sum / count, upper: (sum + *missing as f64) / count })
    }

    pub fn can_pair_with(&self, other: &Self) -> bool {
        self.is_of_items == other.is_of_items && self.data == other.data
    }
}
