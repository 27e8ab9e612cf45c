//! Proves that a scenario is sound: that it can be passed, that it cannot be passed by accident, and
//! that it repeats. [`module`] does the like for a society's agents and environments.

pub mod cheats;
mod checker;
pub mod describe;
mod graph;
pub mod module;
mod mutants;
mod oracle;
mod record;
mod reload;
pub mod replay;
mod script;
mod user;
mod wording;
pub mod workspace;

use std::sync::Arc;

pub use checker::{Checker, Subject};
pub use record::Record;
use script::Script;
use serde::{Deserialize, Serialize};
use soundstage_engine::{Broke, Fault, PlayedBy, Unsound};
use soundstage_episode::judge::{Ruling, TextJudge, Verdict};
use soundstage_episode::{Episode, Scenario, Settings};
use soundstage_worker::JobKind;
use wording::OracleWording;

/// Those that are defined here.
pub const JOBS: &[JobKind] = &[
    JobKind::of::<describe::DescribeScenario>(),
    JobKind::of::<describe::DescribeApp>(),
    JobKind::of::<checker::CheckScenario>(),
    JobKind::of::<cheats::TryPolicies>(),
    JobKind::of::<module::ExamineModule>(),
    JobKind::of::<replay::ReplayTrace>(),
];

/// A `HashMap` of two entries has its order by luck half the time, so a pack's code is run this often.
const REPEATS: usize = 12;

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

    fn broken(how: String) -> Self {
        Self::error("pack", how, "mend the pack's code")
    }

    fn at(self, event: &str) -> Self {
        Self { event: Some(event.into()), ..self }
    }
}

/// Why a scenario could not be built.
fn build_findings(error: &anyhow::Error) -> Vec<Finding> {
    if error.downcast_ref::<Broke>().is_some() {
        return vec![Finding::broken(format!("{error:#}"))];
    }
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
    let judge =
        Arc::new(OracleWording::otherwise(Ruling::Reject("it is not the oracle's text".into())));
    let outcome = play_out(scenario, PlayedBy::Oracle, judge.clone()).finish();
    judge.seal();

    if outcome.verdict != Verdict::Pass {
        findings.push(oracle::finding(scenario, &outcome));
    }
    findings.extend(noop(scenario, judge.clone()));

    let script = Script::of(scenario, judge);
    if outcome.verdict == Verdict::Pass {
        let imitation = script.play().finish();
        match imitation.verdict {
            Verdict::Pass => findings.extend(mutants::findings(&script)),
            _ => findings.push(oracle::imitation_finding(&imitation)),
        }
    }
    findings.extend(reload::finding(&script));
    let reads = scenario.world().components().flat_map(|component| component.clock_reads());
    let cure = "take the time from the `Context`, the `Stage` or the `World`";
    findings.extend(
        std::collections::BTreeSet::from_iter(reads)
            .into_iter()
            .map(|read| Finding::error("determinism", read, cure)),
    );
    findings
}

fn noop(scenario: &Arc<Scenario>, judge: Arc<dyn TextJudge>) -> Option<Finding> {
    let plan = Some(scenario.world().plan()).filter(|plan| plan.has_task())?;
    let passes =
        |judge| play_out(scenario, PlayedBy::Agent, judge).finish().verdict == Verdict::Pass;
    let cure = match plan.judged_by_state {
        true => {
            "have the oracle change something; if it is right to refuse, add `stage.must_say(..)`"
        }
        false => {
            "validate something that only the agent can bring about, or give the oracle a write"
        }
    };
    if passes(judge) {
        return Some(Finding::error("noop", "an agent that does nothing passes", cure));
    }
    let message = "an agent that does nothing passes all but what a judge model decides";
    (plan.judged_by_state && passes(Arc::new(Ruling::Accept)))
        .then(|| Finding::warning("noop", message, cure))
}

/// Adds the finding of [`Record::compare`]. A run that differs from itself differs from a reloaded one
/// as well, so what was found about its state is withdrawn.
fn add_unrepeatable(findings: &mut Vec<Finding>, unrepeatable: Finding) {
    findings.retain(|finding| finding.check != reload::CHECK);
    findings.push(unrepeatable);
}

fn play_out(scenario: &Arc<Scenario>, played_by: PlayedBy, judge: Arc<dyn TextJudge>) -> Episode {
    let mut episode = Episode::at_start(scenario.clone(), played_by, Settings::default(), judge);
    episode.play_out();
    episode
}
