//! A call on each line, as `play` takes it, to any tool of the standard apps.

use anyhow::{Result, bail};
use fastrand::Rng;
use serde_json::json;
use soundstage_api::wire::{AppSource, Caller};
use soundstage_engine::{Json, Target};
use soundstage_episode::Episode;
use soundstage_episode::{Action, lines, too_deep};

use crate::{improvise, invariants, rig};

const MAX_CALLS: usize = 12;

pub fn run(input: &[u8]) -> Result<()> {
    let mut episode = play(str::from_utf8(input)?)?;
    episode.advance_to(episode.world().now() + 86_400.0);

    let town = rig::TOWN.world();
    for (app, member) in town.apps().members.iter().enumerate() {
        if town.shares_state(episode.world(), app) {
            continue;
        }
        if let Some(tool) = member.class.position("view") {
            let _ = episode.call(Caller::App, Target { app, tool }, Json::from_text("{}"));
        }
        invariants::reloads_alike(&mut episode, app);
        let saved = episode.world().saved_state(app).unwrap();
        let source = AppSource { state: serde_json::from_str(saved.text())?, snapshot: None };
        if let Err(error) = rig::build().setup("", 0).add_app("App", member.class.id(), &source) {
            panic!("{} cannot load the state that it saved: {error:#}\n{saved}", member.name);
        }
    }
    invariants::nothing_broke(episode.world());
    Ok(())
}

fn play(input: &str) -> Result<Episode> {
    let (mut episode, apps) = (rig::debug(&rig::TOWN), rig::TOWN.world().apps());
    for line in input.lines().take(MAX_CALLS) {
        let (tool, args) = match lines::parse(line) {
            Action::Call { tool, args } if too_deep(args.text()).is_none() => (tool, args),
            Action::Unreadable(why) => bail!(why),
            _ => continue,
        };
        let target = apps.offered(&tool, |tool| !tool.is_internal())?;
        let (tool, before) = (apps.tool(target), episode.world().clone());
        let failed = episode.call(tool.callers[0], target, args).is_err();
        invariants::nothing_broke(episode.world());
        if failed && tool.name != invariants::COUNTS_REFUSALS {
            let mut apps = 0..apps.members.len();
            assert!(
                apps.all(|app| before.shares_state(episode.world(), app)),
                "{line} left a mark"
            );
        }
    }
    Ok(episode)
}

/// Adds a call that may name what the earlier ones have made, most often to the app of the last.
pub fn extend(input: &str, rng: &mut Rng) -> String {
    let kept: String = input.lines().take(MAX_CALLS - 1).flat_map(|line| [line, "\n"]).collect();
    let Ok(episode) = play(&kept) else { return String::new() };
    let world = episode.world();
    let last = world.log().last().map(|entry| entry.target.app);
    let mut candidates = (0..rng.u8(1..40)).map(|_| improvise::target(world, rng));
    let near = candidates.find(|target| Some(target.app) == last);
    let target = near.unwrap_or_else(|| improvise::target(world, rng));
    let args = improvise::arguments(world, target, rng);
    format!("{kept}{}", json!({"call": world.apps().full_name(target), "args": args}))
}
