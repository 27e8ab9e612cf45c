//! Puts an author's [`Callable`] behind the vtables. Each request polls its future once.

use std::fs::File;
use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{self, Poll, Waker};

use abi_stable::sabi_trait::TD_Opaque;
use abi_stable::std_types::{RResult, RStr};
use anyhow::{Context, Result, anyhow, bail};
use serde_json::Value;

use super::lab::Exchange;
use super::record::Recorder;
use super::{Callable, Interface, Lab};
use crate::abi::{ComponentBox, HostRef, Instance, RawComponent, RawFactory, Reply};
use crate::component::read_config;
use crate::guard::{self, Owned};
use crate::host::Host;
use crate::json::{from_value, to_json};
use crate::wire::to_callable::{Invoke, Proceed};
use crate::wire::{LabRequest, Op, PROCEDURE, to_lab};

pub(crate) struct CallableFactory<C>(Arc<Owned<C>>);

impl<C> CallableFactory<C> {
    pub fn new(callable: C) -> Self {
        Self(Arc::new(Owned::new(callable)))
    }
}

impl<C: Callable> RawFactory for CallableFactory<C> {
    fn create(&self, config: RStr<'_>, host: &HostRef<'_>) -> RResult<Instance, Reply> {
        guard::catch(|| {
            let id = self.0.id();
            let trial =
                Host::new(host).send(&to_lab::GetTrial {}).map_err(
                    |_| match C::Interface::NAME {
                        PROCEDURE => anyhow!(
                            "`{id}` is a procedure, and has no world to play; \
                         run it with `soundstage experiment run {id}`"
                        ),
                        name => anyhow!(
                            "`{id}` offers `{name}` to procedures, and has no part in a world"
                        ),
                    },
                )?;
            let file = File::options().append(true).open(&trial.record);
            let recorder = Recorder::new(file.context("cannot open the trial's record")?, id);
            let exchange = Exchange::default();
            let lab = Lab::new(trial, recorder.clone(), exchange.clone());
            let state =
                Owned::new(Mutex::new(State::Ready(Box::new((lab, read_config(&config)?)))));
            let adapter = Adapter { callable: self.0.clone(), state, recorder, exchange };
            Ok(Instance::Other(ComponentBox::from_value(adapter, TD_Opaque)))
        })
        .into()
    }

    fn request(&self, op: RStr<'_>, _: RStr<'_>) -> Reply {
        Reply::unsupported(&op)
    }
}

/// What lasts from one call to the next. A call in progress has it.
type LabAndConfig<Config> = Box<(Lab, Config)>;
type Call<Config> = Pin<Box<dyn Future<Output = (LabAndConfig<Config>, Result<Value>)> + Send>>;

enum State<Config> {
    Ready(LabAndConfig<Config>),
    Called(Call<Config>),
    /// After a panic, since what that touched is not used again.
    Retired,
}

struct Adapter<C: Callable> {
    callable: Arc<Owned<C>>,
    state: Owned<Mutex<State<C::Config>>>,
    recorder: Recorder,
    exchange: Exchange,
}

impl<C: Callable> Adapter<C> {
    fn begin(&self, mut parts: LabAndConfig<C::Config>, input: Value) -> Call<C::Config> {
        let callable = self.callable.clone();
        Box::pin(async move {
            let (lab, config) = &mut *parts;
            let call = async {
                let input = from_value(&input)
                    .with_context(|| format!("its input does not fit `{}`", C::Interface::NAME))?;
                Ok(serde_json::to_value(callable.call(lab, input, config).await?)?)
            };
            let output = call.await;
            (parts, output)
        })
    }
}

impl<C: Callable> RawComponent for Adapter<C> {
    fn request(&self, op: RStr<'_>, json: RStr<'_>, _: &HostRef<'_>) -> Reply {
        guard::reply(|| {
            if op != Invoke::NAME && op != Proceed::NAME {
                return Ok(Reply::unsupported(&op));
            }
            let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
            let (mut call, clock) = match std::mem::replace(&mut *state, State::Retired) {
                State::Ready(parts) => {
                    let Invoke { input, clock } = serde_json::from_str(&json)?;
                    (self.begin(parts, input), clock)
                }
                State::Called(call) => {
                    let Proceed { answer, clock } = serde_json::from_str(&json)?;
                    self.exchange.lock().answer = Some(answer);
                    (call, clock)
                }
                State::Retired => bail!("it has panicked before"),
            };
            self.recorder.set_clock(clock);
            let next = match call.as_mut().poll(&mut task::Context::from_waker(Waker::noop())) {
                Poll::Ready((parts, output)) => {
                    *state = State::Ready(parts);
                    LabRequest::Return(output?)
                }
                Poll::Pending => {
                    *state = State::Called(call);
                    let request = self.exchange.lock().request.take();
                    request.context("it awaits something other than its `Lab`")?
                }
            };
            self.recorder.check()?;
            Ok(Reply::ok(to_json(&next)?))
        })
    }
}
