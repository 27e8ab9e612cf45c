//! Why events did not happen.

use serde::{Deserialize, Serialize};

use super::events::Progress;
use super::watch::State;
use super::{PlayedBy, World};
use crate::{EventIx, Kind};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unfired {
    pub id: String,
    pub waiting_for: String,
}

impl World {
    /// The events that have not happened, with what each waits for. When an agent plays, oracle
    /// steps are not meant to happen, and are left out; so are validators that have begun.
    pub fn unfired(&self) -> Vec<Unfired> {
        let plan = self.plan();
        let events = plan.order.iter().map(|at| (*at, &plan.events[*at]));
        events
            .filter(|(_, event)| self.rules.played_by == PlayedBy::Oracle || !event.is_oracle())
            .filter_map(|(at, event)| {
                Some(Unfired { id: event.id.clone(), waiting_for: self.awaited_by(at)? })
            })
            .collect()
    }

    /// What an event waits for, if it has not happened.
    pub fn awaited_by(&self, at: EventIx) -> Option<String> {
        let plan = self.plan();
        let event = &plan.events[at];
        let state = self.watches.get(&at).map(|watching| watching.state);
        Some(match (&self.progress[at], &event.kind, state) {
            (Progress::Done { .. }, ..) | (_, Kind::StandIn { .. }, _) => return None,
            (_, Kind::Condition(_), Some(State::TimedOut)) => {
                "its condition, until it timed out".into()
            }
            (_, Kind::Condition(_), Some(_)) => "its condition, which never came true".into(),
            (_, _, Some(_)) => return None,
            (_, Kind::Replies(count), _) => format!("the agent's answer to turn {count}"),
            (Progress::Due(due), ..) if *due > self.now => {
                format!(
                    "its time, +{}s; the episode ended at +{}s",
                    due - plan.start,
                    self.now - plan.start
                )
            }
            (Progress::Due(_), ..) => "its turn, when the episode ended".into(),
            (Progress::Waiting(_), ..) => {
                let unmet = event.dependencies.iter().filter(|at| self.time_of(**at).is_none());
                let names = unmet.map(|at| &plan.events[*at]).map(|dependency| {
                    match dependency.is_reply() {
                        true => format!(
                            "the answer to turn {} (`{}`)",
                            dependency.turn + 1,
                            dependency.id
                        ),
                        false => format!("`{}`", dependency.id),
                    }
                });
                names.collect::<Vec<_>>().join(" and ")
            }
        })
    }
}
