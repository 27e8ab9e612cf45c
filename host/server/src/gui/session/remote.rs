//! The server's end of an episode's job.

use anyhow::{Result, bail};
use soundstage_engine::{Broke, Json};
use soundstage_episode::{Input, Request};
use soundstage_worker::{self as worker, Failure, Pool, RemoteJob};

use crate::gui::protocol::{Command, Look, Opening, Progress};

pub struct RemotePlay {
    pub pool: Pool,
    pub opening: Opening,
    job: RemoteJob<Opening>,
}

impl RemotePlay {
    /// An `Err` is a scenario that cannot be built.
    pub fn open(pool: Pool, opening: Opening) -> Result<(Self, Progress)> {
        let mut job =
            RemoteJob::new(&pool, &opening, opening.task.files.as_deref(), worker::Mode::Alone)?;
        let progress = progress(job.advance())?;
        Ok((Self { pool, opening, job }, progress))
    }

    /// One that the job does not survive is taken back, so that all before it can still be looked at.
    pub fn command(&mut self, command: &Command) -> Result<Progress> {
        progress(self.job.reply(command)).inspect_err(|_| self.job.journal.take_back())
    }

    /// Those that it has obeyed.
    pub fn commands(&self) -> impl Iterator<Item = Command> {
        self.job.journal.inputs().filter_map(|input| match input {
            Input::Client(command) => serde_json::from_str(command.text()).ok(),
            _ => None,
        })
    }

    /// A worker that was lost while it was idle shows only now, and the second try has a new one.
    pub fn look(&mut self, look: Look) -> Result<Json> {
        match self.job.look(&look) {
            Err(error) if error.is::<Broke>() => self.job.look(&look),
            seen => seen,
        }
    }

    /// Ends the worker, to free its memory.
    pub fn rest(&mut self) {
        self.job.rest();
    }
}

fn progress(news: Result<worker::Progress<()>, Failure>) -> Result<Progress> {
    let worker::Progress::Asks(Request::Client(progress)) = news? else {
        bail!("the worker answered out of turn")
    };
    Ok(serde_json::from_str(progress.text())?)
}
