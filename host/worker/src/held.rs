//! An episode that someone outside plays, move by move, in a worker.

use std::sync::Arc;

use anyhow::{Result, bail};
use soundstage_models::judge::Referee;

use crate::pool::{Berth, Lost, Pool};
use crate::protocol::{FromWorker, ToWorker};
use crate::scene::{Act, Offer, Scene};
use crate::task::{Finished, Played, Task};

/// An interactive episode held in a worker. All that is kept here is its acts, so when the worker dies
/// it is played again in another, and its player notices nothing. If its own pack breaks, it ends with
/// the verdict `error`.
///
/// [`open`](Self::open) and [`act`](Self::act) block. Dropping it frees its place.
pub struct Held {
    pool: Arc<Pool>,
    referee: Referee,
    task: Task,
    /// `None` while no worker has it.
    berth: Option<Berth>,
    acts: Vec<Act>,
    /// Of the opening and of each act's scene, to tell a replay that goes another way.
    digests: Vec<blake3::Hash>,
    /// As JSON, which is a tenth of the size.
    tools: String,
    scene: Scene,
    played: Option<Box<Played>>,
}

/// Where a worker leaves an episode.
enum Halt {
    Scene(Scene),
    Over(Finished),
}

impl Held {
    /// Opens at the user's first message. An `Err` is a task that no scenario can be built from.
    pub fn open(pool: Arc<Pool>, referee: &Referee, task: Task) -> Result<Self> {
        let mut held = Self {
            pool,
            referee: referee.fresh(),
            task,
            berth: None,
            acts: Vec::new(),
            digests: Vec::new(),
            tools: "[]".into(),
            scene: Scene::default(),
            played: None,
        };
        match held.catch_up() {
            Halt::Over(Finished::Refused(reason)) => bail!("{reason}"),
            halt => held.arrive(halt),
        }
        Ok(held)
    }

    /// Does nothing once it has been [`played`](Self::played) to its end.
    pub fn act(&mut self, act: Act) {
        if self.played.is_none() {
            self.scene = Scene { time: self.scene.time, ..Scene::default() };
            self.advance(act);
        }
    }

    /// The opening, or what came of the last act.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The verdict and the trace, once the episode is over.
    pub fn played(&self) -> Option<&Played> {
        self.played.as_deref()
    }

    pub fn tools(&self) -> Vec<Offer> {
        serde_json::from_str(&self.tools).unwrap_or_default()
    }

    pub fn task(&self) -> &Task {
        &self.task
    }

    /// Calls and waits.
    pub fn steps(&self) -> usize {
        self.acts.iter().filter(|act| !matches!(act, Act::Finish)).count()
    }

    fn advance(&mut self, act: Act) {
        self.acts.push(act);
        let halt = self.catch_up();
        self.arrive(halt);
    }

    fn arrive(&mut self, halt: Halt) {
        match halt {
            Halt::Scene(scene) => {
                self.digests.push(scene.digest());
                self.scene = scene;
                if self.scene.done {
                    self.advance(Act::Finish);
                }
            }
            Halt::Over(finished) => {
                (self.scene.done, self.berth) = (true, None);
                self.played = Some(match finished {
                    Finished::Played(played) => played,
                    Finished::Refused(reason) => Played::broken(&self.task, reason).into(),
                    Finished::Paused => Played::broken(&self.task, "it was given up".into()).into(),
                });
            }
        }
    }

    /// Brings a worker to the end of `acts`. A suspect goes on in one of its own, where it alone can
    /// be the culprit.
    fn catch_up(&mut self) -> Halt {
        let mut is_suspect = false;
        loop {
            match self.attempt(is_suspect) {
                Ok(halt) => return halt,
                Err(Lost::Bystander) => {}
                Err(Lost::Suspect(_)) if !is_suspect => is_suspect = true,
                Err(lost) => return Halt::Over(Finished::broken(&self.task, lost.into())),
            }
        }
    }

    fn attempt(&mut self, alone: bool) -> Result<Halt, Lost> {
        if let (Some(mut berth), Some(act)) = (self.berth.take(), self.acts.last()) {
            let message = ToWorker::Act(berth.id, act.clone());
            let halt = self.send(&mut berth, message)?;
            self.berth = Some(berth);
            return Ok(halt);
        }
        let mut berth = if alone { self.pool.own_berth() } else { self.pool.berth() };
        let id = berth.id;
        let mut halt = self.send(&mut berth, ToWorker::Hold(id, self.task.clone().into()))?;
        for place in 0..self.acts.len() {
            match halt {
                Halt::Scene(scene) if scene.digest() == self.digests[place] => {}
                Halt::Over(_) | Halt::Scene(_) => {
                    let how = "its worker was lost, and it went another way when played again; `soundstage check` shows what is not repeatable";
                    return Ok(Halt::Over(Finished::broken(&self.task, how.into())));
                }
            }
            halt = self.send(&mut berth, ToWorker::Act(id, self.acts[place].clone()))?;
        }
        self.berth = Some(berth);
        Ok(halt)
    }

    fn send(&mut self, berth: &mut Berth, mut message: ToWorker) -> Result<Halt, Lost> {
        loop {
            message = match self.pool.exchange(berth, &message)? {
                FromWorker::Done(finished) => return Ok(Halt::Over(finished)),
                FromWorker::Show(scene, tools) => {
                    self.tools = tools.unwrap_or_else(|| std::mem::take(&mut self.tools));
                    return Ok(Halt::Scene(scene));
                }
                news => ToWorker::Answer(berth.id, news.answer_from(&self.referee)),
            };
        }
    }
}
