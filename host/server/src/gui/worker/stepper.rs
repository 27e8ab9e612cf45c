//! Holds the world and its agent between commands.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use soundstage_api::wire::{Caller, Notification, NotificationKind, Role};
use soundstage_engine::{Json, PlayedBy};
use soundstage_episode::judge::{call_text, value_text};
use soundstage_episode::{
    Action, Answer, Episode, Input, Inputs, Interrupt, Request, Watcher, lines,
};

use super::channel::ServerChannel;
use super::frames::next_due;
use super::step::{Step, What};
use super::thoughts;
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
    /// The command that has ended the player's part.
    exit: Option<Command>,
    /// The person has made news since the agent chose its move.
    is_woken: bool,
    /// The person's moves in the agent's part.
    lines: Vec<Value>,
}

impl Stepper {
    pub fn new(channel: Arc<ServerChannel>) -> Self {
        Self { channel, state: Mutex::default() }
    }

    pub fn take_exit(&self) -> Option<Command> {
        self.state.lock().exit.take()
    }

    pub fn take_lines(&self) -> Vec<Value> {
        std::mem::take(&mut self.state.lock().lines)
    }

    fn follow(&self, episode: &Episode, news: &[Notification]) {
        self.channel.history().follow(episode.world(), news);
    }

    pub fn set_player(&self, episode: &mut Episode, change: &PlayerChange) {
        self.state.lock().has_agent = !change.is_person;
        if episode.world().log().iter().any(|entry| entry.caller == Caller::Agent) {
            let text = match change.is_person {
                true => "You take over".into(),
                false => format!("{} takes over", change.agent.name()),
            };
            self.channel.history().add_aside(Step::new(episode.world().now(), What::Note { text }));
        }
        if episode.driver() == PlayedBy::Agent {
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
            Command::Answer(_) => {}
            exit @ (Command::SetPlayer(_) | Command::Finish) => {
                self.state.lock().exit = Some(exit);
                return Err(Interrupt::Paused);
            }
        }
        self.follow(episode, &[]);
        Ok(false)
    }

    /// Until the agent is let go on.
    pub fn hold(&self, episode: &mut Episode) -> Result<(), Interrupt> {
        while !episode.world().is_over() && !self.obey(episode, Some(episode.world().now()))? {}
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
        let news = episode.step(lines::parse(&line)).notifications;
        self.follow(episode, &news);
        self.state.lock().lines.push(line.into());
    }

    fn call(&self, episode: &mut Episode, Call { time, caller, tool, args }: Call) {
        episode.advance_to(time);
        self.follow(episode, &[]);
        match episode.world().apps().offered(&tool, |tool| tool.is_for(caller)) {
            Ok(target) => {
                let _ = episode.call(caller, target, args);
                self.state.lock().is_woken |= has_news(episode);
            }
            Err(error) => {
                let refused =
                    Step::of_unlogged(time, caller, &tool, &args, Some(error.to_string()));
                self.channel.history().add_aside(refused);
            }
        }
    }

    fn retrace(&self, episode: &mut Episode, calls: Vec<Option<Call>>, until: f64) {
        let calls = calls.into_iter().enumerate().filter_map(|(place, call)| Some((place, call?)));
        for (place, Call { time, caller, tool, args }) in calls {
            episode.advance_to(time);
            let news = episode.observe(None).notifications;
            self.follow(episode, &news);
            if (caller == Caller::Agent || episode.world().log().len() <= place)
                && let Ok(target) = episode.world().apps().offered(&tool, |_| true)
            {
                let _ = episode.call(caller, target, args);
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

impl Inputs for Stepper {
    fn ask(&self, request: Request) -> Result<Input, Interrupt> {
        self.state.lock().is_woken = false;
        let is_expert = matches!(request, Request::Think { is_expert: true, .. });
        let input = self.channel.ask(request)?;
        if let Input::Think(thought) = &input {
            let mut history = self.channel.history();
            let step = thoughts::of_reply(
                history.head.now(),
                &thought.value,
                Some(thought.seconds),
                is_expert,
            );
            history.add_aside(step);
        }
        Ok(input)
    }
}

impl Watcher for Stepper {
    fn before(&self, episode: &mut Episode, action: &Action) -> Result<bool, Interrupt> {
        let (tool, args) = match action {
            _ if !self.state.lock().has_agent => return Ok(true),
            Action::Call { tool, args } => (tool, args),
            Action::Idle => return self.idle(episode).map(|()| true),
            _ => return Ok(true),
        };
        let wait = episode.world().apps().offered(tool, |it| it.role == Some(Role::Waits)).ok();
        while let Some(wait) = wait.filter(|_| !episode.world().is_over()) {
            // A wait cannot be broken into. So it is tried on a fork, the page's clock runs to its end,
            // and only then is it made; or not at all, if the person has made news by then.
            if std::mem::take(&mut self.state.lock().is_woken) {
                let skipped =
                    Step::of_unlogged(episode.world().now(), Caller::Agent, tool, args, None);
                self.channel.history().add_aside(skipped);
                return Ok(false);
            }
            let mut fork = episode.world().clone();
            let _ = fork.call(Caller::Agent, wait, Json::clone(args));
            if self.obey(episode, Some(fork.now()))? {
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
        let (mut history, news) = (self.channel.history(), episode.unread().clone());
        let logged = episode.world().log().skip(history.log.len());
        if let Some((Action::Call { tool, args }, Some(Err(refusal)))) = made
            && logged.iter().all(|entry| entry.caller != Caller::Agent)
        {
            let (time, error) = (history.head.now(), Some(refusal.message.clone()));
            history.add_aside(Step::of_unlogged(time, Caller::Agent, tool, args, error));
        }
        history.follow(episode.world(), &news);
        let is_to_hold = history.has_new_steps() && self.state.lock().has_agent;
        drop(history);
        if is_to_hold { self.hold(episode) } else { Ok(()) }
    }
}
