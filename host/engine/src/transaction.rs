//! One call into an app, with the calls nested in it. Nothing reaches the world until it commits.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use abi_stable::std_types::RStr;
use anyhow::{Result, anyhow, bail, ensure};
use soundstage_api::abi::{AppBox, HostRef, Instance, RawHost, Reply, Status, Transition};
use soundstage_api::wire::to_app::{FinalState, Snapshot};
use soundstage_api::wire::{
    AgentId, AppSource, CallSpec, Caller, Op, Urgency, to_host, to_society,
};

use crate::apps::{AppState, Apps};
use crate::requests::{answer, check_length, lend, relay};
use crate::stream::Stream;
use crate::{AppIx, Broke, Json, Target};

/// What a tool asked of the world.
pub(crate) enum Effect {
    Notify { app: AppIx, urgency: Urgency, text: String, attachments: Vec<String> },
    Wait(f64),
    Wake { app: AppIx, time: f64 },
    Schedule { time: f64, target: Target, args: Json },
}

/// What a transaction did, for its owner to apply or to drop.
#[derive(Default)]
pub(crate) struct Changes {
    pub states: Vec<(AppIx, AppState)>,
    pub effects: Vec<Effect>,
    /// Kept apart from the results, so that an outer tool cannot swallow an inner one's panic.
    pub broke: Option<Broke>,
    pub read_clock: bool,
    /// Files that were read and that nobody supplied, even by a call that then failed.
    pub missing_files: Vec<String>,
}

pub(crate) struct Transaction<'a> {
    apps: &'a Apps,
    now: f64,
    agent: Option<AgentId>,
    changes: RefCell<Changes>,
}

impl<'a> Transaction<'a> {
    pub fn new(apps: &'a Apps, now: f64) -> Self {
        Self { apps, now, agent: None, changes: RefCell::default() }
    }

    pub fn for_agent(self, agent: Option<AgentId>) -> Self {
        Self { agent, ..self }
    }

    pub fn finish(self) -> Changes {
        self.changes.into_inner()
    }

    pub fn call(&self, target: Target, args: &str, caller: Caller) -> Result<Json, String> {
        self.call_within(None, target, args, caller)
    }

    /// Sends an app one of the operations of `to_app` that have no fields.
    pub fn request<O: Op>(&self, app: AppIx) -> Result<Json, String> {
        self.enter(None, app, Caller::Env, O::NAME, |instance, host| {
            instance.request(O::NAME.into(), "{}".into(), host)
        })
    }

    /// An app's state as it is compared, which an older app has only as its snapshot.
    pub fn final_state(&self, app: AppIx) -> Result<Json, String> {
        self.enter(None, app, Caller::Env, FinalState::NAME, |instance, host| {
            let request = |op: &str| instance.request(op.into(), "{}".into(), host);
            let own = request(FinalState::NAME);
            if own.reply.status == Status::UNSUPPORTED { request(Snapshot::NAME) } else { own }
        })
    }

    /// Sends an app an operation that it need not know.
    pub fn offer<O: Op<Answer = ()>>(&self, app: AppIx, op: &O) -> Result<(), String> {
        let answer = self.enter(None, app, Caller::Env, O::NAME, |instance, host| {
            let mut transition = instance.request(O::NAME.into(), Json::of(op).text().into(), host);
            if transition.reply.status == Status::UNSUPPORTED {
                transition.reply = Reply::ok("null");
            }
            transition
        });
        answer.map(drop)
    }

    /// Makes a state for an app, which need not have one yet.
    pub fn create(&self, app: AppIx, source: &AppSource, stream: Stream) -> Result<AppState> {
        let component = &self.apps.apps.members[app].class.component;
        let frame = self.frame(None, app, Caller::Setup, stream);
        // Spelt out, so that megabytes of state are copied once.
        let config = match (source.snapshot, source.state) {
            (Some(snapshot), _) => [r#"{"snapshot":"#, snapshot.get(), "}"].concat(),
            (None, Some(state)) => [r#"{"state":"#, state.get(), "}"].concat(),
            (None, None) => "{}".into(),
        };
        match component.create(&config, &lend(&frame))? {
            Instance::App(app) => {
                Ok(AppState { instance: Arc::new(app), stream: frame.stream.get() })
            }
            _ => Err(component.broke("did not build an app").into()),
        }
    }

    fn call_within(
        &self,
        outer: Option<&Frame>,
        target: Target,
        args: &str,
        caller: Caller,
    ) -> Result<Json, String> {
        let tool = self.apps.apps.tool(target);
        let args = tool.with_integers(args);
        self.enter(outer, target.app, caller, &tool.name, |instance, host| {
            instance.call(target.tool as u32, (*args).into(), host)
        })
    }

    fn enter(
        &self,
        outer: Option<&Frame>,
        app: AppIx,
        caller: Caller,
        entry: &str,
        run: impl FnOnce(&AppBox, &HostRef<'_>) -> Transition,
    ) -> Result<Json, String> {
        let (state, savepoint) = {
            let changes = self.changes.borrow();
            let changed = changes.states.iter().rfind(|(changed, _)| *changed == app);
            let state = changed.map_or(&self.apps.states[app], |(_, state)| state);
            (state.clone(), (changes.states.len(), changes.effects.len()))
        };
        let frame = self.frame(outer, app, caller, state.stream);
        let Transition { reply, next } = run(&state.instance, &lend(&frame));

        let mut changes = self.changes.borrow_mut();
        match next.into_option() {
            Some(next) => {
                let state = AppState { instance: Arc::new(next), stream: frame.stream.get() };
                changes.states.push((app, state));
            }
            None if reply.status == Status::OK => {}
            None => {
                changes.states.truncate(savepoint.0);
                changes.effects.truncate(savepoint.1);
            }
        }
        match reply.status {
            Status::OK => Ok(Json::from_text(&reply.body)),
            Status::REFUSED | Status::UNSUPPORTED => Err(reply.body.into()),
            _ => {
                let component = &self.apps.apps.members[app].class.component;
                let broke = component.broke(&format!("broke in `{entry}`: it {}", reply.body));
                Err(changes.broke.get_or_insert(broke).to_string())
            }
        }
    }

    fn frame<'f>(
        &'f self,
        outer: Option<&'f Frame>,
        app: AppIx,
        caller: Caller,
        stream: Stream,
    ) -> Frame<'f> {
        Frame { transaction: self, outer, app, caller, stream: Cell::new(stream) }
    }
}

/// The host as one running tool sees it.
struct Frame<'a> {
    transaction: &'a Transaction<'a>,
    outer: Option<&'a Frame<'a>>,
    app: AppIx,
    caller: Caller,
    stream: Cell<Stream>,
}

