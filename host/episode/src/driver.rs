//! The loop that gets an agent's moves: from a pack's code, or from outside as lines.

use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::Value;
use soundstage_api::model::{Conversation, Message, Reply};
use soundstage_api::wire::{self, Briefing, Move, Notification, NotificationKind, group};
use soundstage_engine::{AppIx, Broke, Catalog, Component, Json, PackAgent};

use crate::rules::{CONVERSATION_THOUGHTS, DEFAULT_MOVES, DEFAULT_THOUGHTS};
use crate::toolbox::{ANSWER, Route, Toolbox};
use crate::{
    Action, Agent, Answer, Episode, Fault, Input, Inputs, Interrupt, Limit, Observation, Refusal,
    Request, Turn, lines, stored_conversation,
};

/// For one task.
pub const EXPERT_STEPS: u64 = 50;

/// Has an agent play until the episode [is done](Episode::is_done). Returns all that it said: a model's
/// conversation as it stood at the end, or a program's lines. An `Err` if it could not even be built.
pub fn drive(
    episode: &mut Episode,
    agent: &Agent,
    system_prompt: Option<&str>,
    catalog: &dyn Catalog,
    inputs: &dyn Inputs,
) -> Result<Vec<Value>> {
    let spec = match agent {
        Agent::Oracle | Agent::Noop => {
            episode.play_out();
            return Ok(Vec::new());
        }
        Agent::Program(_) => return Ok(converse(episode, inputs)),
        Agent::Pack(spec) => spec,
    };
    let agent =
        PackAgent::new(catalog.component(group::AGENT, &spec.id)?, &spec.config.to_string())
            .with_context(|| format!("agent `{}`", spec.id))?;
    let Observation { time, notifications, .. } = episode.observe(None);
    let briefing = Briefing {
        time,
        tools: episode.toolbox().specs(),
        notifications,
        system_prompt: system_prompt.map(String::from),
        instructions: episode.world.plan().instructions.clone(),
        ..Briefing::default()
    };
    let mut player = PackPlayer::new(agent, inputs, None);
    player.play(episode, briefing);
    Ok(player.into_conversation().as_ref().map(stored_conversation::write).unwrap_or_default())
}

/// An outside agent is told when the episode is over, but not heard after that.
fn converse(episode: &mut Episode, inputs: &dyn Inputs) -> Vec<Value> {
    episode.check_limits();
    let (mut offer, mut messages) = (Some(episode.offer()), Vec::new());
    let mut observation = episode.observe(None);
    while !episode.tally.has_finished && episode.tally.interrupt.is_none() {
        let (is_done, seconds_left) = (observation.done, episode.seconds_left());
        let turn = Turn { offer: offer.take(), observation, seconds_left };
        let said = match inputs.ask(Request::Act(turn.into())) {
            _ if is_done => None,
            Ok(Input::Act(said)) => Some(said),
            other => episode.interrupt(other.err().unwrap_or_else(Interrupt::mismatch)),
        };
        let Some(said) = said else { break };
        let action = said.value.as_deref().map_or(Action::Finish, lines::parse);
        messages.extend(said.value.map(Value::from));
        observation = episode.timed_step(action, said.seconds);
    }
    messages
}

/// The agent that stands in front of an app under Agent2Agent. Each task gets a new one.
pub(crate) struct Expert {
    pub component: Arc<Component>,
    pub config: String,
    pub inputs: Arc<dyn Inputs>,
}

impl Episode {
    pub(crate) fn ask_expert(&mut self, app: AppIx, task: &str) -> Result<Json, Refusal> {
        let silent = || {
            Fault::Declined
                .because("the assistant stopped without an answer; some of the work may be done")
        };
        let expert = self.expert.clone().ok_or_else(silent)?;
        let agent = PackAgent::new(expert.component.clone(), &expert.config).map_err(|error| {
            let id = &expert.component.info.id;
            self.interrupt::<()>(Interrupt::Failed(format!("agent `{id}`: {error:#}")));
            silent()
        })?;
        let (tools, time) = (Toolbox::of_expert(&self.scenario, app), self.world.now());
        let task = Notification {
            time,
            kind: NotificationKind::User,
            app: self.world.apps().members[app].name.clone(),
            text: task.into(),
            attachments: Vec::new(),
        };
        let briefing = Briefing {
            time,
            tools: tools.specs(),
            notifications: vec![task],
            ..Briefing::default()
        };
        let missed_news = std::mem::take(&mut self.tally.missed_news);
        let cause = self.tally.cause;
        let answer = PackPlayer::new(agent, &*expert.inputs, Some(&tools)).play(self, briefing);
        self.tally.missed_news |= missed_news;
        self.tally.cause = cause;
        answer.map(|answer| Json::of(&answer)).ok_or_else(silent)
    }
}

/// With no time and no notifications.
pub(crate) fn answer_for_pack(answer: Answer) -> wire::Answer {
    let (result, error) = match answer.transpose() {
        Ok(result) => (result.map(|json| json.value()).unwrap_or_default(), None),
        Err(refusal) => (Value::Null, Some(refusal.message)),
    };
    wire::Answer { result, error, ..wire::Answer::default() }
}

