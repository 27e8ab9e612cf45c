//! The shape of the graph: its order and its turns.

use super::{Event, EventIx, Fault, Kind, Unsound};

/// Links successors, and orders the events so that each comes after its dependencies.
pub(super) fn sort(events: &mut [Event]) -> Result<Vec<EventIx>, Unsound> {
    for at in 0..events.len() {
        for dependency in events[at].dependencies.clone() {
            events[dependency].successors.push(at);
        }
    }
    let mut unmet: Vec<usize> = events.iter().map(|event| event.dependencies.len()).collect();
    let mut order: Vec<EventIx> = (0..events.len()).filter(|at| unmet[*at] == 0).collect();
    let mut next = 0;
    while let Some(&at) = order.get(next) {
        for &successor in &events[at].successors {
            unmet[successor] -= 1;
            if unmet[successor] == 0 {
                order.push(successor);
            }
        }
        next += 1;
    }
    match unmet.iter().position(|unmet| *unmet > 0) {
        None => Ok(order),
        Some(stuck) => Err(Unsound { faults: vec![describe_cycle(events, &unmet, stuck)] }),
    }
}

/// Every stuck event has a stuck dependency, so following them must lead round a cycle.
fn describe_cycle(events: &[Event], unmet: &[usize], stuck: EventIx) -> Fault {
    const MAX_NAMED: usize = 12;
    let next = |at: &EventIx| events[*at].dependencies.iter().copied().find(|d| unmet[*d] > 0);
    let mut seen = vec![false; events.len()];
    let on_cycle =
        std::iter::successors(Some(stuck), next).find(|at| std::mem::replace(&mut seen[*at], true));
    let first = on_cycle.unwrap_or(stuck);
    let rest = std::iter::successors(next(&first), next).take_while(|at| *at != first);
    let mut ids: Vec<String> = [first]
        .into_iter()
        .chain(rest)
        .take(MAX_NAMED + 1)
        .map(|at| format!("`{}`", events[at].id))
        .collect();
    if let Some(overflow) = ids.get_mut(MAX_NAMED) {
        *overflow = "...".into();
    }
    let cycle = format!("{} needs {}", ids.join(" needs "), ids[0]);
    Fault::at(
        &events[first].id,
        format!("dependency cycle: {cycle}; remove one of these dependencies"),
    )
}

/// Sets each event's turn, and returns each turn's reply.
pub(super) fn cut_into_turns(
    events: &mut [Event],
    order: &[EventIx],
) -> Result<Vec<Option<EventIx>>, Unsound> {
    let mut faults = Vec::new();
    let mut turns = vec![None];
    for &at in order {
        let event = &events[at];
        let parents = || event.dependencies.iter().map(|dependency| &events[*dependency]);
        let own_turn = if let Kind::Replies(count) = event.kind { count as usize } else { 0 };
        let turn = parents()
            .map(|parent| parent.turn + usize::from(parent.is_reply()))
            .fold(own_turn, usize::max);
        let conditional =
            parents().any(|parent| parent.is_test() || parent.conditional && !parent.is_reply());

        let mut refuse = |message: String| faults.push(Fault::at(&event.id, message));
        if let Some(step) = parents().find(|p| p.is_oracle() && !p.is_reply() && !event.is_oracle())
        {
            refuse(format!(
                "it depends on the oracle step `{}`, which never runs when an agent plays; \
                 depend on the oracle's answer to the user, or on a condition",
                step.id
            ));
        }
        let mut sources =
            event.call().into_iter().flat_map(|call| &call.references).map(|r| r.event);
        let has_result =
            |event: &Event| event.call().is_some() || matches!(event.kind, Kind::StandIn { .. });
        if let Some(source) = sources.find(|source| *source == at || !has_result(&events[*source]))
        {
            let source = &events[source].id;
            refuse(format!("`{source}` has no result for its placeholder"));
        }
        if turn > events.len() {
            refuse(format!("it waits for {turn} answers, more than there are events"));
            break;
        }
        if event.call().is_some() && turns.len() <= turn {
            turns.resize(turn + 1, None);
        }
        if event.is_reply()
            && let Some(other) = turns[turn].replace(at)
        {
            let other = &events[other].id;
            refuse(format!(
                "`{other}` also answers the user in this turn; make one depend on the other"
            ));
        }
        (events[at].turn, events[at].conditional) = (turn, conditional);
    }
    Unsound::check(faults).map(|()| turns)
}
