//! Many episodes into a run folder. Each result is stored as it arrives.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::Result;
use soundstage_episode::Outcome;
use soundstage_judge::Verdict;
use soundstage_store::{Planned, Row, Seconds, Store};

use crate::{Finished, Inputs, Played, Pool, Services, Spent, Stop, Task};

/// One episode of a run, or why it cannot be played.
pub struct Job {
    pub planned: Planned,
    pub task: Result<Task, String>,
}

/// Something that gives one row of a run.
pub trait Work: Sync {
    fn planned(&self) -> &Planned;

    /// Stores all that the row names. `None` if the run is stopping.
    fn perform(&self, store: &Store, pool: &Pool, services: &Services) -> Result<Option<Row>>;
}

impl Work for Job {
    fn planned(&self) -> &Planned {
        &self.planned
    }

    fn perform(&self, store: &Store, pool: &Pool, services: &Services) -> Result<Option<Row>> {
        let Self { planned, task } = self;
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
}

/// Plays the jobs that have no result in the store, or only an error, `in_flight` at a time. `tell`
/// hears of every result, and whether it is new. [`Services::stopped`] then says if any were left.
pub fn run_batch(
    jobs: &[impl Work],
    store: &Store,
    pool: &Pool,
    services: &Services,
    in_flight: usize,
    tell: &(dyn Fn(&Planned, &Row, bool) + Sync),
) -> Result<()> {
    let mut earlier: HashMap<String, Row> = store.rows();
    earlier.retain(|_, row| row.verdict != Verdict::Error);
    let (done, to_do): (Vec<_>, Vec<_>) =
        jobs.iter().partition(|job| earlier.contains_key(&job.planned().key));
    for job in done {
        let row = &earlier[&job.planned().key];
        services.count(row.tokens, row.judge_tokens);
        // Prices are no part of a result's key, so a resumed run may correct them.
        let cost = services.prices.cost(row.tokens, row.judge_tokens);
        if cost.is_some() && cost != row.cost {
            store.add_row(&Row { cost, ..row.clone() })?;
        }
        tell(job.planned(), row, false);
    }

    let next = AtomicUsize::new(0);
    let work = || {
        while let Some(job) =
            to_do.get(next.fetch_add(1, Ordering::Relaxed)).filter(|_| services.stopped().is_none())
        {
            match run_job(*job, store, pool, services) {
                Ok(row) => row.iter().for_each(|row| tell(job.planned(), row, true)),
                Err(error) => services.stop(Stop::Storage(format!("{error:#}"))),
            }
        }
    };
    thread::scope(|scope| {
        (0..in_flight.min(to_do.len()))
            .try_for_each(|_| thread::Builder::new().spawn_scoped(scope, work).map(drop))
    })?;
    Ok(())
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
        judge_tokens: spent.judge_tokens,
        cost: services.prices.cost(played.outcome.effort.tokens, spent.judge_tokens),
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
        tokens: effort.tokens,
        ..Row::error(key, "")
    }
}
