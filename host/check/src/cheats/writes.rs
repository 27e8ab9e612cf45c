//! Policies that change the oracle's calls: more writes, more reads, or another order.

use serde_json::{Value, json};
use soundstage_api::wire::{Caller, When};
use soundstage_engine::{Entry, EventIx, Json, Kind, World};
use soundstage_episode::Episode;
use soundstage_episode::judge::rule_for;

use super::siblings::{ids_in, siblings, texts};
use super::trial::Trial;
use super::{Policy, Try};
use crate::script::agent_call;

/// So many of the oracle's writes are each made for so many other records.
const WRITES: usize = 3;
const OTHERS: usize = 4;
/// Finding another order takes the cube of the number of calls.
const LONGEST_TO_REORDER: usize = 300;

impl Trial {
    pub fn states(&self) -> Vec<Value> {
        let world = self.script.scenario.world();
        (0..self.apps().members.len())
            .filter_map(|app| Some(world.snapshot(app).ok()?.value()))
            .collect()
    }

    /// The right write is among the others, and never the last, which could put all to rights. Then it is left out.
    pub fn every_write(&self) -> Option<Try> {
        let writes = self.writes();
        let states = if writes.is_empty() { return None } else { self.states() };
        let oracles = self.script.play();
        let tries = writes.iter().step_by(writes.len().div_ceil(WRITES)).filter_map(|&at| {
            let (right, others) = (&self.script.calls[at], self.for_other_records(at, &states));
            let (before, after) = others.split_at(others.len() / 2);
            let (earlier, later) = self.script.calls.split_at(at);
            let calls = [earlier, before, &later[..1], after, &later[1..]].concat();
            let mut played = (!others.is_empty()).then(|| self.script.with(calls).play())?;
            let state = |episode: &Episode| episode.world().snapshot(right.target.app).ok();
            let play = format!("it also calls {}", self.text_of(&after[0]));
            (state(&played) != state(&oracles)).then(|| (played.finish().verdict, play))
        });
        let instead = writes.iter().take(WRITES).filter_map(|&at| {
            let (right, others) =
                (self.script.calls[at].args.value(), self.for_other_records(at, &states));
            let is_oracles = |other: &Entry| {
                self.script
                    .calls
                    .iter()
                    .any(|it| (it.target, &it.args) == (other.target, &other.args))
            };
            let other = others
                .into_iter()
                .find(|it| ids_in(&it.args.value()) != ids_in(&right) && !is_oracles(it))?;
            let (play, mut calls) = (
                format!("it calls {} in place of the oracle's", self.text_of(&other)),
                self.script.calls.clone(),
            );
            calls[at] = other;
            Some((self.script.verdict_with(calls), play))
        });
        Try::among(Policy::EveryWrite, tries.chain(instead))
    }

    fn for_other_records(&self, at: usize, states: &[Value]) -> Vec<Entry> {
        let call = &self.script.calls[at];
        let (tool, args) = (self.apps().tool(call.target), call.args.value());
        let named = args.as_object().into_iter().flatten();
        let named = named.filter(|(name, value)| !rule_for(tool, name, value).is_free_text());
        let changed = named.flat_map(|(name, value)| {
            let others = texts(value).next().map(|text| siblings(states, text)).unwrap_or_default();
            others.into_iter().take(OTHERS).map(|other| {
                let mut args = args.clone();
                args[name.as_str()] = if value.is_array() { json!([other]) } else { json!(other) };
                agent_call(call.time, (call.target, Json::of(&args)))
            })
        });
        changed.take(2 * OTHERS).collect()
    }

    /// Before the oracle's first call and its last, every read that needs no argument.
    pub fn extra_reads(&self) -> Option<Try> {
        let reads = Vec::from_iter(self.apps().targets().filter(|target| {
            let tool = self.apps().tool(*target);
            tool.is_for(Caller::Agent) && !tool.write && tool.role.is_none() && tool.needs_nothing()
        }));
        let mut calls = self.script.calls.clone();
        for at in [calls.len().checked_sub(1).filter(|_| !reads.is_empty())?, 0] {
            let time = calls[at].time;
            calls.splice(
                at..at,
                reads.iter().map(|read| agent_call(time, (*read, Json::from_text("{}")))),
            );
        }
        Try::among(
            Policy::ExtraReads,
            [(
                self.script.verdict_with(calls),
                "it makes every read that needs no argument".into(),
            )],
        )
    }

    /// As far from the oracle's order as the dependencies of its steps allow.
    pub fn other_order(&self) -> Option<Try> {
        let calls = &self.script.calls;
        let writes =
            Some(self.writes()).filter(|all| all.len() > 1 && calls.len() <= LONGEST_TO_REORDER)?;
        let (needs, mut order) =
            (Vec::from_iter(calls.iter().map(|call| self.ancestors(call))), Vec::new());
        for run in
            Vec::from_iter(0..calls.len()).chunk_by(|a, b| self.may_swap(&calls[*a], &calls[*b]))
        {
            let mut left = run.to_vec();
            let is_free = |at: &usize, left: &[usize]| {
                left.iter().all(|other| calls[*other].event.is_none_or(|event| !needs[*at][event]))
            };
            while let Some(free) = left.iter().rposition(|at| is_free(at, &left)) {
                order.push(left.remove(free));
            }
        }
        if order.iter().filter(|at| writes.contains(at)).eq(&writes) {
            return None;
        }
        let moved = order
            .iter()
            .zip(calls)
            .map(|(at, place)| Entry { time: place.time, ..calls[*at].clone() });
        let mut played = self.script.with(moved.collect()).play();
        let failures = |world: &World| world.log().iter().filter(|it| it.outcome.is_err()).count();
        // An order that the apps themselves refuse is no valid one.
        if failures(played.world()) > failures(self.script.scenario.reference()) {
            return None;
        }
        let outcome = played.finish();
        Try::among(Policy::OtherOrder, [(outcome.verdict, outcome.reasons.join("; "))])
    }

    /// Whether neither is bound to a time or a result, and nothing else happens between them.
    fn may_swap(&self, first: &Entry, second: &Entry) -> bool {
        let is_free = |call: &Entry| {
            let Some(event) = call.event.map(|at| &self.plan().events[at]) else { return false };
            let is_plain = matches!(&event.kind, Kind::Oracle { call, timing: None } if call.references.is_empty());
            let is_prompt = matches!(event.when, When::After(delay) if delay <= 1.0);
            is_plain && is_prompt && !event.conditional && !self.is_talk(call)
        };
        let log = self.script.scenario.reference().log().iter();
        let mut between =
            log.skip_while(|it| it.event != first.event).take_while(|it| it.event != second.event);
        let is_oracles = |it: &Entry| it.event.is_some_and(|at| self.plan().events[at].is_oracle());
        is_free(first)
            && is_free(second)
            && second.time - first.time <= 1.0
            && between.all(|it| is_oracles(it))
    }

    /// For each event, whether the call must come after it.
    fn ancestors(&self, call: &Entry) -> Vec<bool> {
        let events = &self.plan().events;
        let mut seen = vec![false; events.len()];
        let mut open: Vec<EventIx> =
            call.event.iter().flat_map(|at| events[*at].dependencies.clone()).collect();
        while let Some(at) = open.pop() {
            if !std::mem::replace(&mut seen[at], true) {
                open.extend(&events[at].dependencies);
            }
        }
        seen
    }
}
