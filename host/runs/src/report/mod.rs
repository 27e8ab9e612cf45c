//! Turns run folders into scores that can be defended.
//!
//! [`Report`] is the way in for every kind of run, and [`Render`]s in every [`Format`]. Behind it, benchmarks,
//! experiments and societies each have their own figures, made of the same statistics and [`Block`]s.
//!
//! No episode that was played leaves a denominator. One that is `undecided` or `error` is *unscored*,
//! and makes a figure a [`Range`].
//!
//! Episodes are always taken in the manifest's order, so no figure depends on when its rows arrived.

mod are;
mod bench;
mod breakdown;
mod compare;
mod counts;
mod episodes;
mod gate;
mod kinds;
mod pairs;
mod plots;
mod range;
mod reasons;
mod render;
mod settling;
mod statistics;
mod summary;
mod view;

use std::collections::BTreeMap;

pub use are::write_are_outputs;
pub use bench::{BenchReport, Group, RunReport};
pub use breakdown::{Breakdown, Part};
pub use compare::{Change, Comparison};
pub use counts::Counts;
pub use episodes::EpisodeLine;
pub use gate::{Gate, Gates};
pub use kinds::{Report, results_line};
pub(crate) use plots::{MOST_PLOTS, add_plots};
pub use range::{Gap, Range, Rate};
pub use reasons::{Reason, reason_kind};
pub use render::{Block, Format, Render, is_junit};
pub use settling::{Settling, Soft, quoted};
pub(crate) use statistics::sum;
pub use statistics::{Estimate, deviation, mean, mean_difference, mean_interval, proportion};
pub use summary::{Known, Summary};
pub use view::describe;

use crate::store::{Planned, Row};

/// A planned episode, and its row if it has ended.
type Episode<'a> = (&'a Planned, Option<&'a Row>);

fn group_by<'a, K: Ord>(
    episodes: &[Episode<'a>],
    key: impl Fn(&'a Planned) -> K,
) -> BTreeMap<K, Vec<Episode<'a>>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for &episode in episodes {
        groups.entry(key(episode.0)).or_default().push(episode);
    }
    groups
}
