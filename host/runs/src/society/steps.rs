//! The steps file: what is done to a society, in order.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use soundstage_api::suggest;
use soundstage_api::wire::{AgentId, Object};
use soundstage_episode::society::{Question, ResponseType, Society};
use soundstage_formats::config::{Content, Node, Place, Schema, unix_seconds};

use crate::society::config::{place, read};

const END_OF_TIME: f64 = 253e9;
/// Each type of step, and the keys that show it where `type` is left out.
const TYPES: [(&str, &[&str]); 4] = [
    ("run", &["num_steps"]),
    ("ask", &["question"]),
    ("intervene", &["instruction", "call"]),
    ("questionnaire", &["questions"]),
];

#[derive(Clone)]
pub struct Steps {
    pub(crate) start: f64,
    pub(crate) entries: Vec<Entry>,
    places: Vec<Place>,
    /// Of keys that were ignored.
    pub warnings: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct File {
    start_t: Option<String>,
    #[schemars(length(min = 1))]
    steps: Vec<Object>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Entry {
    Run(Run),
    Ask(Ask),
    Intervene(Intervene),
    Questionnaire(Questionnaire),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Run {
    #[schemars(range(min = 1, max = 1e12))]
    pub num_steps: u64,
    #[serde(default = "one_second")]
    #[schemars(range(min = 0.001))]
    pub tick: f64,
}

fn one_second() -> f64 {
    1.0
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Ask {
    pub question: String,
    pub target_agent_ids: Option<Vec<AgentId>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Intervene {
    pub instruction: Option<String>,
    pub target_agent_ids: Option<Vec<AgentId>>,
    pub call: Option<String>,
    pub args: Option<Object>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Questionnaire {
    pub questionnaire_id: String,
    pub title: Option<String>,
    pub description: Option<String>,
    pub target_agent_ids: Option<Vec<AgentId>>,
    #[schemars(length(min = 1))]
    pub questions: Vec<Question>,
}

impl Steps {
    pub fn of(node: &Node) -> Result<Self> {
        let mut warnings = Vec::new();
        let File { start_t, steps } = read(node, &mut warnings)?;
        let when = node.get("start_t").unwrap_or(node);
        let start = start_t.as_deref().map(unix_seconds).transpose();
        let start = start.map_err(|error| when.fault(format!("`start_t` {error}")))?;
        let items = node.get("steps").and_then(Node::as_list).unwrap_or_default();
        Ok(Self {
            start: start.unwrap_or(0.0),
            entries: items
                .iter()
                .map(|item| Entry::read(item, &mut warnings))
                .collect::<Result<_>>()?,
            places: (0..steps.len()).map(|at| place(node, "steps", at)).collect(),
            warnings,
        })
    }

    pub(crate) fn stored(start: f64, entries: Vec<Entry>) -> Self {
        let places =
            (1..=entries.len()).map(|at| Place::of(&format!("entry {at} of the run's steps")));
        Self { start, places: places.collect(), entries, warnings: Vec::new() }
    }

    /// Refuses now what would fail later, from an entry and a move within it on.
    pub(crate) fn vet(
        &self,
        (first, within): (usize, u64),
        society: &Society,
        has_model: bool,
    ) -> Result<()> {
        let (mut time, mut made) = (society.world().now(), within);
        for (entry, place) in self.entries.iter().zip(&self.places).skip(first) {
            entry.vet(society, has_model).context(place.clone())?;
            if let Entry::Run(Run { num_steps, tick }) = entry {
                time += (num_steps - std::mem::take(&mut made)) as f64 * tick;
                ensure!(time < END_OF_TIME, "{place}: the clock would run past the year 9999");
            }
        }
        Ok(())
    }
}

impl Entry {
    fn read(item: &Node, warnings: &mut Vec<String>) -> Result<Self> {
        let mut fields = item.as_map().cloned().unwrap_or_default();
        let named = fields.shift_remove("type");
        let mut shown =
            TYPES.iter().filter(|(_, keys)| keys.iter().any(|key| fields.contains_key(*key)));
        let shown = shown.next().filter(|_| shown.next().is_none()).map(|(kind, _)| *kind);
        let rest = Node { place: item.place.clone(), content: Content::Map(fields) };
        let types = TYPES.map(|(kind, _)| kind);
        Ok(match named.as_ref().and_then(Node::as_text).or(shown) {
            Some("run") => Self::Run(read(&rest, warnings)?),
            Some("ask") => Self::Ask(read(&rest, warnings)?),
            Some("intervene") => Self::Intervene(read(&rest, warnings)?),
            Some("questionnaire") => {
                let mut questionnaire: Questionnaire = read(&rest, warnings)?;
                // To AgentSociety, no ids mean everyone.
                questionnaire.target_agent_ids.take_if(|ids| ids.is_empty());
                Self::Questionnaire(questionnaire)
            }
            Some(other) => {
                bail!(item.fault(format!("unknown type `{other}`{}", suggest::hint(other, types))))
            }
            None => bail!(item.fault(format!("a step needs a `type`: `{}`", types.join("`, `")))),
        })
    }

    /// How many moves it takes.
    pub fn moves(&self) -> u64 {
        if let Self::Run(run) = self { run.num_steps } else { 1 }
    }

    fn vet(&self, society: &Society, has_model: bool) -> Result<()> {
        let targets = match self {
            Self::Run(_) => &None,
            Self::Ask(Ask { target_agent_ids, .. }) => {
                ensure!(
                    has_model || target_agent_ids.is_some(),
                    "a question to the whole society needs a model; give --model, or name the agents \
                     in `target_agent_ids`"
                );
                target_agent_ids
            }
            Self::Intervene(intervention) => {
                intervention.vet(society, has_model)?;
                &intervention.target_agent_ids
            }
            Self::Questionnaire(Questionnaire { target_agent_ids, questions, .. }) => {
                let mut ids = HashSet::new();
                for Question { id, response_type, choices, .. } in questions {
                    ensure!(ids.insert(id), "two questions have the id `{id}`");
                    let is_choice = *response_type == ResponseType::Choice;
                    ensure!(!is_choice || !choices.is_empty(), "question `{id}` needs `choices`");
                }
                target_agent_ids
            }
        };
        ensure!(targets.as_ref().is_none_or(|ids| !ids.is_empty()), "`target_agent_ids` is empty");
        let mut seen = HashSet::new();
        targets.iter().flatten().try_for_each(|id| {
            ensure!(seen.insert(id), "`target_agent_ids` names agent {id} twice");
            society.position(*id).map(drop)
        })
    }
}

impl Intervene {
    fn vet(&self, society: &Society, has_model: bool) -> Result<()> {
        match self {
            Self { instruction: None, target_agent_ids: None, call: Some(call), args } => {
                let apps = society.world().apps();
                let tool = apps.tool(apps.offered(call, |_| true)?);
                let mut args = args.clone().unwrap_or_default().into();
                Schema::new(&tool.parameters).unquote(&mut args, "");
                let faults = tool.faults(&serde_json::from_value(args)?, |_| false);
                ensure!(faults.is_empty(), "`{call}`: {}", faults.join("; "));
            }
            Self { instruction: Some(_), target_agent_ids, call: None, args: None } => ensure!(
                has_model || target_agent_ids.is_some(),
                "an instruction to the whole society needs a model; give --model, or write the \
                 intervention as `call` and `args`"
            ),
            _ => bail!(
                "give either `instruction`, perhaps with `target_agent_ids`, or `call` and `args`"
            ),
        }
        Ok(())
    }
}
