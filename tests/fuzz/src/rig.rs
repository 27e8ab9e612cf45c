//! The built-in packs, and worlds made of them.

use std::sync::{Arc, LazyLock};

use anyhow::Result;
use soundstage_engine::{NoFiles, PlayedBy};
use soundstage_episode::Agent;
use soundstage_episode::Limits;
use soundstage_episode::Thinking;
use soundstage_episode::judge::Ruling;
use soundstage_episode::{Build, Episode, Scenario, Settings};
use soundstage_episode::{Inputs, Outcome, Rules, drive};
use soundstage_scenarios::registry::Registry;

pub static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let packs = [
        soundstage_standard_apps::PACK,
        soundstage_agents::PACK,
        soundstage_examples::PACK,
        soundstage_families::PACK,
        soundstage_society_examples::PACK,
        soundstage_tau2::PACK,
    ];
    Registry::default().with_built_in(&packs).unwrap()
});

/// Every standard app, with a record or two of each kind.
pub const TOWN_FILE: &[u8] = include_bytes!("../seeds/scenario_file/town.json");
pub static TOWN: LazyLock<Arc<Scenario>> = LazyLock::new(|| scenario(TOWN_FILE).unwrap());

/// A few apps, and two turns with placeholders and a time window.
pub static ERRAND: LazyLock<Arc<Scenario>> =
    LazyLock::new(|| scenario(include_bytes!("../seeds/scenario_file/errand.json")).unwrap());

pub fn build() -> Build<'static> {
    let files = Arc::new(NoFiles);
    Build { catalog: &*REGISTRY, files, seed: None, noise: None, evaluators: Vec::new() }
}

pub fn scenario(file: &[u8]) -> Result<Arc<Scenario>> {
    Ok(Arc::new(soundstage_scenarios::are::decode(file)?.to_scenario(&build())?))
}

pub fn begin(scenario: &Arc<Scenario>, played_by: PlayedBy, settings: Settings) -> Episode {
    Episode::at_start(scenario.clone(), played_by, settings, Arc::new(Ruling::Undecided))
}

/// An episode in which every tool can be called, and that no call ends.
pub fn debug(scenario: &Arc<Scenario>) -> Episode {
    begin(scenario, PlayedBy::Agent, Settings { debug: true, ..Settings::default() })
}

/// Has an agent play to the end.
pub fn play(
    scenario: &Arc<Scenario>,
    settings: Settings,
    agent: Agent,
    inputs: impl Inputs + 'static,
) -> Result<(Episode, Outcome)> {
    let (mut episode, inputs) = (begin(scenario, PlayedBy::Agent, settings), Arc::new(inputs));
    let limits = Limits { steps: Some(32), tokens: Some(1 << 20), seconds: Some(60.0) };
    let rules =
        Rules { thinking: Thinking::Fixed(1.0), limits, experts: None, user: Default::default() };
    episode.set_rules(&rules, settings.debug, &*REGISTRY, inputs.clone())?;
    if !settings.debug {
        episode.advance_to_task();
    }
    drive(&mut episode, &agent, None, &*REGISTRY, &*inputs)?;
    let outcome = episode.finish();
    Ok((episode, outcome))
}
