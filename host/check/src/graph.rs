//! Faults of a graph that do not stop it from running.

use std::collections::HashSet;

use soundstage_engine::{EventIx, Kind, Plan, World};
use soundstage_episode::Scenario;
use soundstage_episode::judge::call_text;

use crate::Finding;

pub const TOO_LATE_CURE: &str = "move it earlier, or lengthen the scenario";

pub fn findings(scenario: &Scenario) -> Vec<Finding> {
    let (plan, reference) = (scenario.world().plan(), scenario.rubric().reference());
    let mut findings = Vec::new();
    for (at, event) in plan.events.iter().enumerate() {
        let Some(call) = event.call() else { continue };
        for reference in
            call.references.iter().filter(|reference| !is_before(plan, reference.event, at))
        {
            let (name, source) = (&reference.argument, &plan.events[reference.event].id);
            let message = format!(
                "argument `{name}` takes the result of `{source}`, which need not have run by then"
            );
            findings.push(
                Finding::warning("graph", message, format!("make it depend on `{source}`"))
                    .at(&event.id),
            );
        }
    }
    findings.extend(unfired(reference));
    // Where the oracle is the judge, a failed event is already its error.
    for entry in reference.log() {
        if let (Some(event), Err(error)) = (entry.event.map(|at| &plan.events[at]), &entry.outcome)
            && if event.is_oracle() { plan.oracle_may_fail } else { !plan.judged_by_oracle }
        {
            let check = if event.is_oracle() { "failed_step" } else { "graph" };
            let message = format!(
                "{} fails: {error}",
                call_text(reference.apps(), entry.target, &entry.args)
            );
            findings.push(
                Finding::warning(check, message, "mend the call, or the data that it needs")
                    .at(&event.id),
            );
        }
    }
    findings
}

/// The calls that the oracle's run never reaches, less those that only wait for another of them.
fn unfired(reference: &World) -> Vec<Finding> {
    let plan = reference.plan();
    let (mut stuck, mut findings) = (HashSet::new(), Vec::new());
    for &at in &plan.order {
        let event = &plan.events[at];
        // A distraction may come too late, and a branch may not be taken.
        let is_meant = event.call().is_some()
            && !event.conditional
            && !matches!(event.kind, Kind::World { background: true, .. });
        let Some(cause) = reference.awaited_by(at).filter(|_| is_meant) else { continue };
        stuck.insert(at);
        if !event.dependencies.iter().any(|parent| stuck.contains(parent)) {
            let message = format!("it never fires in the oracle's run: it waits for {cause}");
            findings.push(Finding::warning("graph", message, TOO_LATE_CURE).at(&event.id));
        }
    }
    findings
}

fn is_before(plan: &Plan, earlier: EventIx, later: EventIx) -> bool {
    let source = &plan.events[earlier];
    if matches!(source.kind, Kind::StandIn { .. }) || source.turn < plan.events[later].turn {
        return true;
    }
    let (mut open, mut seen) = (vec![later], HashSet::new());
    while let Some(at) = open.pop().filter(|_| !seen.contains(&earlier)) {
        open.extend(plan.events[at].dependencies.iter().filter(|parent| seen.insert(**parent)));
    }
    seen.contains(&earlier)
}
