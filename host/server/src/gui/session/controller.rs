//! The thread that gives an episode its commands: recorded ones first, and then those of the clock, the
//! models and the person at the page.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, TryRecvError};

use soundstage_api::wire::Caller;
use soundstage_engine::Json;
use soundstage_episode::{Action, Inputs, Request, lines};
use soundstage_worker::{LiveInputs, Services, Task};

use super::{Order, Phase, Shared};
use crate::gui::protocol::{Call, Command, Progress, Waiting};

pub(super) struct Controller {
    shared: Arc<Shared>,
    orders: Receiver<Order>,
    recorded: VecDeque<Command>,
    /// An order that came while a model was asked.
    early: Option<Order>,
    /// An order is being carried out. A step lasts until it has something to show.
    pending: Option<Pending>,
}

#[derive(Clone, Copy, PartialEq)]
enum Pending {
    Step,
    Other,
}

impl Controller {
    pub fn new(shared: Arc<Shared>, orders: Receiver<Order>, recorded: Vec<Command>) -> Self {
        Self { shared, orders, recorded: recorded.into(), early: None, pending: None }
    }

    /// Returns when the episode is over or has been closed.
    pub fn run(mut self, mut progress: Progress, services: &Services, task: &Task) {
        let inputs = LiveInputs::new(services, &task.agent);
        loop {
            let command = match self.publish(progress) {
                Waiting::Over(outcome) => return inputs.conclude(&outcome),
                Waiting::Needs(request) => self.answer(request, &inputs),
                Waiting::Ready { .. } => self.next_command(),
            };
            let Some(command) = command else { return };
            let answer = self.shared.remote.lock().command(&command);
            progress = answer.unwrap_or_else(|error| {
                let outcome = task.broken(format!("{error:#}"));
                let now = self.shared.state.lock().clock.now;
                Progress { steps: Vec::new(), now, waiting: Waiting::Over(outcome.into()) }
            });
        }
    }

    fn publish(&mut self, Progress { steps, now, waiting }: Progress) -> Waiting {
        let mut state = self.shared.state.lock();
        let (phase, due) = match &waiting {
            Waiting::Over(_) => (Phase::Over, None),
            _ if !self.recorded.is_empty() => (Phase::CatchingUp, None),
            Waiting::Ready { due } => (Phase::Ready, *due),
            Waiting::Needs(Request::Judge(_)) => (Phase::Judging, None),
            Waiting::Needs(_) => (Phase::Thinking, None),
        };
        let is_fruitless = self.pending == Some(Pending::Step) && steps.is_empty() && due.is_some();
        if phase == Phase::Ready && !is_fruitless && self.pending.take().is_some() {
            state.queued -= 1;
        }
        state.steps.extend(steps);
        state.clock.follow(now, due);
        state.phase = phase;
        if let Waiting::Over(outcome) = &waiting {
            (state.outcome, state.queued, state.clock.is_running) =
                (Some(outcome.clone()), 0, false);
        }
        waiting
    }

    fn answer(&mut self, request: Request, inputs: &LiveInputs) -> Option<Command> {
        if matches!(self.recorded.front(), Some(Command::Answer(_))) {
            return self.recorded.pop_front();
        }
        // No model is paid for an episode that has been closed.
        match self.early.take().map_or_else(|| self.orders.try_recv(), Ok) {
            Err(TryRecvError::Disconnected) => return None,
            order => self.early = order.ok(),
        }
        Some(Command::Answer(inputs.ask(request)))
    }

    fn next_command(&mut self) -> Option<Command> {
        if self.pending.is_some() {
            return Some(Command::Step);
        } else if let Some(command) = self.recorded.pop_front() {
            return Some(command);
        }
        loop {
            let left = self.shared.state.lock().clock.time_left();
            let order = match (self.early.take(), left) {
                (Some(order), _) => order,
                (None, None) => self.orders.recv().ok()?,
                (None, Some(left)) => match self.orders.recv_timeout(left) {
                    Err(RecvTimeoutError::Timeout) => return Some(Command::Step),
                    order => order.ok()?,
                },
            };
            let mut state = self.shared.state.lock();
            let time = state.clock.time();
            let act = |action| Command::Act { time, line: lines::write(&action) };
            let command = match order {
                Order::Step if state.clock.due.is_some() => Command::Step,
                Order::Call { caller: Caller::Agent, tool, args } => act(Action::call(tool, &args)),
                Order::Call { caller, tool, args } => {
                    Command::Call(Call { time, caller, tool, args: Json::of(&args) })
                }
                Order::Wait { seconds } => act(seconds.map_or(Action::Idle, Action::Wait)),
                Order::Finish => Command::Finish,
                Order::Step | Order::Play | Order::Pause | Order::Speed { .. } => {
                    state.queued -= 1;
                    continue;
                }
            };
            self.pending =
                Some(if matches!(command, Command::Step) { Pending::Step } else { Pending::Other });
            return Some(command);
        }
    }
}