impl Frame<'_> {
    fn nested_call(&self, call: CallSpec, read_only: bool) -> Result<Json> {
        let Apps { apps, states, .. } = self.transaction.apps;
        let target = apps.target(&call.app, &call.tool)?;
        let mut callers = std::iter::successors(Some(self), |frame| frame.outer);
        if target.app >= states.len() || callers.any(|frame| frame.app == target.app) {
            bail!("`{}` cannot be called while its app is in a call", apps.full_name(target));
        }
        if read_only && !apps.tool(target).read_only {
            bail!("`{}` is not read-only; use `call`, not `ask`", apps.full_name(target));
        }
        let args = Json::of(&call.args);
        (self.transaction.call_within(Some(self), target, args.text(), Caller::App))
            .map_err(|refusal| anyhow!(refusal))
    }

    fn agent(&self) -> Result<AgentId> {
        let mut frames = std::iter::successors(Some(self), |frame| frame.outer);
        ensure!(frames.any(|frame| frame.caller == Caller::Agent), "only an agent can call this");
        Ok(self.transaction.agent.unwrap_or(0))
    }

    fn effect(&self, effect: Effect) -> Result<()> {
        self.transaction.changes.borrow_mut().effects.push(effect);
        Ok(())
    }
}

impl RawHost for Frame<'_> {
    fn now(&self) -> f64 {
        self.transaction.changes.borrow_mut().read_clock = true;
        self.transaction.now
    }

    fn random(&self) -> u64 {
        Stream::draw(&self.stream)
    }

    fn request(&self, op: RStr<'_>, json: RStr<'_>) -> Reply {
        use to_host::*;
        use to_society::GetAgent;
        let (Apps { apps, files, .. }, now, app) =
            (self.transaction.apps, self.transaction.now, self.app);
        match op.as_str() {
            CallTool::NAME => relay(&json, |op: CallTool| self.nested_call(op.call, op.read_only)),
            HasApp::NAME => answer(&json, |op: HasApp| Ok(apps.position(&op.app).is_some())),
            GetCaller::NAME => answer(&json, |GetCaller {}| Ok(self.caller)),
            GetAgent::NAME => answer(&json, |GetAgent {}| self.agent()),
            GetAppName::NAME => answer(&json, |GetAppName {}| Ok(apps.members[app].name.clone())),
            Notify::NAME => answer(&json, |Notify { urgency, text, attachments }| {
                self.effect(Effect::Notify { app, urgency, text, attachments })
            }),
            Wait::NAME => answer(&json, |Wait { timeout }| {
                check_length(timeout, "the timeout")?;
                self.effect(Effect::Wait(timeout))
            }),
            WakeAt::NAME => answer(&json, |WakeAt { time }| {
                self.effect(Effect::Wake { app, time: time.max(now) })
            }),
            Schedule::NAME => answer(&json, |Schedule { delay, call }| {
                check_length(delay, "the delay")?;
                let target = apps.target(&call.app, &call.tool)?;
                let faults = apps.tool(target).faults(&call.args, |_| false);
                ensure!(faults.is_empty(), "`{}`: {}", apps.full_name(target), faults.join("; "));
                self.effect(Effect::Schedule {
                    time: now + delay,
                    target,
                    args: Json::of(&call.args),
                })
            }),
            ReadFile::NAME => answer(&json, |ReadFile { path }| {
                let contents = files.read(&path)?;
                if contents.is_none() {
                    self.transaction.changes.borrow_mut().missing_files.push(path);
                }
                Ok(contents)
            }),
            FileSize::NAME => answer(&json, |op: FileSize| files.size(&op.path)),
            _ => Reply::unsupported(&op),
        }
    }
}
