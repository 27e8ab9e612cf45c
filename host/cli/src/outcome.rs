//! What came of an episode: its timeline and its verdict are printed, and its trace is exported.

use anyhow::Result;
use clap::builder::styling::{AnsiColor, Style};
use soundstage_api::time;
use soundstage_api::wire::Criterion;
use soundstage_episode::judge::{Verdict, seconds};
use soundstage_episode::{Effort, Outcome};
use soundstage_formats::text::counted;
use soundstage_runs::Export;
use soundstage_scenarios::python::split_traceback;
use soundstage_worker::{Moment, Played, Spent};

use crate::console::Console;
use crate::{Exit, console};

pub fn style(verdict: Verdict) -> Style {
    let colour = match verdict {
        Verdict::Pass => AnsiColor::Green,
        Verdict::Undecided => AnsiColor::Yellow,
        Verdict::Fail => AnsiColor::Red,
        Verdict::Error => AnsiColor::Magenta,
    };
    colour.on_default().bold()
}

/// Exports the trace and prints the rest. Each is tried even if the other fails.
pub fn conclude(console: &mut Console, played: &Played, export: Option<&Export>) -> Result<Exit> {
    let Played { outcome: judged, trace, timeline, unseen, spent, .. } = played;
    let exported = export
        .zip(trace.as_ref())
        .map(|(export, trace)| export.write(&judged.scenario, trace.get()));
    if let Some(Ok(Some(warning))) = &exported {
        console::complain("warning", warning);
    }
    if let Some((start, moments)) = timeline {
        let about = format!("  seed {}, from {} UTC", judged.seed, time::format(*start));
        console.styled(Style::new().bold(), &judged.scenario, about)?;
        console.line("")?;
        for Moment { time, who, what } in moments {
            let when = format!("+{}", seconds(time - start));
            console.styled(Style::new().dimmed(), &format!("{when:>8}  {who:<6}  "), what)?;
        }
        console.line("")?;
    }
    let exit = print(console, judged, spent)?;
    if exported.transpose()?.is_none() && export.is_some() {
        console.warn("no trace was written, because the pack broke before there was one");
    }
    unseen.iter().for_each(|warning| console.warn(warning));
    Ok(exit)
}

/// The verdict with its criteria, or the same as JSON.
pub fn print(console: &mut Console, outcome: &Outcome, spent: &Spent) -> Result<Exit> {
    outcome.warnings.iter().for_each(|warning| console.warn(warning));
    if console.json {
        console.value(&spent.beside(outcome))?;
        return Ok(outcome.verdict.into());
    }
    if !outcome.unfired.is_empty() {
        console.line("Never fired:")?;
        for event in &outcome.unfired {
            console.line(format!("  `{}` waited for {}", event.id, event.waiting_for))?;
        }
        console.line("")?;
    }
    let ending = outcome.ended.as_ref().map(|ending| format!("  (ended: {})", ending.cause));
    console.styled(
        style(outcome.verdict),
        &outcome.verdict.to_string().to_uppercase(),
        ending.unwrap_or_default(),
    )?;
    print_criteria(console, &outcome.criteria)?;
    if let Effort { steps: steps @ 1.., malformed, cut, tokens, .. } = outcome.effort {
        let tokens = tokens.map(|used| {
            format!(", {} tokens in and {} out", used.input_tokens, used.output_tokens)
        });
        let cut = if cut > 0 { format!(", {cut} cut short") } else { String::new() };
        console.line(format!(
            "  {}, {malformed} malformed{cut}{}",
            counted(steps as usize, "step"),
            tokens.unwrap_or_default()
        ))?;
    }
    if let Some(used) = outcome.effort.user_tokens {
        let cost = spent.user_cost.map(|cost| format!(", and cost {cost:.4}")).unwrap_or_default();
        let (sent, received) = (used.input_tokens, used.output_tokens);
        console
            .line(format!("  the user's model used {sent} tokens in and {received} out{cost}"))?;
    }
    if let Some(used) = spent.judge_tokens {
        console.line(format!(
            "  the judge used {} tokens in and {} out",
            used.input_tokens, used.output_tokens
        ))?;
    }
    spent.cost.iter().try_for_each(|cost| console.line(format!("  cost {cost:.4}")))?;
    Ok(outcome.verdict.into())
}

pub fn print_criteria(console: &mut Console, criteria: &[Criterion]) -> Result<()> {
    for criterion in criteria {
        let mark = match criterion.verdict {
            Verdict::Pass => "  ✓ ",
            Verdict::Undecided => "  ? ",
            Verdict::Fail => "  ✗ ",
            Verdict::Error => "  ! ",
        };
        for reason in &criterion.reasons {
            let (reason, traceback) = match criterion.verdict {
                Verdict::Error => split_traceback(reason),
                _ => (&**reason, ""),
            };
            console.styled(
                style(criterion.verdict),
                mark,
                format!("{}: {reason}", criterion.name),
            )?;
            traceback.lines().try_for_each(|line| console.line(format!("    | {line}")))?;
        }
    }
    Ok(())
}
