//! An episode in a worker, whose agent is the client of a door.

use anyhow::Result;
use soundstage_engine::Json;
use soundstage_episode::{
    Action, Fault, Input, Inputs, Observation, Offer, Request, Timed, Turn, lines,
};

use crate::{Failure, LiveInputs, Mode, Played, Pool, Progress, RemoteJob, Services, Task};

/// The client's moves are inputs like any other, so it notices nothing when the worker dies. If the
/// episode's own pack breaks, it ends with the verdict `error`.
///
/// Its methods block. Dropping it frees its place.
pub struct RemoteEpisode {
    task: Task,
    job: RemoteJob<Task>,
    inputs: LiveInputs,
    /// As JSON, which is a tenth of the size.
    offer: Option<Json>,
    observation: Observation,
    played: Option<Box<Played>>,
}

impl RemoteEpisode {
    /// An `Err` is a task that no scenario can be built from.
    pub fn open(pool: &Pool, services: &Services, task: Task) -> Result<Self> {
        let mut job = RemoteJob::new(pool, &task, task.files.as_deref(), Mode::Interactive)?;
        let (progress, inputs) = (job.advance(), LiveInputs::of_task(services, &task));
        let observation = Observation::default();
        let mut episode = Self { task, job, inputs, offer: None, observation, played: None };
        episode.follow(progress)?;
        Ok(episode)
    }

    pub fn act(&mut self, action: &Action) {
        self.send(Some(lines::write(action)));
    }

    /// One of the [`lines`], or the end of them.
    pub fn send(&mut self, line: Option<String>) {
        let (time, done) = (self.observation.time, self.played.is_some());
        let (error, fault) = done.then(|| (Observation::OVER.into(), Fault::Declined)).unzip();
        self.observation = Observation { time, done, error, fault, ..Observation::default() };
        if !done {
            let progress = self.job.answer(said(line));
            if let Err(failure) = self.follow(progress) {
                self.played = Some(Played::of(self.task.broken(failure)).into());
            }
        }
    }

    /// The opening, or what came of the last move.
    pub fn observation(&self) -> &Observation {
        &self.observation
    }

    /// The verdict and the trace, once the episode is over.
    pub fn played(&self) -> Option<&Played> {
        self.played.as_deref()
    }

    /// `None` if its pack or its user broke before there was one.
    pub fn offer(&self) -> Option<Offer> {
        serde_json::from_str(self.offer.as_ref()?.text()).ok()
    }

    pub fn task(&self) -> &Task {
        &self.task
    }

    /// Answers the requests of the judge, the experts and the user, until it is the client's turn or all is over.
    fn follow(&mut self, mut progress: Result<Progress<Played>, Failure>) -> Result<(), Failure> {
        let output = loop {
            let answer = match progress {
                Ok(Progress::Asks(Request::Act(turn))) => {
                    let Turn { offer, observation, .. } = *turn;
                    self.offer = offer.map(|offer| Json::of(&offer)).or(self.offer.take());
                    self.observation = observation;
                    if !self.observation.done {
                        return Ok(());
                    }
                    said(None)
                }
                Ok(Progress::Asks(request)) => self.inputs.ask(request),
                Ok(Progress::Done(played)) => break Ok(played),
                Err(failure) => break Err(failure),
            };
            progress = self.job.answer(answer);
        };
        self.observation.done = true;
        self.played = Some(self.job.conclude(&self.task, &self.inputs.services, output)?.into());
        Ok(())
    }
}

/// A client's thinking is not measured.
fn said<E>(line: Option<String>) -> Result<Input, E> {
    Ok(Input::Act(Timed { value: line, seconds: 0.0 }))
}
