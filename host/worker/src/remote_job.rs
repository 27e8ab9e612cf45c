//! The parent's side of one job, and the one recovery: if its worker is lost, it is started in another
//! and given the same inputs.

use std::marker::PhantomData;
use std::path::Path;

use anyhow::{Result, anyhow};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::to_raw_value;
use soundstage_engine::Json;
use soundstage_episode::{Input, Inputs, Interrupt, Request};
use soundstage_scenarios::trace::SuppliedFiles;

use crate::input_journal::Replayed;
use crate::launcher::Reach;
use crate::pool::{Lease, Lost};
use crate::protocol::{FromWorker, OUT_OF_TURN, Start, ToWorker};
use crate::{Failure, InputJournal, Job, Pool, Spent};

const DIVERGED: &str = "its worker was lost, and it went another way when played again; \
                        `soundstage check` shows what is not repeatable";

/// How a job shares its worker. After a loss that may be its own doing, it is tried again in a worker
/// of its own, where it alone can be the culprit.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// Nobody waits on its single steps. It is tried again once.
    Batch,
    /// Others go on without it if it takes long. It is tried again once for each input.
    Interactive,
    /// The same, in a worker that ends with it.
    Alone,
    /// In a worker that ends with it, and never again, so its inputs are not kept.
    Once,
}

pub enum Progress<T> {
    /// What no journal knows. [`RemoteJob::answer`] comes next.
    Asks(Request),
    Done(T),
}

/// Its methods block. Dropping it frees its place.
pub struct RemoteJob<J> {
    pool: Pool,
    start: Start,
    reach: Reach,
    mode: Mode,
    /// `None` while no worker has it.
    lease: Option<Lease>,
    pub journal: InputJournal,
    is_suspect: bool,
    /// For how long its latest worker has computed for it.
    seconds: f64,
    job: PhantomData<fn() -> J>,
}

impl<J: Job> RemoteJob<J> {
    /// It begins with the first [`advance`](Self::advance). `files` is the folder of [`Context::files`].
    ///
    /// [`Context::files`]: crate::Context::files
    pub fn new(pool: &Pool, job: &J, files: Option<&Path>, mode: Mode) -> Result<Self, Failure> {
        let (name, has_files) = (J::NAME.into(), files.is_some());
        let journal =
            InputJournal::new(SuppliedFiles::new(files).map_err(|error| Failure::of(&error))?);
        let (rest, file) = job.without_file().unzip();
        let json = to_raw_value(rest.as_ref().unwrap_or(job)).map_err(Failure::ours)?;
        let start = Start { name, job: json, has_files, is_file_next: file.is_some(), file };
        let reach = Reach { places: job.places(), granted: pool.usual_rights().clone() };
        let (pool, job) = (pool.clone(), PhantomData);
        Ok(Self {
            pool,
            start,
            reach,
            mode,
            lease: None,
            journal,
            is_suspect: false,
            seconds: 0.0,
            job,
        })
    }

    /// Runs it as far as its journal reaches.
    pub fn advance(&mut self) -> Result<Progress<J::Output>, Failure> {
        loop {
            match self.attempt() {
                Ok(progress) => return Ok(progress),
                Err(Lost::Bystander) => {}
                Err(Lost::Suspect(_)) if !self.is_suspect && self.mode != Mode::Once => {
                    self.is_suspect = true
                }
                Err(Lost::Suspect(how)) => return Err(Failure::Broke(how)),
                Err(Lost::Failed(failure)) => return Err(failure),
            }
        }
    }

    /// Answers what it has asked, and advances.
    pub fn answer(
        &mut self,
        answer: Result<Input, Interrupt>,
    ) -> Result<Progress<J::Output>, Failure> {
        self.is_suspect &= self.mode == Mode::Batch;
        if self.mode == Mode::Once {
            self.journal.clear();
        }
        self.journal.record(answer).map_err(Failure::ours)?;
        self.advance()
    }

    /// See [`Parent::ask_client`](crate::Parent::ask_client).
    pub fn reply(&mut self, reply: &impl Serialize) -> Result<Progress<J::Output>, Failure> {
        self.answer(Ok(Input::Client(Json::of(reply))))
    }

    /// Runs it to its end.
    pub fn finish(&mut self, inputs: &dyn Inputs) -> Result<J::Output, Failure> {
        let (mut progress, mut is_paused) = (self.advance(), false);
        while let Ok(Progress::Asks(request)) = progress {
            let answer = inputs.ask(request);
            is_paused |= matches!(answer, Err(Interrupt::Paused));
            progress = self.answer(answer);
        }
        match progress {
            Ok(Progress::Done(output)) if !is_paused => Ok(output),
            Err(failure) if !is_paused => Err(failure),
            // Whatever it made of the missing answer means nothing.
            _ => Err(Failure::Paused),
        }
    }

