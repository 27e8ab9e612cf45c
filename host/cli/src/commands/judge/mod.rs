//! `judge`

mod rejudged;

use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Result, anyhow, ensure};
use serde::Serialize;
use serde_json::Value;
use soundstage_episode::Outcome;
use soundstage_judge::{Criterion, Verdict};
use soundstage_registry::{is_scenario_file, walk};
use soundstage_report::counted;
use soundstage_runner::{Pool, Review, Reviewed};
use soundstage_store::{Planned, Row, Run, is_run_folder};
use soundstage_text_judge::Referee;

use crate::args::{Global, Judge};
use crate::session::Session;
use crate::{Exit, outcome, workers};
use rejudged::Rejudged;

/// A trace's path; or, for an episode of a run that has none, its name and why.
type Subject = Result<PathBuf, (String, String)>;

#[derive(Serialize)]
struct Judged {
    #[serde(flatten)]
    outcome: Outcome,
    trace: String,
    #[serde(skip)]
    exit: Exit,
    /// The trace's `soundstage.run` under this judge.
    #[serde(skip)]
    record: Option<Value>,
}

pub fn judge(
    Session { mut console, registry }: Session,
    global: &Global,
    args: &Judge,
) -> Result<Exit> {
    let referee = args.judging.referee()?;
    let subjects =
        args.traces.iter().map(|given| subjects(given)).collect::<Result<Vec<_>>>()?.concat();
    let copy = args.out.as_deref().map(|out| Rejudged::create(out, args)).transpose()?;

    let pool = workers::pool(global, &registry, workers::cores(), &args.patience, &args.memory)?;

    let mut all = Vec::new();
    for batch in subjects.chunks(args.jobs as usize) {
        let judged = thread::scope(|scope| {
            let threads: Vec<_> = batch
                .iter()
                .map(|subject| scope.spawn(|| judge_one(subject, &pool, &referee, args)))
                .collect();
            threads
                .into_iter()
                .map(|thread| thread.join().map_err(|_| anyhow!("judging panicked")))
                .collect::<Result<Vec<_>>>()
        });
        for mut judged in judged? {
            let record = judged.record.take();
            let Judged { outcome, trace, .. } = &judged;
            outcome
                .warnings
                .iter()
                .for_each(|warning| console.warn(&format!("{trace}: {warning}")));
            if !console.json {
                let verdict = format!("{:<10}", outcome.verdict.to_string().to_uppercase());
                console.styled(outcome::style(outcome.verdict), &verdict, trace)?;
                outcome::print_criteria(&mut console, &outcome.criteria)?;
            }
            copy.as_ref().map(|copy| copy.add(all.len(), outcome, record)).transpose()?;
            all.push(judged);
        }
    }
    copy.map(Rejudged::finish).transpose()?;

    if console.json {
        console.value(&all)?;
    } else if all.len() > 1 {
        let tally =
            [Verdict::Pass, Verdict::Fail, Verdict::Undecided, Verdict::Error].map(|verdict| {
                format!(
                    "{} {verdict}",
                    all.iter().filter(|judged| judged.outcome.verdict == verdict).count()
                )
            });
        console.line("")?;
        console.line(format!("{}: {}", counted(all.len(), "trace"), tally.join(", ")))?;
    }
    Ok(all.iter().map(|judged| judged.exit).fold(Exit::Done, Exit::max))
}

fn subjects(given: &Path) -> Result<Vec<Subject>> {
    if is_run_folder(given) {
        let subject = |(planned, row): (&Planned, Option<&Row>)| {
            let trace = row?.trace.as_ref().map(|trace| given.join(trace));
            Some(trace.ok_or((planned.scenario.clone(), row?.reasons.join("; "))))
        };
        return Ok(Run::open(given)?.episodes().filter_map(subject).collect());
    } else if !given.is_dir() {
        return Ok(vec![Ok(given.into())]);
    }
    let found: Vec<_> =
        walk(given).map(|(path, _)| path).filter(|path| is_scenario_file(path)).map(Ok).collect();
    ensure!(!found.is_empty(), "{}: there is no .json or .json.gz file in it", given.display());
    Ok(found)
}

/// A trace that cannot be judged has a result like any other, so that none goes missing.
fn judge_one(subject: &Subject, pool: &Pool, referee: &Referee, args: &Judge) -> Judged {
    let (trace, reviewed) = match subject {
        Ok(path) => {
            let review = Review {
                trace: path.into(),
                files: args.files.clone().map(Into::into),
                evaluators: args.judging.evaluators.clone(),
                soft: args.judging.fallback(),
            };
            (path.display().to_string(), pool.review(&review, referee))
        }
        Err((name, why)) => {
            let why = format!("it has no trace: {why}");
            (name.clone(), Reviewed::Failed { scenario: None, why, broke: false })
        }
    };
    match reviewed {
        Reviewed::Judged(outcome, record) => {
            Judged { exit: outcome.verdict.into(), outcome: *outcome, trace, record }
        }
        Reviewed::Failed { scenario, why, broke } => {
            let reasons = why.lines().map(String::from).collect();
            let criterion = Criterion { name: "trace".into(), verdict: Verdict::Error, reasons };
            Judged {
                outcome: Outcome::new(scenario.as_ref().unwrap_or(&trace), 0, vec![criterion]),
                trace,
                exit: if broke { Exit::Broke } else { Exit::BadInput },
                record: None,
            }
        }
    }
}
