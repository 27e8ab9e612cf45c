//! Plays a trace's calls again, each at its recorded time, and compares.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;
use soundstage_api::wire::Caller;
use soundstage_engine::{Cast, Driver, Entry, Json, Log};
use soundstage_episode::{Episode, Outcome, Settings};
use soundstage_judge::{call_text, value_text};
use soundstage_text_judge::Referee;

use crate::Trace;
use crate::record::Run;

pub struct Replay {
    /// How many calls the trace holds.
    pub calls: usize,
    /// False for ARE's traces, whose results are only printed text: there, just the success or failure
    /// of each of the agent's calls is compared.
    pub exact: bool,
    pub difference: Option<Difference>,
    pub outcome: Outcome,
}

/// The first place where a replay parts from its trace.
#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    pub place: String,
    pub recorded: String,
    pub replayed: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: recorded {}, replayed {}", self.place, self.recorded, self.replayed)
    }
}

impl Trace {
    pub fn replay(&self, referee: &Referee) -> Replay {
        let mut replay = self.play(self.brief(referee));
        if let Some(Run { outcome: recorded, .. }) = &self.run
            && recorded.verdict != replay.outcome.verdict
            && !recorded.is_abandoned()
        {
            let tell =
                |outcome: &Outcome| format!("{} ({})", outcome.verdict, outcome.reasons.join("; "));
            let (recorded, replayed) = (tell(recorded), tell(&replay.outcome));
            replay.difference.get_or_insert(Difference {
                place: "the verdict".into(),
                recorded,
                replayed,
            });
        }
        replay
    }

    pub(crate) fn play(&self, referee: Arc<Referee>) -> Replay {
        let driver = if self.run.as_ref().is_some_and(|run| run.oracle) {
            Driver::Oracle
        } else {
            Driver::Agent
        };
        let settings = self.run.as_ref().map_or_else(Settings::default, |run| run.settings);
        let mut episode = Episode::at_start(self.scenario.clone(), driver, settings, referee);
        let difference = match &self.run {
            Some(run) => self.play_exactly(run, &mut episode),
            None => self.play_loosely(&mut episode),
        };
        Replay {
            calls: self.log.len(),
            exact: self.run.is_some(),
            difference,
            outcome: episode.finish(),
        }
    }

    fn play_exactly(&self, run: &Run, episode: &mut Episode) -> Option<Difference> {
        if run.oracle {
            episode.play_out();
        }
        for (place, entry) in self.log.iter().enumerate().filter(|(_, entry)| entry.event.is_none())
        {
            // Apps schedule calls too. One that the world has not made by now came from outside.
            episode.advance_to(entry.time);
            if entry.caller == Caller::Agent || episode.world().log().len() <= place {
                episode.observe(None);
                let _ = episode.call(entry.caller, entry.target, entry.args.clone());
            }
        }
        episode.advance_to(run.outcome.ended.as_ref().map_or(f64::MIN, |ending| ending.time));
        first_difference(self.scenario.world().cast(), &self.log, episode.world().log())
    }

    /// ARE made other ids than we do, so each recorded one is translated once its call has been made.
    fn play_loosely(&self, episode: &mut Episode) -> Option<Difference> {
        let cast = self.scenario.world().cast();
        let mut ids: HashMap<String, Value> = HashMap::new();
        let mut difference = None;
        for (place, entry) in self.log.iter().enumerate() {
            if episode.world().is_answered() {
                break;
            }
            episode.advance_to(entry.time);
            let replayed = match entry.event {
                _ if entry.caller == Caller::Agent => {
                    let mut args = entry.full_args(cast);
                    args.values_mut().for_each(|value| translate(value, &ids));
                    episode.observe(None);
                    episode.call(entry.caller, entry.target, Json::of(&args))
                }
                Some(event) => {
                    episode.world().result_of(event).cloned().ok_or("it has not happened".into())
                }
                None => continue,
            };
            match (&entry.outcome, &replayed) {
                (Ok(recorded), Ok(replayed)) => {
                    if let (Value::String(theirs), ours @ Value::String(_)) =
                        (recorded.value(), replayed.value())
                    {
                        ids.insert(theirs, ours);
                    }
                }
                (Err(_), Err(_)) => {}
                _ => {
                    let (recorded, replayed) =
                        (outcome_text(&entry.outcome), outcome_text(&replayed));
                    difference.get_or_insert(Difference {
                        place: describe(cast, place, entry),
                        recorded,
                        replayed,
                    });
                }
            }
        }
        difference
    }
}

fn translate(value: &mut Value, ids: &HashMap<String, Value>) {
    if let Value::Array(items) = value {
        items.iter_mut().for_each(|item| translate(item, ids));
    } else if let Some(ours) = value.as_str().and_then(|theirs| ids.get(theirs)) {
        *value = ours.clone();
    }
}

fn first_difference(cast: &Cast, recorded: &Log, replayed: &Log) -> Option<Difference> {
    let call = |entry: &Entry| call_text(cast, entry.target, &entry.args);
    (0..recorded.len().max(replayed.len())).find_map(|place| {
        let (old, new) = match (recorded.get(place), replayed.get(place)) {
            (Some(old), Some(new))
                if (old.target, old.caller, old.event) == (new.target, new.caller, new.event) =>
            {
                (old, new)
            }
            (old, new) => {
                let [recorded, replayed] =
                    [old, new].map(|entry| entry.map_or("no call".into(), |entry| call(entry)));
                return Some(Difference {
                    place: format!("call {}", place + 1),
                    recorded,
                    replayed,
                });
            }
        };
        let (old_args, new_args) =
            (Value::Object(old.full_args(cast)), Value::Object(new.full_args(cast)));
        let (what, (recorded, replayed)) = match (&old.outcome, &new.outcome) {
            _ if old.time != new.time => ("time", (old.time.to_string(), new.time.to_string())),
            _ if old_args != new_args => ("arguments", differing_parts(&old_args, &new_args)),
            (Ok(old), Ok(new)) if old.value() != new.value() => {
                ("result", differing_parts(&old.value(), &new.value()))
            }
            // An error's wording may improve from one release to the next.
            (Ok(_), Ok(_)) | (Err(_), Err(_)) => return None,
            (old, new) => ("outcome", (outcome_text(old), outcome_text(new))),
        };
        Some(Difference {
            place: format!("the {what} of {}", describe(cast, place, old)),
            recorded,
            replayed,
        })
    })
}

fn differing_parts(a: &Value, b: &Value) -> (String, String) {
    let (path, a, b) = soundstage_judge::first_mismatch(a, b);
    let at = if path.is_empty() { path } else { format!(" at `{path}`") };
    (value_text(a, 200) + &at, value_text(b, 200))
}

fn describe(cast: &Cast, place: usize, entry: &Entry) -> String {
    format!("call {}, {}", place + 1, call_text(cast, entry.target, &entry.args))
}

fn outcome_text(outcome: &Result<Json, String>) -> String {
    match outcome {
        Ok(result) => value_text(&result.value(), 200),
        Err(error) => format!("the error {error:?}"),
    }
}
