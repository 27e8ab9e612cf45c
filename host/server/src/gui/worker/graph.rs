//! The event graph as it stands at one step.

use std::collections::HashMap;

use anyhow::Result;
use serde_json::{Value, json};
use soundstage_api::wire::{Caller, When};
use soundstage_engine::{Event, Kind};
use soundstage_episode::judge::Fit;
use soundstage_models::judge::CachedJudge;

use super::history::History;
use super::verdict;

/// Of a larger graph, the events around the step are given.
const MOST_NODES: usize = 120;

pub fn at(history: &History, judge: &CachedJudge, step: usize) -> Result<Value> {
    let (world, plan) = (&history.frame(step)?.world, history.head.plan());
    let is_last = history.is_over && step + 1 == history.frames.len();
    let world = if is_last { &history.head } else { world };
    let mut made = HashMap::new();
    for (entry, at) in history.log.iter().zip(&history.step_of_call) {
        let state = if entry.outcome.is_ok() { "fired" } else { "failed" };
        made.extend(entry.event.map(|event| (event, (state, Some(*at)))));
    }
    for pair in verdict::pairs(history, judge) {
        let state = match pair.fit {
            Fit::Matched => "matched",
            Fit::Undecided => "undecided",
            Fit::Wrong | Fit::Missing | Fit::Extra => "missed",
        };
        made.extend(
            pair.event
                .map(|event| (event, (state, pair.place.map(|place| history.step_of_call[place])))),
        );
    }
    let state_of = |at: usize, event: &Event| match made.get(&at) {
        Some(&(state, Some(when))) if when <= step => (state, Some(when)),
        None if event.is_oracle() && !history.has_world => ("unknown", None),
        // An oracle step that the judge does not ask for is a read.
        None if event.is_oracle() => ("optional", None),
        None if event.call().is_none() && world.time_of(at).is_some() => ("fired", None),
        _ if is_last => ("missed", None),
        _ => ("waiting", None),
    };

    let latest = history.frames[..=step].iter().rev().find_map(|frame| frame.entry.as_ref()?.event);
    let middle = plan.order.iter().position(|at| Some(*at) == latest).unwrap_or(0);
    let first =
        middle.saturating_sub(MOST_NODES / 2).min(plan.order.len().saturating_sub(MOST_NODES));
    let nodes = plan.order.iter().skip(first).take(MOST_NODES).map(|&at| {
        let event = &plan.events[at];
        let (state, step) = state_of(at, event);
        let call = event.call();
        json!({
            "id": event.id,
            "after": event.dependencies.iter().map(|at| &plan.events[*at].id).collect::<Vec<_>>(),
            "kind": kind_of(event),
            "app": call.map(|call| &world.apps().members[call.target.app].name),
            "tool": call.map(|call| &world.apps().tool(call.target).name),
            "args": call.map(|call| call.written_args()),
            "delay": match event.when { When::After(delay) => Some(delay), When::At(_) => None },
            "at": match event.when { When::At(time) => Some(time), When::After(_) => None },
            "state": state,
            "step": step,
        })
    });
    Ok(json!({"nodes": nodes.collect::<Vec<_>>(), "total": plan.events.len()}))
}

fn kind_of(event: &Event) -> &'static str {
    match &event.kind {
        Kind::World { call, .. } if call.caller == Caller::User => "user",
        Kind::World { .. } => "world",
        Kind::Oracle { .. } => "oracle",
        Kind::Condition(_) | Kind::Replies(_) | Kind::StandIn { .. } => "condition",
        Kind::Validator(_) | Kind::AgentValidator(_) => "validator",
        Kind::Stop => "stop",
    }
}
