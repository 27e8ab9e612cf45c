//! The rules of play, applied to each move: limits, counts, thinking time, noise and experts.

use std::sync::Arc;

use anyhow::{Result, ensure};
use soundstage_api::model::{Conversation, Reply, Usage};
use soundstage_api::wire::{Caller, Object, Role};
use soundstage_engine::{Json, Notification, Target};

use crate::action::too_deep;
use crate::rules::DEFAULT_MOVES;
use crate::toolbox::{Route, TASK, Toolbox, chance};
use crate::{
    Action, Answer, Effort, Episode, Fault, Inputs, Interrupt, Limit, Observation, Refusal,
    Request, Thinker, Thinking,
};

/// How often a call fails under noise.
const FAILURE_RATE: f64 = 0.1;
const LOST: &str = "the service did not respond, and nothing was done; try again";
/// After so many replies in a row that were cut short and led to nothing, more would only cost money.
const MOST_CUT_REPLIES: u64 = 3;

/// How far the agent has got.
#[derive(Clone, Default)]
pub(crate) struct Tally {
    pub effort: Effort,
    pub has_finished: bool,
    /// It waits for a notification, and none can come.
    pub is_stranded: bool,
    pub interrupt: Option<Interrupt>,
    /// Taken from the world, and not yet shown to the agent.
    pub inbox: Vec<Notification>,
    /// A notification came during the latest thought, so the move that followed was made without it.
    pub missed_news: bool,
    /// Of both sides of a conversation.
    pub messages: u64,
    pub errors: u64,
    /// The next call is sent at once with the last.
    pub is_in_message: bool,
    /// The interrupt is the user's.
    pub has_user_failed: bool,
    /// The thought whose calls are being made.
    pub cause: Option<usize>,
    thought_for: f64,
    has_replied: bool,
    cut_in_a_row: u64,
    calls: u64,
}

/// A person who watches. They may hold the agent around each move, and act in its world meanwhile.
pub trait Watcher: Send + Sync {
    /// Tells whether the move is still to be made: a wait is not, once they have ended it.
    fn before(&self, episode: &mut Episode, action: &Action) -> Result<bool, Interrupt>;

    /// Also after a thought, which is no move.
    fn after(
        &self,
        episode: &mut Episode,
        made: Option<(&Action, &Answer)>,
    ) -> Result<(), Interrupt>;

    /// In the user's turn: their own call or message as the user, or `None` to leave the rest of the turn
    /// to the scenario's.
    fn users_move(&self, episode: &mut Episode) -> Result<Option<(Target, Json)>, Interrupt>;

    /// Before the user's model is asked.
    fn glance(&self, episode: &Episode);
}

impl Episode {
    /// One step of an agent that is outside the host.
    pub fn step(&mut self, action: Action) -> Observation {
        self.timed_step(action, 0.0)
    }

    /// The same, after it has really thought for so many seconds.
    pub fn timed_step(&mut self, action: Action, seconds: f64) -> Observation {
        let answer = self.step_of(seconds, None, |episode| episode.make(action));
        self.observe(answer)
    }

    /// One step that is any number of [moves](Self::make), as a model's reply is. To finish is no step.
    pub fn step_of<T>(
        &mut self,
        seconds: f64,
        tokens: Option<Usage>,
        moves: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.check_limits();
        self.charge(seconds, tokens);
        let (was_open, made) = (!self.is_done(), moves(self));
        self.tally.effort.steps += u64::from(was_open && !self.tally.has_finished);
        self.check_limits();
        made
    }

    /// One move within a step.
    pub fn make(&mut self, action: Action) -> Answer {
        self.make_with(None, action)
    }

