//! A society, and what can be done to it.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use soundstage_api::wire::{ActReason, AgentId, Object, to_environment};
use soundstage_engine::{
    Broke, Catalog, Component, Json, NoFiles, PackResident, Setup, Stream, Target, World,
};
use soundstage_formats::config::Schema;

use crate::society::settings::add_environment;
use crate::society::{Access, Event, SocietyIo, What, module_faults};

pub struct Society {
    pub(crate) world: World,
    /// `App__tool`, by app and tool.
    pub(crate) tool_names: Vec<Vec<String>>,
    /// In the order of their ids.
    pub(crate) agents: Vec<Agent>,
    pub(crate) seed: u64,
    pub(crate) steps: u64,
    pub(crate) failures: Failures,
}

pub(crate) struct Agent {
    pub id: AgentId,
    /// Agents that were made from a count share theirs.
    pub profile: Arc<RawValue>,
    pub resident: PackResident,
}

/// An app to be added to a society.
#[derive(Clone, Debug)]
pub struct Environment {
    pub name: String,
    pub class: String,
    /// Its first state, or what its `#[hook(load)]` reads.
    pub settings: Object,
}

impl Environment {
    /// With its default settings, under its class's name.
    pub fn of(class: &str) -> Self {
        Self { name: class.into(), class: class.into(), settings: Object::new() }
    }
}

/// The errors of agents so far.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Failures {
    pub count: u64,
    pub first: Vec<Failure>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub step: u64,
    pub agent: AgentId,
    pub message: String,
}

pub(crate) fn setup(catalog: &dyn Catalog, seed: u64) -> Setup<'_> {
    Setup::new(catalog, Arc::new(NoFiles), "society", seed)
}

impl Society {
    /// A society with no agents yet. Its environments have run their `#[hook(start)]`.
    pub fn new(
        catalog: &dyn Catalog,
        seed: u64,
        start: f64,
        environments: &[Environment],
    ) -> Result<Self> {
        let mut setup = setup(catalog, seed);
        setup.start_at(start)?;
        for environment @ Environment { name, .. } in environments {
            let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
            ensure!(
                is_plain && !name.contains("__") && !name.ends_with('_'),
                "`{name}` cannot name an environment; use letters, digits, `-` and single inner `_`"
            );
            add_environment(&mut setup, environment)?;
        }
        let mut society = Self::around(setup.shared()?, seed)?;
        for (app, Environment { name, .. }) in environments.iter().enumerate() {
            (society.world.offer(app, &to_environment::Start {}))
                .with_context(|| format!("environment `{name}` cannot start"))?;
        }
        Ok(society)
    }

    pub(crate) fn around(world: World, seed: u64) -> Result<Self> {
        let apps = world.apps();
        let mut tool_names = vec![Vec::new(); apps.members.len()];
        apps.targets().for_each(|target| tool_names[target.app].push(apps.full_name(target)));
        for member in &apps.members {
            let faults = module_faults(&member.class);
            ensure!(faults.is_empty(), "environment `{}`: {}", member.name, faults.join("; "));
        }
        let failures = Failures::default();
        Ok(Self { world, tool_names, agents: Vec::new(), seed, steps: 0, failures })
    }

    /// Adds an agent of a component in the group `resident`. Adding in the order of ids is quickest.
    pub fn add(
        &mut self,
        id: AgentId,
        kind: &Arc<Component>,
        profile: Arc<RawValue>,
    ) -> Result<()> {
        let resident = PackResident::new(kind.clone(), profile.get()).with_context(|| {
            format!("the profile of agent {id} does not fit `{}`", kind.info.id)
        })?;
        self.admit(Agent { id, profile, resident })
    }

    pub(crate) fn admit(&mut self, agent: Agent) -> Result<()> {
        let is_last = self.agents.last().is_none_or(|last| last.id < agent.id);
        let place = match is_last {
            true => Err(self.agents.len()),
            false => self.agents.binary_search_by_key(&agent.id, |other| other.id),
        };
        let place = place.err().with_context(|| format!("two agents have the id {}", agent.id))?;
        self.agents.insert(place, agent);
        Ok(())
    }

    /// Runs each agent's `start`.
    pub fn start(&mut self, io: &mut SocietyIo) -> Result<()> {
        let order = self.shuffled("start");
        self.round(&order, &ActReason::Start, Access::ReadWrite, io, &mut |_, _| {})
    }

