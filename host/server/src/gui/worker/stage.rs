//! Holds the world and its agent between cues.

use std::cell::{Cell, RefCell};

use serde_json::{Value, json};
use soundstage_api::model::{Conversation, Message, Reply};
use soundstage_api::wire::{Caller, Notification, NotificationKind, Object, Role};
use soundstage_engine::{Driver, Json};
use soundstage_episode::driver::{Casting, Intent, Interrupt, Outside, Timed};
use soundstage_episode::judge::{call_text, value_text};
use soundstage_episode::{Action, Episode};
use soundstage_worker::{Input, Need};

use super::desk::{Desk, unrepeatable};
use super::frames::next_due;
use super::step::{Step, What};
use super::thoughts;
use crate::gui::protocol::{Call, Cue, Standing};

/// Of each result that an agent is told of when it takes over.
const LONGEST_RETOLD: usize = 4000;

pub struct Stage<'a> {
    desk: &'a Desk,
    /// The cue that has taken the player off the stage.
    pub exit: Cell<Option<Cue>>,
    /// The call that the agent is making.
    call: RefCell<Option<(String, Object)>>,
    /// The person has made news since the agent chose its move.
    is_woken: Cell<bool>,
    /// The model's, for the trace of an episode that is finished by hand.
    pub replies: RefCell<Vec<Value>>,
}

impl<'a> Stage<'a> {
    pub fn new(desk: &'a Desk) -> Self {
        let (exit, call, is_woken, replies) = Default::default();
        Self { desk, exit, call, is_woken, replies }
    }

    fn follow(&self, episode: &Episode, news: &[Notification]) {
        self.desk.film().follow(episode.world(), news);
    }

    pub fn seat(&self, episode: &mut Episode, casting: Option<&Casting>) {
        if episode.world().log().iter().any(|entry| entry.caller == Caller::Agent) {
            let text = casting
                .map_or("You take over".into(), |it| format!("{} takes over", it.agent.name()));
            self.desk.film().add_aside(Step::new(episode.world().now(), What::Note { text }));
        }
        if episode.driver() == Driver::Agent {
            self.follow(episode, &[]);
            episode.advance_to_task();
        }
        self.follow(episode, &[]);
    }

    /// Obeys one cue, and tells whether that was [`Cue::Step`].
    fn obey(&self, episode: &mut Episode, due: Option<f64>) -> Result<bool, Interrupt> {
        match self.desk.next_cue(Standing::Held { due }) {
            Cue::Step => return Ok(true),
            Cue::Call(call) => self.call(episode, call),
            Cue::Wait { until } => episode.advance_to(until),
            Cue::Retrace { calls, until } => self.retrace(episode, calls, until),
            Cue::Answer(_) => {}
            exit @ (Cue::Seat(_) | Cue::Finish) => {
                self.exit.set(Some(exit));
                return Err(Interrupt::Paused);
            }
        }
        self.follow(episode, &[]);
        Ok(false)
    }

    pub fn hold(
        &self,
        episode: &mut Episode,
        due: impl Fn(&Episode) -> Option<f64>,
    ) -> Result<(), Interrupt> {
        while !episode.world().is_over() && !self.obey(episode, due(episode))? {}
        Ok(())
    }

