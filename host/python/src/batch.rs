//! Many steps at once, on every core and without the GIL.
//!
//! The threads last for one batch. A pool would not survive the `fork` with which Python starts workers.

use std::sync::LazyLock;
use std::{panic, thread};

use parking_lot::Mutex;
use pyo3::prelude::*;
use soundstage_engine::STACK_BYTES;

use crate::action::Reply;
use crate::episode::PyEpisode;
use crate::state::State;

/// So many steps take about as long as starting a thread.
const STEPS_WORTH_A_THREAD: usize = 16;
/// How many episodes may wait for a judge model at a time.
const WAITING_THREADS: usize = 32;
static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

/// With `dense`, the progress of each state is worked out here too.
#[pyfunction]
pub fn step_many(
    py: Python<'_>,
    episodes: Vec<Bound<'_, PyEpisode>>,
    actions: Vec<Bound<'_, PyAny>>,
    max_steps: Option<u64>,
    dense: bool,
    threads: Option<usize>,
) -> PyResult<Vec<PyEpisode>> {
    let pairs = episodes.iter().zip(&actions);
    let jobs = pairs.map(|(episode, action)| Ok((episode.get().open()?, Reply::read(action)?)));
    let jobs: Vec<(&State, Reply)> = jobs.collect::<PyResult<_>>()?;
    let threads =
        threads.unwrap_or_else(|| match jobs.iter().any(|(state, _)| state.inputs.may_block()) {
            true => CORES.max(WAITING_THREADS),
            false => CORES.min(jobs.len() / STEPS_WORTH_A_THREAD),
        });
    let stepped = py.detach(|| {
        map_in_parallel(jobs, threads, |(state, action)| {
            let next = state.step(action, max_steps);
            if dense {
                let _ = (state.progress(), next.progress());
            }
            PyEpisode(next.into())
        })
    });
    crate::own_packs::check_interrupt().map(|()| stepped)
}

/// Threads take a few jobs at a time, since a step that ends an episode costs far more than a read.
fn map_in_parallel<J: Send, R: Send>(
    jobs: Vec<J>,
    threads: usize,
    work: impl Fn(J) -> R + Sync,
) -> Vec<R> {
    let threads = threads.min(jobs.len()).max(1);
    let handful = jobs.len().div_ceil(threads * 8);
    let queue = Mutex::new(jobs.into_iter().enumerate());
    let drain = || {
        let mut done = Vec::new();
        loop {
            let taken: Vec<_> = queue.lock().by_ref().take(handful).collect();
            if taken.is_empty() {
                return done;
            }
            done.extend(taken.into_iter().map(|(place, job)| (place, work(job))));
        }
    };
    let mut done = thread::scope(|scope| {
        // If the system has no thread to spare, the others do its share.
        let spawn =
            |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, drain).ok();
        let others: Vec<_> = (1..threads).filter_map(spawn).collect();
        let mut done = drain();
        for other in others {
            done.extend(other.join().unwrap_or_else(|payload| panic::resume_unwind(payload)));
        }
        done
    });
    done.sort_by_cached_key(|(place, _)| *place);
    done.into_iter().map(|(_, result)| result).collect()
}
