//! A society's run as a job. Its worker makes the moves, and writes the checkpoints and the replay. All
//! else is the [parent's](super::SocietyParent).

use std::cell::Cell;
use std::ffi::OsString;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use soundstage_api::model::{Conversation, Reply};
use soundstage_api::wire::{AgentId, Criterion};
use soundstage_engine::{Catalog, Json};
use soundstage_episode::society::{Model, Society};
use soundstage_worker::{Context, Job, JobKind, Places};

use crate::society::checkpoint::Progress;
use crate::society::runner::Runner;
use crate::society::{InitConfig, Request};
use crate::store::{Manifest, Row, is_run_folder};

pub const JOB: JobKind = JobKind::of::<SocietyJob>();
/// All that the worker writes in the run folder.
pub(crate) const FOLDERS: [&str; 5] = ["agents", "artifacts", "checkpoints", "env", "replay"];
/// How often a worker that gets on says so.
const HEARTBEAT: Duration = Duration::from_millis(20);

#[derive(Serialize, Deserialize)]
pub struct SocietyJob {
    pub(crate) request: Request,
    pub(crate) folder: OsString,
    /// Whether that has a checkpoint to go on from.
    pub(crate) is_under_way: bool,
}

/// From the worker to the parent.
#[derive(Serialize, Deserialize)]
pub enum Message {
    /// All is checked that can be.
    Opened {
        manifest: Box<Manifest>,
        earlier: Box<Progress>,
        is_branch: bool,
        warnings: Vec<String>,
    },
    Moved(Position),
    /// It is not stuck in pack code.
    Alive,
    /// New requests of this move. The reply answers its oldest one.
    Think(u64, Vec<(Option<AgentId>, Conversation)>),
    /// A checkpoint holds all that came of the answers so far.
    Saved,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Position {
    pub agents: usize,
    pub step: u64,
    pub errors: u64,
    /// How many moves of its steps file are made, and how many there are.
    pub made: u64,
    pub all: u64,
}

impl Job for SocietyJob {
    const NAME: &str = "society";
    type Output = (Row, Vec<Criterion>);

    fn places(&self) -> Places {
        let (mut places, folder) = (Places::default(), Path::new(&self.folder));
        FOLDERS.iter().for_each(|name| places.write_folder(&folder.join(name)));
        let runs = self
            .request
            .from
            .iter()
            .map(|branch| &*branch.run)
            .filter(|run| is_run_folder(run))
            .chain([folder]);
        let runs = runs.filter_map(|run| run.canonicalize().ok());
        runs.for_each(|run| places.read_folder(&run));
        let config = self.request.config.as_ref().and_then(|file| InitConfig::parse(file).ok());
        config.iter().flat_map(InitConfig::profiles).for_each(|file| places.read_file(&file));
        places
    }

    fn run(self, Context { registry, parent, .. }: &Context) -> Result<Self::Output> {
        let ask = |message| parent.tell_client(&message).map_err(|it| anyhow!(it.into_message()));
        self.run_in(&**registry, &ask).map(|(_, output)| output)
    }
}

impl SocietyJob {
    /// Also gives the society as it ends.
    pub fn run_in(
        &self,
        catalog: &dyn Catalog,
        ask: &dyn Fn(Message) -> Result<Json>,
    ) -> Result<(Society, <Self as Job>::Output)> {
        let parent = ParentChannel { ask, heard: Instant::now().into() };
        let mut runner = Runner::open(catalog, self, &parent)?;
        let mut told = None;
        loop {
            if told.is_none_or(|told: Instant| told.elapsed() >= HEARTBEAT) {
                parent.ask::<()>(Message::Moved(runner.position()))?;
                told = Some(Instant::now());
            }
            if !runner.advance()? {
                return runner.finish();
            }
        }
    }
}

pub(crate) struct ParentChannel<'a> {
    ask: &'a dyn Fn(Message) -> Result<Json>,
    heard: Cell<Instant>,
}

impl ParentChannel<'_> {
    pub fn ask<T: DeserializeOwned>(&self, message: Message) -> Result<T> {
        let reply = (self.ask)(message)?;
        self.heard.set(Instant::now());
        Ok(serde_json::from_str(reply.text())?)
    }

    /// Cheap enough for every agent.
    pub fn beat(&self) {
        if self.heard.get().elapsed() >= HEARTBEAT {
            let _ = self.ask::<()>(Message::Alive);
        }
    }
}

/// The parent's model, for one move.
pub(crate) struct RemoteModel<'a> {
    pub parent: &'a ParentChannel<'a>,
    pub number: u64,
    pub unsent: Vec<(Option<AgentId>, Conversation)>,
}

impl Model for RemoteModel<'_> {
    fn send(&mut self, agent: Option<AgentId>, conversation: Conversation) {
        self.unsent.push((agent, conversation));
    }

    fn receive(&mut self) -> Result<Result<Reply, String>> {
        self.parent.ask(Message::Think(self.number, std::mem::take(&mut self.unsent)))
    }
}
