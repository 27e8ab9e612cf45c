//! Judging by outcome: the apps must end as the oracle leaves them, by any route.

mod diff;
mod ids;
mod path;

use std::cell::LazyCell;

use diff::Comparison;
pub use diff::StateDifference;
use ids::GeneratedIds;
use path::Path;
use serde_json::Value;
use soundstage_engine::{AppIx, Broke, End, Json, World};

use crate::Scenario;
use crate::judge::{Criterion, Verdict};

const NAME: &str = "final_state";
const MOST_SHOWN: usize = 12;

pub fn final_state(scenario: &Scenario, played: &World) -> Result<Criterion, Broke> {
    let (differences, are_linked_alike) = compare(scenario, played)?;
    let mut reasons = Vec::from_iter(differences.iter().take(MOST_SHOWN).map(|it| it.reason()));
    if differences.len() > MOST_SHOWN {
        reasons.push(format!("and {} more", differences.len() - MOST_SHOWN));
    } else if differences.is_empty() && are_linked_alike {
        return Ok(Criterion::new(NAME, Verdict::Pass, "the apps ended as the oracle leaves them"));
    } else if differences.is_empty() {
        reasons
            .push("the new records are the right ones, but refer to each other otherwise".into());
    }
    Ok(Criterion { name: NAME.into(), verdict: Verdict::Fail, reasons })
}

/// All that counts against a world, were it to end as it stands.
pub fn state_differences(
    scenario: &Scenario,
    played: &World,
) -> Result<Vec<StateDifference>, Broke> {
    compare(scenario, played).map(|(differences, _)| differences)
}

/// Also tells whether the new records refer to each other as the oracle's do.
fn compare(scenario: &Scenario, played: &World) -> Result<(Vec<StateDifference>, bool), Broke> {
    let [expected, found] = [scenario.reference(), played].map(World::settled);
    if let Some(End::Broke(broke)) =
        expected.end().into_iter().chain(found.end()).find(|end| matches!(end, End::Broke(_)))
    {
        return Err(broke.clone());
    }
    let (initial, members) = (scenario.world(), &played.apps().members);
    let mut states = Vec::new();
    for app in (0..members.len()).filter(|app| !expected.shares_state(&found, *app)) {
        states.push((app, state_of(&expected, app)?, state_of(&found, app)?));
    }

    let (mut differences, mut are_linked_alike) = (Vec::new(), true);
    if states.iter().any(|(_, expected, found)| expected != found) {
        let ids = LazyCell::new(|| GeneratedIds::beside(initial));
        let times =
            [&expected, &found].map(|world| Vec::from_iter(world.log().iter().map(|it| it.time)));
        let mut links = [(); 2].map(|()| ids::Links::default());
        for (app, expected, found) in states {
            let (member, [expected, found]) =
                (&members[app], [expected, found].map(|it| it.value()));
            let first: Value = state_of(initial, app)?.value();
            let comparison = Comparison {
                rules: &member.class.state,
                ignored: &initial.plan().ignored_state,
                is_generated: &|text| ids.is_in(text),
                times: &times,
            };
            let path = Path::root(&member.name);
            comparison.differences(&path, &expected, &found, &first, &mut differences);
            for (links, state) in links.iter_mut().zip([&expected, &found]) {
                links.add(&comparison, &path, state);
            }
        }
        let [expected, found] = links.map(ids::Links::into_shape);
        are_linked_alike = expected == found;
    }
    Ok((differences, are_linked_alike))
}

fn state_of(world: &World, app: AppIx) -> Result<Json, Broke> {
    let name = &world.apps().members[app].name;
    world.final_state(app).map_err(|error| Broke(format!("the state of app `{name}`: {error:#}")))
}
