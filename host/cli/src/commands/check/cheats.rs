//! `check --cheats`

use anyhow::Result;
use soundstage_check::Checker;
use soundstage_scenarios::ScenarioSource;

use super::{Report, Subject};

/// Checks after which a scenario cannot be played at all.
const FATAL: [&str; 4] = ["pack", "build", "graph", "oracle"];

/// Adds to the report of each subject, and a report for each suite.
pub fn hunt(
    checker: &Checker,
    subjects: &[soundstage_check::Subject],
    seeds: u64,
    reports: &mut Vec<Report>,
) -> Result<()> {
    let suite = |at: &usize| match &subjects[*at] {
        (name, Some(ScenarioSource::Suite(_))) => name.split_once('#').map(|(suite, _)| suite),
        _ => None,
    };
    let is_broken =
        |it: &Report| !it.ok && it.findings.iter().any(|it| FATAL.contains(&&*it.check));
    let playable = Vec::from_iter((0..subjects.len()).filter(|at| !is_broken(&reports[*at])));
    for group in playable.chunk_by(|a, b| suite(a).is_some() && suite(a) == suite(b)) {
        let members = Vec::from_iter(group.iter().map(|at| subjects[*at].clone()));
        let (policies, findings) = checker.hunt_cheats(&members, seeds)?;
        if let Some(name) = suite(&group[0]).filter(|_| group.len() > 1) {
            reports.push(Report { policies, ..Report::new(Subject::Suite, name, findings) });
        } else {
            let report = &mut reports[group[0]];
            let findings = [std::mem::take(&mut report.findings), findings].concat();
            *report =
                Report { policies, ..Report::new(report.subject, &report.scenario, findings) };
        }
    }
    Ok(())
}
