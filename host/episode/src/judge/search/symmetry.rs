//! Tells when two steps, or two whole states of the search, differ in name only.
//!
//! Once domains are narrowed, all that a settled step demands of the open ones is in their domains.
//! So a shape is a digest of a step's domain and of what hangs below it, and not of which step it is.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Domains, Link};
use crate::judge::rubric::{Source, Step};

pub struct Shapes {
    /// For each open step that hangs on no open one.
    roots: Vec<Option<u64>>,
    whole: u64,
}

/// A step below another, as that one's shape sees it.
#[derive(Hash)]
enum Child {
    /// It hangs on no other open step, so it can be swapped along with its parent.
    Own {
        shape: u64,
    },
    Shared {
        step: usize,
    },
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The same for any order.
fn digest_of_all(parts: impl Iterator<Item = u64>) -> u64 {
    let mut parts: Vec<_> = parts.collect();
    parts.sort_unstable();
    digest(parts)
}

impl Shapes {
    pub(super) fn new(steps: &[Step], links: &[Link], domains: &Domains) -> Self {
        let is_open = |step: usize| domains[step].len() > 1;
        let anchors = |step: usize| steps[step].window.iter().flat_map(|window| &window.anchors);
        let (mut above, mut below) = (vec![0; steps.len()], vec![Vec::new(); steps.len()]);
        for link in links.iter().filter(|link| is_open(link.earlier)) {
            above[link.later] += 1;
            below[link.earlier].push(link);
        }
        let is_own = |step| is_open(step) && above[step] == 1 && anchors(step).count() <= 1;

        let mut shapes = vec![0; steps.len()];
        for step in (0..steps.len()).rev() {
            let children = below[step].iter().map(|link| {
                let child = match is_own(link.later) {
                    true => Child::Own { shape: shapes[link.later] },
                    false => Child::Shared { step: link.later },
                };
                digest((child, demands(link, &steps[link.later])))
            });
            shapes[step] = digest((&domains[step], digest_of_all(children)));
        }

        let root = |step| (is_open(step) && above[step] == 0).then(|| shapes[step]);
        let roots: Vec<_> = (0..steps.len()).map(root).collect();
        let shared = (0..steps.len()).filter(|step| above[*step] > 0 && !is_own(*step));
        let shared = shared.map(|step| {
            // A window counts from the last of its anchors, so a settled one still matters.
            let settled = anchors(step).filter_map(|anchor| match *anchor {
                Source::Step(anchor) if !is_open(anchor) => Some(domains[anchor][0]),
                _ => None,
            });
            digest((step, shapes[step], settled.max()))
        });
        let whole = digest_of_all(roots.iter().flatten().copied().chain(shared));
        Self { roots, whole }
    }

    /// Two steps of one shape can swap writes in any solution, together with all that is their own.
    /// A step that still hangs on an open one has ties that no shape shows.
    pub fn of_root(&self, step: usize) -> Option<u64> {
        self.roots[step]
    }

    /// Of two states with one shape, both have a solution or neither has.
    pub fn whole(&self) -> u64 {
        self.whole
    }
}

fn demands(link: &Link, later: &Step) -> u64 {
    let window = later.window.as_ref().filter(|_| link.anchors);
    let bounds = window.map(|its| (its.seconds.start().to_bits(), its.seconds.end().to_bits()));
    let passes = link.passes.iter().filter_map(|check| check.source.as_ref());
    let passes: Vec<_> = passes.map(|(_, source)| (&source.argument, &source.path)).collect();
    digest((link.ordered, bounds, passes))
}
