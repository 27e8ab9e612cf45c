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
use crate::app::{parse, to_json};
use crate::component::read_config;
use crate::guard::{self, Owned};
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
            let state = Owned::new(Mutex::new(State::Ready(read_config(&config)?)));
            let adapter = Adapter { agent: self.0.clone(), state, exchange: Exchange::default() };
            Ok(Instance::Other(ComponentBox::from_value(adapter, TD_Opaque)))
        })
        .into()
    }

    fn request(&self, op: RStr<'_>, _: RStr<'_>) -> Reply {
        Reply::unsupported(&op)
    }
}

enum State<Config> {
    Ready(Config),
    Playing(Pin<Box<dyn Future<Output = Result<()>> + Send>>),
    /// Also after a panic, since what that touched is not used again.
    Over,
}

struct Adapter<A: Agent> {
    agent: Arc<Owned<A>>,
    state: Owned<Mutex<State<A::Config>>>,
    exchange: Exchange,
}

impl<A: Agent> RawComponent for Adapter<A> {
    fn request(&self, op: RStr<'_>, json: RStr<'_>, _: &HostRef<'_>) -> Reply {
        guard::reply(|| {
            if op != Begin::NAME && op != Resume::NAME {
                return Ok(Reply::unsupported(&op));
            }
            let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
            let mut future = match std::mem::replace(&mut *state, State::Over) {
                State::Ready(config) => {
                    let mut seat =
                        Seat::new(parse::<Begin>(&json)?.briefing, self.exchange.clone());
                    let agent = self.agent.clone();
                    Box::pin(async move { agent.play(&mut seat, config).await })
                }
                State::Playing(future) => {
                    self.exchange.lock().1 = Some(parse::<Resume>(&json)?.answer);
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
