//! A provider's model, asked on several threads. Each answer is kept until a checkpoint has made use of
//! it, so a resumed run neither pays for it again nor gets another.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::{fmt, thread};

use anyhow::{Context, Result, anyhow, ensure};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use soundstage_api::model::{Conversation, Reply, Usage};
use soundstage_api::wire::AgentId;
use soundstage_engine::Broke;
use soundstage_formats::{HOST, digest, first_release};
use soundstage_models::{Client, Error, ErrorKind, Stop};
use soundstage_worker::Journal;

use crate::society::checkpoint::Progress;
use crate::store::RunWriter;

/// A request's place in its move, and a digest, so that an answer is never given to another.
type RequestKey = (u64, String);

#[derive(Serialize, Deserialize)]
struct Kept {
    need: RequestKey,
    reply: Result<Reply, String>,
    /// The version of soundstage that asked.
    #[serde(default = "first_release")]
    host: String,
}

/// The error of a run that stops because its budget is spent.
#[derive(Debug)]
pub struct BudgetSpent(Stop);

impl fmt::Display for BudgetSpent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A model's answer, or why it was not asked.
type Arrival = Result<Result<Reply, Error>, Stop>;

pub struct ModelQueue {
    writer: Arc<RunWriter>,
    requests: Sender<(RequestKey, Conversation)>,
    arrivals: Receiver<(RequestKey, Arrival)>,
    /// Requests that the threads have yet to answer.
    open: u64,
    client: Client,
    /// Until it has, a refused request is taken for a wrong setting and not for one agent's bad luck.
    has_answered: bool,
    journals: Vec<String>,
    current: Move,
}

#[derive(Default)]
struct Move {
    key: String,
    journal: Option<Journal>,
    sent: u64,
    received: u64,
    earlier: HashMap<u64, Kept>,
    ready: HashMap<u64, Result<Result<Reply, String>>>,
}

impl ModelQueue {
    pub fn new(
        client: &Client,
        jobs: usize,
        writer: Arc<RunWriter>,
        earlier: &Progress,
        is_resumed: bool,
    ) -> Result<Self> {
        // The first release kept only the total.
        let total = Some(earlier.tokens).filter(|total| is_resumed && *total != Usage::default());
        let unrecorded = || Ok(Vec::from_iter(total.map(|total| client.charge_for(total))));
        writer.track_spending(client.budget(), unrecorded)?;

        let ((requests, queue), (done, arrivals)) =
            (channel::<(RequestKey, Conversation)>(), channel());
        let queue = Arc::new(Mutex::new(queue));
        for _ in 0..jobs {
            let (client, queue, done) = (client.clone(), queue.clone(), done.clone());
            let next = move || queue.lock().recv();
            let work = move || {
                while let Ok((need, conversation)) = next() {
                    let ask =
                        || Ok(client.complete(&conversation).map(|completion| completion.reply));
                    let reply = client.budget().stopped().cloned().map_or_else(ask, Err);
                    if done.send((need, reply)).is_err() {
                        break;
                    }
                }
            };
            thread::Builder::new()
                .spawn(work)
                .context("cannot start a thread; use fewer --jobs")?;
        }
        Ok(Self {
            writer,
            requests,
            arrivals,
            open: 0,
            client: client.clone(),
            has_answered: earlier.model_calls > 0,
            journals: Vec::new(),
            current: Move::default(),
        })
    }

    /// Takes the new requests of a move, and answers its oldest one. See [`Model::receive`].
    ///
    /// [`Model::receive`]: soundstage_episode::society::Model::receive
    pub fn answer(
        &mut self,
        number: u64,
        requests: Vec<(Option<AgentId>, Conversation)>,
    ) -> Result<Result<Reply, String>> {
        let key = format!("move-{number}");
        if key != self.current.key {
            self.begin_move(key)?;
        }
        requests.into_iter().for_each(|(agent, conversation)| self.send(agent, conversation));
        self.receive()
    }

    fn begin_move(&mut self, key: String) -> Result<()> {
        self.journals.push(key.clone());
        let journal = self.writer.journal(&key)?;
        let kept = journal.entries().iter().filter_map(|entry| Kept::deserialize(entry).ok());
        let earlier: HashMap<_, _> = kept.map(|kept| (kept.need.0, kept)).collect();
        self.has_answered |= earlier.values().any(|kept| kept.reply.is_ok());
        self.current = Move { key, journal: Some(journal), earlier, ..Move::default() };
        Ok(())
    }

    /// A checkpoint holds all that came of the answers so far.
    pub fn forget(&mut self) -> Result<()> {
        self.journals.drain(..).try_for_each(|key| self.writer.drop_journal(&key))
    }

    /// An error that is no fault of one request's stops the run, to be tried again by `--resume`.
    fn keep(&mut self, need: RequestKey, arrival: Arrival) -> Result<Result<Reply, String>> {
        self.open -= 1;
        let reply = arrival.map_err(|stop| match stop {
            Stop::Budget(_) => anyhow!(BudgetSpent(stop)),
            Stop::Failure(why) => Broke(format!("{why}; then continue with --resume")).into(),
        })?;
        self.has_answered |= reply.is_ok();
        let reply = match reply {
            Ok(reply) => Ok(reply),
            Err(error) => match error.kind {
                ErrorKind::ContextOverflow => Err(format!("the model failed: {error}")),
                ErrorKind::BadRequest | ErrorKind::Malformed if self.has_answered => {
                    Err(format!("the model failed: {error}"))
                }
                _ => {
                    let why = format!("the model failed: {error}");
                    self.client.budget().stop(Stop::Failure(why.clone()));
                    Err(Broke(format!("{why}; then continue with --resume")))?
                }
            },
        };
        let kept = Kept { need, reply, host: HOST.into() };
        if let Some(journal) = &mut self.current.journal {
            journal.append(serde_json::to_value(&kept)?)?;
        }
        Ok(kept.reply)
    }

    fn send(&mut self, agent: Option<AgentId>, conversation: Conversation) {
        let Move { sent, earlier, ready, .. } = &mut self.current;
        let json = serde_json::to_vec(&(agent, &conversation)).expect("a conversation is JSON");
        let need = (*sent, digest(json));
        // Another version words its prompts otherwise, and its answers were paid for all the same.
        match earlier.remove(sent).filter(|kept| kept.need == need || kept.host != HOST) {
            Some(kept) => drop(ready.insert(*sent, Ok(kept.reply))),
            // If the threads are gone, `receive` says so.
            None => self.open += u64::from(self.requests.send((need, conversation)).is_ok()),
        }
        *sent += 1;
    }

    fn receive(&mut self) -> Result<Result<Reply, String>> {
        loop {
            // Before a run stops, the answers that are under way are kept too.
            let Move { ready, received, .. } = &mut self.current;
            let is_due = ready.get(received).is_some_and(|answer| answer.is_ok() || self.open == 0);
            if let Some(answer) = is_due.then(|| ready.remove(received)).flatten() {
                self.current.received += 1;
                return answer;
            }
            ensure!(self.open > 0, "a worker waits for an answer that it has not asked for");
            let stopped = || Broke("the model's client has stopped".into());
            let (need, reply) = self.arrivals.recv().map_err(|_| stopped())?;
            let (place, answer) = (need.0, self.keep(need, reply));
            self.current.ready.insert(place, answer);
        }
    }
}
