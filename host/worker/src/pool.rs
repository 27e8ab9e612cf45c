//! Which worker has a job.

use std::io::{self, Write};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use soundstage_scenarios::registry::Pinned;

use crate::process::{Worker, WorkerLimits};
use crate::protocol::{self, FromWorker, Setup, Start, ToWorker};
use crate::relay::Print;
use crate::{Failure, Launcher, Mode};

/// How long one interactive job may keep the others in its worker waiting.
const LONGEST_TURN: Duration = Duration::from_secs(5);

/// Of jobs and of workers.
static SERIAL: AtomicU64 = AtomicU64::new(0);

/// Clones share their workers, which end with the last.
#[derive(Clone)]
pub struct Pool {
    launcher: Arc<Launcher>,
    libraries: Pinned,
    print: Print,
    limits: WorkerLimits,
    slots: Arc<[Arc<Slot>]>,
}

/// A place for one worker. Whoever holds the lock is the only one for whom it computes.
#[derive(Default)]
struct Slot {
    worker: Mutex<Option<Worker>>,
    jobs: AtomicUsize,
    /// Jobs that were let go. The worker is told with the next message.
    forgotten: Mutex<Vec<u64>>,
}

/// Where one attempt at a job takes place.
pub(crate) struct Lease {
    pub id: u64,
    slot: Arc<Slot>,
    /// The serial of the worker that has it, once one does.
    worker: Option<u64>,
    mode: Mode,
    /// For how long a worker has computed for it.
    pub seconds: f64,
}

/// Why an attempt at a job came to nothing.
pub(crate) enum Lost {
    /// The worker died while it computed for another job.
    Bystander,
    /// It died, or outgrew its memory, while it computed for this one. That may still be another's doing.
    Suspect(String),
    Failed(Failure),
}

impl From<Failure> for Lost {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl Lease {
    fn new(id: u64, slot: Arc<Slot>, worker: Option<u64>, mode: Mode) -> Self {
        slot.jobs.fetch_add(1, Ordering::Relaxed);
        Self { id, slot, worker, mode, seconds: 0.0 }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.slot.jobs.fetch_sub(1, Ordering::Relaxed);
        self.slot.forgotten.lock().extend(self.worker.map(|_| self.id));
    }
}

impl Pool {
    /// So many workers, which have these libraries however late they start.
    pub fn new(
        launcher: &Launcher,
        libraries: &Pinned,
        size: usize,
        limits: WorkerLimits,
    ) -> Result<Self> {
        libraries.hold()?;
        let slots = (0..size.max(1)).map(|_| Arc::default()).collect();
        // A worker may go on printing when our standard error is closed.
        let print = Arc::new(|text: &str| drop(io::stderr().write_all(text.as_bytes())));
        Ok(Self {
            launcher: launcher.clone().into(),
            libraries: libraries.clone(),
            print,
            limits,
            slots,
        })
    }

    /// What pack code prints goes there, and not to standard error.
    pub fn printing_to(self, print: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { print: Arc::new(print), ..self }
    }

    pub fn size(&self) -> usize {
        self.slots.len()
    }

    /// In a worker that ends with it, or else in the one that has the fewest jobs.
    pub(crate) fn lease(&self, is_alone: bool, mode: Mode) -> Lease {
        let emptiest = self.slots.iter().min_by_key(|slot| slot.jobs.load(Ordering::Relaxed));
        let slot = emptiest.filter(|_| !is_alone).cloned().unwrap_or_default();
        Lease::new(SERIAL.fetch_add(1, Ordering::Relaxed), slot, None, mode)
    }

    pub(crate) fn exchange(
        &self,
        lease: &mut Lease,
        message: &ToWorker<&Start>,
    ) -> Result<FromWorker, Lost> {
        let (slot, frame) = (lease.slot.clone(), protocol::encode(message).map_err(Failure::ours)?);
        let mut place = slot.worker.lock();
        let is_its = |worker: &mut Worker| lease.worker.is_none_or(|its| its == worker.serial);
        let mut worker = match place.take_if(is_its) {
            Some(worker) => worker,
            None if lease.worker.is_none() => self.spawn().map_err(Failure::ours)?,
            None => return Err(Lost::Bystander),
        };
        lease.worker = Some(worker.serial);
        let forgotten = std::mem::take(&mut *slot.forgotten.lock());
        let mut frames = match forgotten.is_empty() {
            true => Vec::new(),
            false => protocol::encode(&<ToWorker>::Forget(forgotten)).map_err(Failure::ours)?,
        };
        frames.extend(frame);

        let (began, mut place) = (Instant::now(), Some(place));
        worker.send(&frames);
        let news = loop {
            if let Some(news) = worker.poll(began, self.limits).transpose() {
                break news;
            }
            let has_company = slot.jobs.load(Ordering::Relaxed) > 1;
            if lease.mode == Mode::Interactive && has_company && began.elapsed() > LONGEST_TURN {
                // It keeps this worker. The others find the slot empty, and are run again.
                place = None;
            }
        };
        lease.seconds += began.elapsed().as_secs_f64();
        let news = news.inspect_err(|lost| {
            if let Lost::Suspect(how) | Lost::Failed(Failure::Hung(how)) = lost
                && lease.mode != Mode::Once
            {
                (self.launcher.report)(&format!("a worker was lost: {how}"));
            }
        })?;
        match place {
            Some(mut place) => *place = Some(worker),
            None => {
                let own = Slot { worker: Some(worker).into(), ..Slot::default() };
                *lease = Lease::new(lease.id, own.into(), lease.worker, lease.mode);
            }
        }
        Ok(serde_json::from_slice(&news)
            .context("a worker's answer cannot be read")
            .map_err(Failure::ours)?)
    }

    fn spawn(&self) -> Result<Worker> {
        let Launcher { program, args, has_built_in, .. } = &*self.launcher;
        let setup = Setup { libraries: self.libraries.hold()?, has_built_in: *has_built_in };
        let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
        let mut worker =
            Worker::spawn(Command::new(program).args(args), serial, self.print.clone())
                .with_context(|| format!("cannot start {} as a worker", program.display()))?;
        worker.send(&protocol::encode(&setup)?);
        Ok(worker)
    }
}
