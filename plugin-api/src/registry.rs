//! How a pack tells the host what it holds.

use std::marker::PhantomData;

use abi_stable::sabi_trait::TD_Opaque;
use anyhow::Result;

use crate::abi::{FactoryBox, RawFactory, RegistryRef, Reply};
use crate::agent::{Agent, AgentFactory};
use crate::app::{App, AppFactory};
use crate::component::describe;
use crate::evaluator::{Evaluator, EvaluatorFactory};
use crate::experiment::{Callable, CallableFactory, DatasetFactory, Interface, Procedure};
use crate::host::{read_reply, text_of};
use crate::resident::{self, Resident, ResidentFactory};
use crate::scenario::{Closure, Scenario, ScenarioFactory, Stage};
use crate::suite::{Suite, SuiteFactory};
use crate::user::{AsAgent, User};
use crate::wire::{Caller, ComponentInfo, DATASET, Op, PackInfo, group, to_registry};
use crate::{Right, guard};

/// A pack's name, version and registration function.
///
/// [`export_pack!`](crate::export_pack) makes one for you. Name it yourself to link the same pack
/// into a host as well as building it as a library.
#[derive(Clone, Copy)]
pub struct Pack {
    name: &'static str,
    version: &'static str,
    register: fn(&mut Registry),
}

impl Pack {
    /// A pack whose components `register` lists.
    pub const fn new(
        name: &'static str,
        version: &'static str,
        register: fn(&mut Registry),
    ) -> Self {
        Self { name, version, register }
    }

    /// Registers with a host, as [`PackModule::register`](crate::abi::PackModule) does.
    pub fn register_with(&self, host: &RegistryRef<'_>) -> Reply {
        guard::reply(|| {
            let request = |op: &str, json: &str| host.request(op.into(), json.into());
            let mut registry =
                Registry { components: Vec::new(), request: &request, failure: None };
            (self.register)(&mut registry);
            registry.failure.map_or(Ok(()), Err)?;
            for (info, factory) in registry.components {
                host.add(serde_json::to_string(&info)?.as_str().into(), factory);
            }
            let info = PackInfo { name: self.name.into(), version: self.version.into() };
            Ok(Reply::ok(serde_json::to_string(&info)?))
        })
    }
}

/// Collects a pack's components. Registering describes them and builds nothing.
pub struct Registry<'a> {
    request: &'a dyn Fn(&str, &str) -> Reply,
    failure: Option<anyhow::Error>,
    components: Vec<(ComponentInfo, FactoryBox)>,
}

/// Another class name for an app: see [`Registry::alias`].
#[derive(Clone, Copy)]
pub struct Alias {
    pub(crate) class: &'static str,
    /// The tools of the first caller are for the second instead.
    pub(crate) moved_tools: Option<(Caller, Caller)>,
}

impl Alias {
    /// The same app under this class name.
    pub const fn named(class: &'static str) -> Self {
        Self { class, moved_tools: None }
    }

    /// Under this name the app offers the agent no tools; its scenario can still use them.
    pub const fn hidden_from_agent(self) -> Self {
        Self { moved_tools: Some((Caller::Agent, Caller::Setup)), ..self }
    }

    /// Under this name the user's tools are the agent's.
    pub const fn without_user(self) -> Self {
        Self { moved_tools: Some((Caller::User, Caller::Agent)), ..self }
    }
}

