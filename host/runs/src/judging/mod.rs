//! Judging traces that were recorded earlier: files, folders of them, runs, and other programs' results.

mod rejudged;
mod rulings;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use rejudged::Rejudged;
use rulings::Rulings;
use serde::Serialize;
use serde_json::Value;
use soundstage_api::wire::Recording;
use soundstage_episode::Outcome;
use soundstage_episode::judge::{Criterion, Verdict};
use soundstage_formats::{first_release, side_by_side};
use soundstage_models::Budget;
use soundstage_models::judge::CachedJudge;
use soundstage_scenarios::registry::{Registry, is_scenario_file, walk};
use soundstage_scenarios::suite::{Suite, SuitePath};
use soundstage_scenarios::{BuildOptions, ScenarioFile, ScenarioSource};
use soundstage_worker::options::JudgeOptions;
use soundstage_worker::{Pool, Review, ReviewRecording, Reviewed, Spent};

use crate::store::{Planned, Row, Run, RunWriter, is_run_folder, kind};

/// Traces that have been found, and have yet to be judged.
pub struct Traces<'a> {
    options: &'a JudgeOptions,
    /// The contents of files that a trace names and does not hold.
    files: Option<&'a Path>,
    sources: Vec<(Source, Arc<Rulings>)>,
    out: Option<Rejudged>,
}

enum Source {
    File(PathBuf),
    /// With the folder of its run.
    Episode(PathBuf, Box<(Planned, Row)>),
    /// In another program's file of results, by its place there.
    Recording(Arc<Suite>, usize),
}

#[derive(Serialize)]
pub struct Judged {
    #[serde(flatten)]
    pub outcome: Outcome,
    pub trace: String,
    /// Whether its `error` is the trace's fault, and not a pack's or a model's.
    #[serde(skip)]
    pub is_bad_input: bool,
    /// The trace's `soundstage.run` under this judge.
    #[serde(skip)]
    record: Option<Value>,
    #[serde(skip)]
    spent: Spent,
}

impl<'a> Traces<'a> {
    /// `out` takes the new verdicts of one run, as another run.
    pub fn open(
        registry: &Registry,
        paths: &[PathBuf],
        out: Option<&Path>,
        options: &'a JudgeOptions,
        files: Option<&'a Path>,
    ) -> Result<Self> {
        let judge = options.judge_under(&Arc::default())?;
        let out = match (out, paths) {
            (None, _) => None,
            (Some(out), [only]) if is_run_folder(only) => {
                Some(Rejudged::open(Run::open(only)?, out, options.settings())?)
            }
            _ => bail!("--out takes the verdicts of exactly one run folder"),
        };
        let of_run =
            |run: &Run, out| anyhow::Ok((episodes(run), rulings(run, out, &judge, options)?));
        let mut sources = Vec::new();
        for path in paths {
            let (found, rulings) = match &out {
                Some(out) => of_run(&out.first, Some(out.writer.clone()))?,
                None if is_run_folder(path) => of_run(&Run::open(path)?, None)?,
                None => {
                    let found =
                        files_in(path)?.into_iter().map(|file| in_file(registry, file, files));
                    let found = found.collect::<Result<Vec<_>>>()?.into_iter().flatten();
                    (found.collect(), Rulings::unstored(&judge))
                }
            };
            sources.extend(found.into_iter().zip(std::iter::repeat(Arc::new(rulings))));
        }
        Ok(Self { options, files, sources, out })
    }

    /// Judges `at_once` at a time. `tell` hears of each in the order in which they were found.
    pub fn judge(
        self,
        pool: &Pool,
        at_once: usize,
        mut tell: impl FnMut(Judged) -> Result<()>,
    ) -> Result<()> {
        let judge = |(source, rulings): &(Source, _)| {
            let judged = judge_one(source, rulings, pool, self.options, self.files);
            if let (Some(out), Source::Episode(_, episode)) = (&self.out, source) {
                out.add(&episode.0, &episode.1, &judged)?;
            }
            anyhow::Ok(Judged { record: None, ..judged })
        };
        side_by_side(&self.sources, at_once, judge, |_, judged| tell(judged?))?;
        self.out.map_or(Ok(()), Rejudged::finish)
    }
}

/// Those that were played. A society's row is of no episode.
fn episodes(run: &Run) -> Vec<Source> {
    let played = run.episodes().filter_map(|(planned, row)| Some((planned.clone(), row?.clone())));
    let played = played.filter(|_| run.manifest.kind != kind::SOCIETY);
    played.map(|episode| Source::Episode(run.folder.clone(), episode.into())).collect()
}

