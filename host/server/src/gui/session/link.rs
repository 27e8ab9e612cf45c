//! The server's end of one worker. A worker that was lost or let go is rebuilt from its cues.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use serde::Serialize;
use serde_json::value::RawValue;
use soundstage_engine::Broke;
use soundstage_worker::{Pool, Process};

use crate::gui::WORKER_FLAG;
use crate::gui::protocol::{Cue, FromWorker, Look, Opening, Progress, ToWorker};

pub struct Link {
    pub pool: Arc<Pool>,
    pub opening: Opening,
    /// Those that the worker has survived.
    pub cues: Vec<Cue>,
    worker: Option<Process>,
}

impl Link {
    /// An `Err` is a scenario that cannot be built.
    pub fn open(pool: Arc<Pool>, opening: Opening) -> Result<(Self, Progress)> {
        let mut worker = pool.process(WORKER_FLAG)?;
        let progress = progress(exchange(&mut worker, &opening)?)?;
        Ok((Self { pool, opening, cues: Vec::new(), worker: Some(worker) }, progress))
    }

    pub fn cue(&mut self, cue: Cue) -> Result<Progress> {
        let progress = progress(self.send(&ToWorker::Cue(&cue))?)?;
        self.cues.push(cue);
        Ok(progress)
    }

    pub fn look(&mut self, look: Look) -> Result<Box<RawValue>> {
        match self.send(&ToWorker::Look(look))? {
            FromWorker::Seen(seen) => Ok(seen),
            FromWorker::Refused(reason) => bail!("{reason}"),
            FromWorker::Progress(_) => bail!("the worker moved on when it was only looked at"),
        }
    }

    /// Ends the process, to free its memory.
    pub fn rest(&mut self) {
        self.worker = None;
    }

    fn send(&mut self, message: &ToWorker<&Cue>) -> Result<FromWorker> {
        let mut worker = self.worker.take().map_or_else(|| self.revive(), Ok)?;
        let answer = exchange(&mut worker, message)?;
        self.worker = Some(worker);
        Ok(answer)
    }

    fn revive(&self) -> Result<Process> {
        let mut worker = self.pool.process(WORKER_FLAG)?;
        progress(exchange(&mut worker, &self.opening)?)?;
        for cue in &self.cues {
            exchange(&mut worker, &ToWorker::Cue(cue))?;
        }
        Ok(worker)
    }
}

fn exchange(worker: &mut Process, message: &impl Serialize) -> Result<FromWorker> {
    let answer =
        worker.exchange(serde_json::to_string(message)?).map_err(|how| anyhow!(Broke(how)))?;
    serde_json::from_str(&answer).context("a worker's answer cannot be read")
}

fn progress(answer: FromWorker) -> Result<Progress> {
    match answer {
        FromWorker::Progress(progress) => Ok(progress),
        FromWorker::Refused(reason) => bail!("{reason}"),
        FromWorker::Seen(_) => bail!("the worker did not take its cue"),
    }
}