impl Registry<'_> {
    /// Says that the pack needs a right, which `soundstage packs` then shows. Only its user can grant it.
    pub fn needs(&mut self, right: Right) {
        // A host that does not know of rights withholds none.
        let _ = self.send(&to_registry::Needs { right });
    }

    /// Registers whatever follows from a text file in the pack's `data` folder, such as a scenario for each
    /// of its rows. An edit to the file shows at once. If this fails, the pack is rejected.
    pub fn with_text(&mut self, path: &str, register: impl FnOnce(&mut Self, &str) -> Result<()>) {
        let text = self
            .send(&to_registry::ReadData { path: path.into() })
            .and_then(|it| text_of(path, &it));
        if let Err(error) = text.and_then(|text| register(self, &text)) {
            self.failure.get_or_insert(error.context(format!("cannot use {path}")));
        }
    }

    fn send<O: Op>(&self, op: &O) -> Result<O::Answer> {
        read_reply((self.request)(O::NAME, &serde_json::to_string(op)?))
    }

    /// Adds a function marked [`#[scenario]`](macro@crate::scenario).
    pub fn scenario<S: Scenario>(&mut self, scenario: S) {
        self.add(describe(&scenario, group::SCENARIO), ScenarioFactory::new(scenario));
    }

    /// Adds a scenario whose id is known only now, such as one for each row of a table.
    pub fn scenario_with(
        &mut self,
        id: &str,
        summary: &str,
        build: impl Fn(&mut Stage) -> Result<()> + Send + Sync + 'static,
    ) {
        self.scenario(Closure { id: id.into(), summary: summary.into(), build: Box::new(build) });
    }

    /// Adds a function marked [`#[agent]`](macro@crate::agent).
    pub fn agent<A: Agent>(&mut self, agent: A) {
        self.add(describe(&agent, group::AGENT), AgentFactory::new(agent));
    }

    /// Adds a function marked [`#[user]`](macro@crate::user).
    pub fn user<U: User>(&mut self, user: U) {
        self.add(describe(&user, group::USER), AgentFactory::new(AsAgent(user)));
    }

    /// Adds a value that implements [`Suite`].
    pub fn suite<S: Suite>(&mut self, suite: S) {
        let sources = Some(suite.sources());
        let info = ComponentInfo { sources, ..describe(&suite, group::SUITE) };
        self.add(info, SuiteFactory::new(suite));
    }

    /// Adds a function marked [`#[evaluator]`](macro@crate::evaluator).
    pub fn evaluator<E: Evaluator>(&mut self, evaluator: E) {
        self.add(describe(&evaluator, group::EVALUATOR), EvaluatorFactory::new(evaluator));
    }

    /// Adds a type that implements [`Resident`].
    pub fn resident<R: Resident>(&mut self) {
        self.add(resident::describe::<R>(), ResidentFactory::<R>(PhantomData));
    }

    /// Adds a function marked [`#[procedure]`](macro@crate::procedure).
    pub fn procedure<P: Callable<Interface = Procedure>>(&mut self, procedure: P) {
        self.component(procedure);
    }

    /// Adds a function marked [`#[component]`](macro@crate::component).
    pub fn component<C: Callable>(&mut self, component: C) {
        let interfaces = vec![C::Interface::NAME.into()];
        let info = ComponentInfo { interfaces, ..describe(&component, C::Interface::GROUP) };
        self.add(info, CallableFactory::new(component));
    }

    /// Adds a data set, usually from `include_str!`. The name's stem is its id, and the ending its
    /// format: `.csv`, `.json` or `.jsonl`.
    pub fn dataset(&mut self, file_name: &str, summary: &str, text: &'static str) {
        let id = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem).into();
        let (group, summary) = (DATASET.into(), summary.into());
        let info = ComponentInfo { id, group, summary, ..ComponentInfo::default() };
        self.add(info, DatasetFactory { file_name: file_name.into(), text });
    }

    /// Adds a type whose `impl` is marked [`#[app]`](macro@crate::app).
    pub fn app<A: App>(&mut self) {
        self.alias::<A>(Alias::named(A::CLASS));
    }

    /// Adds an app under another class name, for scenario files that use that name.
    pub fn alias<A: App>(&mut self, alias: Alias) {
        let info = ComponentInfo { id: alias.class.into(), ..A::describe() };
        self.add(info, AppFactory::<A>::new(alias));
    }

    fn add(&mut self, info: ComponentInfo, factory: impl RawFactory + 'static) {
        self.components.push((info, FactoryBox::from_value(factory, TD_Opaque)));
    }
}
