//! Many episodes into a run folder. Each result is stored as it arrives.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::Result;
use soundstage_episode::Outcome;
use soundstage_episode::judge::Verdict;
use soundstage_models::Stop;
use soundstage_worker::{Finished, Inputs, Played, Pool, Services, Spent, Task};

use crate::store::{Planned, Row, Seconds, Store};

/// One episode of a run, or why it cannot be played.
pub struct Job {
    pub planned: Planned,
    pub task: Result<Task, String>,
    pub former_key: Option<String>,
}

/// Something that gives one row of a run.
pub trait Work: Sync {
    fn planned(&self) -> &Planned;

    /// Stores all that the row names. `None` if the run is stopping.
    fn perform(&self, store: &Store, pool: &Pool, services: &Services) -> Result<Option<Row>>;

    /// Its episode, if it is one that can be played.
    fn episode(&self) -> Option<Task>;

    /// Its own models, if they are not the run's.
    fn services<'a>(&'a self, run: &'a Services) -> &'a Services {
        run
    }

    /// The key that the first release gave it.
    fn former_key(&self) -> Option<&str>;

    /// Takes over whatever it keeps under an earlier key, beside its row and its journal.
    fn take_over(&self, _key: &str, _store: &Store) -> Result<()> {
        Ok(())
    }

    /// An input of its stored result that no key stands for, and that has changed since.
    fn changed_input(&self, _store: &Store) -> Option<String> {
        None
    }
}

impl Work for Job {
    fn planned(&self) -> &Planned {
        &self.planned
    }

    fn perform(&self, store: &Store, pool: &Pool, services: &Services) -> Result<Option<Row>> {
        let Self { planned, task, .. } = self;
        let task = match task {
            Ok(task) => task,
            Err(reason) => return Ok(Some(Row::error(&planned.key, reason))),
        };
        let mut inputs = Inputs::new(services, task, Some(store.journal(&planned.key)?));
        match pool.play(task, &mut inputs)? {
            Finished::Paused => Ok(None),
            Finished::Refused(reason) => Ok(Some(Row::error(&planned.key, reason))),
            Finished::Played(played) => {
                inputs.conclude(&played.outcome);
                store_played(planned, *played, inputs.spent, store, services).map(Some)
            }
        }
    }

    fn episode(&self) -> Option<Task> {
        self.task.clone().ok()
    }

    fn former_key(&self) -> Option<&str> {
        self.former_key.as_deref()
    }
}

/// Plays the jobs that have no result in the store, or only an error, `in_flight` at a time. `tell`
/// hears of every result, and whether it is new. The budget then says if any were left.
pub fn run_batch(
    jobs: &[impl Work],
    store: &Store,
    pool: &Pool,
    services: &Services,
    in_flight: usize,
    tell: &(dyn Fn(&Planned, &Row, bool) + Sync),
) -> Result<()> {
    let mut earlier: HashMap<String, Row> = store.rows();
    earlier.retain(|_, row| row.is_done());
    let (done, to_do): (Vec<_>, Vec<_>) =
        jobs.iter().partition(|job| earlier.contains_key(&job.planned().key));
    for job in done {
        let row = &earlier[&job.planned().key];
        // Prices are no part of a result's key, so a resumed run may correct them.
        let cost = job.services(services).cost(row.tokens, row.judge_tokens);
        if cost.is_some() && cost != row.cost {
            store.add_row(&Row { cost, ..row.clone() })?;
        }
        tell(job.planned(), row, false);
    }

    side_by_side(&to_do, in_flight, |job| {
        if services.budget.stopped().is_some() {
            return;
        }
        match run_job(*job, store, pool, services) {
            Ok(row) => row.iter().for_each(|row| tell(job.planned(), row, true)),
            Err(error) => services.budget.stop(Stop::Failure(format!("{error:#}"))),
        }
    })
}

/// Begins the items in their order, so many at a time.
pub(crate) fn side_by_side<T: Sync>(
    items: &[T],
    at_once: usize,
    work: impl Fn(&T) + Sync,
) -> Result<()> {
    let next = AtomicUsize::new(0);
    let work = || {
        while let Some(item) = items.get(next.fetch_add(1, Ordering::Relaxed)) {
            work(item);
        }
    };
    Ok(thread::scope(|scope| {
        (0..at_once.min(items.len()))
            .try_for_each(|_| thread::Builder::new().spawn_scoped(scope, work).map(drop))
    })?)
}

/// The trace is stored before the row that names it, and the journal dropped only after that.
fn run_job(
    job: &impl Work,
    store: &Store,
    pool: &Pool,
    services: &Services,
) -> Result<Option<Row>> {
    let Some(row) = job.perform(store, pool, services)? else { return Ok(None) };
    store.add_row(&row)?;
    if row.verdict != Verdict::Error {
        store.drop_journal(&row.key)?;
    }
    Ok(Some(row))
}

fn store_played(
    planned: &Planned,
    played: Played,
    spent: Spent,
    store: &Store,
    services: &Services,
) -> Result<Row> {
    if let Some((digest, world)) = &played.world {
        store.put_world(digest, world.as_bytes())?;
    }
    let name = planned.trace_name();
    Ok(Row {
        world: played.world.map(|(digest, _)| digest),
        files: played.files,
        judge_tokens: spent.judge_tokens,
        cost: services.cost(played.outcome.effort.tokens, spent.judge_tokens),
        seconds: Seconds {
            model: spent.model_seconds,
            judge: spent.judge_seconds,
            simulation: spent.simulation_seconds,
        },
        trace: played.trace.map(|trace| store.put_trace(&name, trace.as_bytes())).transpose()?,
        ..row(&planned.key, &played.outcome)
    })
}

/// As much of a row as an outcome tells: no cost, time or trace.
pub fn row(key: &str, outcome: &Outcome) -> Row {
    let effort = &outcome.effort;
    Row {
        verdict: outcome.verdict,
        reasons: outcome.reasons.clone(),
        limit: effort.limit.map(|limit| limit.name().into()),
        steps: effort.steps,
        calls: outcome.calls as u64,
        malformed: effort.malformed,
        cut: effort.cut,
        tokens: effort.tokens,
        missing_files: match outcome.is_error_of_files() || outcome.verdict == Verdict::Undecided {
            true => outcome.missing_files.clone(),
            false => Vec::new(),
        },
        ..Row::error(key, "")
    }
}
