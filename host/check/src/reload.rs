//! Plays the oracle's calls while saving and loading the apps, which must make no difference.

use anyhow::{Context, Result};
use soundstage_engine::AppIx;
use soundstage_episode::Episode;

use crate::script::{Script, make};
use crate::{Finding, Record};

pub const CHECK: &str = "state";
const CURE: &str = "have all of the app saved: in Rust no `skip` and no lossy form; in Python, annotate each attribute, and hold each object in one place";

pub fn finding(script: &Script) -> Option<Finding> {
    let record = |episode| Record::of_run(episode, &script.calls);
    let reloaded = match play_reloading(script) {
        Ok(episode) => record(episode),
        Err(error) => return Some(Finding::error(CHECK, format!("{error:#}"), CURE)),
    };
    let (event, difference) = record(script.play()).first_difference(&reloaded)?;
    let message = format!("state is lost in save and load: {difference}");
    Some(Finding { event, ..Finding::error(CHECK, message, CURE) })
}

/// Reloads each app at the start, before each call of it, and before the verdict.
fn play_reloading(script: &Script) -> Result<Episode> {
    let members = &script.scenario.world().apps().members;
    let reload = |episode: &mut Episode, app: AppIx| {
        let refusal = || format!("app `{}` cannot load its own snapshot", members[app].name);
        episode.reload(app).with_context(refusal)
    };
    let reload_all =
        |episode: &mut Episode| (0..members.len()).try_for_each(|app| reload(episode, app));

    let mut episode = script.begin();
    reload_all(&mut episode)?;
    for call in &script.calls {
        episode.advance_to(call.time);
        reload(&mut episode, call.target.app)?;
        make(call, &mut episode);
    }
    episode.advance_to(script.end_time());
    episode.end_conversation();
    reload_all(&mut episode)?;
    Ok(episode)
}
