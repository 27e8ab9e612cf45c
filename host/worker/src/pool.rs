//! Which worker has a job.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use soundstage_api::model::{Conversation, Message};
use soundstage_formats::text::check_values;
use soundstage_scenarios::registry::{Pinned, Rights, flags};

use crate::confinement::is_repeated;
use crate::launcher::Reach;
use crate::process::{Worker, WorkerLimits, hung};
use crate::protocol::{self, FromWorker, OUT_OF_TURN, Start, ToWorker};
use crate::relay::Print;
use crate::{Failure, InputJournal, Launcher, Mode};

/// How long one interactive job may keep the others in its worker waiting.
const LONGEST_TURN: Duration = Duration::from_secs(5);

/// With workers for more than so many sets of rights, those that are idle are ended.
const MOST_REACHES: usize = 4;
/// In a message that is large enough to hold more, each of which takes 72 bytes once it is read.
const MAX_VALUES: usize = 20_000_000;

/// Of jobs.
static SERIAL: AtomicU64 = AtomicU64::new(0);

/// Clones share their workers, which end with the last.
#[derive(Clone)]
pub struct Pool {
    launcher: Arc<Launcher>,
    libraries: Pinned,
    print: Print,
    limits: WorkerLimits,
    size: usize,
    slots: Arc<Mutex<HashMap<Reach, Vec<Arc<Slot>>>>>,
}

/// A place for one worker. Whoever holds the lock is the only one for whom it computes.
#[derive(Default)]
struct Slot {
    reach: Reach,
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
    /// That of its last thought, and how many bytes of JSON it came in.
    pub conversation: Option<(Arc<Conversation>, usize)>,
}

