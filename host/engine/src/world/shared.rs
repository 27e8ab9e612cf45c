//! A world that many agents share. It has no plan and keeps no log, so it can be saved as plain data.

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use soundstage_api::wire::{AgentId, AppSource, Caller, Op, PlanSpec};

use super::agenda::{Agenda, Item};
use super::{End, World, WorldRules};
use crate::transaction::Transaction;
use crate::{AppIx, Broke, Json, Log, Setup, Stream, Target};

#[derive(Debug, Serialize, Deserialize)]
pub struct SavedWorld {
    pub time: f64,
    pub apps: Vec<SavedApp>,
    agenda: Vec<Due>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SavedApp {
    pub name: String,
    pub class: String,
    pub state: Box<RawValue>,
    stream: Stream,
}

/// A call that an app scheduled, or else a time at which it asked to be woken.
#[derive(Debug, Serialize, Deserialize)]
struct Due {
    time: f64,
    app: String,
    call: Option<(String, Box<RawValue>)>,
}

impl Setup<'_> {
    /// Finishes a world that nothing ends.
    pub fn shared(self) -> Result<World> {
        let world = self.with_plan(PlanSpec::default())?;
        Ok(World {
            keeps_log: false,
            ..world.begin(WorldRules { stay_open: true, ..WorldRules::default() })
        })
    }

    /// The world that [`World::save`] saved.
    pub fn restore(mut self, saved: &SavedWorld) -> Result<World> {
        self.start_at(saved.time)?;
        for SavedApp { name, class, state, .. } in &saved.apps {
            self.add_app(name, class, &AppSource { state: None, snapshot: Some(state) })?;
        }
        let mut world = self.shared()?;
        let states = std::sync::Arc::make_mut(&mut world.apps.states);
        states.iter_mut().zip(&saved.apps).for_each(|(state, app)| state.stream = app.stream);
        for Due { time, app, call } in &saved.agenda {
            match call {
                Some((tool, args)) => {
                    let target = world.apps().target(app, tool)?;
                    world.agenda.add_call(*time, target, Json::from_text(args.get()));
                }
                None => world.agenda.add(*time, Item::Wake(world.apps().app(app)?)),
            }
        }
        Ok(world)
    }
}

impl World {
    /// Makes an unlogged call, on an agent's behalf if one is named. A panic undoes only this call.
    pub fn call_for(
        &mut self,
        agent: Option<AgentId>,
        target: Target,
        args: &str,
    ) -> Result<Result<Json, String>, Broke> {
        let transaction = Transaction::new(&self.apps, self.now).for_agent(agent);
        let caller = if agent.is_some() { Caller::Agent } else { Caller::Env };
        let outcome = transaction.call(target, args, caller);
        let changes = transaction.finish();
        if let Some(broke) = changes.broke {
            return Err(broke);
        }
        // The safe layer cannot change anything through such a tool, but a pack may do without it.
        if !self.apps().tool(target).read_only {
            self.commit(changes);
            self.inbox.clear();
        }
        Ok(outcome)
    }

    /// Sends an app an operation that it need not know.
    pub fn offer<O: Op<Answer = ()>>(&mut self, app: AppIx, op: &O) -> Result<()> {
        let transaction = Transaction::new(&self.apps, self.now);
        let outcome = transaction.offer(app, op);
        let changes = transaction.finish();
        if let Some(broke) = changes.broke {
            return Err(broke.into());
        }
        self.commit(changes);
        outcome.map_err(|refusal| anyhow!(refusal))
    }

    /// Lets time pass, and hands over the calls that apps had scheduled for it.
    pub fn pass(&mut self, seconds: f64) -> Result<Log> {
        self.advance_to(self.now + seconds);
        self.inbox.clear();
        match &self.end {
            None => Ok(std::mem::take(&mut self.log)),
            Some(End::Broke(broke)) => Err(broke.clone().into()),
            Some(_) => Err(anyhow!("the clock has run past the year 9999; use a shorter `tick`")),
        }
    }

    pub fn save(&self) -> Result<SavedWorld> {
        let raw = |json: Json| RawValue::from_string(json.text().into());
        let members = &self.apps().members;
        let apps = members.iter().enumerate().map(|(app, member)| {
            Ok(SavedApp {
                name: member.name.clone(),
                class: member.class.id().into(),
                state: raw(self.snapshot(app)?)?,
                stream: self.apps.states[app].stream,
            })
        });

        let (mut agenda, mut left) = (Vec::new(), Agenda::clone(&self.agenda));
        while let Some((time, item)) = left.first() {
            let (app, call) = match (left.take(time, item), item) {
                (Some((target, args)), _) => {
                    (target.app, Some((self.apps().tool(target).name.clone(), raw(args)?)))
                }
                (None, Item::Wake(app)) => (app, None),
                (None, _) => return Err(anyhow!("a world with a plan cannot be saved")),
            };
            agenda.push(Due { time, app: members[app].name.clone(), call });
        }
        Ok(SavedWorld { time: self.now, apps: apps.collect::<Result<_>>()?, agenda })
    }
}
