//! Puts an author's [`App`] behind the vtables.

use std::marker::PhantomData;

use abi_stable::sabi_trait::TD_Opaque;
use abi_stable::std_types::{RResult, RStr};
use anyhow::Result;
use serde_json::value::RawValue;

use super::{App, Arguments, Context, Outcome};
use crate::abi::{AppBox, HostRef, Instance, RawApp, RawFactory, Reply, Transition};
use crate::guard::{self, Owned};
use crate::json::{parse, to_json};
use crate::registry::Alias;
use crate::wire::{AppInfo, AppSource, Op, to_app, to_environment, to_factory};

pub(crate) struct AppFactory<A> {
    alias: Alias,
    app: PhantomData<fn() -> A>,
}

impl<A> AppFactory<A> {
    pub fn new(alias: Alias) -> Self {
        Self { alias, app: PhantomData }
    }
}

impl<A: App> RawFactory for AppFactory<A> {
    fn create(&self, config: RStr<'_>, host: &HostRef<'_>) -> RResult<Instance, Reply> {
        guard::catch(|| {
            let app = match state_and_snapshot(config.as_str())? {
                (_, Some(snapshot)) => parse(snapshot)?,
                (state, None) => A::load_state(state, &mut Context::new(host))?,
            };
            Ok(Instance::App(boxed(app)))
        })
        .into()
    }

    fn request(&self, op: RStr<'_>, _: RStr<'_>) -> Reply {
        guard::reply(|| {
            if op != to_factory::Tools::NAME {
                return Ok(Reply::unsupported(&op));
            }
            let mut tools = A::tools();
            if let Some((from, to)) = self.alias.moved_tools {
                let callers = tools.iter_mut().flat_map(|tool| &mut tool.callers);
                callers.filter(|caller| **caller == from).for_each(|caller| *caller = to);
            }
            Ok(Reply::ok(to_json(&AppInfo {
                tools,
                state: A::state_rules(),
                schema: Default::default(),
            })?))
        })
    }
}

/// The two fields of an [`AppSource`].
fn state_and_snapshot(config: &str) -> Result<(Option<&str>, Option<&str>)> {
    let lone = |start| config.strip_prefix(start)?.strip_suffix('}').filter(|json| *json != "null");
    if let found @ ((Some(_), _) | (_, Some(_))) = (lone(r#"{"state":"#), lone(r#"{"snapshot":"#)) {
        return Ok(found);
    }
    let AppSource { state, snapshot } = serde_json::from_str(config)?;
    Ok((state.map(RawValue::get), snapshot.map(RawValue::get)))
}

struct Adapter<A>(Owned<A>);

fn boxed<A: App>(app: A) -> AppBox {
    AppBox::from_value(Adapter(Owned::new(app)), TD_Opaque)
}

fn transition<A: App>(work: impl FnOnce() -> Result<Outcome<A>>) -> Transition {
    let (reply, next) = guard::catch(|| {
        let Outcome { result, next } = work()?;
        Ok((result.map_or_else(|error| guard::refusal(&error), Reply::ok), next.map(boxed)))
    })
    .unwrap_or_else(|failure| (failure, None));
    Transition { reply, next: next.into() }
}

impl<A: App> Adapter<A> {
    fn change(
        &self,
        host: &HostRef<'_>,
        hook: impl FnOnce(&mut A, &mut Context) -> Result<()>,
    ) -> Transition {
        transition(|| {
            let mut next = A::clone(&self.0);
            hook(&mut next, &mut Context::new(host))?;
            Ok(Outcome { result: to_json(&()), next: Some(next) })
        })
    }
}

impl<A: App> RawApp for Adapter<A> {
    fn call(&self, tool: u32, args: RStr<'_>, host: &HostRef<'_>) -> Transition {
        transition(|| self.0.dispatch(tool, &Arguments::parse(&args)?, &mut Context::new(host)))
    }

    fn request(&self, op: RStr<'_>, json: RStr<'_>, host: &HostRef<'_>) -> Transition {
        let unchanged = |result| Ok(Outcome::<A> { result, next: None });
        match op.as_str() {
            to_app::Snapshot::NAME => transition(|| unchanged(to_json(&*self.0))),
            to_app::Save::NAME => transition(|| unchanged(self.0.save_state())),
            to_app::FinalState::NAME => transition(|| unchanged(self.0.compared_state())),
            to_app::Wake::NAME => self.change(host, A::wake_up),
            to_environment::Start::NAME => self.change(host, A::start_society),
            to_environment::Step::NAME => self.change(host, |app, context| {
                app.step_society(context, serde_json::from_str::<to_environment::Step>(&json)?.tick)
            }),
            to_app::Noise::NAME => transition(|| {
                let to_app::Noise { spare, delays } = serde_json::from_str(&json)?;
                self.0.schedule_noise(&mut Context::new(host), spare.get(), &delays)?;
                unchanged(to_json(&()))
            }),
            _ => Transition { reply: Reply::unsupported(&op), next: None.into() },
        }
    }
}
