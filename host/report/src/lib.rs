//! Turns run folders into scores that can be defended.
//!
//! Episodes are always taken in the manifest's order, so no figure depends on when its rows arrived.

mod are;
mod compare;
mod counts;
mod reasons;
mod render;
mod report;
mod statistics;
mod summary;

pub use are::write_are_outputs;
pub use compare::Comparison;
pub use counts::Counts;
pub use reasons::Reason;
pub use render::{Block, Format};
pub use report::{Group, Report, RunReport};
pub use statistics::{Estimate, deviation, mean, mean_difference, mean_interval, proportion};
pub use summary::{Known, Summary};

use std::collections::BTreeMap;

use soundstage_store::{Planned, Row};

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
