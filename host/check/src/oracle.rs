//! Why the oracle does not pass.

use soundstage_episode::judge::Verdict;
use soundstage_episode::{Outcome, Scenario};

use crate::Finding;
use crate::graph::TOO_LATE_CURE;

pub fn finding(scenario: &Scenario, outcome: &Outcome) -> Finding {
    if outcome.is_broken() {
        return Finding::broken(outcome.criteria[0].reasons.join("; "));
    }
    let (plan, reference) = (scenario.world().plan(), scenario.rubric().reference());
    let message =
        format!("the oracle does not pass ({}): {}", outcome.verdict, outcome.reasons.join("; "));
    let error = |cure| Finding::error("oracle", &message, cure);

    let failures = reference.log().iter().filter(|entry| entry.outcome.is_err());
    let mut failures = failures.filter_map(|entry| Some(&plan.events[entry.event?]));
    let mut steps = plan.order.iter().filter(|at| plan.events[**at].is_oracle()).peekable();
    if outcome.verdict == Verdict::Undecided {
        match plan.has_task() {
            true => error("add oracle steps, or a validation"),
            false => Finding::warning("oracle", &message, "add a validation"),
        }
    } else if let Some(event) = failures.find(|event| event.is_oracle() || event.precedes_reply()) {
        error("mend the call, or the data that it needs").at(&event.id)
    } else if steps.peek().is_none() {
        error("add oracle steps that do the task, to show that it can be done")
    } else if let Some(&at) =
        steps.find(|at| !plan.events[**at].conditional && reference.time_of(**at).is_none())
    {
        error(TOO_LATE_CURE).at(&plan.events[at].id)
    } else {
        error("make the oracle's steps and the scenario's judges agree")
    }
}

/// The oracle passes, but the same calls do not when an agent makes them.
pub fn imitation_finding(outcome: &Outcome) -> Finding {
    let reasons = outcome.reasons.join("; ");
    Finding::error(
        "oracle",
        format!("an agent that makes the oracle's calls does not pass: {reasons}"),
        "make each oracle step depend on the events that it needs, and keep its calls repeatable",
    )
}