    /// `tools` are an expert's, or else the agent's.
    pub(crate) fn make_with(&mut self, tools: Option<&Toolbox>, action: Action) -> Answer {
        let Some(watcher) = self.watcher.clone() else { return self.apply(tools, action) };
        let answer = match watcher.before(self, &action) {
            Ok(true) => self.apply(tools, action.clone()),
            Ok(false) => Some(Ok(Json::of(&()))),
            Err(interrupt) => return self.interrupt(interrupt),
        };
        self.show_watcher(Some((&action, &answer)));
        answer
    }

    pub(crate) fn show_watcher(&mut self, made: Option<(&Action, &Answer)>) {
        if let Some(watcher) = self.watcher.clone().filter(|_| !self.has_stopped())
            && let Err(interrupt) = watcher.after(self, made)
        {
            self.interrupt::<()>(interrupt);
        }
    }

    fn apply(&mut self, tools: Option<&Toolbox>, action: Action) -> Answer {
        let is_debugged = self.settings().debug;
        let (by, action) = match action {
            Action::By(side, action) => (Some(side), *action),
            other => (None, other),
        };
        let answer = match action {
            Action::Finish => {
                if is_debugged {
                    self.end_conversation();
                }
                self.tally.has_finished = true;
                return None;
            }
            _ if self.is_done() => Err(Fault::Declined.because(Observation::OVER)),
            _ if by.is_some_and(|side| side != Caller::Agent) && !is_debugged => {
                Err(Fault::Arguments.because("an agent cannot act as the user; that takes --debug"))
            }
            Action::By(..) => Err(Fault::Arguments.because("a move is by one side")),
            Action::Wait(seconds) if seconds >= 0.0 => return self.wait(seconds),
            Action::Idle => return self.idle(),
            Action::Aside(words) => {
                self.note_aside(&words);
                return None;
            }
            Action::Wait(seconds) => {
                Err(Fault::Arguments.because(format!("cannot wait for {seconds} seconds")))
            }
            Action::Unreadable(why) => Err(Fault::Arguments.because(why)),
            Action::Inspect(app) => {
                self.inspect(&app).map_err(|error| Fault::Arguments.because(format!("{error:#}")))
            }
            Action::UnreadableCall(why) => {
                self.offered_call(by, Err(Fault::Arguments.because(why)), "", Json::of(&()))
            }
            Action::Say(words) => {
                let side = by.unwrap_or(Caller::Agent);
                let role = if side == Caller::User { Role::OpensTurn } else { Role::EndsTurn };
                self.saying(side, role, &words).and_then(|(target, args)| {
                    self.offered_call(Some(side), Ok(Route::Tool(target)), "", args)
                })
            }
            Action::Call { tool, args } => {
                let route = tools.unwrap_or_else(|| self.toolbox()).route(&tool);
                let began = (self.world.now(), self.world.log().len());
                let answer = self.offered_call(by, route, &tool, args.clone());
                answer.inspect_err(|refusal| self.note_refusal(began, tool, &args, refusal))
            }
        };
        let is_malformed = answer.as_ref().is_err_and(|refusal| refusal.fault != Fault::Declined);
        self.tally.effort.malformed += u64::from(is_malformed);
        Some(answer)
    }

    pub(crate) fn note_aside(&mut self, words: &str) {
        if !words.trim().is_empty() && !self.is_done() {
            let _ = self.say(Caller::Agent, Role::Aside, words);
        }
    }

    /// The calls from here on are no longer sent at once with the earlier ones.
    pub(crate) fn begin_message(&mut self) {
        self.tally.is_in_message = false;
        self.check_conversation();
    }

    fn wait(&mut self, seconds: f64) -> Answer {
        self.pass_time_to(self.world.now() + seconds);
        None
    }

    fn pass_time_to(&mut self, time: f64) {
        self.advance_to(time);
        self.tally.inbox.extend(self.world.take_notifications());
    }

    fn idle(&mut self) -> Answer {
        if self.tally.inbox.is_empty() {
            self.world.advance_to_notification();
            self.wait(0.0);
        }
        self.tally.is_stranded = self.tally.inbox.is_empty() && !self.settings().debug;
        None
    }

