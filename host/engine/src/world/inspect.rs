//! Looking at a world without changing it.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use abi_stable::std_types::RStr;
use anyhow::{Result, anyhow, ensure};
use serde::de::DeserializeOwned;
use soundstage_api::abi::{ComponentBox, HostRef, Instance, RawHost, Reply};
use soundstage_api::wire::{
    CallSpec, Caller, Finding, Op, to_app, to_evaluator, to_host, to_scenario,
};

use super::World;
use crate::requests::{answer, lend, relay};
use crate::transaction::Transaction;
use crate::{AppIx, Broke, Component, Entry, EventIx, Json};

pub struct Evaluator {
    pub component: Arc<Component>,
    code: ComponentBox,
}

impl World {
    /// What a call would return.
    pub fn ask(&self, call: &CallSpec) -> Result<Json> {
        Inspector::new(self).call(call)
    }

    /// All of an app's state.
    pub fn snapshot(&self, app: AppIx) -> Result<Json> {
        Inspector::new(self).peek(|transaction| transaction.request::<to_app::Snapshot>(app))
    }

    /// An app's state as it is compared with the oracle's.
    pub fn final_state(&self, app: AppIx) -> Result<Json> {
        Inspector::new(self).peek(|transaction| transaction.final_state(app))
    }

    /// Whether no tool has had the chance to change an app between this world and a fork of it.
    pub fn shares_state(&self, fork: &Self, app: AppIx) -> bool {
        Arc::ptr_eq(&self.apps.states[app].instance, &fork.apps.states[app].instance)
    }

    /// An app's state as a scenario file holds it.
    pub fn saved_state(&self, app: AppIx) -> Result<Json> {
        Inspector::new(self).peek(|transaction| transaction.request::<to_app::Save>(app))
    }

    /// The scenario's own judgement of this world.
    pub fn validate(&self) -> Result<Vec<Finding>, Broke> {
        let Some(script) = &self.constants.script else { return Ok(Vec::new()) };
        Inspector::new(self).run(&script.component, "its validation", |host| {
            script.code.request(to_scenario::Validate::NAME.into(), "{}".into(), host)
        })
    }

    /// An evaluator's judgement of this world.
    pub fn evaluate(&self, evaluator: &Evaluator) -> Result<Vec<Finding>, Broke> {
        Inspector::new(self).run(&evaluator.component, "its evaluation", |host| {
            evaluator.code.request(to_evaluator::Evaluate::NAME.into(), "{}".into(), host)
        })
    }

    /// Builds an evaluator, which can then judge any world.
    pub fn evaluator(&self, component: Arc<Component>, config: &str) -> Result<Evaluator> {
        match component.create(config, &lend(&Inspector::new(self)))? {
            Instance::Other(code) => Ok(Evaluator { component, code }),
            _ => Err(component.broke("did not build an evaluator").into()),
        }
    }

    pub(super) fn test(
        &self,
        event: EventIx,
        position: usize,
        call: Option<&Json>,
        read_clock: &mut bool,
    ) -> Result<bool, Broke> {
        let id = &self.plan().events[event].id;
        let script = self
            .constants
            .script
            .as_ref()
            .ok_or_else(|| Broke(format!("event `{id}` has no code")))?;
        let inspector = Inspector::new(self);
        let answer = inspector.run(&script.component, &format!("event `{id}`"), |host| {
            script.code.test(
                id.as_str().into(),
                position as u32,
                call.map_or("null", Json::text).into(),
                host,
            )
        });
        *read_clock |= inspector.read_clock.get();
        answer
    }
}

/// The host as a condition or a validation sees it.
struct Inspector<'a> {
    world: &'a World,
    read_clock: Cell<bool>,
    broke: RefCell<Option<Broke>>,
}

impl<'a> Inspector<'a> {
    fn new(world: &'a World) -> Self {
        Self { world, read_clock: Cell::new(false), broke: RefCell::new(None) }
    }

    /// Code that judges may not fail, so here even an ordinary error is a [`Broke`].
    fn run<T: DeserializeOwned>(
        &self,
        component: &Component,
        place: &str,
        code: impl FnOnce(&HostRef<'_>) -> Reply,
    ) -> Result<T, Broke> {
        let answer = component.read(code(&lend(self)));
        match self.broke.take() {
            Some(broke) => Err(broke),
            None => answer.map_err(|error| match error.downcast::<Broke>() {
                Ok(broke) => Broke(format!("in {place}, {broke}")),
                Err(error) => component.broke(&format!("failed in {place}: {error}")),
            }),
        }
    }

    fn call(&self, call: &CallSpec) -> Result<Json> {
        let target = self.world.apps().target(&call.app, &call.tool)?;
        self.peek(|transaction| {
            transaction.call(target, Json::of(&call.args).text(), Caller::Setup)
        })
    }

    fn peek(&self, work: impl FnOnce(&Transaction) -> Result<Json, String>) -> Result<Json> {
        let transaction = Transaction::new(&self.world.apps, self.world.now);
        let outcome = work(&transaction);
        let changes = transaction.finish();
        self.read_clock.set(self.read_clock.get() || changes.read_clock);
        match changes.broke {
            Some(broke) => Err(self.broke.borrow_mut().insert(broke).clone().into()),
            None => outcome.map_err(|refusal| anyhow!(refusal)),
        }
    }

    fn log(&self, to_host::Log { tool, without_reads }: to_host::Log) -> Result<Json> {
        ensure!(self.world.keeps_log, "a society keeps no log; look at its environments' state");
        let apps = self.world.apps();
        let target = tool.map(|(app, tool)| apps.target(&app, &tool)).transpose()?;
        let entries =
            self.world.log.iter().filter(|entry| target.is_none_or(|only| only == entry.target));
        let is_read =
            |entry: &Entry| entry.caller == Caller::Agent && !apps.tool(entry.target).write;
        let entries = entries.filter(|entry| !(without_reads == Some(true) && is_read(entry)));
        Ok(Json::of(&entries.map(|entry| entry.for_pack(apps)).collect::<Vec<_>>()))
    }
}

impl RawHost for Inspector<'_> {
    fn now(&self) -> f64 {
        self.read_clock.set(true);
        self.world.now
    }

    /// A test is a function of the world alone, so it has no stream.
    fn random(&self) -> u64 {
        0
    }

    fn request(&self, op: RStr<'_>, json: RStr<'_>) -> Reply {
        use to_host::*;
        let apps = self.world.apps();
        match op.as_str() {
            CallTool::NAME => relay(&json, |op: CallTool| self.call(&op.call)),
            HasApp::NAME => answer(&json, |op: HasApp| Ok(apps.position(&op.app).is_some())),
            Log::NAME => relay(&json, |op: Log| self.log(op)),
            Transcript::NAME => {
                answer(&json, |op: Transcript| Ok(self.world.transcript(|_| op.calls)))
            }
            State::NAME => relay(&json, |op: State| {
                let app = apps.app(&op.app)?;
                self.peek(|transaction| transaction.request::<to_app::Snapshot>(app))
            }),
            _ => Reply::unsupported(&op),
        }
    }
}
