//! Puts an author's [`Resident`] behind the vtables. One that is not acting is only its struct.

use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::{Mutex, PoisonError};
use std::task::{self, Poll, Waker};

use abi_stable::sabi_trait::TD_Opaque;
use abi_stable::std_types::{RResult, RStr};
use anyhow::{Context, Result, bail};

use super::actor::{Exchange, Exchanged};
use super::{Actor, Resident};
use crate::abi::{ComponentBox, HostRef, Instance, RawComponent, RawFactory, Reply};
use crate::guard::{self, Owned};
use crate::json::{parse, to_json};
use crate::wire::to_resident::{Act, Snapshot, Thought};
use crate::wire::{ActReason, Op, Pause};

pub(crate) struct ResidentFactory<R>(pub PhantomData<fn() -> R>);

impl<R: Resident> RawFactory for ResidentFactory<R> {
    fn create(&self, config: RStr<'_>, _: &HostRef<'_>) -> RResult<Instance, Reply> {
        guard::catch(|| {
            let life = Life::<R> { resident: parse(&config)?, waiting: None };
            let adapter = Adapter(Owned::new(Mutex::new(life)));
            Ok(Instance::Other(ComponentBox::from_value(adapter, TD_Opaque)))
        })
        .into()
    }

    fn request(&self, op: RStr<'_>, _: RStr<'_>) -> Reply {
        Reply::unsupported(&op)
    }
}

struct Adapter<R>(Owned<Mutex<Life<R>>>);

struct Life<R> {
    resident: R,
    /// What it was doing when it asked the model.
    waiting: Option<Activity<R>>,
}

/// The resident as it is afterwards, and its answer or note.
type Ending<R> = Result<(R, Option<String>)>;

struct Activity<R> {
    future: Pin<Box<dyn Future<Output = Ending<R>> + Send>>,
    exchange: Exchange,
}

impl<R: Resident> RawComponent for Adapter<R> {
    fn request(&self, op: RStr<'_>, json: RStr<'_>, host: &HostRef<'_>) -> Reply {
        guard::reply(|| {
            // Only a clone is ever half changed, so a panic leaves nothing to distrust.
            let mut life = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            let activity = match op.as_str() {
                Snapshot::NAME => return Ok(Reply::ok(to_json(&life.resident)?)),
                Act::NAME => {
                    life.waiting = None;
                    begin(life.resident.clone(), &json, host)?
                }
                Thought::NAME => {
                    let activity = life.waiting.take().context("it is not waiting for a model")?;
                    activity.exchange.answer_thought(&json)?;
                    activity
                }
                _ => return Ok(Reply::unsupported(&op)),
            };
            Ok(Reply::ok(to_json(&life.pursue(activity, host)?)?))
        })
    }
}

fn begin<R: Resident>(mut resident: R, act: &str, host: &HostRef<'_>) -> Result<Activity<R>> {
    let exchange = Exchange::default();
    let (mut me, cue) = Actor::new(act, host, exchange.clone())?;
    let future = Box::pin(async move {
        match cue {
            ActReason::Start => resident.start(&mut me).await?,
            ActReason::Step(tick) => resident.step(&mut me, tick).await?,
            ActReason::Ask(question) => me.note = Some(resident.ask(&mut me, &question).await?),
        }
        Ok((resident, me.note))
    });
    Ok(Activity { future, exchange })
}

impl<R> Life<R> {
    /// Runs until the end or a question to the model. The host answers all else at once.
    fn pursue(&mut self, mut activity: Activity<R>, host: &HostRef<'_>) -> Result<Pause> {
        let mut context = task::Context::from_waker(Waker::noop());
        loop {
            if let Poll::Ready(ending) = activity.future.as_mut().poll(&mut context) {
                let (resident, said) = ending?;
                self.resident = resident;
                return Ok(Pause::Done(said));
            }
            let mut parcel = activity.exchange.lock();
            match parcel.take() {
                Some(Exchanged::Request { op, json }) => {
                    *parcel =
                        Some(Exchanged::Answer(host.request(op.into(), json.as_str().into())));
                }
                Some(Exchanged::Think(conversation)) => {
                    drop(parcel);
                    self.waiting = Some(activity);
                    return Ok(Pause::Think(conversation));
                }
                _ => bail!("it awaits something other than its `Actor`"),
            }
        }
    }
}
