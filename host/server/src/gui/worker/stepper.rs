//! Holds the world and its agent between commands.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use soundstage_api::wire::{Caller, Notification, NotificationKind, Role};
use soundstage_engine::{Json, PlayedBy, Target};
use soundstage_episode::judge::{call_text, value_text};
use soundstage_episode::{
    Action, Agent, Answer, Episode, Input, Inputs, Interrupt, Request, Watcher, lines,
};

use super::channel::ServerChannel;
use super::frames::next_due;
use super::step::{Step, What};
use crate::gui::protocol::{Call, Command, PlayerChange, Waiting};

/// Of each result that an agent is told of when it takes over.
const LONGEST_RETOLD: usize = 4000;

pub struct Stepper {
    channel: Arc<ServerChannel>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    has_agent: bool,
    /// The oracle and `noop` read nothing.
    is_reader: bool,
    /// It reads when it is asked, and not at each move.
    is_asked: bool,
    /// The person has made news that it has yet to read.
    has_unread_news: bool,
    /// The person has made news since the agent chose its move.
    is_woken: bool,
    /// The person's moves in the agent's part.
    lines: Vec<Value>,
}

impl Stepper {
    pub fn new(channel: Arc<ServerChannel>) -> Self {
        Self { channel, state: Mutex::default() }
    }

    pub fn has_unread_news(&self) -> bool {
        self.state.lock().has_unread_news
    }

    pub fn take_lines(&self) -> Vec<Value> {
        std::mem::take(&mut self.state.lock().lines)
    }

    fn follow(&self, episode: &Episode, news: &[Notification]) {
        self.channel.history().follow(episode, news);
    }

    pub fn set_player(&self, episode: &mut Episode, change: &PlayerChange) {
        let has_agent = !change.is_person;
        let is_reader = has_agent && !matches!(change.agent, Agent::Oracle | Agent::Noop);
        *self.state.lock() = State { has_agent, is_reader, ..State::default() };
        if episode.world().log().iter().any(|entry| entry.caller == Caller::Agent) {
            let text = match change.is_person {
                true => "You take over".into(),
                false => format!("{} takes over", change.agent.name()),
            };
            self.channel.history().add_aside(Step::new(episode.world().now(), What::Note { text }));
        }
        if episode.played_by() == PlayedBy::Agent {
            self.follow(episode, &[]);
            episode.advance_to_task();
            episode.hear_user();
        }
        self.follow(episode, &[]);
    }

    /// Obeys one command, and tells whether that was [`Command::Step`].
    fn obey(&self, episode: &mut Episode, due: Option<f64>) -> Result<bool, Interrupt> {
        match self.channel.next_command(Waiting::Ready { due })? {
            Command::Step => return Ok(true),
            Command::Call(call) => self.call(episode, call),
            Command::Act { time, line } => self.act(episode, time, line),
            Command::Retrace { calls, until } => self.retrace(episode, calls, until),
            Command::Answer(_) | Command::SetPlayer(_) | Command::Finish => {}
        }
        self.follow(episode, &[]);
        Ok(false)
    }

    /// Until the agent is let go on.
    pub fn hold(&self, episode: &mut Episode) -> Result<(), Interrupt> {
        while !episode.is_done() && !self.obey(episode, Some(episode.world().now()))? {}
        Ok(())
    }

    /// Lets the world go on with no agent in it. With `runs_out`, it ends when its plan does.
    pub fn attend(&self, episode: &mut Episode, runs_out: bool) -> Result<(), Interrupt> {
        let runs_out = runs_out && !episode.settings().debug;
        while !episode.is_done() {
            let due = next_due(episode.world());
            if due.is_some() || !runs_out {
                let (true, Some(due)) = (self.obey(episode, due)?, due) else { continue };
                let mut next = episode.clone();
                next.advance_to(due);
                // The end is left to `play_out`, which has the oracle's answer made before a stop.
                if !(runs_out && next.world().is_over()) {
                    *episode = next;
                    let news = episode.observe(None).notifications;
                    self.follow(episode, &news);
                    continue;
                }
            }
            episode.play_out();
        }
        Ok(())
    }

    fn act(&self, episode: &mut Episode, time: f64, line: String) {
        episode.advance_to(time);
        self.follow(episode, &[]);
        episode.take_notifications();
        let action = lines::parse(&line);
        let is_wait = matches!(action, Action::Wait(_) | Action::Idle);
        let news = episode.step(action).notifications;
        self.follow(episode, &news);
        if is_wait {
            let now = episode.world().now();
            self.channel.history().add_aside(Step::new(now, What::Wait { seconds: now - time }));
        }
        self.state.lock().lines.push(line.into());
    }

    fn call(&self, episode: &mut Episode, Call { time, caller, tool, args }: Call) {
        episode.advance_to(time);
        self.follow(episode, &[]);
        match episode.world().apps().offered(&tool, |tool| tool.is_for(caller)) {
            Ok(target) => {
                let _ = episode.call(caller, target, args);
                if has_news(episode) {
                    let mut state = self.state.lock();
                    (state.is_woken, state.has_unread_news) = (true, state.is_reader);
                }
            }
            Err(error) => {
                let refused =
                    Step::of_refused(time, caller, &tool, args.value(), error.to_string());
                self.channel.history().add_aside(refused);
            }
        }
    }

