use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Poll;

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::json::from_value;
use crate::model::{Conversation, Reply, ToolSpec};
use crate::wire::{Answer, Briefing, Move, Notification, Object};
use crate::{Seconds, ToolCall};

/// An agent's place in an episode: all that it can see and do.
pub struct Seat {
    pub(crate) known: Briefing,
    exchange: Exchange,
    /// That of its last thought, if the host keeps it too.
    conversation: Option<Conversation>,
}

/// Where the agent leaves its move for the host, and finds the answer.
#[derive(Clone, Default)]
pub(super) struct Exchange(Arc<Mutex<(Option<Move>, Option<Answer>)>>);

impl Exchange {
    pub fn lock(&self) -> MutexGuard<'_, (Option<Move>, Option<Answer>)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Seat {
    pub(super) fn new(known: Briefing, exchange: Exchange) -> Self {
        Self { known, exchange, conversation: None }
    }

    /// Unix seconds in the world, as of the last move.
    pub fn now(&self) -> f64 {
        self.known.time
    }

    /// The tools that the agent may call.
    pub fn tools(&self) -> &[ToolSpec] {
        &self.known.tools
    }

    /// What the user gave as `--system-prompt`.
    pub fn system_prompt(&self) -> Option<&str> {
        self.known.system_prompt.as_deref()
    }

    /// What the scenario has its agent follow, such as a policy.
    pub fn instructions(&self) -> Option<&str> {
        self.known.instructions.as_deref()
    }

    /// The notifications that have come since the last time. The first is the user's task.
    pub fn take_notifications(&mut self) -> Vec<Notification> {
        std::mem::take(&mut self.known.notifications)
    }

    /// Makes a call through an app's handle. An `Err` is the tool's refusal.
    pub async fn call<C: ToolCall<Output: DeserializeOwned>>(
        &mut self,
        call: C,
    ) -> Result<C::Output> {
        let call = call.into_call().into_spec();
        let is_bare = self.tools().iter().any(|tool| tool.name == call.tool);
        let name = if is_bare { call.tool } else { format!("{}__{}", call.app, call.tool) };
        from_value(&self.call_by_name(&name, call.args).await?)
    }

    /// Calls one of [`Self::tools`]. An `Err` is the tool's refusal, in words meant for the agent.
    pub async fn call_by_name(&mut self, tool: &str, args: Object) -> Result<Value> {
        self.make(Move::Call { tool: tool.into(), args }).await
    }

    /// Lets exactly this much time pass.
    pub async fn wait(&mut self, time: impl Seconds) -> Result<()> {
        self.make(Move::Wait(time.seconds())).await.map(drop)
    }

    /// Lets time pass until there is a notification to take. If none can come, the episode ends.
    pub async fn idle(&mut self) -> Result<()> {
        if self.known.notifications.is_empty() {
            self.make(Move::Idle).await?;
        }
        Ok(())
    }

    /// Asks the model that the user chose. This is one step, and its thinking time passes in the world.
    /// If the provider fails or a limit is reached, the episode ends here.
    pub async fn think(&mut self, conversation: &Conversation) -> Result<Reply> {
        let last = self.conversation.as_mut();
        let thought = match last.and_then(|last| Some((conversation.added_since(last)?, last))) {
            Some((added, last)) => {
                last.messages.extend_from_slice(added);
                Move::ThinkOn(added.into())
            }
            None => {
                self.conversation = self.known.can_think_on.then(|| conversation.clone());
                Move::Think(conversation.clone())
            }
        };
        from_value(&self.make(thought).await?)
    }

    /// Counts a reply from which no call could be made. The host itself counts calls of unknown tools,
    /// and calls whose arguments do not fit the schema.
    pub async fn count_malformed(&mut self) -> Result<()> {
        self.make(Move::Malformed).await.map(drop)
    }

    pub(crate) async fn make(&mut self, next: Move) -> Result<Value> {
        *self.exchange.lock() = (Some(next), None);
        let answer = std::future::poll_fn(|_| {
            self.exchange.lock().1.take().map_or(Poll::Pending, Poll::Ready)
        })
        .await;
        self.known.time = answer.time;
        self.known.notifications.extend(answer.notifications);
        answer.error.map_or(Ok(answer.result), |error| Err(anyhow!(error)))
    }
}
