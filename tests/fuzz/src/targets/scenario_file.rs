//! A scenario or a trace: read, built, checked, played by the oracle, judged, exported and replayed.

use std::sync::Arc;

use anyhow::Result;
use soundstage_engine::PlayedBy;
use soundstage_episode::{Build, Settings};
use soundstage_models::judge::{CachedJudge, Fallback};
use soundstage_scenarios::trace::{SuppliedFiles, Trace};

use crate::{invariants, rig};

pub fn run(input: &[u8]) -> Result<()> {
    let document = soundstage_scenarios::are::decode(input)?;
    document.task();
    if !document.completed_events.is_empty() {
        // With no folder, it answers only from the trace's own record.
        let trace = Trace::open(&document, &*rig::REGISTRY, SuppliedFiles::default(), &[])?;
        trace.judge(&CachedJudge::new(None, 1, Fallback::Undecided), Fallback::Undecided)?;
        trace.replay();
    }

    let scenario = Arc::new(document.to_scenario(&rig::build())?);
    let mut episode = rig::begin(&scenario, PlayedBy::Oracle, Settings::default());
    episode.play_out();
    let outcome = episode.finish();
    invariants::replays_alike(&episode, &outcome);
    soundstage_check::check(&scenario);
    invariants::tools_cope(&scenario);

    if document.augmentation.is_some() {
        let noisy = Arc::new(document.to_scenario(&Build { noise: Some(1), ..rig::build() })?);
        let mut episode = rig::debug(&noisy);
        episode.advance_to(episode.world().now() + 600.0);
        invariants::nothing_broke(episode.world());
    }
    Ok(())
}
