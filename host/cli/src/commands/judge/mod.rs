//! `judge`

mod rejudged;
mod rulings;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rejudged::Rejudged;
use rulings::{Meter, Rulings};
use serde::Serialize;
use serde_json::Value;
use soundstage_episode::Outcome;
use soundstage_episode::judge::{Criterion, Verdict};
use soundstage_formats::first_release;
use soundstage_models::Budget;
use soundstage_models::judge::Referee;
use soundstage_runs::report::counted;
use soundstage_runs::store::{Planned, Row, Run, Spending, Store, is_run_folder, kind};
use soundstage_scenarios::registry::{is_scenario_file, walk};
use soundstage_worker::{Pool, Review, Reviewed, Spent};

use crate::args::{Global, Judge};
use crate::session::Session;
use crate::{Exit, outcome, workers};

struct Subject {
    source: Source,
    rulings: Arc<Rulings>,
}

enum Source {
    File(PathBuf),
    /// With the folder of its run.
    Episode(PathBuf, Box<(Planned, Row)>),
}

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
    #[serde(skip)]
    spent: Spent,
}

pub fn judge(
    Session { mut console, registry }: Session,
    global: &Global,
    args: &Judge,
) -> Result<Exit> {
    let referee = args.judging.referee()?;
    let mut copy = match (&args.out, &args.traces[..]) {
        (None, _) => None,
        (Some(out), [only]) if is_run_folder(only) => {
            Some(Rejudged::open(Run::open(only)?, out, &args.judging)?)
        }
        _ => bail!("--out takes the verdicts of exactly one run folder"),
    };
    let mut subjects = Vec::new();
    for given in &args.traces {
        subjects.extend(match &copy {
            Some(copy) => episodes(&copy.first, Some(copy.store.clone()), &referee, args)?,
            None if is_run_folder(given) => episodes(&Run::open(given)?, None, &referee, args)?,
            None => files(given, &referee)?,
        });
    }

    let pool = workers::pool(global, &registry, workers::cores(), &args.patience, &args.memory)?;

    let mut all = Vec::new();
    for batch in subjects.chunks(args.jobs as usize) {
        let judged = thread::scope(|scope| {
            let threads: Vec<_> = batch
                .iter()
                .map(|subject| scope.spawn(|| judge_one(subject, &pool, args)))
                .collect();
            threads
                .into_iter()
                .map(|thread| thread.join().map_err(|_| anyhow!("judging panicked")))
                .collect::<Result<Vec<_>>>()
        });
        for (subject, mut judged) in batch.iter().zip(judged?) {
            if let (Some(copy), Source::Episode(_, episode)) = (&mut copy, &subject.source) {
                copy.add(&episode.0, &episode.1, &mut judged)?;
            }
            judged.record = None;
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

/// Those that were played. A model's rulings are stored in `out`, or else beside the run's own.
fn episodes(
    run: &Run,
    out: Option<Arc<Store>>,
    referee: &Referee,
    args: &Judge,
) -> Result<Vec<Subject>> {
    let own = || {
        let cannot = || {
            format!(
                "cannot store the judge model's rulings in {}; give --out",
                run.folder.display()
            )
        };
        Store::resume(&run.folder).map(Arc::new).with_context(cannot)
    };
    // Servers add to such a folder at any time, and must not find it locked for long.
    let can_store = out.is_some() || run.manifest.kind != kind::MCP;
    let rulings = Arc::new(match referee.has_model() && can_store {
        true => {
            let store = out.map_or_else(own, Ok)?;
            let referee = args.judging.referee_under(&budget_of(run, &store)?)?;
            Rulings::stored(&referee, &args.judging, run, store)?
        }
        false => Rulings::unstored(referee),
    });
    let subject = |(planned, row): (&Planned, Option<&Row>)| {
        let source = Source::Episode(run.folder.clone(), (planned.clone(), row?.clone()).into());
        Some(Subject { source, rulings: rulings.clone() })
    };
    Ok(run.episodes().filter_map(subject).collect())
}

/// One that sets no limit, and adds to what the folder has cost. A folder of the first release is not
/// given a record of that until it is resumed.
fn budget_of(run: &Run, store: &Store) -> Result<Arc<Budget>> {
    let budget = Budget::default();
    if store.folder() != run.folder || run.manifest.host != first_release() {
        let (mut spending, earlier) = Spending::open(store.folder())?;
        budget.resume(earlier, move |charge| spending.add(charge));
    }
    Ok(budget.into())
}

fn files(given: &Path, referee: &Referee) -> Result<Vec<Subject>> {
    let rulings = Arc::new(Rulings::unstored(referee));
    let subject = |path| Subject { source: Source::File(path), rulings: rulings.clone() };
    if !given.is_dir() {
        return Ok(vec![subject(given.into())]);
    }
    let found: Vec<_> = walk(given)
        .map(|(path, _)| path)
        .filter(|path| is_scenario_file(path))
        .map(subject)
        .collect();
    ensure!(!found.is_empty(), "{}: there is no .json or .json.gz file in it", given.display());
    Ok(found)
}

/// A trace that cannot be judged has a result like any other, so that none goes missing.
fn judge_one(subject: &Subject, pool: &Pool, args: &Judge) -> Judged {
    let meter = Meter::new(subject.rulings.clone());
    let review = |path: &Path| {
        let review = Review {
            trace: path.into(),
            files: args.files.clone().map(Into::into),
            evaluators: args.judging.evaluators.clone(),
            soft: args.judging.fallback(),
        };
        (path.display().to_string(), pool.review(&review, &meter.referee(&args.judging)))
    };
    let (trace, reviewed) = match &subject.source {
        Source::File(path) => review(path),
        Source::Episode(folder, episode) => match &**episode {
            (_, Row { trace: Some(trace), .. }) => review(&folder.join(trace)),
            (planned, row) => (planned.scenario.clone(), untraced(&planned.scenario, row)),
        },
    };
    let spent = *meter.spent.lock();
    match reviewed {
        Reviewed::Judged(outcome, record) => {
            Judged { exit: outcome.verdict.into(), outcome: *outcome, trace, record, spent }
        }
        Reviewed::Failed { scenario, why, broke } => {
            let reasons = why.lines().map(String::from).collect();
            let criterion = Criterion { name: "trace".into(), verdict: Verdict::Error, reasons };
            Judged {
                outcome: Outcome::new(scenario.as_ref().unwrap_or(&trace), 0, vec![criterion]),
                trace,
                exit: if broke { Exit::Broke } else { Exit::BadInput },
                record: None,
                spent,
            }
        }
    }
}

/// A procedure gives its own verdict, which stands. Any other row without a trace is an error.
fn untraced(name: &str, Row { verdict, reasons, .. }: &Row) -> Reviewed {
    if *verdict == Verdict::Error {
        let why = format!("it has no trace: {}", reasons.join("; "));
        return Reviewed::Failed { scenario: None, why, broke: false };
    }
    let criterion =
        Criterion { name: "procedure".into(), verdict: *verdict, reasons: reasons.clone() };
    Reviewed::Judged(Outcome::new(name, 0, vec![criterion]).into(), None)
}