/// A pack's agent at play. Its steps are the calls of its model, or its moves until it makes one.
struct PackPlayer<'a> {
    agent: PackAgent,
    inputs: &'a dyn Inputs,
    /// Only an expert has tools of its own.
    expert_tools: Option<&'a Toolbox>,
    thoughts: u64,
    moves_since: u64,
    /// That of its last thought.
    conversation: Arc<Conversation>,
    /// With how many of that one's messages came before it.
    last_reply: Option<(usize, Reply)>,
}

impl<'a> PackPlayer<'a> {
    fn new(agent: PackAgent, inputs: &'a dyn Inputs, expert_tools: Option<&'a Toolbox>) -> Self {
        let (thoughts, moves_since, conversation, last_reply) = Default::default();
        Self { agent, inputs, expert_tools, thoughts, moves_since, conversation, last_reply }
    }

    /// As of its last reply.
    fn into_conversation(self) -> Option<Conversation> {
        let ((before, reply), mut all) =
            (self.last_reply?, Arc::unwrap_or_clone(self.conversation));
        all.messages.truncate(before);
        all.messages.push(Message::Assistant(reply));
        Some(all)
    }

    /// Returns an expert's last word.
    fn play(&mut self, episode: &mut Episode, briefing: Briefing) -> Option<String> {
        let is_expert = self.expert_tools.is_some();
        let mut next = self.agent.begin(Briefing { can_think_on: true, ..briefing });
        loop {
            let answer = match next {
                Err(Broke(how)) => return episode.interrupt(Interrupt::Failed(how)),
                Ok(Move::Finish) => return None,
                Ok(next) if !self.admit(episode, &next) => return None,
                Ok(Move::Idle) if is_expert => return None,
                Ok(Move::Call { tool, args }) if self.is_way_back(&tool) => {
                    let answer = args.get(ANSWER)?;
                    return Some(answer.as_str().map_or(answer.to_string(), String::from));
                }
                Ok(Move::Call { tool, args }) => episode
                    .make_with(self.expert_tools, Action::Call { tool, args: Json::of(&args) }),
                Ok(Move::Say(words) | Move::End(words)) => episode.make(Action::Say(words)),
                Ok(Move::Wait(seconds)) => episode.make(Action::Wait(seconds)),
                Ok(Move::Idle) => episode.make(Action::Idle),
                // The agent knows why, and needs no answer.
                Ok(Move::Malformed) => episode.make(Action::Unreadable(String::new())).and(None),
                Ok(Move::Think(conversation)) => {
                    Some(Ok(self.think(episode, conversation.into())?))
                }
                Ok(Move::ThinkOn(added)) => {
                    Arc::make_mut(&mut self.conversation).messages.extend(added);
                    Some(Ok(self.think(episode, self.conversation.clone())?))
                }
            };
            if episode.has_stopped() {
                return None;
            }
            // What comes while an expert works is kept for the agent that asked.
            let notifications = if is_expert { Vec::new() } else { episode.take_notifications() };
            let time = episode.world.now();
            next =
                self.agent.resume(wire::Answer { time, notifications, ..answer_for_pack(answer) });
        }
    }

    fn think(&mut self, episode: &mut Episode, conversation: Arc<Conversation>) -> Option<Json> {
        let is_expert = self.expert_tools.is_some();
        let reply = episode.think(self.inputs, conversation.clone(), is_expert)?;
        let answer = Json::of(&reply);
        if !is_expert && !reply.calls.is_empty() {
            episode.note_aside(&reply.text);
        }
        self.last_reply = Some((conversation.messages.len(), reply));
        self.conversation = conversation;
        episode.show_watcher(None);
        Some(answer)
    }

    fn is_way_back(&self, tool: &str) -> bool {
        self.expert_tools.is_some_and(|tools| matches!(tools.route(tool), Ok(Route::FinalAnswer)))
    }

    /// Counts a move, if there is room for it. An expert that runs out of steps only goes silent.
    fn admit(&mut self, episode: &mut Episode, next: &Move) -> bool {
        let is_thought = matches!(next, Move::Think(_) | Move::ThinkOn(_));
        let is_expert = self.expert_tools.is_some();
        let limit = if is_expert { Some(EXPERT_STEPS) } else { episode.rules.limits.steps };
        let is_conversation = episode.world.plan().conversation.is_some();
        let usual = if is_conversation { CONVERSATION_THOUGHTS } else { DEFAULT_THOUGHTS };
        if !is_expert && (is_thought || self.thoughts == 0) {
            episode.begin_message();
        }
        let has_room = match (is_thought, self.thoughts) {
            (true, thoughts) => thoughts < limit.unwrap_or(usual),
            (false, 0) => self.moves_since < limit.unwrap_or(DEFAULT_MOVES),
            (false, _) => self.moves_since < DEFAULT_MOVES,
        };
        if !has_room && !is_expert {
            episode.reach::<()>(Limit::Steps);
        }
        if !has_room || episode.is_done() {
            return false;
        }
        self.thoughts += u64::from(is_thought);
        self.moves_since = if is_thought { 0 } else { self.moves_since + 1 };
        if !is_expert {
            episode.tally.effort.steps =
                if self.thoughts > 0 { self.thoughts } else { self.moves_since };
        }
        true
    }
}
