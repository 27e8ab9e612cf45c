//! What `bench` and `experiment run` share: a batch is previewed, played into its store, and concluded.

use std::collections::BTreeMap;

use anyhow::Result;
use indicatif::HumanCount;
use parking_lot::Mutex;
use serde::Serialize;
use soundstage_episode::judge::Verdict;
use soundstage_formats::text::counted;
use soundstage_models::Stop;
use soundstage_runs::report::{Counts, reason_kind};
use soundstage_runs::store::{Destination, Run};
use soundstage_runs::{Batch, Work};
use soundstage_worker::Services;

use crate::Exit;
use crate::args::LogLevel;
use crate::console::{self, Console};
use crate::progress::Progress;

/// How much work is in flight: what the user says, else `usual`. Where a local server's queue would be
/// taken for thinking time, that server gets one request at a time.
pub fn in_flight(
    work: &[impl Work],
    services: &Services,
    jobs: Option<u32>,
    usual: usize,
) -> usize {
    let would_queue = |job: &_| {
        Work::services(job, services).thinks_locally()
            && Work::episode(job).is_some_and(|task| task.rules.time_limit().is_some())
    };
    jobs.map_or_else(|| if work.iter().any(would_queue) { 1 } else { usual }, |jobs| jobs as usize)
}

/// `unit` is what one piece of its work is called. Returns the run as it then stands.
pub fn play(
    console: &Console,
    unit: &str,
    destination: &Destination,
    batch: Batch<impl Work>,
) -> Result<Run> {
    let (work, services, folder) = (batch.work, batch.services, batch.writer.folder());
    let earlier = destination.earlier()?.map(|run| run.manifest);
    if destination.resume && earlier.is_none() {
        console.warn(&format!("{} holds no run to resume, so one begins there", folder.display()));
    }
    soundstage_server::allow_many_open_files();
    batch.begin(earlier.as_ref(), |warning| console.warn(warning))?;

    let (what, tally) = (counted(work.len(), unit), Mutex::new(Counts::default()));
    let progress = Progress::start(console, destination.kind, &what, folder, work.len() as u64);
    // By kind, the first error and how many there are.
    let errors = Mutex::new(BTreeMap::<_, (String, usize)>::new());
    let run = batch.play(|planned, row, is_new| {
        let mut tally = tally.lock();
        *tally = tally.with(Some(row.verdict));
        let news = format!("{}  {} tokens", score(*tally), HumanCount(services.budget.tokens()));
        if !is_new {
            return progress.skip(1, news);
        }
        let (scenario, reasons) = (&planned.scenario, row.reasons.join("; "));
        let mut level = LogLevel::Info;
        if row.verdict == Verdict::Error {
            let mut errors = errors.lock();
            let (_, count) =
                errors.entry(reason_kind(scenario, &reasons)).or_insert((planned.name(), 0));
            *count += 1;
            level = if *count == 1 { LogLevel::Warn } else { level };
        }
        // A scenario that cannot be read is named after its source, as its error is.
        let reasons = reasons.strip_prefix(&format!("{scenario}: ")).unwrap_or(&reasons);
        progress.tell(level, &row.verdict.to_string(), &format!("{}: {reasons}", planned.name()));
        progress.advance(1, &news);
    });
    for (first, count) in errors.into_inner().into_values().filter(|(_, count)| *count > 1) {
        let all = counted(count, unit);
        progress.tell(
            LogLevel::Warn,
            "error",
            &format!("{all} in all had an error like that of {first}"),
        );
    }
    run
}

/// The score so far.
fn score(counts: Counts) -> String {
    let rate = counts.pass_rate().map(|rate| rate.shown(|share| format!("{:.0}%", 100.0 * share)));
    format!("{} pass  {}", rate.unwrap_or_default(), counted(counts.error, "error"))
}

fn exit_of(run: &Run) -> Exit {
    run.episodes()
        .map(|(_, row)| row.map_or(Exit::NotPassed, |row| row.verdict.into()))
        .fold(Exit::Done, Exit::max)
}

/// The exit code of a run whose report has been given, with that of its gates if it has any. If it stopped
/// early, this says why.
pub fn conclude(run: &Run, services: &Services, reported: Result<Option<Exit>>) -> Result<Exit> {
    let (exit, is_whole) = (exit_of(run), run.episodes().all(|(_, row)| row.is_some()));
    let is_budget = |stop: &Stop| matches!(stop, Stop::Budget(_));
    let Some(stop) = services.budget.stopped().filter(|stop| !is_whole || !is_budget(stop)) else {
        return reported.map(|gated| gated.unwrap_or(exit));
    };
    let folder = soundstage_runs::report::quoted(&run.folder);
    let advice = format!("{stop}\nto go on, give the same command with --out {folder} --resume");
    console::complain("stopped", &advice);
    Ok(exit.max(if is_budget(stop) { Exit::NotPassed } else { Exit::Broke }))
}

/// What `--dry-run` says of one piece of work.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(into = "&'static str")]
pub enum State {
    ToRun,
    Done,
    Error,
}

impl From<State> for &'static str {
    fn from(state: State) -> Self {
        match state {
            State::ToRun => "to run",
            State::Done => "done",
            State::Error => "error",
        }
    }
}

impl State {
    pub fn of(work: &impl Work, earlier: Option<&Run>) -> Self {
        let mut keys = work.former_key().into_iter().chain([&*work.planned().key]);
        if earlier.is_some_and(|run| keys.any(|key| run.is_done(key))) {
            Self::Done
        } else {
            Self::ToRun
        }
    }
}

/// The end of a dry run's table.
pub fn sum_up(console: &mut Console, unit: &str, states: &[State]) -> Result<()> {
    let [to_run, done, errors] = [State::ToRun, State::Done, State::Error]
        .map(|wanted| states.iter().filter(|state| **state == wanted).count());
    let errors = if errors > 0 { format!(", {errors} that cannot be run") } else { String::new() };
    let all = counted(states.len(), unit);
    console.line("")?;
    console.line(format!("{all}: {to_run} to run, {done} done already{errors}"))
}
