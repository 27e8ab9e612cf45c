//! Compares a replay with its trace.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use soundstage_engine::{AppTable, Entry, Json, Log};
use soundstage_episode::Outcome;
use soundstage_episode::judge::{call_text, value_text};

use crate::trace::fingerprint::Digests;

/// The first place where a replay parts from its trace.
#[derive(Clone, Debug, Serialize, Deserialize)]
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

pub(crate) fn other_verdict(recorded: &Outcome, replayed: &Outcome) -> Option<Difference> {
    let tell = |outcome: &Outcome| format!("{} ({})", outcome.verdict, outcome.reasons.join("; "));
    (recorded.verdict != replayed.verdict).then(|| Difference {
        place: "the verdict".into(),
        recorded: tell(recorded),
        replayed: tell(replayed),
    })
}

pub(crate) fn other_state(recorded: &Digests, replayed: &Digests) -> Option<Difference> {
    recorded.iter().find_map(|(app, old)| {
        let new = replayed.get(app).filter(|new| *new != old)?;
        Some(Difference {
            place: format!("the final state of app `{app}`"),
            recorded: format!("the digest {old}"),
            replayed: format!("the digest {new}"),
        })
    })
}

pub(crate) fn other_call(apps: &AppTable, recorded: &Log, replayed: &Log) -> Option<Difference> {
    let call = |entry: &Entry| call_text(apps, entry.target, &entry.args);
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
            (Value::Object(old.full_args(apps)), Value::Object(new.full_args(apps)));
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
            place: format!("the {what} of {}", describe(apps, place, old)),
            recorded,
            replayed,
        })
    })
}

fn differing_parts(a: &Value, b: &Value) -> (String, String) {
    let (path, a, b) = soundstage_episode::judge::first_mismatch(a, b);
    let at = if path.is_empty() { path } else { format!(" at `{path}`") };
    (value_text(a, 200) + &at, value_text(b, 200))
}

pub(crate) fn describe(apps: &AppTable, place: usize, entry: &Entry) -> String {
    format!("call {}, {}", place + 1, call_text(apps, entry.target, &entry.args))
}

pub(crate) fn outcome_text(outcome: &Result<Json, String>) -> String {
    match outcome {
        Ok(result) => value_text(&result.value(), 200),
        Err(error) => format!("the error {error:?}"),
    }
}
