//! `judge`

use anyhow::Result;
use soundstage_episode::judge::Verdict;
use soundstage_formats::text::counted;
use soundstage_runs::{Judged, Traces};

use crate::args::{Global, Judge};
use crate::console::Console;
use crate::session::Session;
use crate::{Exit, outcome, workers};

pub fn judge(
    Session { mut console, registry }: Session,
    global: &Global,
    args: &Judge,
) -> Result<Exit> {
    let traces = Traces::open(
        &registry,
        &args.traces,
        args.out.as_deref(),
        &args.judging,
        args.files.as_deref(),
    )?;
    let pool = workers::pool(global, &registry, workers::cores(), args.limits.of_workers())?;
    let mut all = Vec::new();
    traces.judge(&pool, args.jobs as usize, |judged| {
        print(&mut console, &judged).map(|()| all.push(judged))
    })?;

    if console.json {
        console.value(&all)?;
    } else if all.len() > 1 {
        let count = |verdict| all.iter().filter(|it| it.outcome.verdict == verdict).count();
        let tally = [Verdict::Pass, Verdict::Fail, Verdict::Undecided, Verdict::Error]
            .map(|verdict| format!("{} {verdict}", count(verdict)));
        console.line("")?;
        console.line(format!("{}: {}", counted(all.len(), "trace"), tally.join(", ")))?;
    }
    let exit =
        |it: &Judged| if it.is_bad_input { Exit::BadInput } else { it.outcome.verdict.into() };
    Ok(all.iter().map(exit).fold(Exit::Done, Exit::max))
}

fn print(console: &mut Console, Judged { outcome, trace, .. }: &Judged) -> Result<()> {
    outcome.warnings.iter().for_each(|warning| console.warn(&format!("{trace}: {warning}")));
    if console.json {
        return Ok(());
    }
    let verdict = format!("{:<10}", outcome.verdict.to_string().to_uppercase());
    console.styled(outcome::style(outcome.verdict), &verdict, trace)?;
    outcome::print_criteria(console, &outcome.criteria)
}
