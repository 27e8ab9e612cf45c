use std::ops::{Range, RangeInclusive};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Poll;

use anyhow::{Context, Result, anyhow};
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::abi::{self, HostRef};
use crate::host::read_reply;
use crate::model::{Conversation, Message, Reply, ToolSpec};
use crate::random::{self, float_in, int_in};
use crate::wire::to_resident::{Act, Thought};
use crate::wire::{ActReason, AgentId, CallSpec, Object, Op, ToolKind, to_host, to_society};
use crate::{ToolCall, time};

/// A resident's place in its society: who it is, and all that it can see and do.
pub struct Actor {
    id: AgentId,
    profile: Box<RawValue>,
    has_model: bool,
    read_only: bool,
    now: f64,
    chance: u64,
    pub(super) note: Option<String>,
    exchange: Exchange,
}

/// Where a resident leaves a request for the adapter, and finds the answer.
#[derive(Clone, Default)]
pub(super) struct Exchange(Arc<Mutex<Option<Exchanged>>>);

pub(super) enum Exchanged {
    Request { op: &'static str, json: String },
    Answer(abi::Reply),
    Think(Conversation),
    Thought(Result<Reply, String>),
}

impl Exchange {
    pub fn lock(&self) -> MutexGuard<'_, Option<Exchanged>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn answer_thought(&self, json: &str) -> Result<()> {
        let Thought { reply } = serde_json::from_str(json)?;
        *self.lock() = Some(Exchanged::Thought(reply));
        Ok(())
    }
}

impl Actor {
    /// From the JSON of an [`Act`].
    pub(super) fn new(
        act: &str,
        host: &HostRef<'_>,
        exchange: Exchange,
    ) -> Result<(Self, ActReason)> {
        let Act { agent: id, cue, has_model, read_only, profile } = serde_json::from_str(act)?;
        let (now, chance) = (host.now(), host.random());
        Ok((Self { id, profile, has_model, read_only, now, chance, note: None, exchange }, cue))
    }

    /// Its id. Tools learn it from the host, so no resident can act under another's.
    pub fn id(&self) -> AgentId {
        self.id
    }

    /// All that the society's config says of it.
    pub fn profile(&self) -> Value {
        serde_json::from_str(self.profile.get()).unwrap_or_default()
    }

    /// The `name` in its profile, or else one made from its id.
    pub fn name(&self) -> String {
        self.profile()["name"].as_str().map_or_else(|| format!("Agent {}", self.id), String::from)
    }

    /// Unix seconds in the world. The clock stands still during a step.
    pub fn now(&self) -> f64 {
        self.now
    }

    /// A number that is uniform in the range. It follows from the seed, the step and the id alone.
    pub fn random_float(&mut self, range: Range<f64>) -> f64 {
        float_in(random::next(&mut self.chance), range)
    }

    /// An integer that is uniform in the range.
    pub fn random_int(&mut self, range: RangeInclusive<i64>) -> i64 {
        int_in(random::next(&mut self.chance), range)
    }

    /// Sums up this step for the replay. A later note replaces an earlier one.
    pub fn note(&mut self, text: impl Into<String>) {
        self.note = Some(text.into());
    }

    /// Makes a call through an environment's handle. An `Err` is the tool's refusal.
    pub async fn call<C: ToolCall<Output: DeserializeOwned>>(
        &mut self,
        call: C,
    ) -> Result<C::Output> {
        let call = call.into_call().into_spec();
        self.send(to_host::CallTool { call, read_only: false }).await
    }

    /// Calls one of [`Self::tools`]. An `Err` is the tool's refusal.
    pub async fn call_by_name(&mut self, tool: &str, args: Object) -> Result<Value> {
        let (app, tool) = (tool.split_once("__")).with_context(|| {
            format!("there is no tool `{tool}`; names have the form `App__tool`")
        })?;
        let call = CallSpec { app: app.into(), tool: tool.into(), args };
        self.send(to_host::CallTool { call, read_only: false }).await
    }

    /// The tools that it may call now.
    pub async fn tools(&mut self) -> Result<Vec<ToolSpec>> {
        self.send(to_society::GetTools {}).await
    }

    /// The results of every `#[tool(observe)]` in the society, by `App__tool`.
    pub async fn observe(&mut self) -> Result<Value> {
        self.send(to_society::Survey { kind: ToolKind::Observe }).await
    }

    /// The results of every `#[tool(statistics)]` that is open to agents, by `App__tool`.
    pub async fn statistics(&mut self) -> Result<Value> {
        self.send(to_society::Survey { kind: ToolKind::Statistics }).await
    }

    /// Whether it is answering a question, under which only read-only tools can be called.
    pub fn is_read_only(&self) -> bool {
        self.read_only
    }

    /// Whether the user gave a model. Without one, whatever needs it is an `Err`.
    pub fn has_model(&self) -> bool {
        self.has_model
    }

    /// Gives the model this text, after an [introduction](Self::introduction), and returns its words.
    pub async fn prompt(&mut self, text: impl Into<String>) -> Result<String> {
        let conversation = Conversation::new(self.introduction(), [Message::User(text.into())]);
        Ok(self.think(&conversation).await?.text)
    }

    /// A system message that tells a model whom it plays, and when.
    pub fn introduction(&self) -> String {
        format!(
            "You are {}, agent {} in a simulated society. Stay in character.\n\
             Your profile: {}\nThe time is {}.",
            self.name(),
            self.id,
            self.profile,
            time::format(self.now)
        )
    }

    /// Asks the model. Other agents act while this one waits, in an order that the seed decides.
    pub async fn think(&mut self, conversation: &Conversation) -> Result<Reply> {
        *self.exchange.lock() = Some(Exchanged::Think(conversation.clone()));
        let Exchanged::Thought(reply) = self.answer().await else { unreachable!() };
        reply.map_err(|error| anyhow!(error))
    }

    async fn send<O: Op, T: DeserializeOwned>(&mut self, op: O) -> Result<T> {
        let json = serde_json::to_string(&op)?;
        *self.exchange.lock() = Some(Exchanged::Request { op: O::NAME, json });
        let Exchanged::Answer(reply) = self.answer().await else { unreachable!() };
        read_reply(reply)
    }

    /// Yields once. The adapter puts the answer in the place of the request before it polls again.
    async fn answer(&mut self) -> Exchanged {
        let mut has_yielded = false;
        std::future::poll_fn(|_| match std::mem::replace(&mut has_yielded, true) {
            true => self.exchange.lock().take().map_or(Poll::Pending, Poll::Ready),
            false => Poll::Pending,
        })
        .await
    }
}