    fn retrace(&self, episode: &mut Episode, calls: Vec<Option<Call>>, until: f64) {
        let calls = calls.into_iter().enumerate().filter_map(|(place, call)| Some((place, call?)));
        let mut left_out = 0;
        for (place, Call { time, caller, tool, args }) in calls {
            episode.advance_to(time);
            let news = episode.observe(None).notifications;
            self.follow(episode, &news);
            if (caller == Caller::Agent || episode.world().log().len() + left_out <= place)
                && let Ok(target) = episode.world().apps().offered(&tool, |_| true)
            {
                let is_wait = episode.world().apps().tool(target).role == Some(Role::Waits);
                if is_wait && end_of_wait(episode, target, &args) > until {
                    left_out += 1;
                } else {
                    let _ = episode.call(caller, target, args);
                }
            }
        }
        episode.advance_to(until);
    }

    /// Lets time pass, one command at a time, until the agent has something to read.
    fn idle(&self, episode: &mut Episode) -> Result<(), Interrupt> {
        while !has_news(episode) {
            let due = next_due(episode.world());
            if episode.world().is_over() || due.is_none() && !episode.settings().debug {
                return Ok(());
            }
            if let (true, Some(due)) = (self.obey(episode, due)?, due) {
                episode.advance_to(due);
                self.follow(episode, &[]);
            }
        }
        self.hold(episode)
    }

    /// What an agent is told first, if it takes over in the middle of an episode.
    pub fn backstory(&self) -> Vec<Notification> {
        let history = self.channel.history();
        let own = history.log.iter().filter(|entry| entry.caller == Caller::Agent).map(|entry| {
            let answer = match &entry.outcome {
                Ok(result) => {
                    format!("It returned {}", value_text(&result.value(), LONGEST_RETOLD))
                }
                Err(error) => format!("It failed: {error}"),
            };
            let (apps, tool) = (history.head.apps(), entry.target);
            Notification {
                time: entry.time,
                kind: NotificationKind::Environment,
                app: apps.members[tool.app].name.clone(),
                text: format!("You called {}. {answer}", call_text(apps, tool, &entry.args)),
                attachments: Vec::new(),
            }
        });
        let mut story: Vec<_> = history.news.iter().cloned().chain(own).collect();
        story.sort_by(|a, b| a.time.total_cmp(&b.time));
        story
    }
}

fn has_news(episode: &Episode) -> bool {
    !episode.world().clone().take_notifications().is_empty()
}

/// A wait cannot be broken into, so it is tried on a fork.
fn end_of_wait(episode: &Episode, wait: Target, args: &Json) -> f64 {
    let mut fork = episode.world().clone();
    let _ = fork.call(Caller::Agent, wait, args.clone());
    fork.now()
}

impl Inputs for Stepper {
    fn ask(&self, request: Request) -> Result<Input, Interrupt> {
        let mut state = self.state.lock();
        state.is_woken = false;
        if matches!(&request, Request::Think { is_expert: false, .. })
            || matches!(&request, Request::Act(turn) if !turn.observation.done)
        {
            (state.is_asked, state.has_unread_news) = (true, false);
        }
        drop(state);
        self.channel.ask(request)
    }
}

impl Watcher for Stepper {
    fn before(&self, episode: &mut Episode, action: &Action) -> Result<bool, Interrupt> {
        let has_agent = {
            let mut state = self.state.lock();
            state.has_unread_news &= state.is_asked;
            state.has_agent
        };
        let (tool, args) = match action {
            _ if !has_agent => return Ok(true),
            Action::Call { tool, args } => (tool, args),
            Action::Idle => return self.idle(episode).map(|()| true),
            _ => return Ok(true),
        };
        let wait = episode.world().apps().offered(tool, |it| it.role == Some(Role::Waits)).ok();
        while let Some(wait) = wait.filter(|_| !episode.world().is_over()) {
            // The page's clock runs to the end of the wait, and only then is it made; or not at all, if the
            // person has made news by then.
            if std::mem::take(&mut self.state.lock().is_woken) {
                let text = "That ends the agent's wait".into();
                self.channel
                    .history()
                    .add_aside(Step::new(episode.world().now(), What::Note { text }));
                return Ok(false);
            }
            if self.obey(episode, Some(end_of_wait(episode, wait, args)))? {
                break;
            }
        }
        self.state.lock().is_woken = false;
        Ok(true)
    }

    fn after(
        &self,
        episode: &mut Episode,
        made: Option<(&Action, &Answer)>,
    ) -> Result<(), Interrupt> {
        let mut history = self.channel.history();
        let logged = episode.world().log().skip(history.log.len());
        if let Some((Action::Call { tool, args }, Some(Err(refusal)))) = made
            && logged.iter().all(|entry| entry.caller != Caller::Agent)
        {
            let (time, error) = (history.head.now(), refusal.message.clone());
            history.add_aside(Step::of_refused(time, Caller::Agent, tool, args.value(), error));
        }
        history.follow(episode, &[]);
        let is_to_hold = history.has_new_steps() && self.state.lock().has_agent;
        drop(history);
        if is_to_hold { self.hold(episode) } else { Ok(()) }
    }

    fn users_move(&self, episode: &mut Episode) -> Result<Option<(Target, Json)>, Interrupt> {
        while !episode.is_done() {
            self.follow(episode, &[]);
            match self.channel.next_command(Waiting::UsersTurn)? {
                Command::Step => break,
                Command::Call(call) => {
                    let own =
                        episode.world().apps().offered(&call.tool, |it| it.is_for(Caller::User));
                    match own.ok().filter(|_| call.caller == Caller::User) {
                        Some(target) => return Ok(Some((target, call.args))),
                        None => self.call(episode, call),
                    }
                }
                _ => {
                    let text = "That was not done: it is the user's turn".into();
                    self.channel
                        .history()
                        .add_aside(Step::new(episode.world().now(), What::Note { text }));
                }
            }
        }
        Ok(None)
    }

    fn glance(&self, episode: &Episode) {
        self.follow(episode, &[]);
    }
}
