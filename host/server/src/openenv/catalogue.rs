//! The scenarios that clients can choose from. No name that a client gives leads anywhere else.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde::Serialize;
use soundstage_api::suggest;
use soundstage_worker::Task;

use crate::openenv::wire::{Problem, Reset};

/// The split that has every scenario. Each capability is one too.
pub const ALL: &str = "all";

#[derive(Serialize)]
pub struct Listed {
    pub scenario: String,
    pub capability: Option<String>,
    #[serde(skip)]
    pub task: Task,
}

pub struct Catalogue {
    scenarios: Vec<Listed>,
    /// For clients that choose none.
    turn: AtomicUsize,
}

impl Catalogue {
    /// `None` if there are no scenarios.
    pub fn new(scenarios: Vec<Listed>) -> Option<Self> {
        (!scenarios.is_empty()).then(|| Self { scenarios, turn: AtomicUsize::new(0) })
    }

    pub(crate) fn splits(&self) -> Vec<&str> {
        let mut names: Vec<_> =
            self.scenarios.iter().filter_map(|listed| listed.capability.as_deref()).collect();
        names.sort_unstable();
        names.dedup();
        [ALL].into_iter().chain(names).collect()
    }

    /// Never empty.
    pub(crate) fn split(&self, name: Option<&str>) -> Result<Vec<&Listed>, Problem> {
        let name = name.unwrap_or(ALL);
        let has = |listed: &&Listed| name == ALL || listed.capability.as_deref() == Some(name);
        let split: Vec<_> = self.scenarios.iter().filter(has).collect();
        match split.is_empty() {
            true => Err(unknown("split", name, suggest::hint(name, self.splits()))),
            false => Ok(split),
        }
    }

    pub(crate) fn at(&self, split: Option<&str>, index: usize) -> Result<&Listed, Problem> {
        let split = self.split(split)?;
        split.get(index).copied().ok_or_else(|| {
            Problem::invalid(format!("there is no task {index}; the last is {}", split.len() - 1))
        })
    }

    pub(crate) fn choose(&self, reset: &Reset) -> Result<&Listed, Problem> {
        let split = self.split(reset.split.as_deref())?;
        match (&reset.scenario, reset.task_index) {
            (Some(_), Some(_)) => {
                Err(Problem::invalid("give `scenario` or `task_index`, not both"))
            }
            (Some(id), None) => {
                split.iter().copied().find(|listed| listed.scenario == *id).ok_or_else(|| {
                    let ids = split.iter().map(|listed| listed.scenario.as_str());
                    unknown("scenario", id, suggest::hint(id, ids))
                })
            }
            (None, Some(index)) => self.at(reset.split.as_deref(), index),
            (None, None) => {
                let next = || self.turn.fetch_add(1, Ordering::Relaxed) as u64;
                Ok(split[(reset.seed.unwrap_or_else(next) % split.len() as u64) as usize])
            }
        }
    }
}

fn unknown(kind: &str, name: &str, hint: String) -> Problem {
    Problem::invalid(format!("this server has no {kind} `{name:.200}`{hint}"))
}
