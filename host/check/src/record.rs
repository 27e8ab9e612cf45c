//! All that can be seen of a run, for comparing it with another.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use soundstage_api::wire::{CallSpec, Caller};
use soundstage_engine::{Entry, Json, PlayedBy, World};
use soundstage_episode::judge::{Ruling, first_mismatch, value_text};
use soundstage_episode::{Episode, Scenario};

use crate::{Finding, play_out};

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Record(Vec<Snapshot>);

#[derive(PartialEq, Serialize, Deserialize)]
struct Snapshot {
    what: String,
    event: Option<String>,
    /// Kept as text, since the order of keys must repeat too.
    json: String,
}

impl Snapshot {
    fn new(what: String, event: Option<&str>, json: anyhow::Result<Json>) -> Self {
        let json = json.unwrap_or_else(|error| Json::of(&format!("{error:#}")));
        Self { what, event: event.map(String::from), json: json.text().into() }
    }
}

impl Record {
    /// The scenario as built, the oracle's run of it, and the verdict.
    pub fn of(scenario: &Arc<Scenario>) -> Self {
        let initial = scenario.world();
        let mut snapshots =
            vec![Snapshot::new("the start time".into(), None, Ok(Json::of(&initial.now())))];
        snapshots.extend(states(initial, "initial"));
        let events = initial.plan().to_spec(initial.apps()).events;
        snapshots.extend(events.iter().map(|event| {
            Snapshot::new("the planned event".into(), Some(&event.id), Ok(Json::of(event)))
        }));

        let played = play_out(scenario, PlayedBy::Oracle, Arc::new(Ruling::Undecided));
        snapshots.extend(Self::of_run(played, &[]).0);
        Self(snapshots)
    }

    /// The log, the final states, what each read that needs no argument gives at the end, and the verdict.
    /// `imitated` are the oracle's calls that the agent made in its place.
    pub(crate) fn of_run(mut episode: Episode, imitated: &[Entry]) -> Self {
        let verdict = Snapshot::new("the verdict".into(), None, Ok(Json::of(&episode.finish())));
        let world = episode.world();
        let (plan, apps) = (world.plan(), world.apps());
        let mut imitated = imitated.iter();
        let calls = world.log().iter().map(|entry| {
            let what = format!("the call of {}", apps.full_name(entry.target));
            let (result, error) = (entry.outcome.as_ref().ok(), entry.outcome.as_ref().err());
            let json = serde_json::json!({"time": entry.time, "args": entry.args, "result": result, "error": error});
            let original = (entry.caller == Caller::Agent).then(|| imitated.next()).flatten();
            let event = original.unwrap_or(entry).event;
            Snapshot::new(what, event.map(|at| plan.events[at].id.as_str()), Ok(Json::of(&json)))
        });
        let reads = apps
            .targets()
            .filter(|target| !apps.tool(*target).write && apps.tool(*target).needs_nothing());
        let reads = reads.map(|target| {
            let (app, tool) =
                (apps.members[target.app].name.clone(), apps.tool(target).name.clone());
            let result = world.ask(&CallSpec { app, tool, args: Default::default() });
            Snapshot::new(
                format!("what {} returns at the end", apps.full_name(target)),
                None,
                result,
            )
        });
        Self(calls.chain(states(world, "final")).chain(reads).chain([verdict]).collect())
    }

    /// The finding, if another run of the same scenario and seed is not this one.
    pub fn compare(&self, other: &Self) -> Option<Finding> {
        let (event, difference) = self.first_difference(other)?;
        let cure = "take time, ids and chance from `Context` or `Stage`, and use `Map` instead of `HashMap`";
        Some(Finding {
            event,
            ..Finding::error(
                "determinism",
                format!("two runs with one seed differ: {difference}"),
                cure,
            )
        })
    }

    /// The event at which two records part, if it is at one, and how.
    pub(crate) fn first_difference(&self, other: &Self) -> Option<(Option<String>, String)> {
        let Some((a, b)) = self.0.iter().zip(&other.0).find(|(a, b)| a != b) else {
            return (self != other).then(|| (None, "one is longer".into()));
        };
        let [first, second] = [a, b]
            .map(|snapshot| serde_json::from_str::<Value>(&snapshot.json).unwrap_or_default());
        let (path, first, second) = first_mismatch(&first, &second);
        let how = if (&a.what, &a.event) != (&b.what, &b.event) {
            format!("where one has {}, the other has {}", a.what, b.what)
        } else if first == second {
            format!("{} has its keys in another order", a.what)
        } else {
            let place = if path.is_empty() { path } else { format!(" at `{path}`") };
            format!(
                "{}{place} is {}, then {}",
                a.what,
                value_text(first, 100),
                value_text(second, 100)
            )
        };
        Some((a.event.clone(), how))
    }
}

fn states(world: &World, when: &str) -> Vec<Snapshot> {
    let apps = world.apps().members.iter().enumerate();
    apps.map(|(at, app)| {
        Snapshot::new(format!("the {when} state of app `{}`", app.name), None, world.snapshot(at))
    })
    .collect()
}
