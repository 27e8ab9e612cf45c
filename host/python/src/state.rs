//! An episode as a value: a step makes another, and leaves this one as it was.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use soundstage_agents::NOT_RUN;
use soundstage_api::wire::{Caller, Role};
use soundstage_engine::{Json, Notification};
use soundstage_episode::judge::Verdict;
use soundstage_episode::{Action, Episode, Limits, Outcome};

use crate::action::{Call, Reply, Wait};
use crate::inputs::SharedInputs;
use crate::world::World;

pub struct State {
    pub world: Arc<World>,
    pub inputs: Arc<SharedInputs>,
    pub episode: Episode,
    pub last: Arc<Step>,
    pub steps: u64,
    /// There once the episode is over.
    pub outcome: Option<Box<Outcome>>,
    progress: OnceLock<Option<f64>>,
}

/// An action and all that came of it. The opening is a step too, with an empty action.
#[derive(Default)]
pub struct Step {
    previous: Option<Arc<Step>>,
    number: u64,
    /// Unix seconds in the world, at its end.
    pub time: f64,
    pub action: Reply,
    /// One for each of the action's calls.
    pub results: Vec<Result<Json, String>>,
    /// Why the action's text did not reach the user.
    pub undelivered: Option<String>,
    pub notifications: Vec<Notification>,
}

impl Step {
    /// One for each call: the id that it came with, or one made of its place.
    pub fn call_ids(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.action.calls.iter().enumerate().map(|(place, call)| match call.id.as_deref() {
            Some(id) if !id.is_empty() => id.into(),
            _ => format!("call_{}_{place}", self.number).into(),
        })
    }
}

/// A long history would overflow the stack if each step dropped the one before it.
impl Drop for Step {
    fn drop(&mut self) {
        let mut previous = self.previous.take();
        while let Some(mut step) = previous.and_then(Arc::into_inner) {
            previous = step.previous.take();
        }
    }
}

impl State {
    pub fn start(world: Arc<World>, inputs: Arc<SharedInputs>) -> Result<Self> {
        let (judge, catalog) = (inputs.judge.clone(), &*world.registry);
        let mut episode = world.task.start(&world.built, judge, catalog, inputs.clone())?;
        let mut opening = Step::default();
        opening.notifications = episode.take_notifications();
        opening.time = episode.world().now();
        let (last, progress) = (Arc::new(opening), OnceLock::new());
        // Even if the world is over already, a trainer expects its verdict to come from a step.
        Ok(Self { world, inputs, episode, last, steps: 0, outcome: None, progress })
    }

    /// Oldest first, from the opening.
    pub fn history(&self) -> Vec<&Step> {
        let mut steps: Vec<&Step> =
            std::iter::successors(Some(&*self.last), |step| step.previous.as_deref()).collect();
        steps.reverse();
        steps
    }

    pub fn step(&self, action: Reply, max_steps: Option<u64>) -> Self {
        let (mut episode, world) = (self.episode.clone(), &*self.world);
        episode.set_max_steps(max_steps.unwrap_or(Limits::ENDLESS));
        let (results, undelivered) = episode.step_of(0.0, action.tokens, |episode| {
            Moves { world, replies_before: episode.world().replies(), episode }.make(&action)
        });
        let (previous, notifications) = (Some(self.last.clone()), episode.take_notifications());
        let (number, time) = (self.steps + 1, episode.world().now());
        Self {
            world: self.world.clone(),
            inputs: self.inputs.clone(),
            last: Arc::new(Step {
                previous,
                number,
                time,
                action,
                results,
                undelivered,
                notifications,
            }),
            steps: number,
            outcome: episode.is_done().then(|| episode.finish().into()),
            progress: OnceLock::new(),
            episode,
        }
    }

    /// The share of the oracle's writes that are matched, which is all of them after a pass.
    pub fn progress(&self) -> Option<f64> {
        *self.progress.get_or_init(|| {
            let rubric = self.episode.scenario().rubric();
            let share = rubric.share_matched(self.episode.world().log(), &*self.inputs.judge)?;
            let passed = self.outcome.as_ref().is_some_and(|it| it.verdict == Verdict::Pass);
            Some(if passed { 1.0 } else { share })
        })
    }
}

/// Translates one reply into moves.
struct Moves<'a> {
    world: &'a World,
    episode: &'a mut Episode,
    replies_before: usize,
}

impl Moves<'_> {
    /// The results of the calls, and why an answer was not delivered.
    fn make(&mut self, reply: &Reply) -> (Vec<Result<Json, String>>, Option<String>) {
        let words = reply.said.as_ref().unwrap_or(&reply.text);
        if !reply.calls.is_empty() && !words.is_empty() {
            let _ = self.one(Action::Aside(words.clone()));
        }
        let results = reply.calls.iter().map(|call| self.call(call)).collect();
        let mut undelivered = None;
        match reply.wait {
            Some(Wait::Seconds(seconds)) => drop(self.one(Action::Wait(seconds))),
            Some(Wait::Until(_)) => drop(self.one(Action::Idle)),
            None => {
                if reply.calls.is_empty() {
                    undelivered = self.answer(words).err();
                }
                if self.has_answered() {
                    let _ = self.one(Action::Idle);
                }
            }
        }
        (results, undelivered)
    }

    fn has_answered(&self) -> bool {
        self.episode.world().replies() > self.replies_before
    }

    fn call(&mut self, Call { tool, arguments, .. }: &Call) -> Result<Json, String> {
        if self.has_answered() {
            return Err(NOT_RUN.into());
        }
        let (tool, args) = (self.world.true_name(tool).into(), Json::from_text(&arguments.text));
        self.one(
            arguments.fault.clone().map_or(Action::Call { tool, args }, Action::UnreadableCall),
        )
    }

    /// With nothing to say, or nobody to say it to, the agent is done.
    fn answer(&mut self, text: &str) -> Result<Json, String> {
        let is_heard =
            self.episode.world().apps().saying(Caller::Agent, Role::EndsTurn, "").is_some();
        self.one(if is_heard && !text.trim().is_empty() {
            Action::Say(text.into())
        } else {
            Action::Finish
        })
    }

    fn one(&mut self, action: Action) -> Result<Json, String> {
        let answer = self.episode.make(action).unwrap_or_else(|| Ok(Json::of(&())));
        answer.map_err(|refusal| refusal.message)
    }
}