    fn inspect(&self, app: &str) -> Result<Json> {
        ensure!(self.settings().debug, "an agent cannot see an app's state; that takes --debug");
        self.world.saved_state(self.world.apps().app(app)?)
    }

    fn offered_call(
        &mut self,
        by: Option<Caller>,
        route: Result<Route, Refusal>,
        name: &str,
        args: Json,
    ) -> Result<Json, Refusal> {
        let end = self.world.now() + self.settings().step_seconds;
        let target = if let Ok(Route::Tool(target)) = route { Some(target) } else { None };
        let caller = by.or(target.map(|it| self.caller_of(it))).unwrap_or(Caller::Agent);
        let is_lost = caller == Caller::Agent && self.draw_failure();
        self.tally.cut_in_a_row = 0;
        let route = route.and_then(|route| match too_deep(args.text()) {
            Some(why) => Err(Fault::Arguments.because(why)),
            None => Ok(route),
        });
        let answer = match route {
            Ok(_) if is_lost => Err(Fault::Declined.because(LOST)),
            Ok(Route::Tool(_)) | Err(_) => self.reach_tool(caller, route, name, args),
            Ok(route) => match (route, args.value()[TASK].as_str()) {
                (Route::Expert(app), Some(task)) => return self.ask_expert(app, task),
                _ => Err(Fault::Arguments.because(format!("missing argument `{TASK}`"))),
            },
        };
        let role = target.and_then(|target| self.world.apps().tool(target).role);
        let has_spoken = answer.is_ok() && role == Some(Role::EndsTurn);
        if has_spoken {
            self.tally.messages += 1;
        } else {
            self.count_call(answer.is_err() && !is_lost);
        }
        // A call that reaches no app takes its time all the same.
        self.pass_time_to(end);
        if has_spoken && !self.check_conversation() {
            self.hear_user();
            self.tally.inbox.extend(self.world.take_notifications());
        }
        answer
    }

    /// Calls the tool that a name has led to, if it is the caller's.
    pub(crate) fn reach_tool(
        &mut self,
        caller: Caller,
        route: Result<Route, Refusal>,
        name: &str,
        args: Json,
    ) -> Result<Json, Refusal> {
        let apps = self.world.apps();
        let is_its = |target| apps.tool(target).is_for(caller) || caller == self.caller_of(target);
        let refusal = match route {
            Ok(Route::Tool(target)) if is_its(target) => {
                return self.call_tool(caller, target, args);
            }
            Ok(_) => Fault::NoSuchTool.because(format!("there is no tool `{name}` for this side")),
            Err(refusal) => refusal,
        };
        let is_others = |target: &Target| {
            let sides = [Caller::Agent, Caller::User];
            self.world.is_out_of_reach(caller, *target)
                && sides.iter().any(|side| apps.tool(*target).is_for(*side))
        };
        if let Some(target) =
            apps.named(name).filter(is_others).filter(|_| too_deep(args.text()).is_none())
        {
            let _ = self.call(caller, target, args);
        }
        Err(refusal)
    }

    /// An episode that is being debugged offers the tools of others too.
    fn caller_of(&self, target: Target) -> Caller {
        let (tool, callers) =
            (self.world.apps().tool(target), [Caller::Agent, Caller::User, Caller::Env]);
        callers.into_iter().find(|caller| tool.is_for(*caller)).unwrap_or(Caller::Setup)
    }

    fn draw_failure(&mut self) -> bool {
        self.tally.calls += 1;
        self.scenario.noise.is_some_and(|seed| {
            chance(seed, &self.scenario.id, &format!("call {}", self.tally.calls)) < FAILURE_RATE
        })
    }

