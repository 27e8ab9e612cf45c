//! Proves that a scenario is sound: that it can be passed, that it cannot be passed by accident, and
//! that it repeats.

mod graph;
mod mutants;
mod record;
mod script;

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use soundstage_engine::{Driver, Fault, Unsound};
use soundstage_episode::{Episode, Outcome, Scenario, Settings};
use soundstage_judge::{Question, Ruling, TextJudge, Verdict};

pub use record::Record;
use script::Script;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub severity: Severity,
    /// Which check found it.
    pub check: String,
    pub event: Option<String>,
    pub message: String,
    pub cure: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Warning,
    Error,
}

impl Finding {
    pub fn error(check: &str, message: impl Into<String>, cure: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            check: check.into(),
            event: None,
            message: message.into(),
            cure: cure.into(),
        }
    }

    fn warning(check: &str, message: impl Into<String>, cure: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(check, message, cure) }
    }

    fn at(self, event: &str) -> Self {
        Self { event: Some(event.into()), ..self }
    }
}

/// Why a scenario could not be built.
pub fn build_findings(error: &anyhow::Error) -> Vec<Finding> {
    let Some(Unsound { faults }) = error.downcast_ref() else {
        return vec![Finding::error(
            "build",
            format!("{error:#}"),
            "mend this first; nothing else can be checked",
        )];
    };
    let finding = |fault: &Fault| Finding {
        event: fault.event.clone(),
        ..Finding::error(
            "graph",
            &fault.message,
            "mend the event; `soundstage show CLASS` lists an app's tools",
        )
    };
    faults.iter().map(finding).collect()
}

/// Every check but that of repeating, for which see [`Record`].
pub fn check(scenario: &Arc<Scenario>) -> Vec<Finding> {
    let mut findings = graph::findings(scenario);
    let judge = Arc::new(OracleWording::default());
    let outcome = play_out(scenario, Driver::Oracle, judge.clone()).finish();
    judge.seal();

    let has_task = scenario.world().plan().tasks().next().is_some();
    if outcome.verdict != Verdict::Pass {
        findings.push(oracle_finding(scenario, &outcome, has_task));
    }
    if has_task
        && play_out(scenario, Driver::Agent, judge.clone()).finish().verdict == Verdict::Pass
    {
        let cure =
            "validate something that only the agent can bring about, or give the oracle a write";
        findings.push(Finding::error("noop", "an agent that does nothing passes", cure));
    }

    let script = Script::of(scenario, judge);
    let faithful = script.play(|_, _| Ok(())).map(|mut episode| (episode.finish(), episode));
    match faithful {
        Ok((replayed, episode)) if outcome.verdict == Verdict::Pass && replayed.verdict == Verdict::Pass => {
            findings.extend(mutants::findings(&script));
            findings.extend(script.reload_finding(&episode));
        }
        Ok((replayed, _)) if outcome.verdict == Verdict::Pass => findings.push(Finding::error(
            "oracle",
            format!("an agent that makes the oracle's calls does not pass: {}", replayed.reasons.join("; ")),
            "make each oracle step depend on the events that it needs, and keep its calls repeatable",
        )),
        Ok((_, episode)) => findings.extend(script.reload_finding(&episode)),
        Err(error) => findings.extend(build_findings(&error)),
    }
    findings
}

fn play_out(scenario: &Arc<Scenario>, driver: Driver, judge: Arc<dyn TextJudge>) -> Episode {
    let mut episode = Episode::at_start(scenario.clone(), driver, Settings::default(), judge);
    episode.play_out();
    episode
}

fn oracle_finding(scenario: &Scenario, outcome: &Outcome, has_task: bool) -> Finding {
    let (plan, reference) = (scenario.world().plan(), scenario.rubric().reference());
    let message =
        format!("the oracle does not pass ({}): {}", outcome.verdict, outcome.reasons.join("; "));
    let failed =
        reference.log().iter().find_map(|entry| entry.event.filter(|_| entry.outcome.is_err()));
    match (outcome.verdict, failed) {
        (Verdict::Undecided, _) if !has_task => {
            Finding::warning("oracle", message, "add a validation")
        }
        (Verdict::Undecided, _) => {
            Finding::error("oracle", message, "add oracle steps, or a validation")
        }
        (_, Some(event)) => {
            Finding::error("oracle", message, "mend the call, or the data that it needs")
                .at(&plan.events[event].id)
        }
        _ if !plan.events.iter().any(|event| event.is_oracle()) => Finding::error(
            "oracle",
            message,
            "add oracle steps that do the task, to show that it can be done",
        ),
        _ => Finding::error(
            "oracle",
            message,
            "make the oracle's steps and the scenario's judges agree",
        ),
    }
}

/// Stands in for a judge model: the oracle's own text is right, and any other is wrong.
#[derive(Default)]
struct OracleWording(Mutex<(bool, HashSet<String>)>);

impl OracleWording {
    /// The oracle has played; what has not been asked by now is not its text.
    fn seal(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).0 = true;
    }
}

impl TextJudge for OracleWording {
    fn rule(&self, question: &Question) -> Ruling {
        let (sealed, known) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !*sealed {
            known.insert(question.key());
        }
        match known.contains(&question.key()) {
            true => Ruling::Accept,
            false => Ruling::Reject("it is not the oracle's text".into()),
        }
    }
}
