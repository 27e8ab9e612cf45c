//! The loop between an agent and its episode.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use soundstage_api::model::{Conversation, Message};
use soundstage_api::wire::{
    Answer, Briefing, ComponentSpec, Move, Notification, NotificationKind, Object, Role, group,
};
use soundstage_engine::{AppIx, Broke, Catalog, End, Json, PackAgent};

use crate::driver::lines::{self, Request};
use crate::driver::pace::Pace;
use crate::driver::toolbox::{ANSWER, Route, TASK, Toolbox, chance};
use crate::driver::{Agent, Casting, Intent, Interrupt, Outside, Thinking, ToolRenaming};
use crate::{Action, Effort, Episode, Limit, Observation, Outcome};

const EXPERT_STEPS: u64 = 50;
/// How often a call fails under noise.
const FAILURE_RATE: f64 = 0.1;
/// After so many replies in a row that were cut short and led to nothing, more would only cost money.
const MOST_CUT_REPLIES: u64 = 3;
/// With no limit on thinking time, a program that is silent for so many seconds has hung.
const LONGEST_SILENCE: f64 = 1860.0;

/// An episode whose agent has made its last move.
pub struct Driven {
    pub outcome: Outcome,
    /// A model's conversation as it stood at the end, or a program's lines.
    pub messages: Vec<Value>,
}

/// Plays an episode that has just begun to its end. `None` if it was paused; an `Err` if the agent
/// could not even be built.
pub fn drive(
    episode: &mut Episode,
    casting: &Casting,
    renaming: &ToolRenaming,
    catalog: &dyn Catalog,
    outside: &dyn Outside,
) -> Result<Option<Driven>> {
    let tools = Toolbox::of_agent(
        episode,
        renaming,
        casting.experts.as_ref().map_or(0.0, |experts| experts.share),
    );
    let mut driver = Driver {
        episode,
        casting,
        catalog,
        outside,
        effort: Effort::default(),
        thought_for: 0.0,
        has_replied: false,
        cut_in_a_row: 0,
        calls: 0,
        inbox: Vec::new(),
        missed_news: false,
        messages: Vec::new(),
    };
    let halt = match &casting.agent {
        Agent::Oracle | Agent::Noop => {
            driver.episode.play_out();
            Halt::Over
        }
        Agent::Pack(spec) => {
            let agent = driver.build(spec)?;
            let (time, notifications) = driver.open();
            let briefing = Briefing {
                time,
                tools: tools.specs(),
                notifications,
                system_prompt: casting.system_prompt.clone(),
            };
            driver.seat(&agent, briefing, &tools, false).err().unwrap_or(Halt::Over)
        }
        Agent::Program(_) => driver.converse(&tools).err().unwrap_or(Halt::Over),
    };

    let Driver { episode, effort, messages, .. } = driver;
    let mut outcome = match &halt {
        Halt::Interrupt(Interrupt::Paused) => return Ok(None),
        Halt::Interrupt(Interrupt::Failed(how) | Interrupt::ContextFull(how))
            if !matches!(episode.world().end(), Some(End::Broke(_))) =>
        {
            episode.abandon(how)
        }
        _ => episode.finish(),
    };
    let limit = if let Halt::Limit(limit) = halt { Some(limit) } else { None };
    outcome.add_effort(Effort { limit, ..effort });
    Ok(Some(Driven { outcome, messages }))
}

/// Why an agent does not get another move.
enum Halt {
    Over,
    Limit(Limit),
    Interrupt(Interrupt),
}

impl From<Interrupt> for Halt {
    fn from(interrupt: Interrupt) -> Self {
        Self::Interrupt(interrupt)
    }
}

impl From<Broke> for Halt {
    fn from(Broke(how): Broke) -> Self {
        Interrupt::Failed(how).into()
    }
}

/// A tool's result or its refusal.
type Called = Result<Json, String>;

struct Driver<'a> {
    episode: &'a mut Episode,
    casting: &'a Casting,
    catalog: &'a dyn Catalog,
    outside: &'a dyn Outside,
    effort: Effort,
    thought_for: f64,
    has_replied: bool,
    cut_in_a_row: u64,
    calls: u64,
    /// Kept for the main agent while an expert works.
    inbox: Vec<Notification>,
    /// A notification came during the latest thought, so the move that followed was made without it.
    missed_news: bool,
    messages: Vec<Value>,
}