    /// Puts a question to a job that waits for its client.
    pub fn look(&mut self, question: &impl Serialize) -> Result<Json> {
        if self.lease.is_none() {
            self.advance()?;
        }
        let mut lease = self.lease.take().ok_or_else(|| anyhow!("the job is over"))?;
        let message = ToWorker::Look(lease.id, Json::of(question));
        let seen = match self.pool.exchange::<J::Output>(&mut lease, &message, &self.journal) {
            Ok(FromWorker::Seen(seen)) => seen,
            Err(Lost::Suspect(how)) => Err(Failure::Broke(how))?,
            Err(Lost::Failed(failure)) => Err(failure)?,
            _ => Err(anyhow!(OUT_OF_TURN))?,
        };
        self.lease = Some(lease);
        seen.map_err(|why| anyhow!(why))
    }

    /// Frees its place, until it is next needed.
    pub fn rest(&mut self) {
        self.lease = None;
    }

    pub fn spent(&self) -> Spent {
        Spent { simulation_seconds: self.seconds, ..self.journal.spent() }
    }

    fn attempt(&mut self) -> Result<Progress<J::Output>, Lost> {
        let (mut message, mut lease) = match self.lease.take() {
            Some(lease) => (ToWorker::Answer(lease.id, self.journal.next()), lease),
            None => {
                self.journal.rewind();
                let is_alone = self.is_suspect || matches!(self.mode, Mode::Alone | Mode::Once);
                let lease = self.pool.lease(&self.reach, is_alone, self.mode);
                (ToWorker::Start(lease.id, &self.start), lease)
            }
        };
        let diverged = || Lost::Failed(Failure::Broke(DIVERGED.into()));
        loop {
            let news = self.pool.exchange(&mut lease, &message, &self.journal);
            self.seconds = lease.seconds;
            let (request, json) = match news? {
                FromWorker::Ask(request) => {
                    let json = serde_json::to_vec(&request).unwrap_or_default();
                    if let Request::Think { conversation, .. } = &request {
                        lease.conversation = Some((conversation.clone(), json.len()));
                    }
                    (request, json)
                }
                FromWorker::ThinkOn { is_expert, added } => {
                    let json = serde_json::to_vec(&(is_expert, &added)).unwrap_or_default();
                    let conversation = lease.continue_conversation(added, json.len())?;
                    (Request::Think { is_expert, conversation }, json)
                }
                FromWorker::Done(_) if self.journal.has_moves_left() => return Err(diverged()),
                FromWorker::Done(output) => return Ok(Progress::Done(output?)),
                FromWorker::Seen(_) => Err(Failure::Broke(OUT_OF_TURN.into()))?,
                FromWorker::Wants(library) => {
                    self.reach.granted = self.pool.rights_for(&library, &self.reach.granted)?;
                    return Err(Lost::Bystander);
                }
            };
            match self.journal.replay(&request, &json) {
                Replayed::Answer(answer) => message = ToWorker::Answer(lease.id, *answer),
                Replayed::Diverged => return Err(diverged()),
                Replayed::Unknown => {
                    self.lease = Some(lease);
                    return Ok(Progress::Asks(request));
                }
            }
        }
    }
}

impl Pool {
    /// Runs a job that takes no input but its files.
    pub fn run<J: Job>(
        &self,
        job: &J,
        files: Option<&Path>,
        mode: Mode,
    ) -> Result<J::Output, Failure> {
        match RemoteJob::new(self, job, files, mode)?.advance()? {
            Progress::Done(output) => Ok(output),
            Progress::Asks(_) => Err(Failure::Broke(OUT_OF_TURN.into())),
        }
    }

    /// Runs a job once, as its [client](crate::Parent::ask_client). An `Err` of `reply` stops it.
    pub fn run_with<J: Job, M: DeserializeOwned>(
        &self,
        job: &J,
        mut reply: impl FnMut(M) -> Result<Json>,
    ) -> Result<Result<J::Output, Failure>> {
        let mut job = RemoteJob::new(self, job, None, Mode::Once)?;
        let mut progress = job.advance();
        loop {
            progress = match progress {
                Ok(Progress::Asks(Request::Client(message))) => {
                    let reply = reply(serde_json::from_str(message.text())?);
                    // It clears up what it was writing.
                    let stop = |_: &_| drop(job.answer(Err(Interrupt::Paused)));
                    let reply = reply.inspect_err(stop)?;
                    job.answer(Ok(Input::Client(reply)))
                }
                Ok(Progress::Asks(_)) => return Err(anyhow!(OUT_OF_TURN)),
                Ok(Progress::Done(output)) => return Ok(Ok(output)),
                Err(failure) => return Ok(Err(failure)),
            }
        }
    }
}
