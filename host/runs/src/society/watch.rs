//! The fields of state that a user chose to record after each step.

use anyhow::{Result, ensure};
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use soundstage_api::suggest;
use soundstage_api::wire::AgentId;
use soundstage_episode::society::Society;

/// By the environment's name, and by the agent's type.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Watch {
    environments: IndexMap<String, IndexSet<String>>,
    agents: IndexMap<String, IndexSet<String>>,
}

/// One field of an agent, or else of an environment.
pub struct Reading<'a> {
    pub agent: Option<AgentId>,
    pub module: &'a str,
    pub field: &'a str,
    pub json: &'a str,
    pub number: Option<f64>,
}

type Fields<'a> = IndexMap<String, &'a RawValue>;

fn fields(state: &str) -> Fields<'_> {
    serde_json::from_str(state).unwrap_or_default()
}

fn add<'a>(
    watched: &mut IndexMap<String, IndexSet<String>>,
    module: &str,
    wanted: &[String],
    known: impl Iterator<Item = &'a String> + Clone,
) -> Result<()> {
    for field in wanted {
        let hint = || suggest::hint(field, known.clone().map(String::as_str));
        let is_known = known.clone().any(|known| known == field);
        ensure!(is_known, "`{module}` has no field `{field}` to record{}", hint());
        watched.entry(module.into()).or_default().insert(field.clone());
    }
    Ok(())
}

impl Watch {
    pub fn add_environment(
        &mut self,
        society: &Society,
        name: &str,
        wanted: &[String],
    ) -> Result<()> {
        let state = society.environment_state(name)?;
        add(&mut self.environments, name, wanted, fields(state.text()).keys())
    }

    pub fn add_agents(&mut self, society: &Society, kind: &str, wanted: &[String]) -> Result<()> {
        if wanted.is_empty() {
            return Ok(());
        }
        let example = society.agents().find(|(_, its, _)| its.info.id == kind);
        let known = example.and_then(|(_, kind, _)| kind.info.config["properties"].as_object());
        add(&mut self.agents, kind, wanted, known.cloned().unwrap_or_default().keys())
    }

    /// The names of the figures that [`Self::read`] gives if the fields are numbers.
    pub fn names(&self) -> impl Iterator<Item = String> {
        let all = self.environments.iter().chain(&self.agents);
        all.flat_map(|(module, fields)| fields.iter().map(move |field| format!("{module}.{field}")))
    }

    /// Reads every field, and returns the mean of each that is a number.
    pub fn read(
        &self,
        society: &Society,
        mut each: impl FnMut(Reading),
    ) -> Result<Vec<(String, f64)>> {
        let mut sums = IndexMap::<(&str, &str), (f64, f64)>::new();
        let environments = self.environments.iter().map(|watched| (None, watched));
        let agents = (society.agents().take_while(|_| !self.agents.is_empty())).filter_map(
            |(id, kind, _)| Some((Some(id), self.agents.get_key_value(&kind.info.id)?)),
        );
        for (agent, (module, wanted)) in environments.chain(agents) {
            let state: Box<str> = match agent {
                Some(id) => society.agent_state(id)?.into(),
                None => society.environment_state(module)?.text().into(),
            };
            let fields = fields(&state);
            for field in wanted {
                let json = fields.get(field).map_or("null", |value| value.get());
                let number = json.parse().ok();
                each(Reading { agent, module, field, json, number });
                if let Some(number) = number {
                    let (sum, count) = sums.entry((module, field)).or_default();
                    (*sum, *count) = (*sum + number, *count + 1.0);
                }
            }
        }
        let mean = |((module, field), (sum, count))| (format!("{module}.{field}"), sum / count);
        Ok(sums.into_iter().map(mean).collect())
    }
}
