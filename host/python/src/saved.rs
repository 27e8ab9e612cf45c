//! A state as data: its inputs, and digests that show whether they still lead to the same place.
//!
//! The format's version is kept by the Python side, around this.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use pyo3::PyResult;
use serde::{Deserialize, Serialize};
use soundstage_engine::Json;
use soundstage_episode::Limit;
use soundstage_formats::digest;

use crate::action::Reply;
use crate::errors::{ResumeError, raise};
use crate::inputs::{SavedInputs, SharedInputs};
use crate::state::State;
use crate::world::World;

#[derive(Serialize, Deserialize)]
struct Saved<A> {
    packs: BTreeMap<String, String>,
    world: String,
    actions: Vec<A>,
    /// By the limit on steps.
    truncated: bool,
    rulings: SavedInputs,
    played: String,
}

pub fn save(state: &State) -> Result<String> {
    Ok(serde_json::to_string(&Saved {
        packs: state.world.packs.clone(),
        world: state.world.fingerprint()?.into(),
        actions: state.history()[1..].iter().map(|step| &step.action).collect(),
        truncated: state.episode.effort().limit == Some(Limit::Steps),
        rulings: state.inputs.save(),
        played: played_digest(state),
    })?)
}

/// Plays the actions again. Gives every state on the way, or only the last.
pub fn resume(world: &Arc<World>, saved: &str, all: bool) -> PyResult<Vec<State>> {
    let refuse = |why: String| {
        let id = &world.built.scenario.id;
        Err(ResumeError::new_err(format!("cannot resume this state of `{id}`: {why}")))
    };
    let saved: Saved<Reply> = match serde_json::from_str(saved) {
        Ok(saved) => saved,
        Err(error) => return refuse(format!("it is damaged ({error}); save it again")),
    };
    let changed = saved.packs.iter().find(|(name, then)| world.packs.get(*name) != Some(then));
    if let Some((name, then)) = changed {
        let now = world.packs.get(name).map_or("not in use", String::as_str);
        return refuse(format!(
            "it was saved with pack `{name}` {then}, which here is {now}; put that pack back, or start a new episode"
        ));
    } else if saved.world != world.fingerprint().map_err(raise)? {
        return refuse(
            "the scenario has changed since it was saved; put the earlier one back, or start a new episode".into(),
        );
    }

    let limit = saved.truncated.then_some(saved.actions.len() as u64);
    let inputs = SharedInputs::new(&world.services, saved.rulings);
    let (mut states, mut state) = (Vec::new(), State::start(world.clone(), inputs).map_err(raise)?);
    for action in saved.actions {
        let next = state.step(action, limit);
        states.extend(Some(std::mem::replace(&mut state, next)).filter(|_| all));
    }
    if played_digest(&state) != saved.played {
        return refuse(
            "its actions have other results here; give it the same `files` and the same version of soundstage".into(),
        );
    }
    states.push(state);
    Ok(states)
}

fn played_digest(state: &State) -> String {
    let world = state.episode.world();
    let log = world.log().iter().map(|entry| {
        let outcome = entry.outcome.as_ref().map(Json::text);
        (entry.time, world.apps().full_name(entry.target), entry.args.text(), outcome)
    });
    let verdict = state.outcome.as_ref().map(|outcome| outcome.verdict);
    digest(Json::of(&(log.collect::<Vec<_>>(), world.now(), verdict)).text().as_bytes())
}
