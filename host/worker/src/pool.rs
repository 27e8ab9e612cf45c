//! The parent's side: which worker has an episode, and what happens when one dies.

use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use parking_lot::Mutex;

use crate::Inputs;
use crate::process::{Process, Worker, WorkerLimits};
use crate::protocol::{FromWorker, ToWorker};
use crate::task::{Finished, Task};

/// How long one held episode may keep the others in its worker waiting.
const PATIENCE: Duration = Duration::from_secs(5);

type Launch = Box<dyn Fn() -> Result<Command> + Send + Sync>;

pub struct Pool {
    /// Gives a command that calls [`crate::serve`]. It is a parameter, because the program that embeds the
    /// host need not be `soundstage`.
    command: Launch,
    /// Hears of every worker that is lost, even if its episodes then succeed in another.
    report: fn(&str),
    limits: WorkerLimits,
    slots: Vec<Arc<Slot>>,
    /// Of episodes and of workers.
    serial: AtomicU64,
}

/// A place for one worker. Whoever holds the lock is the only one for whom it computes.
#[derive(Default)]
struct Slot {
    worker: Mutex<Option<Worker>>,
    episodes: AtomicUsize,
    /// Episodes that were let go. The worker is told with the next message.
    forgotten: Mutex<Vec<u64>>,
}

/// Where one attempt at an episode takes place.
pub(crate) struct Berth {
    pub id: u64,
    slot: Arc<Slot>,
    /// The serial of the worker that has it, once one does.
    worker: Option<u64>,
    /// Whether it lets the others in its slot go on without it, if it takes long.
    steps_aside: bool,
    /// For how long a worker has computed for it.
    seconds: f64,
}

/// Why an attempt at an episode came to nothing.
pub(crate) enum Lost {
    /// The worker died while it computed for another episode.
    Bystander,
    /// It died, or outgrew its memory, while it computed for this one. That may still be another's doing.
    Suspect(String),
    Hung(String),
    /// A failure of ours, which says nothing about the episode.
    Ours(String),
}

impl From<Lost> for String {
    fn from(lost: Lost) -> Self {
        match lost {
            Lost::Bystander => "its worker was lost".into(),
            Lost::Suspect(how) | Lost::Hung(how) | Lost::Ours(how) => how,
        }
    }
}

fn ours(error: impl Into<anyhow::Error>) -> Lost {
    Lost::Ours(format!("{:#}", error.into()))
}

impl Berth {
    fn new(id: u64, slot: Arc<Slot>) -> Self {
        slot.episodes.fetch_add(1, Ordering::Relaxed);
        Self { id, slot, worker: None, steps_aside: true, seconds: 0.0 }
    }
}

impl Drop for Berth {
    fn drop(&mut self) {
        self.slot.episodes.fetch_sub(1, Ordering::Relaxed);
        self.slot.forgotten.lock().extend(self.worker.map(|_| self.id));
    }
}

impl Pool {
    pub fn new(
        command: impl Fn() -> Result<Command> + Send + Sync + 'static,
        size: usize,
        limits: WorkerLimits,
        report: fn(&str),
    ) -> Self {
        let slots = (0..size.max(1)).map(|_| Arc::default()).collect();
        Self { command: Box::new(command), report, limits, slots, serial: AtomicU64::new(0) }
    }

    pub fn size(&self) -> usize {
        self.slots.len()
    }

    /// Plays an episode to its end. An `Err` is a failure of ours, and says nothing about the episode.
    pub fn play(&self, task: &Task, inputs: &mut Inputs) -> Result<Finished> {
        self.persist(|berth| self.attempt(berth, task, inputs)).or_else(|lost| match lost {
            Lost::Ours(error) => Err(anyhow!(error)),
            lost => Ok(Finished::broken(task, lost.into())),
        })
    }

