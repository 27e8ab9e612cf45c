//! Building a world, from a scenario's code or from a file's data.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use abi_stable::std_types::RStr;
use anyhow::{Context, Result, anyhow, ensure};
use serde_json::value::RawValue;
use soundstage_api::abi::{Instance, RawHost, Reply};
use soundstage_api::wire::{
    AppSource, CallSpec, Caller, Op, PlanSpec, SuitePart, to_app, to_host, to_scenario,
};

use crate::apps::Apps;
use crate::requests::{TIMES, answer, lend, relay};
use crate::stream::Stream;
use crate::transaction::{Changes, Effect, Transaction};
use crate::world::{Constants, Script};
use crate::{Broke, Catalog, Component, FileSource, Json, Member, Plan, World, noise};

/// A world under construction.
pub struct Setup<'a> {
    catalog: &'a dyn Catalog,
    scenario: String,
    seed: u64,
    start: f64,
    apps: Apps,
    effects: Vec<Effect>,
    broke: Option<Broke>,
}

impl<'a> Setup<'a> {
    /// The scenario's id and the seed decide every random stream in the world.
    pub fn new(
        catalog: &'a dyn Catalog,
        files: Arc<dyn FileSource>,
        scenario: &str,
        seed: u64,
    ) -> Self {
        let apps = Apps { apps: Arc::default(), states: Arc::default(), files };
        Self {
            catalog,
            scenario: scenario.into(),
            seed,
            start: 0.0,
            apps,
            effects: Vec::new(),
            broke: None,
        }
    }

    pub fn start_at(&mut self, time: f64) -> Result<()> {
        ensure!(self.apps.states.is_empty(), "set the start before adding any app");
        ensure!(
            TIMES.contains(&time),
            "the start time {time} is outside the years 1 to 9999; it is in seconds, not milliseconds"
        );
        self.start = time;
        Ok(())
    }

    pub fn add_app(&mut self, name: &str, class: &str, source: &AppSource) -> Result<()> {
        ensure!(!name.is_empty() && !name.starts_with('@'), "`{name}` cannot be an app's name");
        ensure!(self.apps.apps.position(name).is_none(), "two apps are named `{name}`; rename one");
        let class = self.catalog.app_class(class).with_context(|| format!("app `{name}`"))?;

        let mut apps = self.apps.clone();
        Arc::make_mut(&mut apps.apps).members.push(Member { name: name.into(), class });
        let transaction = Transaction::new(&apps, self.start);
        let state = (transaction.create(apps.states.len(), source, self.stream("setup", name)))
            .with_context(|| format!("the state of app `{name}` cannot be loaded"))?;
        let changes = transaction.finish();
        Arc::make_mut(&mut apps.states).push(state);
        self.apps = apps;
        self.commit(changes);
        Ok(())
    }

    /// Endless rising delays for an app's noise, with exponential gaps of this mean.
    pub fn noise_delays(
        &self,
        app: &str,
        mean_gap: f64,
        noise_seed: u64,
    ) -> impl Iterator<Item = f64> + use<> {
        noise::arrivals(Stream::new(noise_seed, &[&self.scenario, "noise times", app]), mean_gap)
    }

    /// Has an app schedule distractions from a spare state, at these seconds from the start. No state
    /// changes until they run, so the world is saved as it would be without them.
    pub fn add_noise(
        &mut self,
        app: &str,
        spare: &RawValue,
        delays: &[f64],
        noise_seed: u64,
    ) -> Result<()> {
        let at = self.apps.apps.app(app)?;
        let mut apps = self.apps.clone();
        Arc::make_mut(&mut apps.states)[at].stream =
            Stream::new(noise_seed, &[&self.scenario, "noise", app]);
        let transaction = Transaction::new(&apps, self.start);
        let request = to_app::Noise { spare: spare.to_owned(), delays: delays.to_vec() };
        let outcome = transaction.offer(at, &request);
        self.commit(Changes { states: Vec::new(), ..transaction.finish() });
        if let Some(broke) = self.broke.clone() {
            return Err(broke.into());
        }
        outcome.map_err(|refusal| anyhow!("app `{app}` cannot make noise: {refusal}"))
    }

    /// Finishes a world whose events are plain data.
    pub fn with_plan(self, plan: PlanSpec) -> Result<World> {
        self.finish(plan, None)
    }

    /// Has a pack's scenario set up the world.
    pub fn with_scenario(self, component: &Arc<Component>, config: &str) -> Result<World> {
        self.with_code(component, config, &|| Err(anyhow!("only a suite has shared data")))
    }

    /// The same for a task of a suite. `shared` is asked only if the pack has yet to load it.
    pub fn with_task(
        self,
        suite: &Arc<Component>,
        task: &SuitePart,
        shared: &dyn Fn() -> Result<Json>,
    ) -> Result<World> {
        self.with_code(suite, Json::of(task).text(), shared)
    }

