//! Finds a pairing of steps with writes whenever one exists.
//!
//! This is a constraint search. Each step has a domain: the writes that it could still be. Three
//! things keep it quick among look-alike calls: domains are narrowed along the links between steps,
//! a branch is dropped unless its domains still hold a perfect matching, and of steps that are
//! interchangeable only one is tried.

use std::cell::Cell;
use std::collections::{HashMap, HashSet, VecDeque};

use crate::attempt::{Attempt, Pairing};
use crate::compare::Likeness;
use crate::fold::fold;
use crate::rubric::{Check, Source};

/// The problem is NP-hard in general, so the work is bounded; in steps, to stay repeatable.
const MAX_WORK: usize = 200_000_000;
/// What comparing a call's arguments costs, in the same unit.
const COMPARISON: usize = 40;

pub struct TooHard;

/// For each step, its possible writes in the order of the log.
type Domains = Vec<Vec<usize>>;

/// What ties a step to an earlier one.
struct Link<'a> {
    earlier: usize,
    later: usize,
    ordered: bool,
    anchors: bool,
    /// The later step's arguments that take the earlier one's result.
    passes: Vec<&'a Check>,
}

struct Search<'a> {
    attempt: &'a Attempt<'a>,
    links: Vec<Link<'a>>,
    work: Cell<usize>,
}

/// With `reworded`, text that the text judge has not refused counts as a fit.
pub fn pair_up(attempt: &Attempt, reworded: bool) -> Result<Option<Pairing>, TooHard> {
    let search = Search { attempt, links: links(attempt), work: Cell::new(0) };
    let domains = (0..attempt.steps.len()).map(|step| search.domain(step, reworded));
    let mut branches = vec![domains.collect::<Result<Domains, _>>()?];
    while let Some(mut domains) = branches.pop() {
        if !search.narrow(&mut domains)? || !search.has_perfect_matching(&domains)? {
            continue;
        }
        // Every write must be some step, so branching on the earliest open one misses nothing.
        let Some(write) =
            domains.iter().filter(|domain| domain.len() > 1).map(|domain| domain[0]).min()
        else {
            return Ok(Some(domains.iter().map(|domain| Some(domain[0])).collect()));
        };
        for step in search.distinct_steps_for(write, &domains).into_iter().rev() {
            search.spend(domains.iter().map(|domain| 8 + domain.len()).sum())?;
            let mut branch = domains.clone();
            branch[step] = vec![write];
            branches.push(branch);
        }
    }
    Ok(None)
}

fn links<'a>(attempt: &Attempt<'a>) -> Vec<Link<'a>> {
    let mut links = Vec::new();
    for (later, step) in attempt.steps.iter().enumerate() {
        let source_of = |check: &Check| check.source.as_ref().map(|(source, _)| *source);
        let mut sources: Vec<_> =
            step.parents.iter().copied().chain(step.checks.iter().filter_map(source_of)).collect();
        sources.sort_unstable();
        sources.dedup();
        links.extend(sources.into_iter().filter_map(|source| {
            let Source::Step(earlier) = source else { return None };
            Some(Link {
                earlier,
                later,
                ordered: step.parents.binary_search(&source).is_ok(),
                anchors: step
                    .window
                    .as_ref()
                    .is_some_and(|window| window.anchors.contains(&source)),
                passes: step
                    .checks
                    .iter()
                    .filter(|check| source_of(check) == Some(source))
                    .collect(),
            })
        }));
    }
    links
}