impl Driver<'_> {
    fn build(&self, ComponentSpec { id, config }: &ComponentSpec) -> Result<PackAgent> {
        PackAgent::new(self.catalog.component(group::AGENT, id)?, &config.to_string())
            .with_context(|| format!("agent `{id}`"))
    }

    fn open(&mut self) -> (f64, Vec<Notification>) {
        self.episode.advance_to_task();
        let Observation { time, notifications, .. } = self.episode.observe(None);
        (time, [self.outside.backstory(), notifications].concat())
    }

    /// Runs a pack's agent. An expert's last word is returned.
    fn seat(
        &mut self,
        agent: &PackAgent,
        briefing: Briefing,
        tools: &Toolbox,
        is_expert: bool,
    ) -> Result<Option<String>, Halt> {
        let mut pace = Pace::default();
        let mut next = agent.begin(briefing)?;
        while !matches!(next, Move::Finish) {
            let is_thought = matches!(next, Move::Think(_));
            match next {
                Move::Think(_) if self.cut_in_a_row >= MOST_CUT_REPLIES => {
                    return Err(Halt::Limit(Limit::CutReplies));
                }
                Move::Call { .. } => self.cut_in_a_row = 0,
                _ => {}
            }
            if is_expert && !pace.admit(is_thought, Some(EXPERT_STEPS)) {
                break;
            } else if !is_expert {
                self.admit(&mut pace, is_thought)?;
            }
            let called = match next {
                Move::Call { tool, args }
                    if matches!(tools.route(&tool), Ok(Route::FinalAnswer)) =>
                {
                    return Ok(args
                        .get(ANSWER)
                        .map(|answer| answer.as_str().map_or(answer.to_string(), String::from)));
                }
                Move::Call { tool, args } => Some(self.call(tools, &tool, args)?),
                Move::Think(conversation) => Some(Ok(self.think(conversation, is_expert)?)),
                Move::Wait(seconds) => self.step(Action::Wait(seconds))?,
                Move::Idle if is_expert => break,
                Move::Idle => {
                    self.outside.before_move(self.episode, Intent::Idle)?;
                    self.step(Action::Idle)?
                }
                Move::Malformed => {
                    self.effort.malformed += 1;
                    None
                }
                Move::Finish => None,
            };
            self.moved(&called)?;
            let notifications =
                if is_expert { Vec::new() } else { std::mem::take(&mut self.inbox) };
            let (result, error) = called.map_or((Value::Null, None), |called| match called {
                Ok(result) => (result.value(), None),
                Err(error) => (Value::Null, Some(error)),
            });
            next = agent.resume(Answer {
                time: self.episode.world().now(),
                notifications,
                result,
                error,
            })?;
        }
        Ok(None)
    }

    /// Runs a program, which is told when the episode is over, but not heard after that.
    fn converse(&mut self, tools: &Toolbox) -> Result<(), Halt> {
        let mut pace = Pace::default();
        let (time, notifications) = self.open();
        let mut line = lines::opening(time, &tools.specs(), &notifications).to_string();
        loop {
            if self.episode.world().is_over() {
                return self.outside.converse(line, 0.0).map(drop).or(Ok(()));
            }
            let left = self.casting.time_limit().map(|limit| limit - self.thought_for);
            let said = self.outside.converse(line, left.unwrap_or(LONGEST_SILENCE))?;
            if left.is_none() && said.seconds >= LONGEST_SILENCE {
                let how = format!(
                    "the agent's program was silent for {LONGEST_SILENCE} s; mend it, or give --max-time"
                );
                return Err(Interrupt::Failed(how).into());
            }
            let request = said.value.as_deref().map(lines::parse);
            self.messages.extend(said.value.map(Value::from));
            self.charge(said.seconds)?;
            let request = match request {
                None | Some(Ok(Request::Finish)) => return Ok(()),
                Some(request) => request,
            };
            if !self.episode.world().is_over() {
                self.admit(&mut pace, false)?;
            }
            let called = match request {
                Ok(Request::Call { tool, args }) => Some(self.call(tools, &tool, args)?),
                Ok(Request::Wait(seconds)) => self.step(Action::Wait(seconds))?,
                Ok(_) => Some(Err(self.malformed("an agent cannot see an app's state".into()))),
                Err(error) => Some(Err(self.malformed(format!("{error:#}")))),
            };
            self.moved(&called)?;
            let mut observation = self.episode.observe(called);
            observation.notifications = std::mem::take(&mut self.inbox);
            line = Json::of(&observation).to_string();
        }
    }

    fn moved(&mut self, called: &Option<Called>) -> Result<(), Halt> {
        let refusal = called.as_ref().and_then(|called| called.as_ref().err());
        self.outside.after_move(self.episode, refusal.map(String::as_str), &self.inbox)?;
        self.inbox.extend(self.episode.observe(None).notifications);
        Ok(())
    }

    fn admit(&mut self, pace: &mut Pace, is_thought: bool) -> Result<(), Halt> {
        if self.episode.world().is_over() {
            return Err(Halt::Over);
        }
        let is_admitted = pace.admit(is_thought, self.casting.limits.steps);
        self.effort.steps = pace.steps();
        if is_admitted { Ok(()) } else { Err(Halt::Limit(Limit::Steps)) }
    }

    fn malformed(&mut self, error: String) -> String {
        self.effort.malformed += 1;
        error
    }

    fn step(&mut self, action: Action) -> Result<Option<Called>, Halt> {
        let is_idle = matches!(action, Action::Idle);
        let Observation { result, error, notifications, done, .. } = self.episode.step(action);
        self.inbox.extend(notifications);
        if done && is_idle { Err(Halt::Over) } else { Ok(result.map(Ok).or(error.map(Err))) }
    }

    fn think(&mut self, mut conversation: Conversation, is_expert: bool) -> Result<Json, Halt> {
        if self.episode.world().is_over() {
            return Err(Halt::Over);
        }
        if self
            .casting
            .limits
            .tokens
            .zip(self.effort.tokens)
            .is_some_and(|(limit, spent)| spent.total() >= limit)
        {
            return Err(Halt::Limit(Limit::Tokens));
        }
        let thought = match self.outside.think(is_expert, conversation.clone()) {
            // Only the first request is none of the agent's making.
            Err(Interrupt::ContextFull(_)) if self.has_replied => {
                return Err(Halt::Limit(Limit::Context));
            }
            thought => thought?,
        };
        self.has_replied = true;
        self.effort.cut += u64::from(thought.value.cut_short);
        self.cut_in_a_row = if thought.value.cut_short { self.cut_in_a_row + 1 } else { 0 };
        if let Some(usage) = thought.value.usage {
            *self.effort.tokens.get_or_insert_default() += usage;
        }
        let reply = Json::of(&thought.value);
        if !is_expert {
            conversation.messages.push(Message::Assistant(thought.value));
            let messages = conversation.messages.iter().map(|message| json!(message));
            self.messages =
                [json!({"system": conversation.system})].into_iter().chain(messages).collect();
        }
        self.charge(thought.seconds).map(|()| reply)
    }

    /// The world goes on while the agent thinks.
    fn charge(&mut self, seconds: f64) -> Result<(), Halt> {
        self.thought_for += seconds;
        if self.casting.time_limit().is_some_and(|limit| self.thought_for >= limit) {
            return Err(Halt::Limit(Limit::Time));
        }
        let charged = match self.casting.thinking {
            Thinking::Measured => (seconds * 1000.0).round() / 1000.0,
            Thinking::Fixed(seconds) => seconds,
        };
        let known = self.inbox.len();
        self.step(Action::Wait(charged))?;
        self.missed_news = self.inbox.len() > known;
        Ok(())
    }

    fn call(&mut self, tools: &Toolbox, name: &str, args: Object) -> Result<Called, Halt> {
        if !self.outside.before_move(self.episode, Intent::Call { tool: name, args: &args })? {
            return Ok(Ok(Json::of(&())));
        }
        self.calls += 1;
        let (scenario, call) = (&self.episode.scenario().id, format!("call {}", self.calls));
        let is_lost =
            self.casting.noise.is_some_and(|seed| chance(seed, scenario, &call) < FAILURE_RATE);
        let route = tools
            .route(name)
            .and_then(|route| lines::check_depth(&args).map(|()| route).map_err(|e| e.to_string()));
        let refusal = match (route, args.get(TASK).and_then(Value::as_str)) {
            (Err(unknown), _) => self.malformed(unknown),
            _ if is_lost => "the service did not respond, and nothing was done; try again".into(),
            (Ok(Route::Tool(target)), _) => {
                let cast = self.episode.world().cast();
                let (tool, fits) =
                    (cast.full_name(target), cast.tool(target).faults(&args, |_| false).is_empty());
                // What the agent means to wait for has come, and the world no longer has it to end a wait.
                let waits = fits && cast.tool(target).role == Some(Role::Waits);
                let action = match waits && std::mem::take(&mut self.missed_news) {
                    true => Action::Wait(self.episode.settings().step_seconds),
                    false => Action::Call { tool, args: Json::of(&args) },
                };
                let called = self.step(action)?.unwrap_or(Ok(Json::of(&())));
                self.effort.malformed += u64::from(called.is_err() && !fits);
                return Ok(called);
            }
            (Ok(Route::Expert(app)), Some(task)) => return self.ask_expert(app, task),
            (Ok(_), _) => self.malformed(format!("missing argument `{TASK}`")),
        };
        // A call that reaches no app takes its time all the same.
        self.step(Action::Wait(self.episode.settings().step_seconds))?;
        Ok(Err(refusal))
    }

    fn ask_expert(&mut self, app: AppIx, task: &str) -> Result<Called, Halt> {
        let Some(experts) = &self.casting.experts else {
            return Ok(Err("there are no experts".into()));
        };
        let expert =
            self.build(&experts.agent).map_err(|error| Interrupt::Failed(format!("{error:#}")))?;
        let (tools, time) = (Toolbox::of_expert(self.episode, app), self.episode.world().now());
        let app = self.episode.world().cast().members[app].name.clone();
        let task = Notification {
            time,
            kind: NotificationKind::User,
            app,
            text: task.into(),
            attachments: Vec::new(),
        };
        let briefing =
            Briefing { time, tools: tools.specs(), notifications: vec![task], system_prompt: None };
        let missed_news = std::mem::take(&mut self.missed_news);
        let answer = self.seat(&expert, briefing, &tools, true)?;
        self.missed_news |= missed_news;
        Ok(answer
            .map(|answer| Json::of(&answer))
            .ok_or("the assistant stopped without an answer; some of the work may be done".into()))
    }
}