/// A trace, or the episodes in a file of results that a suite reads.
fn in_file(registry: &Registry, file: PathBuf, files: Option<&Path>) -> Result<Vec<Source>> {
    let Some(path) = SuitePath::of_results(registry, &file)? else {
        return Ok(vec![Source::File(file)]);
    };
    let suite = Arc::new(path.read(registry, files)?);
    ensure!(!suite.recordings.is_empty(), "{}: it records no episode", file.display());
    Ok((0..suite.recordings.len()).map(|place| Source::Recording(suite.clone(), place)).collect())
}

fn files_in(given: &Path) -> Result<Vec<PathBuf>> {
    if !given.is_dir() {
        return Ok(vec![given.into()]);
    }
    let found = walk(given).map(|(path, _)| path).filter(|path| is_scenario_file(path));
    let found: Vec<_> = found.collect();
    ensure!(!found.is_empty(), "{}: there is no .json or .json.gz file in it", given.display());
    Ok(found)
}

/// A model's rulings, and what they cost, are stored in `out`, or else beside the run's own.
fn rulings(
    run: &Run,
    out: Option<Arc<RunWriter>>,
    judge: &CachedJudge,
    options: &JudgeOptions,
) -> Result<Rulings> {
    // Servers add to such a folder at any time, and must not find it locked for long.
    if !judge.has_model() || out.is_none() && kind::is_shared(&run.manifest.kind) {
        return Ok(Rulings::unstored(judge));
    }
    let folder = run.folder.display();
    let cannot = || format!("cannot store the judge model's rulings in {folder}; give --out");
    let own = || RunWriter::resume(&run.folder).map(Arc::new).with_context(cannot);
    let (writer, budget) = (out.map_or_else(own, Ok)?, Arc::<Budget>::default());
    // A folder of the first release gets no record of its spending until it is resumed.
    if writer.folder() != run.folder || run.manifest.host != first_release() {
        writer.track_spending(&budget, || Ok(Vec::new()))?;
    }
    Rulings::stored(&options.judge_under(&budget)?, &options.settings(), run, writer)
}

/// A trace that cannot be judged has a result like any other, so that none goes missing.
fn judge_one(
    source: &Source,
    rulings: &Arc<Rulings>,
    pool: &Pool,
    options: &JudgeOptions,
    files: Option<&Path>,
) -> Judged {
    let review = |path: &Path| {
        let name = path.display().to_string();
        let trace = match ScenarioFile::read(path) {
            Ok(trace) => trace,
            Err(error) => {
                let failed =
                    Reviewed::Failed { scenario: None, why: format!("{error:#}"), broke: false };
                return (name, (failed, Spent::default()));
            }
        };
        let review = Review {
            trace,
            evaluators: options.evaluators.clone(),
            soft: options.fallback(),
            model: rulings.judge.model().map(String::from),
        };
        (name, pool.review(review, files, &**rulings))
    };
    let (trace, (reviewed, spent)) = match source {
        Source::File(path) => review(path),
        Source::Recording(suite, place) => {
            let Recording { task, label, config, lines, failure } =
                suite.recordings[*place].clone();
            match suite.tasks.iter().find(|its| its.id == task) {
                Some(task) => {
                    let (config, evaluators) = (Some(config), options.evaluators.clone());
                    let build = BuildOptions { config, evaluators, ..BuildOptions::default() };
                    let source = ScenarioSource::Suite(suite.scenario(task).into());
                    let review =
                        ReviewRecording { source, build, lines, failure, soft: options.fallback() };
                    (
                        format!("{} ({label})", suite.address(task)),
                        pool.review(review, files, &**rulings),
                    )
                }
                None => {
                    let why = format!("the file has no task `{task}`");
                    let failed = Reviewed::Failed { scenario: None, why, broke: false };
                    (format!("{task} ({label})"), (failed, Spent::default()))
                }
            }
        }
        Source::Episode(folder, episode) => match &**episode {
            (_, Row { trace: Some(trace), .. }) => review(&folder.join(trace)),
            (planned, row) => {
                (planned.scenario.clone(), (untraced(&planned.scenario, row), Spent::default()))
            }
        },
    };
    let (outcome, record, is_bad_input) = match reviewed {
        Reviewed::Judged(outcome, record) => (*outcome, record, false),
        Reviewed::Failed { scenario, why, broke } => {
            let reasons = why.lines().map(String::from).collect();
            let criterion = Criterion { name: "trace".into(), verdict: Verdict::Error, reasons };
            (Outcome::new(scenario.as_ref().unwrap_or(&trace), 0, vec![criterion]), None, !broke)
        }
    };
    Judged { outcome, trace, is_bad_input, record, spent }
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
