//! How a job in a worker gets its inputs: by asking the parent.

use std::cell::RefCell;
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Receiver;

use anyhow::{Result, anyhow};
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use soundstage_api::Bytes;
use soundstage_api::model::Conversation;
use soundstage_engine::{FileSource, Json};
use soundstage_episode::{Input, Inputs, Interrupt, Request};
use soundstage_scenarios::registry::PackSource;

use crate::Failure;
use crate::confinement::Cures;
use crate::protocol::{self, FromWorker, ToWorker};

pub(crate) type Output = Arc<Mutex<dyn Write + Send>>;

/// One job's channel to the parent.
pub struct Parent {
    output: Output,
    pub(crate) cures: Arc<Cures>,
    messages: Mutex<Receiver<ToWorker>>,
    /// The parent has let go of the job, and must hear no more of it.
    is_forgotten: AtomicBool,
    /// That of the last thought, which the parent keeps too.
    conversation: Mutex<Option<Conversation>>,
}

thread_local! {
    /// That of the job that has this thread.
    static PARENT: RefCell<Option<Arc<Parent>>> = const { RefCell::new(None) };
}

impl Parent {
    /// For the job that has this thread from now on.
    pub(crate) fn connect(
        output: Output,
        cures: Arc<Cures>,
        messages: Receiver<ToWorker>,
    ) -> Arc<Self> {
        let (messages, (is_forgotten, conversation)) = (messages.into(), Default::default());
        let parent = Arc::new(Self { output, cures, messages, is_forgotten, conversation });
        PARENT.set(Some(parent.clone()));
        parent
    }

    pub(crate) fn send(&self, message: &FromWorker) {
        let frame = protocol::encode(message).or_else(|error| {
            let how = format!("a pack gave what is not JSON: {error}");
            protocol::encode(&<FromWorker>::Done(Err(Failure::Broke(how))))
        });
        if let (Ok(frame), false) = (frame, self.is_forgotten.load(Ordering::Relaxed)) {
            self.cures.warn_of(&frame);
            protocol::send(&mut &mut *self.output.lock(), &frame);
        }
    }

    /// Sends the job's client a message, and answers its looks until it replies.
    pub fn ask_client<T: DeserializeOwned>(
        &self,
        message: &impl Serialize,
        look: impl Fn(&str) -> Result<Json>,
    ) -> Result<T, Interrupt> {
        match self.exchange(Request::Client(Json::of(message)), look)? {
            Input::Client(reply) => {
                serde_json::from_str(reply.text()).map_err(|_| Interrupt::mismatch())
            }
            _ => Err(Interrupt::mismatch()),
        }
    }

    /// The same for a job that has nothing to look at.
    pub fn tell_client<T: DeserializeOwned>(
        &self,
        message: &impl Serialize,
    ) -> Result<T, Interrupt> {
        self.ask_client(message, no_look)
    }

    fn shortened(&self, request: Request) -> FromWorker {
        if let Request::Think { is_expert, conversation } = &request {
            let mut last = self.conversation.lock();
            if let Some(last) = &mut *last
                && let Some(added) = conversation.added_since(last)
            {
                last.messages.extend_from_slice(added);
                return FromWorker::ThinkOn { is_expert: *is_expert, added: added.into() };
            }
            *last = Some(Conversation::clone(conversation));
        }
        FromWorker::Ask(request)
    }

    fn exchange(
        &self,
        request: Request,
        look: impl Fn(&str) -> Result<Json>,
    ) -> Result<Input, Interrupt> {
        self.send(&self.shortened(request));
        let next = || self.messages.lock().recv();
        loop {
            match next() {
                Ok(ToWorker::Answer(_, answer)) => return answer,
                Ok(ToWorker::Look(_, question)) => self.send(&FromWorker::Seen(
                    look(question.text()).map_err(|error| format!("{error:#}")),
                )),
                _ => {
                    self.is_forgotten.store(true, Ordering::Relaxed);
                    return Err(Interrupt::Paused);
                }
            }
        }
    }
}

/// For a library that this worker may not load. The job is begun again in one that may.
pub(crate) fn ask_for(library: &PackSource) -> anyhow::Error {
    if let Some(parent) = PARENT.with_borrow(Clone::clone) {
        parent.send(&FromWorker::Wants(library.digest().into()));
        parent.is_forgotten.store(true, Ordering::Relaxed);
        // Only one job runs at a time, so it waits until it is let go.
        let _ = parent.messages.lock().recv();
    }
    anyhow!("{} was granted other rights", library.describe())
}

fn no_look(_: &str) -> Result<Json> {
    Err(anyhow!("there is nothing to look at"))
}

impl Inputs for Parent {
    fn ask(&self, request: Request) -> Result<Input, Interrupt> {
        self.exchange(request, no_look)
    }
}

/// The parent's files, through whichever job reads them: a cached world serves many.
pub(crate) struct ParentFiles;

impl ParentFiles {
    fn ask(request: Request) -> Result<Input> {
        let parent = PARENT.with_borrow(Clone::clone);
        let answer = parent
            .ok_or_else(|| anyhow!("a file can be read only on the thread of the call"))?
            .ask(request);
        answer.map_err(|interrupt| anyhow!(interrupt.into_message()))
    }
}

impl FileSource for ParentFiles {
    fn read(&self, path: &str) -> Result<Option<Bytes>> {
        let Input::File(contents) = Self::ask(Request::File(path.into()))? else { return Ok(None) };
        Ok(contents)
    }

    fn size(&self, path: &str) -> Result<Option<u64>> {
        let Input::FileSize(size) = Self::ask(Request::FileSize(path.into()))? else {
            return Ok(None);
        };
        Ok(size)
    }
}
