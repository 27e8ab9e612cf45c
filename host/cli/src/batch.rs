//! What `bench` and `experiment run` share: a batch is previewed, played into its store, and concluded.

use std::collections::HashSet;

use anyhow::Result;
use indicatif::HumanCount;
use parking_lot::Mutex;
use serde::Serialize;
use soundstage_judge::Verdict;
use soundstage_report::counted;
use soundstage_runner::{Pool, Services, Stop, Work, run_batch};
use soundstage_store::{Destination, Manifest, Planned, Row, Run, Store};

use crate::Exit;
use crate::args::LogLevel;
use crate::console::{self, Console};
use crate::progress::Progress;

pub struct Batch<'a, W> {
    /// What one piece of its work is called.
    pub unit: &'static str,
    pub work: &'a [W],
    pub manifest: Manifest,
    pub services: &'a Services,
    pub pool: Pool,
    pub in_flight: usize,
}

impl<W: Work> Batch<'_, W> {
    /// `store` is the one that `destination` opened. Returns the run as it then stands.
    pub fn play(self, console: &Console, destination: &Destination, store: &Store) -> Result<Run> {
        let Self { unit, work, manifest, services, pool, in_flight } = self;
        let folder = store.folder();
        match destination.earlier()? {
            Some(earlier) => warn_of_stale_results(console, &earlier, &manifest),
            None if destination.resume => console
                .warn(&format!("{} holds no run to resume, so one begins there", folder.display())),
            None => {}
        }
        store.set_manifest(&manifest)?;

        let (what, tally) = (counted(work.len(), unit), Mutex::new(Tally::default()));
        let progress = Progress::start(console, destination.kind, &what, folder, work.len() as u64);
        run_batch(work, store, &pool, services, in_flight, &|planned, row, is_new| {
            let mut tally = tally.lock();
            let news = format!("{}  {} tokens", tally.add(row), HumanCount(services.tokens()));
            if !is_new {
                return progress.skip(1, news);
            }
            let level = if row.verdict == Verdict::Error { LogLevel::Warn } else { LogLevel::Info };
            let (Planned { scenario, run, .. }, reasons) = (planned, row.reasons.join("; "));
            // A scenario that cannot be read is named after its source, as its error is.
            let reasons = reasons.strip_prefix(&format!("{scenario}: ")).unwrap_or(&reasons);
            progress.tell(
                level,
                &row.verdict.to_string(),
                &format!("{scenario} (run {run}): {reasons}"),
            );
            progress.advance(&news);
        })?;
        Run::open(folder)
    }
}

#[derive(Default)]
struct Tally {
    passed: usize,
    judged: usize,
    errors: usize,
}

impl Tally {
    /// Returns the score so far.
    fn add(&mut self, row: &Row) -> String {
        self.passed += usize::from(row.verdict == Verdict::Pass);
        self.judged += usize::from(matches!(row.verdict, Verdict::Pass | Verdict::Fail));
        self.errors += usize::from(row.verdict == Verdict::Error);
        let rate = 100 * self.passed / self.judged.max(1);
        format!("{rate}% pass  {}", counted(self.errors, "error"))
    }
}

/// A resume with one flag forgotten would otherwise play the whole run again without a word.
fn warn_of_stale_results(console: &Console, earlier: &Run, next: &Manifest) {
    let keys: HashSet<&str> = next.episodes.iter().map(|planned| planned.key.as_str()).collect();
    let is_stale = |row: &&Row| row.verdict != Verdict::Error && !keys.contains(&*row.key);
    let stale = earlier.episodes().filter_map(|(_, row)| row).filter(is_stale).count();
    if stale > 0 {
        console.warn(&format!(
            "{} will not count, because a scenario, a pack or a flag has changed; they are kept, and count again if it is changed back",
            counted(stale, "earlier result")
        ));
    }
}

fn exit_of(run: &Run) -> Exit {
    run.episodes()
        .map(|(_, row)| row.map_or(Exit::NotPassed, |row| row.verdict.into()))
        .fold(Exit::Done, Exit::max)
}

/// The exit code of a run whose report has been given. If it stopped early, this says why.
pub fn conclude(run: &Run, services: &Services, reported: Result<()>) -> Result<Exit> {
    let (exit, is_whole) = (exit_of(run), run.episodes().all(|(_, row)| row.is_some()));
    let is_budget = |stop: &Stop| matches!(stop, Stop::Budget(_));
    let Some(stop) = services.stopped().filter(|stop| !is_whole || !is_budget(stop)) else {
        return reported.map(|()| exit);
    };
    let folder = crate::invocation::quoted(&run.folder);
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
    pub fn of(planned: &Planned, earlier: Option<&Run>) -> Self {
        if earlier.is_some_and(|run| run.is_done(&planned.key)) { Self::Done } else { Self::ToRun }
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
