//! Pairs each step with the first write that fits, and says what is wrong with the result.
//!
//! For most runs this finds nothing wrong, and no search is needed. For a run that no search can
//! save, it gives the reasons.

use std::collections::{BTreeSet, HashMap};

use crate::judge::attempt::{Attempt, Pairing};
use crate::judge::compare::Likeness;
use crate::judge::question::Ruling;
use crate::judge::rubric::Source;
use crate::judge::show::{call_text, seconds};

/// After this many steps without a write, the rest would only repeat the news.
const MAX_FAULTS: usize = 25;

impl Attempt<'_> {
    pub(crate) fn first_fit(&self) -> (Pairing, Vec<String>) {
        let mut pairing: Pairing = vec![None; self.steps.len()];
        let mut free: HashMap<_, BTreeSet<usize>> = HashMap::new();
        for (at, write) in self.writes.iter().enumerate() {
            free.entry((write.turn, write.target)).or_default().insert(at);
        }
        let mut unpaired = Vec::new();
        for (at, step) in self.steps.iter().enumerate() {
            let free = free.entry((step.turn, step.target)).or_default();
            pairing[at] = self.best_write(at, free, &pairing);
            match pairing[at] {
                Some(write) => drop(free.remove(&write)),
                None if unpaired.len() == MAX_FAULTS => break,
                None => unpaired.push(at),
            }
        }

        let (mut faults, mut near_misses) = (Vec::new(), Vec::new());
        for &at in &unpaired {
            let free = free.entry((self.steps[at].turn, self.steps[at].target)).or_default();
            let nearest = free
                .iter()
                .copied()
                .min_by_key(|write| self.differences(at, *write, &pairing).len());
            faults.push(match nearest {
                Some(write) => {
                    free.remove(&write);
                    near_misses.push((at, write));
                    self.wrong_arguments(at, write, &pairing)
                }
                None => format!(
                    "{}missing call {}",
                    self.in_turn(self.steps[at].turn),
                    self.step_call(at)
                ),
            });
        }
        let extra: BTreeSet<usize> =
            free.into_values().flatten().filter(|_| unpaired.len() < MAX_FAULTS).collect();
        faults.extend(extra.into_iter().take(MAX_FAULTS).map(|write| {
            let write = &self.writes[write];
            let call =
                call_text(self.rubric.reference.apps(), write.entry.target, &write.entry.args);
            format!(
                "{}extra call {call} at {}",
                self.in_turn(write.turn),
                self.offset(write.entry.time)
            )
        }));
        let pairs = pairing.iter().enumerate().filter_map(|(step, write)| Some((step, (*write)?)));
        faults.extend(
            pairs
                .filter_map(|(step, write)| self.misplaced(step, write, &pairing))
                .take(MAX_FAULTS),
        );
        // If the episode goes on all the same, later events need a result for these steps too.
        near_misses.into_iter().for_each(|(step, write)| pairing[step] = Some(write));
        (pairing, faults)
    }

    fn best_write(&self, step: usize, free: &BTreeSet<usize>, pairing: &Pairing) -> Option<usize> {
        let mut best = None;
        for &write in free {
            let reworded = match self.likeness(step, write, pairing) {
                Likeness::Same => false,
                Likeness::Reworded => true,
                _ => continue,
            };
            let misplaced = self.parent_out_of_order(step, write, pairing).is_some()
                || !self.is_on_time(step, write, |step| pairing[step]);
            if !reworded && !misplaced {
                return Some(write);
            }
            best = best.into_iter().chain([(reworded, misplaced, write)]).min();
        }
        // A write that is word for word a later step's is not this step's in other words.
        let is_anothers = |write| {
            let is_rival = |other: &usize| self.candidates(*other).binary_search(&write).is_ok();
            (step + 1..self.steps.len())
                .filter(is_rival)
                .any(|other| self.likeness(other, write, pairing) == Likeness::Same)
        };
        match best? {
            (true, ..) => (free.iter().copied()).find(|write| {
                self.likeness(step, *write, pairing) == Likeness::Reworded && !is_anothers(*write)
            }),
            (false, _, write) => Some(write),
        }
    }

    pub(crate) fn why_no_pairing(&self) -> Vec<String> {
        let (_, faults) = self.first_fit();
        match faults.is_empty() {
            true => vec![
                "the agent's calls do not agree with what later events made of their results"
                    .into(),
            ],
            false => faults,
        }
    }

    /// The calls by the user and the environment that a turn needs, and that the agent's run lacks.
    pub(crate) fn missed_events(&self) -> Vec<String> {
        let (reference, plan) = (&self.rubric.reference, self.rubric.reference.plan());
        if self.answered + 1 < self.turns {
            return vec![format!("turn {} was never answered", self.answered + 1)];
        }
        let missed = reference.log().iter().filter_map(|entry| {
            let at = entry.event?;
            let event = &plan.events[at];
            if event.is_oracle() || !event.precedes_reply() || event.turn >= self.turns {
                return None;
            }
            let what = || format!("`{}` ({})", event.id, reference.apps().full_name(entry.target));
            let fault = match self
                .world_calls
                .get(&at)
                .filter(|world_call| world_call.turn == event.turn)
            {
                Some(world_call) => world_call
                    .entry
                    .outcome
                    .as_ref()
                    .err()
                    .map(|e| format!("{} failed: {e}", what()))?,
                None => format!("the turn ended before {} happened", what()),
            };
            Some(format!("{}{fault}", self.in_turn(event.turn)))
        });
        missed.take(MAX_FAULTS).collect()
    }

    fn wrong_arguments(&self, step: usize, write: usize, pairing: &Pairing) -> String {
        let differences = self.differences(step, write, pairing).join("; ");
        let grounds = match self.ruling(step, write) {
            Some(Ruling::Reject(grounds)) => format!("; {grounds}"),
            _ => String::new(),
        };
        format!("{}: {differences}{grounds}", self.describe_step(step))
    }

    pub(crate) fn misplaced(&self, step: usize, write: usize, pairing: &Pairing) -> Option<String> {
        if let Some(parent) = self.parent_out_of_order(step, write, pairing) {
            let (step, parent) = (self.describe_step(step), self.describe_source(parent));
            return Some(format!("{step} came out of order: it must come after {parent}"));
        }
        let (window, delay) =
            (self.steps[step].window.as_ref()?, self.delay(step, write, |step| pairing[step])?);
        let (from, to) = (window.seconds.start().max(0.0), *window.seconds.end());
        if window.seconds.contains(&delay) {
            return None;
        }
        let anchor = window
            .anchors
            .last()
            .map_or("the start".into(), |anchor| self.describe_source(*anchor));
        let allowed = match to.is_finite() {
            true => format!("from {} to {}", seconds(from), seconds(to)),
            false => format!("from {} on", seconds(from)),
        };
        let how = if delay > to { "late" } else { "early" };
        Some(format!(
            "{} came too {how}: {} after {anchor}, but its time window is {allowed}",
            self.describe_step(step),
            seconds(delay)
        ))
    }

    pub(crate) fn describe_step(&self, step: usize) -> String {
        format!(
            "{}{}",
            self.in_turn(self.steps[step].turn),
            self.describe_source(Source::Step(step))
        )
    }

    fn describe_source(&self, source: Source) -> String {
        let reference = &self.rubric.reference;
        let event = &reference.plan().events[match source {
            Source::Step(step) => self.steps[step].event,
            Source::World(event) => event,
        }];
        let tool =
            event.call().map(|call| reference.apps().full_name(call.target)).unwrap_or_default();
        format!("{tool} (`{}`)", event.id)
    }

    fn step_call(&self, step: usize) -> String {
        let (reference, step) = (&self.rubric.reference, &self.steps[step]);
        format!(
            "{} (`{}`)",
            call_text(reference.apps(), step.target, &step.args),
            reference.plan().events[step.event].id
        )
    }

    fn in_turn(&self, turn: usize) -> String {
        match self.rubric.reference.plan().turns.len() {
            1 => String::new(),
            _ => format!("turn {}: ", turn + 1),
        }
    }

    fn offset(&self, time: f64) -> String {
        format!("+{}", seconds(time - self.rubric.reference.plan().start))
    }
}