/// Why an attempt at a job came to nothing.
pub(crate) enum Lost {
    /// The worker died while it computed for another job, or has not the rights for this one.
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
        Self { id, slot, worker, mode, seconds: 0.0, conversation: None }
    }

    pub fn continue_conversation(
        &mut self,
        added: Vec<Message>,
        bytes: usize,
    ) -> Result<Arc<Conversation>, Failure> {
        let (conversation, all_bytes) =
            self.conversation.as_mut().ok_or_else(|| Failure::Broke(OUT_OF_TURN.into()))?;
        *all_bytes += bytes;
        if *all_bytes > protocol::MAX_BYTES {
            let most = protocol::MAX_BYTES >> 20;
            return Err(Failure::Broke(format!("a conversation outgrew the limit of {most} MiB")));
        }
        Arc::make_mut(conversation).messages.extend(added);
        Ok(conversation.clone())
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
        libraries.hold(|_| true)?;
        // A worker may go on printing when our standard error is closed.
        let print = Arc::new(|text: &str| {
            if !is_repeated(text) {
                let _ = io::stderr().write_all(text.as_bytes());
            }
        });
        Ok(Self {
            launcher: launcher.clone().into(),
            libraries: libraries.clone(),
            print,
            limits,
            size: size.max(1),
            slots: Arc::default(),
        })
    }

    /// What pack code prints goes there, and not to standard error.
    pub fn printing_to(self, print: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { print: Arc::new(print), ..self }
    }

    /// The like of it, with other workers.
    pub fn apart(&self) -> Self {
        Self { slots: Arc::default(), ..self.clone() }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// What a job begins with.
    pub(crate) fn usual_rights(&self) -> &Rights {
        &self.launcher.trust.given
    }

    /// The rights of a worker that can have this library, for a job that has had those `so_far`.
    pub(crate) fn rights_for(&self, digest: &str, so_far: &Rights) -> Result<Rights, Failure> {
        let library =
            self.libraries.0.iter().find(|it| it.digest() == digest && it.granted != *so_far);
        let library = library.ok_or_else(|| Failure::Broke(OUT_OF_TURN.into()))?;
        if so_far == self.usual_rights() {
            return Ok(library.granted.clone());
        }
        Err(Failure::Refused(format!(
            "{} would run beside a pack that was granted other rights; if you trust both with all of them, give {}",
            library.describe(),
            flags(&(so_far | &library.granted))
        )))
    }

    /// In a worker that ends with it, or else in the one that has the fewest jobs.
    pub(crate) fn lease(&self, reach: &Reach, is_alone: bool, mode: Mode) -> Lease {
        let (id, new) = (SERIAL.fetch_add(1, Ordering::Relaxed), || {
            Slot { reach: reach.clone(), ..Slot::default() }.into()
        });
        if is_alone {
            return Lease::new(id, new(), None, mode);
        }
        let (mut all, jobs) =
            (self.slots.lock(), |slot: &&Arc<Slot>| slot.jobs.load(Ordering::Relaxed));
        if all.len() > MOST_REACHES {
            all.retain(|its, slots| its == reach || slots.iter().any(|slot| jobs(&slot) > 0));
        }
        let slots =
            all.entry(reach.clone()).or_insert_with(|| (0..self.size).map(|_| new()).collect());
        Lease::new(id, slots.iter().min_by_key(jobs).cloned().unwrap_or_else(new), None, mode)
    }

    /// Files are supplied on the way. Were another job let in meanwhile, it might wait for ever on a cached
    /// world that this one has locked.
    pub(crate) fn exchange<O: DeserializeOwned>(
        &self,
        lease: &mut Lease,
        message: &ToWorker<&Start>,
        journal: &InputJournal,
    ) -> Result<FromWorker<O>, Lost> {
        let (slot, frame) = (lease.slot.clone(), protocol::encode(message).map_err(Failure::ours)?);
        let mut place = slot.worker.lock();
        let is_its = |worker: &mut Worker| lease.worker.is_none_or(|its| its == worker.serial);
        let mut worker = match place.take_if(is_its) {
            Some(worker) => worker,
            None if lease.worker.is_none() => self
                .launcher
                .launch(&self.libraries, &slot.reach, self.print.clone())
                .map_err(Failure::ours)?,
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
        worker.send(&frames, self.limits.time);
        if let ToWorker::Start(_, Start { file: Some(file), .. }) = message {
            for part in [&protocol::head(file), &file[..]] {
                worker.send(part, self.limits.time.saturating_sub(began.elapsed()));
            }
        }
        let news = loop {
            if let Some(news) = worker.poll(began, self.limits).transpose() {
                let news = news.and_then(|json| read(&json));
                let Ok(FromWorker::Ask(request)) = &news else { break news };
                let Some(file) = journal.file(request) else { break news };
                let answer =
                    protocol::encode(&<ToWorker>::Answer(lease.id, file)).map_err(Failure::ours)?;
                worker.send(&answer, self.limits.time);
                if began.elapsed() > self.limits.time {
                    break Err(hung(self.limits.time));
                }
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
                let own = Slot {
                    worker: Some(worker).into(),
                    reach: slot.reach.clone(),
                    ..Slot::default()
                };
                let conversation = lease.conversation.take();
                *lease = Lease::new(lease.id, own.into(), lease.worker, lease.mode);
                lease.conversation = conversation;
            }
        }
        Ok(news)
    }
}

/// Pack code can write anything to its worker's pipe. That costs its own job, and never the whole run.
fn read<O: DeserializeOwned>(json: &[u8]) -> Result<FromWorker<O>, Lost> {
    let read = || {
        (json.len() > MAX_VALUES).then(|| check_values(json, MAX_VALUES)).transpose()?;
        anyhow::Ok(serde_json::from_slice(json)?)
    };
    match read() {
        Ok(FromWorker::Done(Err(Failure::Ours(_) | Failure::Paused))) => {
            Err(Lost::Suspect(OUT_OF_TURN.into()))
        }
        Ok(message) => Ok(message),
        Err(error) => {
            Err(Lost::Suspect(format!("a pack's worker sent what cannot be read: {error:.200}")))
        }
    }
}