    /// All agents act, then all environments, and then `tick` seconds pass.
    pub fn step(&mut self, tick: f64, io: &mut SocietyIo) -> Result<()> {
        ensure!(tick > 0.0 && tick.is_finite(), "a step must last more than 0 seconds");
        self.steps += 1;
        let order = self.shuffled("step");
        self.round(&order, &ActReason::Step(tick), Access::ReadWrite, io, &mut |_, _| {})?;
        for app in 0..self.world.apps().members.len() {
            self.world.offer(app, &to_environment::Step { tick }).map_err(|error| {
                let name = &self.world.apps().members[app].name;
                Broke(format!("environment `{name}` failed in step {}: {error:#}", self.steps))
            })?;
        }
        for entry in self.world.pass(tick)? {
            let what = self.called(entry.target, entry.args.text(), &entry.outcome);
            io.tell(Event { time: entry.time, ..self.event(None, what) });
        }
        Ok(())
    }

    /// Each agent's answer or error, in the order given.
    pub fn ask(
        &mut self,
        agents: &[AgentId],
        question: &str,
        access: Access,
        io: &mut SocietyIo,
    ) -> Result<Vec<Result<String, String>>> {
        let order: Vec<usize> =
            agents.iter().map(|id| self.position(*id)).collect::<Result<_>>()?;
        let mut distinct = order.clone();
        distinct.sort_unstable();
        ensure!(distinct.windows(2).all(|pair| pair[0] < pair[1]), "an agent is named twice");

        let mut answers = vec![Ok(String::new()); order.len()];
        let mut keep = |turn: usize, said: Result<Option<String>, String>| {
            answers[turn] = said.map(Option::unwrap_or_default);
        };
        self.round(&order, &ActReason::Ask(question.into()), access, io, &mut keep)?;
        Ok(answers)
    }

    /// Calls any tool, as an agent or else as the environment. The inner error is the tool's refusal.
    pub fn call(
        &mut self,
        agent: Option<AgentId>,
        target: Target,
        args: &str,
        io: &mut SocietyIo,
    ) -> Result<Result<Json, String>, Broke> {
        // Such a call comes from a steps file or from the coordinator.
        let unquoted = agent.is_none().then(|| self.unquoted(target, args)).flatten();
        let result = self.world.call_for(agent, target, unquoted.as_deref().unwrap_or(args));
        let what = match &result {
            Ok(outcome) => self.called(target, args, outcome),
            Err(Broke(how)) => {
                What::Called { tool: self.tool_name(target), args, outcome: Err(how) }
            }
        };
        io.tell(self.event(agent, what));
        result
    }

    fn unquoted(&self, target: Target, args: &str) -> Option<String> {
        let mut args = args.parse().ok()?;
        Schema::new(&self.world.apps().tool(target).parameters).unquote(&mut args, "");
        Some(args.to_string())
    }

    /// The environments and the clock.
    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// How many steps it has taken.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    pub fn failures(&self) -> &Failures {
        &self.failures
    }

    /// Each agent's id, type and profile, in the order of the ids.
    pub fn agents(&self) -> impl ExactSizeIterator<Item = (AgentId, &Component, &RawValue)> {
        self.agents.iter().map(|agent| (agent.id, &*agent.resident.component, &*agent.profile))
    }

    pub fn agent_state(&self, id: AgentId) -> Result<Box<RawValue>> {
        self.agents[self.position(id)?].resident.snapshot()
    }

    pub fn environment_state(&self, name: &str) -> Result<Json> {
        self.world.snapshot(self.world.apps().app(name)?)
    }

    /// An agent's place among [`Self::agents`].
    pub fn position(&self, id: AgentId) -> Result<usize> {
        let found = self.agents.binary_search_by_key(&id, |agent| agent.id);
        found.map_err(|_| anyhow!("there is no agent {id}"))
    }

    /// Chance depends on the step and not on what came before, so two branches of a run draw alike.
    pub(crate) fn stream(&self, names: [&str; 2]) -> Stream {
        Stream::new(self.seed, &[&self.steps.to_string(), names[0], names[1]])
    }

    fn shuffled(&self, occasion: &str) -> Vec<usize> {
        let stream = self.stream(["order", occasion]);
        let mut order: Vec<usize> = (0..self.agents.len()).collect();
        for last in 1..order.len() {
            let other = soundstage_api::random::int_in(stream.nth(last as u64), 0..=last as i64);
            order.swap(last, other as usize);
        }
        order
    }

    pub(crate) fn tool_name(&self, target: Target) -> &str {
        &self.tool_names[target.app][target.tool]
    }

    fn called<'a>(
        &'a self,
        target: Target,
        args: &'a str,
        result: &'a Result<Json, String>,
    ) -> What<'a> {
        let outcome = result.as_ref().map(Json::text).map_err(String::as_str);
        What::Called { tool: self.tool_name(target), args, outcome }
    }

    pub(crate) fn event<'a>(&self, agent: Option<AgentId>, what: What<'a>) -> Event<'a> {
        Event { step: self.steps, time: self.world.now(), agent, what }
    }
}
