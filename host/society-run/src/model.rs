//! A provider's model, asked on several threads. Each answer is kept until a checkpoint has made use of
//! it, so a resumed run neither pays for it again nor gets another.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use soundstage_api::model::{Conversation, Reply};
use soundstage_api::wire::AgentId;
use soundstage_engine::{Broke, digest};
use soundstage_models::{Client, Error, ErrorKind};
use soundstage_society::Model;
use soundstage_store::{Journal, Store};

use crate::Pulse;

const BEAT: Duration = Duration::from_millis(100);

/// A request's place in its move, and a digest, so that an answer is never given to another.
type Need = (u64, String);

#[derive(Serialize, Deserialize)]
struct Kept {
    need: Need,
    reply: Result<Reply, String>,
}

pub struct Provider {
    store: Arc<Store>,
    pulse: Pulse,
    requests: Sender<(Need, Conversation)>,
    arrivals: Receiver<(Need, Result<Reply, Error>)>,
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
    earlier: HashMap<Need, Result<Reply, String>>,
    ready: HashMap<u64, Result<Result<Reply, String>>>,
}

impl Provider {
    pub fn new(
        client: &Client,
        jobs: usize,
        store: Arc<Store>,
        pulse: Pulse,
        has_answered: bool,
    ) -> Result<Self> {
        let ((requests, queue), (done, arrivals)) = (channel::<(Need, Conversation)>(), channel());
        let queue = Arc::new(Mutex::new(queue));
        for _ in 0..jobs {
            let (client, queue, done) = (client.clone(), queue.clone(), done.clone());
            let next = move || queue.lock().recv();
            let work = move || {
                while let Ok((need, conversation)) = next() {
                    let reply = client.complete(&conversation).map(|completion| completion.reply);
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
            store,
            pulse,
            requests,
            arrivals,
            has_answered,
            journals: Vec::new(),
            current: Move::default(),
        })
    }

    pub fn begin_move(&mut self, number: u64) -> Result<()> {
        let key = format!("move-{number}");
        let journal = self.store.journal(&key)?;
        let kept = journal.entries().iter().filter_map(|entry| Kept::deserialize(entry).ok());
        let earlier: HashMap<_, _> = kept.map(|Kept { need, reply }| (need, reply)).collect();
        self.has_answered |= earlier.values().any(Result::is_ok);
        self.current = Move { key, journal: Some(journal), earlier, ..Move::default() };
        Ok(())
    }

    /// A checkpoint holds all that came of the answers so far.
    pub fn forget(&mut self) -> Result<()> {
        self.journals.drain(..).try_for_each(|key| self.store.drop_journal(&key))
    }

    /// An error that is no fault of one request's stops the run, to be tried again by `--resume`.
    fn keep(&mut self, need: Need, reply: Result<Reply, Error>) -> Result<Result<Reply, String>> {
        self.has_answered |= reply.is_ok();
        let reply = match reply {
            Ok(reply) => Ok(reply),
            Err(error) => match error.kind {
                ErrorKind::ContextOverflow => Err(format!("the model failed: {error}")),
                ErrorKind::BadRequest | ErrorKind::Malformed if self.has_answered => {
                    Err(format!("the model failed: {error}"))
                }
                _ => Err(Broke(format!("the model failed: {error}; then continue with --resume")))?,
            },
        };
        let kept = Kept { need, reply };
        if let Some(journal) = &mut self.current.journal {
            journal.append(serde_json::to_value(&kept)?)?;
        }
        Ok(kept.reply)
    }
}

impl Model for Provider {
    fn send(&mut self, agent: Option<AgentId>, conversation: Conversation) {
        let Move { key, sent, earlier, ready, .. } = &mut self.current;
        if *sent == 0 {
            self.journals.push(key.clone());
        }
        let json = serde_json::to_vec(&(agent, &conversation)).expect("a conversation is JSON");
        let need = (*sent, digest(json));
        match earlier.remove(&need) {
            Some(reply) => drop(ready.insert(*sent, Ok(reply))),
            // If the threads are gone, `receive` says so.
            None => drop(self.requests.send((need, conversation))),
        }
        *sent += 1;
    }

    fn receive(&mut self) -> Result<Result<Reply, String>> {
        use std::sync::mpsc::RecvTimeoutError::{Disconnected, Timeout};
        loop {
            self.pulse.beat();
            if let Some(answer) = self.current.ready.remove(&self.current.received) {
                self.current.received += 1;
                return answer;
            }
            match self.arrivals.recv_timeout(BEAT) {
                Ok((need, reply)) => {
                    let (place, answer) = (need.0, self.keep(need, reply));
                    self.current.ready.insert(place, answer);
                }
                Err(Timeout) => {}
                Err(Disconnected) => Err(Broke("the model's client has stopped".into()))?,
            }
        }
    }
}
