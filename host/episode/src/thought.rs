//! What the models wrote, in order, and which calls each reply led to.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use soundstage_api::model::{Reply, Usage};
use soundstage_api::wire::Caller;
use soundstage_engine::Json;

use crate::{Episode, Refusal, too_deep};

/// Oldest first. Forks share them.
pub type Thoughts = imbl::Vector<Arc<Thought>>;

/// One reply of a model. Places are those of calls in the log, from 0.
#[derive(Clone, Serialize, Deserialize)]
pub struct Thought {
    pub by: Thinker,
    /// When it began, in the world.
    pub time: f64,
    /// How many calls had been logged by then.
    pub after: usize,
    pub text: String,
    /// What the model wrote for itself, where its provider shows that.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reasoning: String,
    pub tokens: Option<Usage>,
    /// The places of the calls that it made.
    pub calls: Vec<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refused: Vec<RefusedCall>,
    /// Equal runs differ in it, so no trace has it.
    #[serde(skip)]
    pub seconds: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Thinker {
    Agent,
    Expert,
    User,
}

/// A call that reached no app, and so is in no log.
#[derive(Clone, Serialize, Deserialize)]
pub struct RefusedCall {
    pub time: f64,
    pub after: usize,
    pub tool: String,
    /// Null if they were nested too deeply.
    pub args: Value,
    pub error: String,
}

impl Thought {
    /// One that has made no call yet.
    pub fn new(by: Thinker, time: f64, after: usize, reply: &Reply) -> Self {
        Self {
            by,
            time,
            after,
            text: reply.text.trim().into(),
            reasoning: reasoning(&reply.raw).join("\n\n"),
            tokens: reply.usage,
            calls: Vec::new(),
            refused: Vec::new(),
            seconds: None,
        }
    }
}

/// Each provider has a place of its own for it.
fn reasoning(raw: &Value) -> Vec<&str> {
    match raw {
        Value::Array(parts) => parts.iter().flat_map(reasoning).collect(),
        Value::Object(_) if raw["type"] == "summary_text" => {
            raw["text"].as_str().into_iter().collect()
        }
        Value::Object(_) => {
            let own = ["reasoning_content", "reasoning", "thinking"]
                .iter()
                .find_map(|key| raw[key].as_str());
            own.map(str::trim).into_iter().chain(reasoning(&raw["summary"])).collect()
        }
        _ => Vec::new(),
    }
}

impl Episode {
    pub fn thoughts(&self) -> &Thoughts {
        &self.thoughts
    }

    /// Its side's calls are its own from here on, until the next.
    pub(crate) fn note_thought(&mut self, by: Thinker, reply: &Reply, seconds: f64) {
        let thought = Thought::new(by, self.world.now(), self.world.log().len(), reply);
        self.tally.cause = Some(self.thoughts.len());
        self.thoughts.push_back(Thought { seconds: Some(seconds), ..thought }.into());
    }

    /// Of a call that is about to be logged.
    pub(crate) fn note_call(&mut self, caller: Caller) {
        let place = self.world.log().len();
        if let Some(thought) = self.cause(caller) {
            thought.calls.push(place);
        }
    }

    /// Of the agent's call that began at this time, with so many in the log.
    pub(crate) fn note_refusal(
        &mut self,
        (time, after): (f64, usize),
        tool: String,
        args: &Json,
        Refusal { message, .. }: &Refusal,
    ) {
        let is_unlogged = |thought: &&mut Thought| thought.calls.last() < Some(&after);
        if let Some(thought) = self.cause(Caller::Agent).filter(is_unlogged) {
            let args = too_deep(args.text()).map_or_else(|| args.value(), |_| Value::Null);
            thought.refused.push(RefusedCall { time, after, tool, args, error: message.clone() });
        }
    }

    fn cause(&mut self, caller: Caller) -> Option<&mut Thought> {
        let thought = self.thoughts.get_mut(self.tally.cause?)?;
        let side = if thought.by == Thinker::User { Caller::User } else { Caller::Agent };
        (side == caller).then(|| Arc::make_mut(thought))
    }
}
