//! The thread that gives an episode its commands: recorded ones first, and then those of the clock, the
//! models and the person at the page.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::thread;

use anyhow::Result;
use soundstage_api::wire::Caller;
use soundstage_engine::Json;
use soundstage_episode::{Action, Input, Inputs, Interrupt, Outcome, Request, lines};
use soundstage_worker::{LiveInputs, Played, Spent, Task};

use super::{Label, Order, Phase, Shared};
use crate::gui::protocol::{Call, Command, Look, Mode, Progress, Waiting};

/// What the controller waits for.
pub(super) enum Event {
    Order(Order),
    ClockSet,
    /// To the request with this number.
    Answer(u64, Box<Result<Input, Interrupt>>),
    Closed,
}

pub(super) struct Controller {
    shared: Arc<Shared>,
    label: Label,
    inputs: Arc<LiveInputs>,
    events: (Sender<Event>, Receiver<Event>),
    recorded: VecDeque<Command>,
    /// Those that wait for a model, or for an earlier one.
    orders: VecDeque<Order>,
    /// An order is being carried out. A step lasts until it has something to show.
    pending: Option<Pending>,
    is_closed: bool,
    requests: u64,
    /// The episode was finished while a model or a program had yet to answer.
    is_abandoned: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Pending {
    Step,
    Other,
}

impl Controller {
    pub fn new(
        shared: Arc<Shared>,
        label: Label,
        inputs: LiveInputs,
        events: (Sender<Event>, Receiver<Event>),
        recorded: Vec<Command>,
    ) -> Self {
        let (inputs, recorded, orders) = (inputs.into(), recorded.into(), VecDeque::new());
        let (pending, is_closed, requests, is_abandoned) = (None, false, 0, false);
        Self {
            shared,
            label,
            inputs,
            events,
            recorded,
            orders,
            pending,
            is_closed,
            requests,
            is_abandoned,
        }
    }

    /// Returns when the episode is over or has been closed.
    pub fn run(mut self, mut progress: Progress, task: &Task) {
        loop {
            if let Waiting::Over(outcome) = &progress.waiting {
                self.keep_result(outcome);
            }
            let command = match self.publish(progress) {
                Waiting::Over(_) if self.is_abandoned => return,
                Waiting::Over(outcome) => return self.inputs.conclude(&outcome),
                Waiting::Needs(request) => self.answer(request),
                Waiting::UsersTurn => Some(Command::Step),
                Waiting::Ready { .. } => self.next_command(),
            };
            let Some(command) = command else { return };
            let answer = self.shared.remote.lock().command(&command);
            progress = answer.inspect(|_| self.keep(&command)).unwrap_or_else(|error| {
                let outcome = task.broken(format!("{error:#}"));
                let now = self.shared.state.lock().clock.now;
                Progress { steps: Vec::new(), now, waiting: Waiting::Over(outcome.into()) }
            });
        }
    }

    fn keep(&self, command: &Command) {
        let mut keeper = self.shared.keeper.lock();
        keeper.note(command);
        if self.shared.state.lock().is_played {
            self.tell_if_unkept(keeper.write());
        }
    }

    fn keep_result(&self, outcome: &Outcome) {
        if self.label.mode == Mode::Review {
            return;
        }
        let (mut remote, services) = (self.shared.remote.lock(), &self.inputs.services);
        let played = remote.look(Look::Played).ok();
        let played = played.and_then(|played| serde_json::from_str(played.text()).ok());
        let answers = Vec::from_iter(remote.commands().filter_map(|command| match command {
            Command::Answer(answer) => answer.ok(),
            _ => None,
        }));
        drop(remote);
        let mut spent = Spent::on(&answers);
        spent.cost = services.cost(outcome.effort.tokens, spent.judge_tokens);
        spent.user_cost = services.user_cost(outcome.effort.user_tokens);
        let played = Played { spent, ..played.unwrap_or_else(|| Played::of(outcome.clone())) };
        self.tell_if_unkept(self.shared.keeper.lock().finish(&played));
    }

    fn tell_if_unkept(&self, kept: Result<()>) {
        self.shared.state.lock().unkept = kept.err().map(|error| format!("{error:#}"));
    }