    /// Lets the world go on with no agent in it. With `runs_out`, it ends when its plan does.
    pub fn attend(&self, episode: &mut Episode, runs_out: bool) -> Result<(), Interrupt> {
        let runs_out = runs_out && !episode.settings().debug;
        while !episode.world().is_over() {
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

    fn call(&self, episode: &mut Episode, Call { time, caller, tool, args }: Call) {
        episode.advance_to(time);
        self.follow(episode, &[]);
        match episode.world().cast().offered(&tool, |tool| tool.is_for(caller)) {
            Ok(_) if caller == Caller::Agent => {
                episode.observe(None);
                let news = episode.step(Action::Call { tool, args: Json::of(&args) }).notifications;
                self.follow(episode, &news);
            }
            Ok(target) => {
                let _ = episode.call(caller, target, Json::of(&args));
                self.is_woken.set(self.is_woken.get() || has_news(episode));
            }
            Err(error) => {
                let refused = Step::of_unlogged(time, caller, &tool, args, Some(error.to_string()));
                self.desk.film().add_aside(refused);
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
                && let Ok(target) = episode.world().cast().offered(&tool, |_| true)
            {
                let _ = episode.call(caller, target, Json::of(&args));
            }
        }
        episode.advance_to(until);
    }

    /// Lets time pass, one cue at a time, until the agent has something to read.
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
        self.hold(episode, |episode| Some(episode.world().now()))
    }
}

fn has_news(episode: &Episode) -> bool {
    !episode.world().clone().take_notifications().is_empty()
}

impl Outside for Stage<'_> {
    fn think(
        &self,
        is_expert: bool,
        conversation: Conversation,
    ) -> Result<Timed<Reply>, Interrupt> {
        self.is_woken.set(false);
        let Input::Think(thought) = self.desk.ask(Need::Think { is_expert, conversation })? else {
            return Err(unrepeatable());
        };
        let mut film = self.desk.film();
        let step =
            thoughts::of_reply(film.head.now(), &thought.value, Some(thought.seconds), is_expert);
        film.add_aside(step);
        if !is_expert {
            self.replies.borrow_mut().push(json!(Message::Assistant(thought.value.clone())));
        }
        Ok(thought)
    }

    fn converse(&self, line: String, patience: f64) -> Result<Timed<Option<String>>, Interrupt> {
        self.is_woken.set(false);
        match self.desk.ask(Need::Converse { line, patience })? {
            Input::Converse(said) => Ok(said),
            _ => Err(unrepeatable()),
        }
    }

    fn backstory(&self) -> Vec<Notification> {
        let film = self.desk.film();
        let own = film.log.iter().filter(|entry| entry.caller == Caller::Agent).map(|entry| {
            let answer = match &entry.outcome {
                Ok(result) => {
                    format!("It returned {}", value_text(&result.value(), LONGEST_RETOLD))
                }
                Err(error) => format!("It failed: {error}"),
            };
            let (cast, tool) = (film.head.cast(), entry.target);
            Notification {
                time: entry.time,
                kind: NotificationKind::Environment,
                app: cast.members[tool.app].name.clone(),
                text: format!("You called {}. {answer}", call_text(cast, tool, &entry.args)),
                attachments: Vec::new(),
            }
        });
        let mut story: Vec<_> = film.news.iter().cloned().chain(own).collect();
        story.sort_by(|a, b| a.time.total_cmp(&b.time));
        story
    }

    fn before_move(&self, episode: &mut Episode, intent: Intent) -> Result<bool, Interrupt> {
        let Intent::Call { tool, args } = intent else { return self.idle(episode).map(|()| true) };
        self.call.replace(Some((tool.into(), args.clone())));
        let wait = episode.world().cast().offered(tool, |it| it.role == Some(Role::Waits)).ok();
        while let Some(wait) = wait.filter(|_| !episode.world().is_over()) {
            // A wait cannot be broken into. So it is tried on a fork, the page's clock runs to its end,
            // and only then is it made; or not at all, if the person has made news by then.
            if self.is_woken.take() {
                let skipped = Step::of_unlogged(
                    episode.world().now(),
                    Caller::Agent,
                    tool,
                    args.clone(),
                    None,
                );
                self.desk.film().add_aside(skipped);
                return Ok(false);
            }
            let mut fork = episode.world().clone();
            let _ = fork.call(Caller::Agent, wait, Json::of(args));
            if self.obey(episode, Some(fork.now()))? {
                break;
            }
        }
        self.is_woken.set(false);
        Ok(true)
    }

    fn after_move(
        &self,
        episode: &mut Episode,
        refusal: Option<&str>,
        news: &[Notification],
    ) -> Result<(), Interrupt> {
        let has_steps = {
            let mut film = self.desk.film();
            let logged = episode.world().log().skip(film.log.len());
            if let (Some((tool, args)), Some(error)) = (self.call.take(), refusal)
                && logged.iter().all(|entry| entry.caller != Caller::Agent)
            {
                let time = film.head.now();
                film.add_aside(Step::of_unlogged(
                    time,
                    Caller::Agent,
                    &tool,
                    args,
                    Some(error.into()),
                ));
            }
            film.follow(episode.world(), news);
            film.has_new_steps()
        };
        if has_steps { self.hold(episode, |episode| Some(episode.world().now())) } else { Ok(()) }
    }
}
