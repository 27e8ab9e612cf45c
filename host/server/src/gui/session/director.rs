//! The thread that gives an episode its cues: recorded ones first, and then those of the clock, the
//! models and the person at the page.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, TryRecvError};

use soundstage_api::wire::Caller;
use soundstage_engine::Json;
use soundstage_episode::{Action, Inputs, Request, lines};
use soundstage_worker::{LiveInputs, Services, Task};

use super::{Order, Phase, Shared};
use crate::gui::protocol::{Call, Cue, Progress, Standing};

pub(super) struct Director {
    shared: Arc<Shared>,
    orders: Receiver<Order>,
    recorded: VecDeque<Cue>,
    /// An order that came while a model was asked.
    early: Option<Order>,
    /// An order is being carried out. A step lasts until it has something to show.
    errand: Option<Errand>,
}

#[derive(Clone, Copy, PartialEq)]
enum Errand {
    Step,
    Other,
}

impl Director {
    pub fn new(shared: Arc<Shared>, orders: Receiver<Order>, recorded: Vec<Cue>) -> Self {
        Self { shared, orders, recorded: recorded.into(), early: None, errand: None }
    }

    /// Returns when the episode is over or has been closed.
    pub fn direct(mut self, mut progress: Progress, services: &Services, task: &Task) {
        let inputs = LiveInputs::new(services, &task.agent);
        loop {
            let cue = match self.publish(progress) {
                Standing::Over(outcome) => return inputs.conclude(&outcome),
                Standing::Needs(request) => self.answer(request, &inputs),
                Standing::Held { .. } => self.next_cue(),
            };
            let Some(cue) = cue else { return };
            let answer = self.shared.link.lock().cue(&cue);
            progress = answer.unwrap_or_else(|error| {
                let outcome = task.broken(format!("{error:#}"));
                let now = self.shared.state.lock().clock.now;
                Progress { steps: Vec::new(), now, standing: Standing::Over(outcome.into()) }
            });
        }
    }

    fn publish(&mut self, Progress { steps, now, standing }: Progress) -> Standing {
        let mut state = self.shared.state.lock();
        let (phase, due) = match &standing {
            Standing::Over(_) => (Phase::Over, None),
            _ if !self.recorded.is_empty() => (Phase::CatchingUp, None),
            Standing::Held { due } => (Phase::Ready, *due),
            Standing::Needs(Request::Judge(_)) => (Phase::Judging, None),
            Standing::Needs(_) => (Phase::Thinking, None),
        };
        let is_fruitless = self.errand == Some(Errand::Step) && steps.is_empty() && due.is_some();
        if phase == Phase::Ready && !is_fruitless && self.errand.take().is_some() {
            state.queued -= 1;
        }
        state.steps.extend(steps);
        state.clock.follow(now, due);
        state.phase = phase;
        if let Standing::Over(outcome) = &standing {
            (state.outcome, state.queued, state.clock.is_running) =
                (Some(outcome.clone()), 0, false);
        }
        standing
    }

    fn answer(&mut self, request: Request, inputs: &LiveInputs) -> Option<Cue> {
        if matches!(self.recorded.front(), Some(Cue::Answer(_))) {
            return self.recorded.pop_front();
        }
        // No model is paid for an episode that has been closed.
        match self.early.take().map_or_else(|| self.orders.try_recv(), Ok) {
            Err(TryRecvError::Disconnected) => return None,
            order => self.early = order.ok(),
        }
        Some(Cue::Answer(inputs.ask(request)))
    }

    fn next_cue(&mut self) -> Option<Cue> {
        if self.errand.is_some() {
            return Some(Cue::Step);
        } else if let Some(cue) = self.recorded.pop_front() {
            return Some(cue);
        }
        loop {
            let left = self.shared.state.lock().clock.time_left();
            let order = match (self.early.take(), left) {
                (Some(order), _) => order,
                (None, None) => self.orders.recv().ok()?,
                (None, Some(left)) => match self.orders.recv_timeout(left) {
                    Err(RecvTimeoutError::Timeout) => return Some(Cue::Step),
                    order => order.ok()?,
                },
            };
            let mut state = self.shared.state.lock();
            let time = state.clock.time();
            let act = |action| Cue::Act { time, line: lines::write(&action) };
            let cue = match order {
                Order::Step if state.clock.due.is_some() => Cue::Step,
                Order::Call { caller: Caller::Agent, tool, args } => act(Action::call(tool, &args)),
                Order::Call { caller, tool, args } => {
                    Cue::Call(Call { time, caller, tool, args: Json::of(&args) })
                }
                Order::Wait { seconds } => act(seconds.map_or(Action::Idle, Action::Wait)),
                Order::Finish => Cue::Finish,
                Order::Step | Order::Play | Order::Pause | Order::Speed { .. } => {
                    state.queued -= 1;
                    continue;
                }
            };
            self.errand = Some(if matches!(cue, Cue::Step) { Errand::Step } else { Errand::Other });
            return Some(cue);
        }
    }
}
