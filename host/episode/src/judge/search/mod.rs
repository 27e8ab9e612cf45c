//! Finds a pairing of steps with writes whenever one exists.
//!
//! This is a constraint search. Each step has a domain: the writes that it could still be. Three
//! things keep it quick among look-alike calls: domains are narrowed along the links between steps,
//! they keep only what some [`assignment`] of all steps uses, and [`symmetry`] spares it from trying
//! the same thing twice.

mod assignment;
mod symmetry;

use std::cell::Cell;
use std::collections::HashSet;

use symmetry::Shapes;

use crate::judge::attempt::{Attempt, Pairing};
use crate::judge::compare::Likeness;
use crate::judge::fold::fold;
use crate::judge::rubric::{Check, Source};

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

/// There must be as many writes as steps. With `reworded`, text that the text judge has not refused
/// counts as a fit.
pub fn pair_up(attempt: &Attempt, reworded: bool) -> Result<Option<Pairing>, TooHard> {
    let search = Search { attempt, links: links(attempt), work: Cell::new(0) };
    let domains = (0..attempt.steps.len()).map(|step| search.domain(step, reworded));
    let mut branches = vec![(None, domains.collect::<Result<Domains, _>>()?)];
    let (mut tried, mut dead_ends) = (HashSet::new(), vec![0; attempt.writes.len()]);
    while let Some((last_choice, mut domains)) = branches.pop() {
        if !search.narrow(&mut domains)? {
            last_choice.into_iter().for_each(|write: usize| dead_ends[write] += 1);
            continue;
        }
        let shapes = Shapes::new(attempt.steps, &search.links, &domains);
        let Some((write, mut steps)) = narrowest_choice(&domains, &shapes, &dead_ends) else {
            return Ok(Some(domains.iter().map(|domain| Some(domain[0])).collect()));
        };
        if !tried.insert(shapes.whole()) {
            continue;
        }
        // The likeliest step is tried first, and of equally likely ones the most pressed.
        steps.sort_by_cached_key(|step| (search.distance(*step, write), domains[*step].last()));
        for step in steps.into_iter().rev() {
            search.spend(domains.iter().map(|domain| 8 + domain.len()).sum())?;
            let mut branch = domains.clone();
            branch[step] = vec![write];
            branches.push((Some(write), branch));
        }
    }
    Ok(None)
}

/// The open write that the fewest steps could be, with those steps, one of each shape. Every write
/// must be some step, so branching on any of them misses nothing. One that has often led to a dead
/// end counts as narrower, which draws the search to where the trouble is.
fn narrowest_choice(
    domains: &Domains,
    shapes: &Shapes,
    dead_ends: &[usize],
) -> Option<(usize, Vec<usize>)> {
    let (mut steps_for, mut seen) = (vec![Vec::new(); domains.len()], HashSet::new());
    for (step, domain) in domains.iter().enumerate().filter(|(_, domain)| domain.len() > 1) {
        if shapes.of_root(step).is_none_or(|shape| seen.insert(shape)) {
            domain.iter().for_each(|write| steps_for[*write].push(step));
        }
    }
    let open = steps_for.into_iter().enumerate().filter(|(_, steps)| !steps.is_empty());
    open.min_by_key(|(write, steps)| 1024 * steps.len() / (1 + dead_ends[*write]))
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
            let Some(world_call) = attempt.world_calls.get(event) else { continue };
            let used = world_call.entry.args.value()[&reference.argument].take();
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

    /// Removes the writes that no solution can use. False if there is no solution.
    fn narrow(&self, domains: &mut Domains) -> Result<bool, TooHard> {
        let size = |domains: &Domains| domains.iter().map(Vec::len).sum::<usize>();
        loop {
            let before = size(domains);
            self.spend(before)?;
            // Down the graph and up again, so that one round carries a bound along a whole chain.
            for link in self.links.iter().chain(self.links.iter().rev()) {
                self.narrow_link(link, domains)?;
            }
            // A window that has several anchors can be tested only once they are all known.
            let fixed: Pairing =
                domains.iter().map(|domain| (domain.len() == 1).then(|| domain[0])).collect();
            for (step, domain) in domains.iter_mut().enumerate() {
                domain.retain(|&write| self.attempt.is_on_time(step, write, |step| fixed[step]));
            }
            if !assignment::narrow(domains, |work| self.spend(work))? {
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

    /// How unlike their free text is. Trying the closest first spares the text judge.
    fn distance(&self, step: usize, write: usize) -> u32 {
        let fields = self.attempt.fields(step, write);
        let likeness = fields
            .iter()
            .map(|field| strsim::sorensen_dice(&fold(&field.expected), &fold(&field.actual)));
        likeness.map(|likeness| ((1.0 - likeness) * 1000.0) as u32).sum()
    }
}
