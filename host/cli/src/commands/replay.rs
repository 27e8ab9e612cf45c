//! `replay`

use anyhow::Result;
use serde_json::json;
use soundstage_check::replay::ReplayTrace;
use soundstage_episode::judge::Verdict;
use soundstage_formats::text::counted;
use soundstage_scenarios::ScenarioFile;
use soundstage_worker::Mode;

use crate::args::{Global, Replay};
use crate::session::Session;
use crate::{Exit, outcome, workers};

pub fn replay(
    Session { mut console, registry }: Session,
    global: &Global,
    args: &Replay,
) -> Result<Exit> {
    let job = ReplayTrace { trace: ScenarioFile::read(&args.trace)? };
    let (replay, warnings) = workers::pool(global, &registry, 1, args.limits.of_workers())?.run(
        &job,
        args.files.as_deref(),
        Mode::Once,
    )?;
    warnings.iter().for_each(|warning| console.warn(warning));
    if !replay.exact {
        console.warn("this trace holds results only as printed text, so just the success or failure of each call is compared");
    }
    match &replay.difference {
        _ if console.json => console.value(&json!({
            "scenario": replay.outcome.scenario,
            "same": replay.difference.is_none(),
            "exact": replay.exact,
            "calls": replay.calls,
            "difference": replay.difference,
            "verdict": replay.outcome.verdict,
        }))?,
        None => {
            let news = format!(
                "  {} replayed, to the verdict {}",
                counted(replay.calls, "call"),
                replay.outcome.verdict
            );
            console.styled(outcome::style(Verdict::Pass), "SAME", news)?;
        }
        Some(difference) => {
            console.styled(
                outcome::style(Verdict::Fail),
                "DIFFERENT",
                format!("  first at {}", difference.place),
            )?;
            console.line(format!("  recorded  {}", difference.recorded))?;
            console.line(format!("  replayed  {}", difference.replayed))?;
        }
    }
    Ok(if replay.difference.is_none() { Exit::Done } else { Exit::NotPassed })
}