    /// A turn of the user's that is not left to the scenario's comes back as `Ready`.
    fn publish(&mut self, Progress { steps, now, mut waiting }: Progress) -> Waiting {
        let shared = self.shared.clone();
        // Orders are sent under this lock, so none comes between the last look at them and the end.
        let mut state = shared.state.lock();
        while let Ok(event) = self.events.1.try_recv() {
            self.take(event);
        }
        state.is_users_turn =
            matches!(waiting, Waiting::UsersTurn | Waiting::Needs(Request::UserThink(_)));
        let is_persons = self.label.player.plays_user
            || matches!(self.orders.front(), Some(Order::Call { caller: Caller::User, .. }));
        if matches!(waiting, Waiting::UsersTurn) && (is_persons || !self.recorded.is_empty()) {
            waiting = Waiting::Ready { due: None };
        }
        let (phase, due) = match &waiting {
            Waiting::Over(_) => (Phase::Over, None),
            _ if !self.recorded.is_empty() => (Phase::CatchingUp, None),
            Waiting::Ready { due } => (Phase::Ready, *due),
            Waiting::Needs(Request::Judge(_)) => (Phase::Judging, None),
            Waiting::Needs(_) | Waiting::UsersTurn => (Phase::Thinking, None),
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
            state.late =
                self.orders.drain(..).filter(|it| matches!(it, Order::Call { .. })).collect();
        }
        waiting
    }

    /// Returns the answer to the latest request, and notes anything else.
    fn take(&mut self, event: Event) -> Option<Result<Input, Interrupt>> {
        match event {
            Event::Order(order) => self.orders.push_back(order),
            Event::ClockSet => {}
            Event::Answer(request, answer) => return (request == self.requests).then_some(*answer),
            Event::Closed => self.is_closed = true,
        }
        None
    }

    /// To finish does not wait for anyone but the judge.
    fn answer(&mut self, request: Request) -> Option<Command> {
        let is_judged = matches!(request, Request::Judge(_));
        let fits = |next: &mut Command| match next {
            Command::Answer(_) => true,
            Command::SetPlayer(_) | Command::Finish => !is_judged,
            _ => false,
        };
        if self.recorded.front_mut().is_some_and(fits) {
            return self.recorded.pop_front();
        }
        let mut request = Some(request);
        // No model is paid for an episode that has been closed or finished.
        while !self.is_closed {
            if !is_judged && self.orders.iter().any(|order| matches!(order, Order::Finish)) {
                self.orders.retain(|order| !matches!(order, Order::Finish));
                self.is_abandoned = request.is_none();
                return Some(Command::Finish);
            }
            if let Some(request) = request.take()
                && let Err(error) = self.ask(request)
            {
                return Some(Command::Answer(Err(Interrupt::Failed(error.to_string()))));
            }
            let event = self.events.1.recv().ok()?;
            if let Some(answer) = self.take(event) {
                return Some(Command::Answer(answer));
            }
        }
        None
    }

    fn ask(&mut self, request: Request) -> std::io::Result<()> {
        self.requests += 1;
        self.shared.state.lock().is_played = true;
        let (inputs, events, number) = (self.inputs.clone(), self.events.0.clone(), self.requests);
        let ask = move || drop(events.send(Event::Answer(number, inputs.ask(request).into())));
        thread::Builder::new().spawn(ask).map(drop)
    }

    fn next_command(&mut self) -> Option<Command> {
        if self.pending.is_some() {
            return Some(Command::Step);
        } else if let Some(command) = self.recorded.pop_front() {
            return Some(command);
        }
        let command = self.live_command()?;
        self.shared.state.lock().is_played = true;
        Some(command)
    }

    fn live_command(&mut self) -> Option<Command> {
        while !self.is_closed {
            let Some(order) = self.orders.pop_front() else {
                let left = self.shared.state.lock().clock.time_left();
                let event = match left.map(|left| self.events.1.recv_timeout(left)) {
                    Some(Err(RecvTimeoutError::Timeout)) => return Some(Command::Step),
                    Some(event) => event.ok()?,
                    None => self.events.1.recv().ok()?,
                };
                self.take(event);
                continue;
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
        None
    }
}