    /// Tries again after another's mishap, and once more, alone, after what may be its own.
    pub(crate) fn persist<T>(
        &self,
        mut attempt: impl FnMut(&mut Berth) -> Result<T, Lost>,
    ) -> Result<T, Lost> {
        let mut attempt_in = |mut berth: Berth| {
            // Nobody waits on a batch's single steps, and a whole episode may be one of them.
            berth.steps_aside = false;
            attempt(&mut berth)
        };
        loop {
            match attempt_in(self.berth()) {
                Err(Lost::Bystander) => {}
                Err(Lost::Suspect(_)) => return attempt_in(self.own_berth()),
                other => return other,
            }
        }
    }

    fn attempt(
        &self,
        berth: &mut Berth,
        task: &Task,
        inputs: &mut Inputs,
    ) -> Result<Finished, Lost> {
        inputs.rewind();
        let mut message = ToWorker::Start(berth.id, task.clone().into());
        loop {
            let news = self.exchange(berth, &message);
            inputs.spent.simulation_seconds = berth.seconds;
            message = match news? {
                FromWorker::Done(finished) => return Ok(finished),
                FromWorker::Ask(need) => ToWorker::Answer(berth.id, inputs.supply(need)),
                _ => return Err(ours(anyhow!("a worker answered out of turn"))),
            };
        }
    }

    /// In the worker that has the fewest episodes.
    pub(crate) fn berth(&self) -> Berth {
        let emptiest = self.slots.iter().min_by_key(|slot| slot.episodes.load(Ordering::Relaxed));
        Berth::new(self.next_serial(), emptiest.cloned().unwrap_or_default())
    }

    /// In a worker that ends with it.
    pub(crate) fn own_berth(&self) -> Berth {
        Berth::new(self.next_serial(), Arc::default())
    }

    pub(crate) fn exchange(
        &self,
        berth: &mut Berth,
        message: &ToWorker,
    ) -> Result<FromWorker, Lost> {
        let (slot, line) = (berth.slot.clone(), serde_json::to_string(message).map_err(ours)?);
        let mut place = slot.worker.lock();
        let is_its = |worker: &mut Worker| berth.worker.is_none_or(|its| its == worker.serial);
        let mut worker = match place.take_if(is_its) {
            Some(worker) => worker,
            None if berth.worker.is_none() => self.spawn(None).map_err(ours)?,
            None => return Err(Lost::Bystander),
        };
        berth.worker = Some(worker.serial);
        let forgotten = std::mem::take(&mut *slot.forgotten.lock());
        if !forgotten.is_empty() {
            worker.send(serde_json::to_string(&ToWorker::Forget(forgotten)).map_err(ours)?);
        }

        let (began, mut place) = (Instant::now(), Some(place));
        worker.send(line);
        let news = loop {
            if let Some(news) = worker.poll(began, self.limits).transpose() {
                break news;
            }
            let has_company = slot.episodes.load(Ordering::Relaxed) > 1;
            if berth.steps_aside && has_company && began.elapsed() > PATIENCE {
                // It keeps this worker. The others find the slot empty, and are played again.
                place = None;
            }
        };
        berth.seconds += began.elapsed().as_secs_f64();
        let news = news?;
        match place {
            Some(mut place) => *place = Some(worker),
            None => {
                let own = Slot { worker: Some(worker).into(), ..Slot::default() };
                let mut moved = Berth::new(berth.id, own.into());
                moved.worker = berth.worker;
                *berth = moved;
            }
        }
        serde_json::from_str(&news).context("a worker's answer cannot be read").map_err(ours)
    }

    fn next_serial(&self) -> u64 {
        self.serial.fetch_add(1, Ordering::Relaxed)
    }

    /// A worker that only the caller talks to. `flag` tells its command how they talk.
    pub fn process(&self, flag: &str) -> Result<Process> {
        Ok(Process { worker: self.spawn(Some(flag))?, limits: self.limits })
    }

    fn spawn(&self, flag: Option<&str>) -> Result<Worker> {
        let mut command = (self.command)()?;
        Worker::spawn(command.args(flag), self.next_serial(), self.report).with_context(|| {
            format!("cannot start {} as a worker", command.get_program().display())
        })
    }
}
