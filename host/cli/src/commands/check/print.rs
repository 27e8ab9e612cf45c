//! The findings, for a reader.

use anyhow::Result;
use soundstage_check::Severity;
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
    let nouns =
        [(Subject::Scenario, "scenario"), (Subject::Module, "module"), (Subject::File, "file")];
    let subjects = nouns.into_iter().filter_map(|(subject, noun)| {
        let count = reports.iter().filter(|report| report.subject == subject).count();
        (count > 0).then(|| counted(count, noun))
    });
    let subjects = subjects.reduce(|all, more| all + ", " + &more).unwrap_or("nothing".into());
    console.line(format!("{subjects} checked: {errors}, {warnings}"))
}
