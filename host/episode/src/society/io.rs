//! A society's two links to the rest of the program.

use std::collections::VecDeque;

use anyhow::Result;
use soundstage_api::model::{Conversation, Reply};
use soundstage_api::wire::AgentId;

/// Answers requests in the order in which they were sent. It may work on any number at once.
pub trait Model {
    /// `None` is the coordinator.
    fn send(&mut self, agent: Option<AgentId>, conversation: Conversation);

    /// The answer to the oldest request. The inner error is given to the agent. The outer one stops the
    /// society in the middle of its step, after which it must be restored or dropped.
    fn receive(&mut self) -> Result<Result<Reply, String>>;
}

/// A model that is a function.
pub struct Immediate<F> {
    answer: F,
    asked: VecDeque<Conversation>,
}

impl<F: FnMut(&Conversation) -> Result<Reply, String>> Immediate<F> {
    pub fn new(answer: F) -> Self {
        Self { answer, asked: VecDeque::new() }
    }
}

impl<F: FnMut(&Conversation) -> Result<Reply, String>> Model for Immediate<F> {
    fn send(&mut self, _: Option<AgentId>, conversation: Conversation) {
        self.asked.push_back(conversation);
    }

    fn receive(&mut self) -> Result<Result<Reply, String>> {
        Ok((self.answer)(&self.asked.pop_front().expect("a request precedes its answer")))
    }
}

/// The default has no model, and nobody watching.
#[derive(Default)]
pub struct SocietyIo<'a> {
    pub model: Option<&'a mut dyn Model>,
    pub witness: Option<&'a mut dyn FnMut(Event)>,
}

impl SocietyIo<'_> {
    pub(crate) fn tell(&mut self, event: Event) {
        if let Some(witness) = &mut self.witness {
            witness(event);
        }
    }
}

/// Something that happened.
#[derive(Clone, Copy, Debug)]
pub struct Event<'a> {
    /// The step in which it happened, from 1, or else the last one before it.
    pub step: u64,
    pub time: f64,
    /// `None` for the environment and the coordinator.
    pub agent: Option<AgentId>,
    pub what: What<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum What<'a> {
    /// Some agents are about to act. All that agents do until the next such event is part of it.
    Round,
    /// Arguments and results are JSON.
    Called {
        tool: &'a str,
        args: &'a str,
        outcome: Result<&'a str, &'a str>,
    },
    Thought(Result<&'a Reply, &'a str>),
    /// An agent has finished its `start`, `step` or `ask`, perhaps with a note or an answer.
    Acted {
        cue: &'static str,
        /// What it was asked, if the cue is `ask`.
        question: Option<&'a str>,
        outcome: Result<Option<&'a str>, &'a str>,
    },
}
