//! Puts an author's [`Agent`] behind the vtables. Each request polls its future once.

use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{self, Poll, Waker};

use abi_stable::sabi_trait::TD_Opaque;
use abi_stable::std_types::{RResult, RStr};
use anyhow::{Context, Result, bail};

use super::seat::Exchange;
use super::{Agent, Seat};
use crate::abi::{ComponentBox, HostRef, Instance, RawComponent, RawFactory, Reply};
use crate::component::read_config;
use crate::guard::{self, Owned};
use crate::json::to_json;
use crate::wire::to_agent::{Begin, Resume};
use crate::wire::{Move, Op};

pub(crate) struct AgentFactory<A>(Arc<Owned<A>>);

impl<A> AgentFactory<A> {
    pub fn new(agent: A) -> Self {
        Self(Arc::new(Owned::new(agent)))
    }
}

impl<A: Agent> RawFactory for AgentFactory<A> {
    fn create(&self, config: RStr<'_>, _: &HostRef<'_>) -> RResult<Instance, Reply> {
        guard::catch(|| {
            let (agent, config) = (self.0.clone(), read_config(&config)?);
            Ok(instance(Box::new(|mut seat| {
                Box::pin(async move { agent.play(&mut seat, config).await })
            })))
        })
        .into()
    }

    fn request(&self, op: RStr<'_>, _: RStr<'_>) -> Reply {
        Reply::unsupported(&op)
    }
}

type Play = Pin<Box<dyn Future<Output = Result<()>> + Send>>;
type Start = Box<dyn FnOnce(Seat) -> Play + Send>;

enum State {
    Ready(Start),
    Playing(Play),
    /// Also after a panic, since what that touched is not used again.
    Over,
}

struct Adapter {
    state: Owned<Mutex<State>>,
    exchange: Exchange,
}

fn instance(start: Start) -> Instance {
    let state = Owned::new(Mutex::new(State::Ready(start)));
    let adapter = Adapter { state, exchange: Exchange::default() };
    Instance::Other(ComponentBox::from_value(adapter, TD_Opaque))
}

impl RawComponent for Adapter {
    fn request(&self, op: RStr<'_>, json: RStr<'_>, _: &HostRef<'_>) -> Reply {
        guard::reply(|| {
            if op != Begin::NAME && op != Resume::NAME {
                return Ok(Reply::unsupported(&op));
            }
            let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
            let mut future = match std::mem::replace(&mut *state, State::Over) {
                State::Ready(start) => {
                    let Begin { briefing } = serde_json::from_str(&json)?;
                    start(Seat::new(briefing, self.exchange.clone()))
                }
                State::Playing(future) => {
                    self.exchange.lock().1 = Some(serde_json::from_str::<Resume>(&json)?.answer);
                    future
                }
                State::Over => bail!("the agent has finished"),
            };
            let next = match future.as_mut().poll(&mut task::Context::from_waker(Waker::noop())) {
                Poll::Ready(ending) => ending.map(|()| Move::Finish)?,
                Poll::Pending => {
                    *state = State::Playing(future);
                    self.exchange
                        .lock()
                        .0
                        .take()
                        .context("it awaits something other than its `Seat`")?
                }
            };
            Ok(Reply::ok(to_json(&next)?))
        })
    }
}
