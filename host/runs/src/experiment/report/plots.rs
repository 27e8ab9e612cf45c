//! A picture of each figure: lines over a swept number, or else bars.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::{Report, VariantSummary, joined};
use crate::experiment::variant::label;
use crate::plot::{Bar, Picture, Plot, Point, Series};
use crate::report::{MOST_PLOTS, Range};

/// A mean, and its interval.
type Height = (Range, Option<(f64, f64)>);

impl Report {
    /// The pass rate, and then each figure.
    pub fn plots(&self) -> Vec<Picture> {
        let passes = self.plot("pass rate", |variant| {
            variant.pass_rate.map(|rate| (rate.range(), Some((rate.low, rate.high))))
        });
        let figures = self.figure_names().into_iter().take(MOST_PLOTS).map(|name| {
            self.plot(name, |variant| {
                let figure = variant.figures.get(name)?;
                Some((figure.range()?, figure.interval))
            })
        });
        [passes].into_iter().chain(figures).flatten().collect()
    }

    fn plot(&self, name: &str, of: impl Fn(&VariantSummary) -> Option<Height>) -> Option<Picture> {
        let heights: Vec<_> =
            self.variants.iter().filter_map(|its| Some((its, of(its)?))).collect();
        let (first, _) = heights.first()?;
        let number = |variant: &VariantSummary, key: &str| variant.setting.get(key)?.as_f64();
        let distinct = |key: &&String| {
            let values = heights.iter().map(|(variant, _)| number(variant, key).map(f64::to_bits));
            values.collect::<Option<HashSet<_>>>().map_or(0, |values| values.len())
        };
        let along = first.setting.keys().filter(|key| distinct(key) > 1).max_by_key(distinct);

        let has_intervals = heights.iter().any(|(_, (_, interval))| interval.is_some());
        let is_open = heights.iter().any(|(_, (mean, _))| mean.lower < mean.upper);
        let measure = match (is_open, has_intervals) {
            (true, _) => "lower end, with all that it may come to",
            (false, true) => "mean, with its 95% interval",
            (false, false) => "mean",
        };
        let plot = Plot { title: name, ..Plot::default() };
        Some(match along {
            Some(key) => {
                let mut lines = IndexMap::<_, Vec<_>>::new();
                for &(variant, height) in &heights {
                    let (y, interval) = drawn(height);
                    let others = label(variant.setting.iter().filter(|(other, _)| *other != key));
                    let point = Point { x: number(variant, key)?, y, interval };
                    lines.entry(joined(&variant.origin, &others)).or_default().push(point);
                }
                let series: Vec<_> =
                    lines.into_iter().map(|(name, points)| Series { name, points }).collect();
                Picture::of(Plot { x_label: key, y_label: measure, ..plot }, |it| it.lines(&series))
            }
            None => {
                let bars = heights.iter().map(|&(variant, height)| {
                    let (value, interval) = drawn(height);
                    Bar { label: variant.label.clone(), value, interval }
                });
                let bars = Vec::from_iter(bars);
                Picture::of(Plot { x_label: measure, ..plot }, |it| it.bars(&bars))
            }
        })
    }
}

/// The lower end, and a whisker that reaches the upper one even where there is no interval.
fn drawn((Range { lower, upper }, interval): Height) -> (f64, Option<(f64, f64)>) {
    (lower, interval.or((lower < upper).then_some((lower, upper))))
}
