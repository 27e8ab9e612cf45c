//! The report as CSV, with unrounded figures.

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::{Report, TrialSummary, VariantSummary};
use crate::experiment::csv::csv;
use crate::experiment::variant::shown;

type Cells = Vec<(String, Value)>;

impl Report {
    /// A row for each trial.
    pub(super) fn trials_csv(&self) -> String {
        let rows = self.variants.iter().flat_map(|variant| {
            variant.trials.iter().map(move |trial| [variant.cells(), trial.cells()].concat())
        });
        sheet(rows.collect())
    }

    /// A row for each figure of each variant.
    pub(super) fn summary_csv(&self) -> String {
        let mut rows = Vec::new();
        for variant in &self.variants {
            let passes = variant.pass_rate.map(|rate| {
                json!({
                    "figure": "pass_rate", "over": "trials", "n": variant.counts.played(),
                    "mean": rate.value, "low": rate.low, "high": rate.high,
                    "difference": null, "difference_low": null, "difference_high": null,
                    "upper": rate.upper, "unscored": variant.counts.unscored,
                    "not_run": variant.counts.not_run, "soft": variant.soft,
                })
            });
            let figures = variant.figures.iter().map(|(name, figure)| {
                let (difference, (low, high)) =
                    (figure.difference.as_ref(), figure.interval.unzip());
                let (least, most) = difference.and_then(|its| its.interval).unzip();
                json!({
                    "figure": name, "over": figure.over, "n": figure.n,
                    "mean": figure.mean, "low": low, "high": high,
                    "difference": difference.map(|its| its.mean),
                    "difference_low": least, "difference_high": most,
                    "upper": figure.upper, "unscored": figure.unscored,
                    "not_run": variant.counts.not_run, "soft": variant.soft,
                    "scored_mean": figure.scored_mean,
                    "difference_lower": difference.map(|its| its.lower),
                    "difference_upper": difference.map(|its| its.upper),
                })
            });
            rows.extend(
                passes.into_iter().chain(figures).map(|row| [variant.cells(), cells(row)].concat()),
            );
        }
        sheet(rows)
    }

    /// A row for each item of each tracker's metrics, and a column for each variant. A variant with
    /// unscored items has two more at the end.
    pub(super) fn items_csv(&self) -> String {
        let has_gaps = |variant: &&VariantSummary| {
            variant
                .figures
                .iter()
                .any(|(name, its)| its.unscored > 0 && variant.items(name).is_some())
        };
        let open: Vec<_> = self.variants.iter().filter(has_gaps).collect();
        let mut rows = Vec::new();
        for name in self.figure_names() {
            let samples = self.variants.iter().filter_map(|variant| variant.items(name));
            for item in samples.flat_map(|its| its.units.keys()).collect::<IndexSet<_>>() {
                let cells = |variant: &VariantSummary| {
                    let samples = variant.items(name)?;
                    let unit = samples.units.get(item)?;
                    let (lower, upper) = samples.range(unit).map(|r| (r.lower, r.upper)).unzip();
                    Some((json!(lower), [json!(upper), json!(unit.missing)]))
                };
                let mut row = vec![json!(name), json!(item)];
                row.extend(self.variants.iter().map(|its| cells(its).unwrap_or_default().0));
                row.extend(open.iter().flat_map(|its| cells(its).unwrap_or_default().1));
                rows.push(row);
            }
        }
        let beside = open
            .iter()
            .flat_map(|its| ["upper", "unscored"].map(|what| format!("{}: {what}", its.label)));
        let beside: Vec<_> = beside.collect();
        let labels = self.variants.iter().map(|variant| &variant.label).chain(&beside);
        csv(
            &["figure", "item"].into_iter().chain(labels.map(String::as_str)).collect::<Vec<_>>(),
            rows,
        )
    }
}

impl VariantSummary {
    fn items(&self, name: &str) -> Option<&super::Samples> {
        self.samples.get(name).filter(|samples| samples.is_of_items)
    }

    fn cells(&self) -> Cells {
        let setting = self.setting.iter().map(|(key, value)| {
            (
                format!("setting_{key}"),
                if value.is_object() { shown(value).into() } else { value.clone() },
            )
        });
        cells(json!({"run": self.folder, "experiment": self.experiment}))
            .into_iter()
            .chain(setting)
            .collect()
    }
}

impl TrialSummary {
    fn cells(&self) -> Cells {
        let mut all = cells(json!({
            "trial": self.folder,
            "repeat": self.repeat,
            "seed": self.seed,
            "verdict": self.verdict,
            "reasons": self.reasons.join("; "),
            "seconds": self.seconds,
        }));
        all.extend(self.tags.iter().map(|(key, tag)| (format!("tag_{key}"), json!(tag))));
        all.extend(
            self.metrics.iter().map(|(key, value)| (format!("metric_{key}"), value.clone())),
        );
        all.extend(
            self.measurements.iter().map(|(key, mean)| (format!("mean_{key}"), json!(mean))),
        );
        all
    }
}

fn cells(object: Value) -> Cells {
    if let Value::Object(fields) = object { fields.into_iter().collect() } else { Vec::new() }
}

/// With every column that any row has.
fn sheet(rows: Vec<Cells>) -> String {
    let header: IndexSet<_> = rows.iter().flatten().map(|(name, _)| name.as_str()).collect();
    let filled = rows.iter().map(|row| {
        let mut filled = vec![Value::Null; header.len()];
        for (name, value) in row {
            filled[header.get_index_of(name.as_str()).unwrap_or_default()] = value.clone();
        }
        filled
    });
    csv(&header.iter().copied().collect::<Vec<_>>(), filled)
}
