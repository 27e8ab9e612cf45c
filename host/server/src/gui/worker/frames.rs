//! The worlds between two worlds. One move may log many calls, and each is a step to be looked at.

use soundstage_api::wire::{Caller, Role};
use soundstage_engine::World;

/// The world just after each call that `to` has logged and `from` has not. They are found by playing a
/// fork of `from`. Where that cannot follow, as past the judging of a turn, `to` stands in.
pub fn between(from: &World, to: &World) -> Vec<World> {
    let entries = to.log().skip(from.log().len().min(to.log().len()));
    let mut cursor = Some(from.clone());
    let mut frames: Vec<_> = (entries.iter().take(entries.len().saturating_sub(1)))
        .map(|entry| {
            cursor = cursor.take().and_then(|mut world| {
                let is_agents = entry.caller == Caller::Agent && entry.event.is_none();
                if is_agents && world.apps().tool(entry.target).role == Some(Role::Waits) {
                    // What happens during the wait comes next, one call at a time.
                    return Some(world);
                }
                let has_logged = !is_agents && run_next_call(&mut world, entry.time);
                if !has_logged && entry.event.is_none() {
                    world.advance_to(entry.time);
                    let _ = world.call(entry.caller, entry.target, entry.args.clone());
                }
                let last = world.log().back()?;
                ((last.event, last.target) == (entry.event, entry.target)).then_some(world)
            });
            cursor.as_ref().unwrap_or(to).clone()
        })
        .collect();
    frames.extend(entries.back().map(|_| to.clone()));
    frames
}

fn run_next_call(world: &mut World, by: f64) -> bool {
    let logged = world.log().len();
    loop {
        world.advance_one_step(by);
        let was_told = !world.take_notifications().is_empty();
        if world.log().len() > logged || !was_told {
            return world.log().len() > logged;
        }
    }
}

/// When something next happens, if no call is made.
pub fn next_due(world: &World) -> Option<f64> {
    let mut fork = world.clone();
    fork.advance_one_step(f64::INFINITY);
    let has_moved = fork.now() > world.now() || fork.log().len() > world.log().len();
    has_moved.then(|| fork.now())
}
