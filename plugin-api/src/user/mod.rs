//! Users: who the agent talks to in a conversation.

mod persona;

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub(crate) use persona::strings;
pub use persona::{Fact, Persona};

use crate::model::{Conversation, Reply, ToolSpec};
use crate::wire::{Line, Move, Object};
use crate::{Agent, Component, Seat, ToolCall};

/// A user. [`#[user]`](macro@crate::user) implements this for a function.
pub trait User: Component {
    /// Takes one turn. An `Err` or a panic makes the verdict `error`, never `fail`.
    ///
    /// It is called anew for each turn, and knows the earlier ones from [`UserSeat::transcript`] alone. So
    /// a conversation can be forked anywhere.
    fn reply(
        &self,
        seat: &mut UserSeat,
        config: Self::Config,
    ) -> impl Future<Output = Result<UserReply>> + Send;
}

/// How a user's turn ends.
#[derive(Clone, Debug, PartialEq)]
pub enum UserReply {
    /// It is the agent's turn.
    Say(String),
    /// The conversation is over. These last words may be empty.
    End(String),
}

/// A user's place in a conversation: all that it can see and do.
pub struct UserSeat<'a>(&'a mut Seat);

impl UserSeat<'_> {
    /// Unix seconds in the world.
    pub fn now(&self) -> f64 {
        self.0.now()
    }

    /// What both sides have said before this turn, and the user's own calls. It is empty at first.
    pub fn transcript(&self) -> &[Line] {
        &self.0.known.transcript
    }

    /// The tools marked `callers(user)`.
    pub fn tools(&self) -> &[ToolSpec] {
        self.0.tools()
    }

    /// Makes a call through an app's handle. An `Err` is the tool's refusal.
    pub async fn call<C: ToolCall<Output: DeserializeOwned>>(
        &mut self,
        call: C,
    ) -> Result<C::Output> {
        self.0.call(call).await
    }

    /// Calls one of [`Self::tools`].
    pub async fn call_by_name(&mut self, tool: &str, args: Object) -> Result<Value> {
        self.0.call_by_name(tool, args).await
    }

    /// Asks the model of `--user-model`. A user that does so has the tag `model`.
    pub async fn think(&mut self, conversation: &Conversation) -> Result<Reply> {
        self.0.think(conversation).await
    }
}

/// A user makes its moves as an agent does.
pub(crate) struct AsAgent<U>(pub U);

impl<U: User> Component for AsAgent<U> {
    type Config = U::Config;

    fn id(&self) -> String {
        self.0.id()
    }

    fn summary(&self) -> String {
        self.0.summary()
    }
}

impl<U: User> Agent for AsAgent<U> {
    async fn play(&self, seat: &mut Seat, config: U::Config) -> Result<()> {
        let last = match self.0.reply(&mut UserSeat(seat), config).await? {
            UserReply::Say(text) => Move::Say(text),
            UserReply::End(text) => Move::End(text),
        };
        seat.make(last).await.map(drop)
    }
}
