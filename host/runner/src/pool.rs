//! The parent's side: worker processes, and what happens when one dies.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::Inputs;
use crate::task::{Finished, FromWorker, Task, ToWorker};

/// How often a busy worker's time and memory are looked at.
const WATCH_EVERY: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
pub struct WorkerLimits {
    /// For the work between two of an episode's inputs.
    pub time: Duration,
    /// Resident bytes. Enforced on Linux.
    pub memory: u64,
}

pub struct Pool {
    /// A command that calls [`crate::serve`]. It is a parameter, because the program that embeds the
    /// host need not be `soundstage`.
    command: (PathBuf, Vec<OsString>),
    limits: WorkerLimits,
    slots: Vec<Slot>,
    /// Of episodes and of workers.
    serial: AtomicU64,
}

/// A place for one worker. Whoever holds the lock is the only one for whom it computes.
#[derive(Default)]
struct Slot {
    worker: Mutex<Option<Worker>>,
    episodes: AtomicUsize,
}

/// Why an attempt at an episode came to nothing.
enum Lost {
    /// The worker died while it computed for another episode.
    Bystander,
    /// It died, or outgrew its memory, while it computed for this one. That may still be another's doing.
    Suspect(String),
    Hung(String),
}

impl Pool {
    pub fn new(program: PathBuf, args: Vec<OsString>, size: usize, limits: WorkerLimits) -> Self {
        let slots = (0..size.max(1)).map(|_| Slot::default()).collect();
        Self { command: (program, args), limits, slots, serial: AtomicU64::new(0) }
    }

    /// Plays an episode to its end. An `Err` is a failure of ours, and says nothing about the episode.
    pub fn play(&self, task: &Task, inputs: &mut Inputs) -> Result<Finished> {
        let slot = self
            .slots
            .iter()
            .min_by_key(|slot| slot.episodes.load(Ordering::Relaxed))
            .context("no workers")?;
        slot.episodes.fetch_add(1, Ordering::Relaxed);
        let finished = loop {
            match self.attempt(slot, task, inputs) {
                Ok(Err(Lost::Bystander)) => {}
                Ok(Err(Lost::Suspect(_))) => break self.attempt(&Slot::default(), task, inputs),
                other => break other,
            }
        };
        slot.episodes.fetch_sub(1, Ordering::Relaxed);
        Ok(finished?.unwrap_or_else(|lost| match lost {
            Lost::Suspect(how) | Lost::Hung(how) => Finished::broken(task, how),
            Lost::Bystander => Finished::broken(task, "its worker was lost".into()),
        }))
    }

    fn attempt(
        &self,
        slot: &Slot,
        task: &Task,
        inputs: &mut Inputs,
    ) -> Result<Result<Finished, Lost>> {
        inputs.rewind();
        let id = self.serial.fetch_add(1, Ordering::Relaxed);
        let (mut message, mut started_in) = (ToWorker::Start(id, task.clone().into()), None);
        loop {
            let line = serde_json::to_string(&message)? + "\n";
            let mut place = slot.worker.lock().unwrap_or_else(PoisonError::into_inner);
            let worker = match (&mut *place, started_in) {
                (Some(worker), _) if started_in.is_none_or(|serial| serial == worker.serial) => {
                    worker
                }
                (vacant, None) => vacant.insert(self.spawn()?),
                (_, Some(_)) => return Ok(Err(Lost::Bystander)),
            };
            started_in = Some(worker.serial);
            let began = Instant::now();
            let news = worker.exchange(&line, self.limits);
            inputs.spent.simulation_seconds += began.elapsed().as_secs_f64();
            let news = match news {
                Ok(news) => news,
                Err(lost) => {
                    *place = None;
                    return Ok(Err(lost));
                }
            };
            drop(place);
            message =
                match serde_json::from_str(&news).context("a worker's answer cannot be read")? {
                    FromWorker::Done(finished) => return Ok(Ok(finished)),
                    FromWorker::Ask(need) => ToWorker::Answer(id, inputs.supply(need)),
                };
        }
    }

    fn spawn(&self) -> Result<Worker> {
        let (program, args) = &self.command;
        let mut child =
            (Command::new(program).args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn())
                .with_context(|| format!("cannot start {} as a worker", program.display()))?;
        let output = BufReader::new(child.stdout.take().context("the worker has no output")?);
        let (sender, lines) = channel();
        std::thread::Builder::new().spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        })?;
        Ok(Worker { child, lines, serial: self.serial.fetch_add(1, Ordering::Relaxed) })
    }
}

struct Worker {
    child: Child,
    lines: Receiver<String>,
    serial: u64,
}

impl Worker {
    fn exchange(&mut self, line: &str, limits: WorkerLimits) -> Result<String, Lost> {
        let began = Instant::now();
        // If this fails the worker is dead, which the end of its output will show.
        let _ = self.child.stdin.as_mut().map(|input| input.write_all(line.as_bytes()));
        loop {
            match self.lines.recv_timeout(WATCH_EVERY) {
                // A worker that is killed may leave half a line.
                Ok(line) if line.ends_with('}') => return Ok(line),
                Err(RecvTimeoutError::Timeout) if self.resident_bytes() > limits.memory => {
                    return Err(Lost::Suspect(format!(
                        "a pack took more than {} MiB of memory; mend it, or raise --pack-memory",
                        limits.memory >> 20
                    )));
                }
                Err(RecvTimeoutError::Timeout) if began.elapsed() > limits.time => {
                    return Err(Lost::Hung(hung(limits.time)));
                }
                Err(RecvTimeoutError::Timeout) => {}
                Ok(_) | Err(RecvTimeoutError::Disconnected) => {
                    let _ = self.child.kill();
                    let status = self
                        .child
                        .wait()
                        .map_or_else(|error| error.to_string(), |status| status.to_string());
                    return Err(Lost::Suspect(crashed(&status)));
                }
            }
        }
    }

    fn resident_bytes(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id()))
            .unwrap_or_default();
        let kilobytes = status
            .lines()
            .find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next()?.parse().ok());
        kilobytes.map_or(0, |kilobytes: u64| kilobytes * 1024)
    }
}

pub fn hung(limit: Duration) -> String {
    format!("a pack hung: it timed out after {limit:?}; mend it, or raise --pack-timeout")
}

/// What to tell of a process that ran pack code and ended with this status.
pub fn crashed(status: &str) -> String {
    format!(
        "a pack crashed or ended the process ({status}); look in its code for unbounded recursion, `unsafe` or `exit`"
    )
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
