//! An episode as a value: a step makes another, and leaves this one as it was.

use std::sync::{Arc, OnceLock};

use serde_json::json;
use soundstage_engine::{Json, Notification};
use soundstage_episode::judge::Verdict;
use soundstage_episode::{Action as Move, Episode, Limit, Observation, Outcome};

use crate::action::{Action, Call, Wait};
use crate::judge::Judge;
use crate::world::World;

const NOT_RUN: &str = "this call was not run, because your answer to the user ended the turn";

pub struct State {
    pub world: Arc<World>,
    pub judge: Arc<Judge>,
    pub episode: Episode,
    pub last: Arc<Step>,
    pub steps: u64,
    pub terminated: bool,
    pub truncated: bool,
    /// There once the episode is over.
    pub outcome: Option<Box<Outcome>>,
    progress: OnceLock<Option<f64>>,
}

/// An action and all that came of it. The opening is a step too, with an empty action.
#[derive(Default)]
pub struct Step {
    previous: Option<Arc<Step>>,
    pub action: Action,
    /// One for each of the action's calls.
    pub results: Vec<Result<Json, String>>,
    /// Why the action's text did not reach the user.
    pub undelivered: Option<String>,
    pub notifications: Vec<Notification>,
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
    pub fn start(world: Arc<World>, judge: Arc<Judge>) -> Self {
        let mut episode =
            Episode::start(world.scenario.clone(), world.rules.settings, judge.clone());
        let mut opening = Step::default();
        opening.notifications = episode.observe(None).notifications;
        // Even if the world is over already, a trainer expects its verdict to come from a step.
        Self {
            world,
            judge,
            episode,
            last: Arc::new(opening),
            steps: 0,
            terminated: false,
            truncated: false,
            outcome: None,
            progress: OnceLock::new(),
        }
    }

    /// Oldest first, from the opening.
    pub fn history(&self) -> Vec<&Step> {
        let mut steps: Vec<&Step> =
            std::iter::successors(Some(&*self.last), |step| step.previous.as_deref()).collect();
        steps.reverse();
        steps
    }

    pub fn step(&self, action: Action, max_steps: Option<u64>) -> Self {
        let mut play = Play::on(self);
        let (results, undelivered) = play.perform(&action);
        let Play { episode, notifications, is_done, .. } = play;
        let previous = Some(self.last.clone());
        let mut next = Self {
            world: self.world.clone(),
            judge: self.judge.clone(),
            terminated: is_done || episode.world().is_over(),
            truncated: max_steps.is_some_and(|limit| self.steps + 1 >= limit),
            episode,
            last: Arc::new(Step { previous, action, results, undelivered, notifications }),
            steps: self.steps + 1,
            outcome: None,
            progress: OnceLock::new(),
        };
        if next.terminated || next.truncated {
            let outcome = next.episode.finish();
            next.outcome = Some(next.with_effort(outcome).into());
        }
        next
    }

    pub fn with_effort(&self, mut outcome: Outcome) -> Outcome {
        let calls =
            self.history().into_iter().flat_map(|step| step.action.calls.iter().zip(&step.results));
        let malformed = calls.filter(|(call, result)| result.is_err() && self.is_malformed(call));
        (outcome.effort.steps, outcome.effort.malformed) = (self.steps, malformed.count() as u64);
        if let (false, true, Some(ending)) = (self.terminated, self.truncated, &mut outcome.ended) {
            outcome.effort.limit = Some(Limit::Steps);
            ending.cause = "the agent reached its limit on steps".into();
        }
        outcome
    }

    fn is_malformed(&self, Call { tool, arguments, .. }: &Call) -> bool {
        let cast = self.episode.world().cast();
        let target = cast.offered(self.world.true_name(tool), |_| true);
        match (target, serde_json::from_str(&arguments.text), &arguments.fault) {
            (Ok(target), Ok(args), None) => !cast.tool(target).faults(&args, |_| false).is_empty(),
            _ => true,
        }
    }

    /// The share of the oracle's writes that are matched, which is all of them after a pass.
    pub fn progress(&self) -> Option<f64> {
        *self.progress.get_or_init(|| {
            let rubric = self.world.scenario.rubric();
            let share = rubric.share_matched(self.episode.world().log(), &*self.judge)?;
            let passed = self.outcome.as_ref().is_some_and(|it| it.verdict == Verdict::Pass);
            Some(if passed { 1.0 } else { share })
        })
    }
}

/// A fork, while one action is played on it.
struct Play<'a> {
    world: &'a World,
    episode: Episode,
    replies_before: usize,
    notifications: Vec<Notification>,
    is_done: bool,
}

impl<'a> Play<'a> {
    fn on(state: &'a State) -> Self {
        let (episode, replies_before) = (state.episode.clone(), state.episode.world().replies());
        Self {
            world: &state.world,
            episode,
            replies_before,
            notifications: Vec::new(),
            is_done: false,
        }
    }

    /// The results of the calls, and why an answer was not delivered.
    fn perform(&mut self, action: &Action) -> (Vec<Result<Json, String>>, Option<String>) {
        let results = action.calls.iter().map(|call| self.call(call)).collect();
        let mut undelivered = None;
        match action.wait {
            Some(Wait::Seconds(seconds)) => drop(self.make(Move::Wait(seconds))),
            Some(Wait::Until(_)) => self.sleep(),
            None => {
                if action.calls.is_empty() {
                    undelivered = self.answer(action.said.as_ref().unwrap_or(&action.text)).err();
                }
                if self.has_answered() {
                    self.sleep();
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
        } else if let Some(fault) = &arguments.fault {
            // A call that reaches no app takes its time all the same.
            self.make(Move::Wait(self.episode.settings().step_seconds))?;
            return Err(fault.clone());
        }
        let (tool, args) = (self.world.true_name(tool).into(), Json::from_text(&arguments.text));
        self.make(Move::Call { tool, args }).map(|result| result.unwrap_or_else(|| Json::of(&())))
    }

    /// With nothing to say, or nobody to say it to, the agent is done.
    fn answer(&mut self, text: &str) -> Result<(), String> {
        match self.world.way_to_user().filter(|_| !text.trim().is_empty()) {
            Some((tool, parameter)) => {
                self.make(Move::Call { tool, args: Json::of(&json!({parameter: text})) })?;
            }
            None => self.is_done = true,
        }
        Ok(())
    }

    /// Until there is a notification. If none can come, the episode is done.
    fn sleep(&mut self) {
        if self.notifications.is_empty() {
            let _ = self.make(Move::Idle);
        }
    }

    fn make(&mut self, next: Move) -> Result<Option<Json>, String> {
        let Observation { result, error, notifications, done, .. } = self.episode.step(next);
        self.notifications.extend(notifications);
        self.is_done |= done;
        error.map_or(Ok(result), Err)
    }
}
