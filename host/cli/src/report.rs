//! Timelines and verdicts, for people.

use anyhow::Result;
use clap::builder::styling::{AnsiColor, Style};
use soundstage_api::time;
use soundstage_api::wire::Caller;
use soundstage_engine::{Kind, World};
use soundstage_episode::Outcome;
use soundstage_judge::{Verdict, call_text, seconds, value_text};

use crate::Exit;
use crate::console::Console;

pub fn style(verdict: Verdict) -> Style {
    let colour = match verdict {
        Verdict::Pass => AnsiColor::Green,
        Verdict::Undecided => AnsiColor::Yellow,
        Verdict::Fail => AnsiColor::Red,
        Verdict::Error => AnsiColor::Magenta,
    };
    colour.on_default().bold()
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Every call, and every other event that happened, in order.
pub fn timeline(console: &mut Console, id: &str, seed: u64, world: &World) -> Result<()> {
    let (plan, cast) = (world.plan(), world.cast());
    console.styled(
        Style::new().bold(),
        id,
        format!("  seed {seed}, from {} UTC", time::format(plan.start)),
    )?;
    console.line("")?;

    let calls = world.log().iter().map(|entry| {
        let who = match entry.caller {
            Caller::Agent if entry.event.is_some() => "oracle",
            Caller::Agent => "agent",
            Caller::User => "user",
            _ => "world",
        };
        let answer = match &entry.outcome {
            Ok(result) if result.text() == "null" => String::new(),
            Ok(result) => format!("  → {}", value_text(&result.value(), 48)),
            Err(error) => format!("  ✗ {error}"),
        };
        (entry.time, who, call_text(cast, entry.target, &entry.args) + &answer)
    });
    let others = plan.events.iter().enumerate().filter_map(|(at, event)| {
        let (who, what) = match event.kind {
            Kind::Condition(_) => ("when", "came true"),
            Kind::Validator(_) | Kind::AgentValidator(_) => ("check", "is satisfied"),
            Kind::Stop => ("stop", "ends the episode"),
            _ => return None,
        };
        Some((world.time_of(at)?, who, format!("`{}` {what}", event.id)))
    });
    let mut rows: Vec<_> = calls.chain(others).collect();
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (time, who, what) in rows {
        let when = format!("+{}", seconds(time - plan.start));
        console.styled(Style::new().dimmed(), &format!("{when:>8}  {who:<6}  "), what)?;
    }
    console.line("")
}

/// The verdict with its criteria, or the same as JSON.
pub fn outcome(console: &mut Console, outcome: &Outcome) -> Result<Exit> {
    outcome.warnings.iter().for_each(|warning| console.warn(warning));
    if console.json {
        console.value(outcome)?;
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
    criteria(console, outcome)?;
    Ok(outcome.verdict.into())
}

pub fn criteria(console: &mut Console, outcome: &Outcome) -> Result<()> {
    for criterion in &outcome.criteria {
        let mark = match criterion.verdict {
            Verdict::Pass => "  ✓ ",
            Verdict::Undecided => "  ? ",
            Verdict::Fail => "  ✗ ",
            Verdict::Error => "  ! ",
        };
        for reason in &criterion.reasons {
            console.styled(
                style(criterion.verdict),
                mark,
                format!("{}: {reason}", criterion.name),
            )?;
        }
    }
    Ok(())
}
