//! `judge` and `replay`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::json;
use soundstage_api::wire::ComponentSpec;
use soundstage_are::Document;
use soundstage_episode::Outcome;
use soundstage_judge::{Criterion, Verdict};
use soundstage_registry::{is_scenario_file, walk};
use soundstage_trace::{SuppliedFiles, Trace};

use crate::Exit;
use crate::args::{Judge, Replay};
use crate::report::{self, counted};
use crate::session::{self, Session};

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    outcome: Outcome,
    trace: String,
}

fn open(
    session: &Session,
    document: &Document,
    files: Option<&Path>,
    evaluators: &[ComponentSpec],
) -> Result<Trace> {
    Trace::open(document, &session.registry, SuppliedFiles::new(files)?, evaluators)
}

pub fn judge(mut session: Session, args: &Judge) -> Result<Exit> {
    let referee = session::referee(&args.judging)?;
    let mut paths: Vec<PathBuf> = Vec::new();
    for given in &args.traces {
        let before = paths.len();
        match given.is_dir() {
            true => paths
                .extend(walk(given).map(|(path, _)| path).filter(|path| is_scenario_file(path))),
            false => paths.push(given.clone()),
        }
        ensure!(
            paths.len() > before,
            "{}: there is no .json or .json.gz file in it",
            given.display()
        );
    }

    let (mut rows, mut exit) = (Vec::new(), Exit::Done);
    for path in paths {
        let trace = path.display().to_string();
        let mut id = trace.clone();
        let opened = soundstage_are::read_file(&path).and_then(|document| {
            id = document.id().into();
            open(&session, &document, args.files.as_deref(), &args.judging.evaluators)
        });
        // A trace that cannot be judged is a row like any other, so that none goes missing.
        let (outcome, its_exit) = match opened {
            Ok(opened) => {
                let outcome = opened.judge(&referee);
                let exit = outcome.verdict.into();
                (outcome, exit)
            }
            Err(error) => {
                let reasons = format!("{error:#}").lines().map(String::from).collect();
                let criterion =
                    Criterion { name: "trace".into(), verdict: Verdict::Error, reasons };
                (Outcome::new(&id, 0, vec![criterion]), Exit::from(&error))
            }
        };
        exit = exit.max(its_exit);
        outcome
            .warnings
            .iter()
            .for_each(|warning| session.console.warn(&format!("{trace}: {warning}")));
        if !session.console.json {
            let verdict = format!("{:<10}", outcome.verdict.to_string().to_uppercase());
            session.console.styled(report::style(outcome.verdict), &verdict, &trace)?;
            report::criteria(&mut session.console, &outcome)?;
        }
        rows.push(Row { outcome, trace });
    }

    if session.console.json {
        session.console.value(&rows)?;
    } else if rows.len() > 1 {
        let tally =
            [Verdict::Pass, Verdict::Fail, Verdict::Undecided, Verdict::Error].map(|verdict| {
                format!(
                    "{} {verdict}",
                    rows.iter().filter(|row| row.outcome.verdict == verdict).count()
                )
            });
        session.console.line("")?;
        session.console.line(format!("{}: {}", counted(rows.len(), "trace"), tally.join(", ")))?;
    }
    Ok(exit)
}

pub fn replay(mut session: Session, args: &Replay) -> Result<Exit> {
    let document = soundstage_are::read_file(&args.trace)?;
    let trace = open(&session, &document, args.files.as_deref(), &[])
        .with_context(|| args.trace.display().to_string())?;
    let replay = trace.replay();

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
            console.styled(report::style(Verdict::Pass), "SAME", news)?;
        }
        Some(difference) => {
            console.styled(
                report::style(Verdict::Fail),
                "DIFFERENT",
                format!("  first at {}", difference.place),
            )?;
            console.line(format!("  recorded  {}", difference.recorded))?;
            console.line(format!("  replayed  {}", difference.replayed))?;
        }
    }
    Ok(if replay.difference.is_none() { Exit::Done } else { Exit::NotPassed })
}