    fn with_code(
        self,
        component: &Arc<Component>,
        config: &str,
        shared: &dyn Fn() -> Result<Json>,
    ) -> Result<World> {
        let stream = Cell::new(self.stream("build", ""));
        let host = Builder { setup: RefCell::new(self), stream, data: &*component.data, shared };
        let built = component.create(config, &lend(&host));
        if let Some(broke) = host.setup.borrow_mut().broke.take() {
            return Err(broke.into());
        }
        let Instance::Scenario(code) = built? else {
            return Err(component.broke("did not build a scenario").into());
        };
        let plan = code.request(to_scenario::Plan::NAME.into(), "{}".into(), &lend(&host));
        // Data that a suite read just within the limit is beyond it inside a plan.
        let plan = component.read(plan).map_err(|error| match error.to_string() {
            how if how.contains("recursion limit") => anyhow!("its events are nested too deeply"),
            _ => error,
        })?;
        host.setup.into_inner().finish(plan, Some(Script { component: component.clone(), code }))
    }

    fn finish(mut self, plan: PlanSpec, script: Option<Script>) -> Result<World> {
        if let Some(broke) = self.broke {
            return Err(broke.into());
        }
        Arc::make_mut(&mut self.apps.apps).has_bare_names = plan.bare_tool_names;
        let plan = Plan::new(plan, &self.apps.apps, self.start)?;
        // Play has streams of its own, so a world loaded from its saved state draws what it would
        // have drawn anyway, and never an id that populating it has used.
        let streams: Vec<_> =
            self.apps.apps.members.iter().map(|app| self.stream("play", &app.name)).collect();
        for (state, stream) in Arc::make_mut(&mut self.apps.states).iter_mut().zip(streams) {
            state.stream = stream;
        }
        Ok(World::new(Constants { plan, script }, self.apps, self.effects))
    }

    fn stream(&self, phase: &str, app: &str) -> Stream {
        Stream::new(self.seed, &[&self.scenario, phase, app])
    }

    fn call(&mut self, call: &CallSpec) -> Result<Json> {
        let target = self.apps.apps.target(&call.app, &call.tool)?;
        let transaction = Transaction::new(&self.apps, self.start);
        let outcome = transaction.call(target, Json::of(&call.args).text(), Caller::Setup);
        let changes = transaction.finish();
        self.commit(changes);
        outcome.map_err(|refusal| anyhow!("`{}`: {refusal}", self.apps.apps.full_name(target)))
    }

    fn commit(&mut self, changes: Changes) {
        self.apps.apply(changes.states);
        self.broke = self.broke.take().or(changes.broke);
        let lasting =
            |effect: &Effect| matches!(effect, Effect::Wake { .. } | Effect::Schedule { .. });
        self.effects.extend(changes.effects.into_iter().filter(lasting));
    }
}

/// The host as a scenario sees it while it builds.
struct Builder<'a> {
    setup: RefCell<Setup<'a>>,
    stream: Cell<Stream>,
    data: &'a dyn FileSource,
    shared: &'a dyn Fn() -> Result<Json>,
}

impl RawHost for Builder<'_> {
    fn now(&self) -> f64 {
        self.setup.borrow().start
    }

    fn random(&self) -> u64 {
        Stream::draw(&self.stream)
    }

    fn request(&self, op: RStr<'_>, json: RStr<'_>) -> Reply {
        use to_host::*;
        let mut setup = self.setup.borrow_mut();
        match op.as_str() {
            CallTool::NAME => relay(&json, |op: CallTool| setup.call(&op.call)),
            HasApp::NAME => {
                answer(&json, |op: HasApp| Ok(setup.apps.apps.position(&op.app).is_some()))
            }
            ReadData::NAME => answer(&json, |ReadData { path }| {
                let found = self.data.read(&path)?;
                found
                    .map_or_else(|| setup.apps.files.read(&path), |found| Ok(Some(found)))?
                    .with_context(|| {
                        format!("there is no {path} in the pack's data folder, or under --files; links and hidden files do not count")
                    })
            }),
            SharedData::NAME => relay(&json, |SharedData {}| (self.shared)()),
            StartAt::NAME => answer(&json, |StartAt { time }| setup.start_at(time)),
            AddApp::NAME => answer(&json, |AddApp { name, class, state }| {
                let added = setup.add_app(
                    &name,
                    &class,
                    &AppSource { state: state.as_deref(), snapshot: None },
                );
                let broke = added.as_ref().err().and_then(|error| error.downcast_ref::<Broke>());
                setup.broke = setup.broke.take().or(broke.cloned());
                added
            }),
            _ => Reply::unsupported(&op),
        }
    }
}
