//! `replay`

use anyhow::{Context, Result};
use serde_json::json;
use soundstage_episode::judge::Verdict;
use soundstage_formats::text::counted;
use soundstage_scenarios::trace::{SuppliedFiles, Trace};

use crate::args::Replay;
use crate::session::Session;
use crate::watchdog::Watchdog;
use crate::{Exit, outcome};

pub fn replay(mut session: Session, args: &Replay) -> Result<Exit> {
    let document = soundstage_scenarios::are::read_file(&args.trace)?;
    let watchdog = Watchdog::start(args.patience.limit());
    let trace =
        Trace::open(&document, &session.registry, SuppliedFiles::new(args.files.as_deref())?, &[])
            .with_context(|| args.trace.display().to_string())?;
    let replay = trace.replay();
    drop(watchdog);

    let console = &mut session.console;
    trace.changed_packs().iter().for_each(|warning| console.warn(warning));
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
