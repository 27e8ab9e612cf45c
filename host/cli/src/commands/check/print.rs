//! The findings, for a reader.

use std::collections::BTreeMap;

use anyhow::Result;
use soundstage_check::Severity;
use soundstage_check::cheats::Score;
use soundstage_episode::judge::Verdict;
use soundstage_formats::text::counted;

use super::{Report, Subject};
use crate::console::Console;
use crate::outcome;

pub(super) fn print(console: &mut Console, reports: &[Report]) -> Result<()> {
    let look = |severity: Option<Severity>| match severity {
        None => (outcome::style(Verdict::Pass), "ok"),
        Some(Severity::Warning) => (outcome::style(Verdict::Undecided), "warning"),
        Some(Severity::Error) => (outcome::style(Verdict::Fail), "error"),
    };
    for report in reports {
        let (style, word) = look(report.findings.iter().map(|finding| finding.severity).max());
        console.styled(style, &format!("{word:<9}"), &report.scenario)?;
        for finding in &report.findings {
            let (style, word) = look(Some(finding.severity));
            let event = finding
                .event
                .as_ref()
                .map(|event| format!("event `{event}`: "))
                .unwrap_or_default();
            let mut lines = finding.message.lines();
            let first = lines.next().unwrap_or_default();
            console.styled(
                style,
                &format!("  {word}"),
                format!(" [{}] {event}{first}", finding.check),
            )?;
            lines.try_for_each(|line| console.line(format!("    | {line}")))?;
            console.line(format!("    cure: {}", finding.cure))?;
        }
    }
    print_policies(console, reports)?;
    let count = |severity| {
        reports
            .iter()
            .flat_map(|report| &report.findings)
            .filter(|f| f.severity == severity)
            .count()
    };
    let (errors, warnings) =
        (counted(count(Severity::Error), "error"), counted(count(Severity::Warning), "warning"));
    console.line("")?;
    let nouns = [
        (Subject::Scenario, "scenario"),
        (Subject::Suite, "suite"),
        (Subject::Module, "module"),
        (Subject::File, "file"),
    ];
    let subjects = nouns.into_iter().filter_map(|(subject, noun)| {
        let count = reports.iter().filter(|report| report.subject == subject).count();
        (count > 0).then(|| counted(count, noun))
    });
    let subjects = subjects.reduce(|all, more| all + ", " + &more).unwrap_or("nothing".into());
    console.line(format!("{subjects} checked: {errors}, {warnings}"))
}

/// Each cheat's best score, and each variation's worst.
fn print_policies(console: &mut Console, reports: &[Report]) -> Result<()> {
    let rate = |score: &Score| score.passed as f64 / score.tasks.max(1) as f64;
    let mut by_policy = BTreeMap::<_, Vec<_>>::new();
    for report in reports {
        for score in &report.policies {
            by_policy.entry(score.policy).or_default().push((score, &report.scenario));
        }
    }
    for (is_cheat, heading) in
        [(true, "Cheats, at their best"), (false, "Variations, at their worst")]
    {
        let rows = by_policy.iter().filter(|(policy, _)| policy.is_cheat() == is_cheat);
        let rows = Vec::from_iter(rows.filter_map(|(policy, scores)| {
            let badness = |score: &Score| match score.tasks {
                0 => -1.0,
                _ if is_cheat => rate(score),
                _ => 1.0 - rate(score),
            };
            let (worst, name) =
                scores.iter().max_by(|a, b| badness(a.0).total_cmp(&badness(b.0)))?;
            let place = match badness(worst) > 0.0 {
                true => format!("{} of {} in {name}", worst.passed, worst.tasks),
                false => counted(scores.iter().map(|it| it.0.tasks).sum(), "task"),
            };
            let place = match scores.iter().map(|it| it.0.undecided).sum() {
                0 => place,
                undecided => format!("{place}; {undecided} more would take a judge model"),
            };
            let share = if worst.tasks > 0 {
                format!("{:>5.1}% pass", 100.0 * rate(worst))
            } else {
                "-".into()
            };
            Some([policy.name(), share, place])
        }));
        if !rows.is_empty() {
            console.heading(heading)?;
            console.table("  ", &rows)?;
        }
    }
    Ok(())
}
