//! The oracle's steps beside the agent's, and the state that it leaves beside theirs.

use anyhow::Result;
use serde_json::{Value, json};
use soundstage_engine::Target;
use soundstage_episode::judge::{Likeness, Pair, StateDifference, state_differences};
use soundstage_models::judge::CachedJudge;

use super::history::History;

/// A run that goes astray may make thousands of extra writes.
const MOST_ROWS: usize = 300;

pub fn pairs(history: &History, judge: &CachedJudge) -> Vec<Pair> {
    let plan = history.head.plan();
    // Where any route will do, the oracle's own is no measure.
    let has_oracle = history.has_world
        && plan.events.iter().any(|event| event.is_oracle())
        && (plan.judged_by_oracle || !plan.judged_by_state);
    if has_oracle { history.scenario.rubric().align(&history.log, judge) } else { Vec::new() }
}

pub fn rows(history: &History, judge: &CachedJudge) -> Result<Value> {
    // To look asks no model.
    let known = judge.offline();
    let (pairs, plan, apps) = (pairs(history, &known), history.head.plan(), history.head.apps());
    let name = |tool: Target| [&apps.members[tool.app].name, &apps.tool(tool).name];
    let rows = pairs.iter().take(MOST_ROWS).map(|pair| {
        let event = pair.event.map(|event| &plan.events[event]);
        let entry = pair.place.map(|place| &history.log[place]);
        let arguments = pair.arguments.iter().map(|argument| {
            let likeness = match argument.likeness {
                Likeness::Same => "same",
                Likeness::Reworded => "reworded",
                Likeness::Different | Likeness::Unfilled(_) => "different",
            };
            json!({"name": argument.name, "expected": argument.expected, "actual": argument.actual, "likeness": likeness})
        });
        let answer = pair.question.as_ref().and_then(|question| known.consult(question).ok()?.answer);
        json!({
            "fit": pair.fit,
            "event": event.map(|event| &event.id),
            "oracle": event.and_then(|event| Some(name(event.call()?.target))),
            "agent": entry.map(|entry| name(entry.target)),
            "step": pair.place.map(|place| history.step_of_call[place]),
            "arguments": arguments.collect::<Vec<_>>(),
            "misplaced": pair.misplaced,
            "judge": answer.map(|it| json!({"model": it.model, "accepted": it.accepted, "replies": it.replies})),
        })
    });
    let rows: Vec<_> = rows.collect();
    // What a scenario's own validation asked the judge model.
    let others = judge.used().into_iter().filter_map(|it| match it.question {
        soundstage_episode::judge::Question::Content { requirement, .. } => {
            Some(json!({"requirement": requirement, "model": it.model, "accepted": it.accepted, "replies": it.replies}))
        }
        soundstage_episode::judge::Question::Call { .. } => None,
    });
    let state = plan.judged_by_state.then(|| state_differences(&history.scenario, &history.head));
    let state = state.transpose()?.map(|all| {
        // A side that has nothing there is an empty list, since null is a value.
        let rows = all.iter().take(MOST_ROWS).map(|StateDifference { path, expected, found }| {
            json!({"path": path, "expected": expected.as_slice(), "found": found.as_slice()})
        });
        json!({"rows": Vec::from_iter(rows), "total": all.len()})
    });
    Ok(json!({
        "rows": rows,
        "total": pairs.len(),
        "contents": Vec::from_iter(others),
        "state": state,
        "ares_verdict": history.ares_verdict,
    }))
}