    fn call_tool(&mut self, caller: Caller, target: Target, args: Json) -> Result<Json, Refusal> {
        let scenario = Arc::clone(&self.scenario);
        let tool = scenario.world().apps().tool(target);
        let fits = || {
            let args = serde_json::from_str::<Object>(args.text());
            args.is_ok_and(|args| tool.faults(&args, |_| false).is_empty())
        };
        // What the agent means to wait for has come, and the world no longer has it to end a wait.
        if self.tally.missed_news && tool.role == Some(Role::Waits) && fits() {
            self.tally.missed_news = false;
            return Ok(Json::of(&()));
        }
        self.call(caller, target, args.clone()).map_err(|message| {
            if fits() { Fault::Declined } else { Fault::Arguments }.because(message)
        })
    }

    /// Asks the model of a pack's agent. After `None`, the episode is done.
    pub(crate) fn think(
        &mut self,
        inputs: &dyn Inputs,
        conversation: Arc<Conversation>,
        is_expert: bool,
    ) -> Option<Reply> {
        if self.tally.cut_in_a_row >= MOST_CUT_REPLIES {
            return self.reach(Limit::CutReplies);
        } else if self.is_out_of_tokens() {
            return self.reach(Limit::Tokens);
        }
        let thought = match inputs.ask_model(Request::Think { is_expert, conversation }) {
            // Only the first request is none of the agent's making.
            Err(Interrupt::ContextFull(_)) if self.tally.has_replied => {
                return self.reach(Limit::Context);
            }
            Err(interrupt) => return self.interrupt(interrupt),
            Ok(thought) => thought,
        };
        let (tally, is_cut) = (&mut self.tally, thought.value.cut_short);
        tally.has_replied = true;
        tally.effort.cut += u64::from(is_cut);
        tally.cut_in_a_row = if is_cut { tally.cut_in_a_row + 1 } else { 0 };
        let by = if is_expert { Thinker::Expert } else { Thinker::Agent };
        self.note_thought(by, &thought.value, thought.seconds);
        self.charge(thought.seconds, thought.value.usage);
        Some(thought.value)
    }

    /// The world goes on while the agent thinks.
    fn charge(&mut self, seconds: f64, tokens: Option<Usage>) {
        if let Some(tokens) = tokens {
            *self.tally.effort.tokens.get_or_insert_default() += tokens;
        }
        self.tally.thought_for += seconds;
        if self.seconds_left().is_some_and(|left| left <= 0.0) {
            self.reach::<()>(Limit::Time);
        }
        let charged = match self.rules.thinking {
            Thinking::Measured => (seconds * 1000.0).round() / 1000.0,
            Thinking::Fixed(seconds) => seconds,
        };
        let known = self.tally.inbox.len();
        if charged > 0.0 && !self.is_done() {
            self.wait(charged);
        }
        self.tally.missed_news = self.tally.inbox.len() > known;
    }

    pub(crate) fn seconds_left(&self) -> Option<f64> {
        self.rules.time_limit().map(|limit| limit - self.tally.thought_for)
    }

    fn is_out_of_tokens(&self) -> bool {
        let (limit, spent) = (self.rules.limits.tokens, self.tally.effort.tokens);
        limit.zip(spent).is_some_and(|(limit, spent)| spent.total() >= limit)
    }

    /// An outside agent is told with its last step that it was the last.
    pub(crate) fn check_limits(&mut self) {
        self.begin_message();
        if self.tally.effort.steps >= self.rules.limits.steps.unwrap_or(DEFAULT_MOVES) {
            self.reach::<()>(Limit::Steps);
        } else if self.is_out_of_tokens() {
            self.reach::<()>(Limit::Tokens);
        }
    }

    pub(crate) fn reach<T>(&mut self, limit: Limit) -> Option<T> {
        if !self.is_done() {
            self.tally.effort.limit = Some(limit);
        }
        None
    }

    /// The agent cannot go on. Unless it is only paused, the verdict will be `error`.
    pub fn interrupt<T>(&mut self, interrupt: Interrupt) -> Option<T> {
        self.tally.interrupt.get_or_insert(interrupt);
        None
    }
}