impl Search<'_> {
    fn spend(&self, work: usize) -> Result<(), TooHard> {
        self.work.set(self.work.get() + work);
        if self.work.get() > MAX_WORK { Err(TooHard) } else { Ok(()) }
    }

    /// The writes that fit a step whatever the other steps are.
    fn domain(&self, step: usize, reworded: bool) -> Result<Vec<usize>, TooHard> {
        let attempt = self.attempt;
        self.spend(attempt.candidates(step).len() * COMPARISON)?;
        let mut domain: Vec<usize> = (attempt.candidates(step).iter().copied())
            .filter(|&write| match attempt.likeness(step, write, &[]) {
                Likeness::Same => true,
                likeness => reworded && likeness == Likeness::Reworded,
            })
            .filter(|&write| attempt.parent_out_of_order(step, write, &[]).is_none())
            .filter(|&write| attempt.is_on_time(step, write, |_| None))
            .collect();
        // Once a world event has used a call's result, that call is this step for good.
        for (event, reference) in &attempt.steps[step].used_by {
            let Some(happening) = attempt.happenings.get(event) else { continue };
            let used = happening.entry.args.value()[&reference.argument].take();
            let gave_it = |write: &usize| {
                let result = attempt.writes[*write].entry.outcome.as_ref();
                result.is_ok_and(|result| reference.pick(result).is_ok_and(|value| value == used))
            };
            if domain.iter().any(gave_it) {
                domain.retain(gave_it);
            }
        }
        Ok(domain)
    }

    fn holds(&self, link: &Link, earlier: usize, later: usize) -> bool {
        let attempt = self.attempt;
        let in_window = || {
            let Some(window) = &attempt.steps[link.later].window else { return true };
            let delay = attempt.writes[later].entry.time - attempt.writes[earlier].entry.time;
            // Of several anchors only the last counts, so one alone can only show that it is too early.
            delay >= *window.seconds.start()
                && (window.anchors.len() > 1 || delay <= *window.seconds.end())
        };
        earlier != later
            && (!link.ordered || earlier < later)
            && (!link.anchors || in_window())
            && link
                .passes
                .iter()
                .all(|check| attempt.check(check, later, |_| Some(earlier)) == Likeness::Same)
    }

    /// Removes the writes that no solution can use. False if a step is left with none.
    fn narrow(&self, domains: &mut Domains) -> Result<bool, TooHard> {
        let size = |domains: &Domains| domains.iter().map(Vec::len).sum::<usize>();
        loop {
            let before = size(domains);
            self.spend(before)?;
            // Down the graph and up again, so that one round carries a bound along a whole chain.
            for link in self.links.iter().chain(self.links.iter().rev()) {
                self.narrow_link(link, domains)?;
            }
            let fixed: Pairing =
                domains.iter().map(|domain| (domain.len() == 1).then(|| domain[0])).collect();
            let mut taken = vec![false; self.attempt.writes.len()];
            fixed.iter().flatten().for_each(|write| taken[*write] = true);
            for (step, domain) in domains.iter_mut().enumerate() {
                let is_free = |write: usize| fixed[step].is_some() || !taken[write];
                domain.retain(|&write| {
                    is_free(write) && self.attempt.is_on_time(step, write, |step| fixed[step])
                });
            }
            if domains.iter().any(Vec::is_empty) {
                return Ok(false);
            } else if size(domains) == before {
                return Ok(true);
            }
        }
    }

    fn narrow_link(&self, link: &Link, domains: &mut Domains) -> Result<(), TooHard> {
        let Ok([earlier, later]) = domains.get_disjoint_mut([link.earlier, link.later]) else {
            return Ok(());
        };
        let tries = Cell::new(0);
        let holds = |a: usize, b: usize| {
            tries.set(tries.get() + 1);
            self.holds(link, a, b)
        };
        later.retain(|&b| earlier.iter().any(|&a| holds(a, b)));
        earlier.retain(|&a| later.iter().rev().any(|&b| holds(a, b)));
        self.spend(tries.get() * (1 + link.passes.len() * COMPARISON))
    }

    /// Whether every step can have a write of its own, links aside: Kuhn's algorithm, breadth first.
    fn has_perfect_matching(&self, domains: &Domains) -> Result<bool, TooHard> {
        let mut owner: Vec<Option<usize>> = vec![None; self.attempt.writes.len()];
        let mut owned: Pairing = vec![None; domains.len()];
        for root in 0..domains.len() {
            let mut reached_from = HashMap::new();
            let mut queue = VecDeque::from([root]);
            let mut end = None;
            while let (None, Some(step)) = (end, queue.pop_front()) {
                self.spend(domains[step].len())?;
                end = domains[step]
                    .iter()
                    .find(|write| owner[**write].is_none())
                    .map(|write| (step, *write));
                for &write in domains[step].iter().filter(|_| end.is_none()) {
                    reached_from.entry(write).or_insert_with(|| {
                        queue.extend(owner[write]);
                        step
                    });
                }
            }
            if end.is_none() {
                return Ok(false);
            }
            while let Some((step, write)) = end {
                owner[write] = Some(step);
                end = owned[step].replace(write).map(|freed| (reached_from[&freed], freed));
            }
        }
        Ok(true)
    }

    /// The steps that a write could be, one of each shape, the likeliest first.
    fn distinct_steps_for(&self, write: usize, domains: &Domains) -> Vec<usize> {
        let shapes = self.shapes(domains);
        let mut steps: Vec<usize> =
            (0..domains.len()).filter(|step| domains[*step].contains(&write)).collect();
        steps.sort_by_cached_key(|step| self.distance(*step, write));
        // A step that still hangs on an open one has ties that its shape does not show.
        let is_tied = |step: usize| {
            self.links.iter().any(|link| link.later == step && domains[link.earlier].len() > 1)
        };
        let mut seen = HashSet::new();
        steps.retain(|step| is_tied(*step) || seen.insert(shapes[*step]));
        steps
    }

    /// How unlike their free text is. Trying the closest first spares the text judge.
    fn distance(&self, step: usize, write: usize) -> u32 {
        let fields = self.attempt.fields(step, write);
        let likeness = fields
            .iter()
            .map(|field| strsim::sorensen_dice(&fold(&field.expected), &fold(&field.actual)));
        likeness.map(|likeness| ((1.0 - likeness) * 1000.0) as u32).sum()
    }

    /// Numbers the steps so that two with one number can swap writes, together with all that hangs
    /// below each alone, in any solution.
    fn shapes(&self, domains: &Domains) -> Vec<usize> {
        let is_open = |step: usize| domains[step].len() > 1;
        let (mut above, mut below) = (vec![0; domains.len()], vec![Vec::new(); domains.len()]);
        for link in self.links.iter().filter(|link| is_open(link.earlier)) {
            above[link.later] += 1;
            below[link.earlier].push(link);
        }
        let (mut numbers, mut shapes) = (HashMap::new(), vec![0; domains.len()]);
        for step in (0..domains.len()).rev().filter(|step| is_open(*step)) {
            let mut children: Vec<_> = (below[step].iter())
                .map(|link| {
                    let window =
                        self.attempt.steps[link.later].window.as_ref().filter(|_| link.anchors);
                    let is_own = is_open(link.later)
                        && above[link.later] == 1
                        && window.is_none_or(|w| w.anchors.len() == 1);
                    let child = if is_own { Ok(shapes[link.later]) } else { Err(link.later) };
                    let bounds =
                        window.map(|w| (w.seconds.start().to_bits(), w.seconds.end().to_bits()));
                    let passes = link.passes.iter().filter_map(|check| check.source.as_ref());
                    let passes: Vec<_> = passes
                        .map(|(_, reference)| (&reference.argument, &reference.path))
                        .collect();
                    (child, link.ordered, bounds, passes)
                })
                .collect();
            children.sort_unstable();
            let count = numbers.len();
            shapes[step] = *numbers.entry((&domains[step], children)).or_insert(count);
        }
        shapes
    }
}
