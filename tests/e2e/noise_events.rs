//! The distractions that apps make from a file's spare records.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use serde_json::json;
use serde_json::value::to_raw_value;
use soundstage_engine::{Entry, Level, PlayedBy, World, WorldRules};
use soundstage_episode::judge::{Ruling, Verdict};
use soundstage_episode::{Build, Episode, Scenario, Settings};
use soundstage_scenarios::are::{Document, completed_events, read_alone};
use soundstage_scenarios::registry::Registry;
use soundstage_scenarios::trace::SuppliedFiles;

use crate::support::{assert_mentions, shared};

const SAMPLE: &str = "scenarios/scenarios/execution_005.json.gz";

fn build(document: &Document, noise: Option<u64>) -> anyhow::Result<Scenario> {
    let catalog = &Registry::default().with_built_in(&[soundstage_standard_apps::PACK])?;
    let files = Arc::new(SuppliedFiles::default());
    document.to_scenario(&Build { catalog, files, seed: None, noise, evaluators: Vec::new() })
}

fn sample() -> Option<Document> {
    shared(SAMPLE).map(|path| read_alone(&path).unwrap())
}

/// The world after its whole duration has passed with no agent in it.
fn left_alone(document: &Document, noise: Option<u64>) -> World {
    let rules = WorldRules { notifications: Level::High, ..WorldRules::default() };
    let mut world = build(document, noise).unwrap().world().begin(rules);
    world.advance_to(f64::INFINITY);
    world
}

fn unplanned(world: &World) -> Vec<Arc<Entry>> {
    world.log().iter().filter(|entry| entry.event.is_none()).cloned().collect()
}

fn oracle_verdict(path: &Path, noise: Option<u64>) -> Verdict {
    let scenario = Arc::new(build(&read_alone(path).unwrap(), noise).unwrap());
    let text_judge = Arc::new(Ruling::Undecided);
    let mut episode =
        Episode::at_start(scenario, PlayedBy::Oracle, Settings::default(), text_judge);
    episode.play_out();
    episode.finish().verdict
}

#[test]
fn the_oracle_passes_in_spite_of_noise() {
    let Some(folder) = shared("scenarios/scenarios") else { return };
    for file in fs::read_dir(folder).unwrap() {
        let path = file.unwrap().path();
        assert_eq!(oracle_verdict(&path, Some(0)), Verdict::Pass, "{}", path.display());
    }
}

#[test]
fn events_arrive_succeed_and_notify() {
    let Some(document) = sample() else { return };
    assert!(unplanned(&left_alone(&document, None)).is_empty());

    let mut world = left_alone(&document, Some(0));
    assert!(unplanned(&world).iter().all(|entry| entry.outcome.is_ok()));
    let notifying: BTreeSet<_> = world.take_notifications().into_iter().map(|n| n.app).collect();
    for app in ["Chats", "Emails", "Messages", "RentAFlat", "Shopping"] {
        assert!(notifying.contains(app), "{app} made no noise");
    }
    for (entry, event) in world.log().iter().zip(completed_events(&world, world.log())) {
        assert_eq!(event.event_id.starts_with("env_expansion_"), entry.event.is_none());
    }
}

#[test]
fn records_from_other_universes_arrive_too() {
    let spares = shared("gaia2/related/gaia2_app_state_extracts.json.gz");
    let (Some(mut document), Some(spares)) = (sample(), spares) else { return };
    let spares = flate2::read::GzDecoder::new(fs::File::open(spares).unwrap());
    document.augmentation = Some(serde_json::from_reader(spares).unwrap());

    let world = left_alone(&document, Some(0));
    let entries = unplanned(&world);
    assert!(entries.iter().all(|entry| entry.outcome.is_ok()));
    let count = |tool: &str| {
        entries.iter().filter(|entry| world.apps().full_name(entry.target) == tool).count()
    };
    // Sixty events, over five apps.
    assert_eq!(count("Emails__create_and_add_email"), 12);
    assert_eq!(count("Chats__create_and_add_message"), 12);
    assert_eq!(count("Shopping__add_product_with_items"), 6);
}

#[test]
fn chats_by_name_get_noise_and_an_app_without_the_hook_gets_none() {
    let chat =
        json!({"participants": ["Ana", "Me"], "messages": [{"sender": "Ana", "content": "Hi"}]});
    let file = json!({
        "version": soundstage_scenarios::are::VERSION,
        "metadata": {"definition": {"scenario_id": "chatter"}},
        "apps": [{"name": "MessagingApp"}, {"name": "Calendar"}],
        "augmentation": {"apps": [
            {"name": "MessagingApp", "app_state": {"conversations": {"c1": chat}}},
            {"name": "Calendar", "app_state": {}},
        ]},
    });
    let document = soundstage_scenarios::are::decode(file.to_string().as_bytes()).unwrap();
    let notifications = left_alone(&document, Some(0)).take_notifications();
    assert_eq!(notifications.len(), 1);
    assert_mentions(&notifications[0].text, &["MessagingApp", "c1"]);
}

#[test]
fn the_seed_decides_the_noise() {
    let Some(document) = sample() else { return };
    let noise = |seed| unplanned(&left_alone(&document, Some(seed)));
    assert_eq!(noise(1), noise(1));
    assert_ne!(noise(1), noise(2));
}

#[test]
fn an_export_is_untouched_by_noise_and_gets_the_same_again() {
    let Some(document) = sample() else { return };
    let export = |noise| Document::of(&build(&document, noise).unwrap()).unwrap().0;
    let mut exported = export(Some(1));
    assert_eq!(json!(exported.apps), json!(export(None).apps));

    exported.augmentation = document.augmentation.clone();
    let [again, first] = [&exported, &document].map(|file| unplanned(&left_alone(file, Some(1))));
    assert_eq!(again, first);
}

#[test]
fn a_bad_spare_state_is_refused_by_its_place() {
    let Some(mut document) = sample() else { return };
    let spares = json!({"apps": [{"name": "Shopping", "app_state": {"products": 7}}]});
    document.augmentation = Some(to_raw_value(&spares).unwrap());
    assert_mentions(&build(&document, Some(0)).err().unwrap(), &["`Shopping`", "`products`"]);
}

#[test]
fn tools_have_other_names_and_descriptions() {
    let Some(document) = sample() else { return };
    let renaming = document.tool_renaming().unwrap();
    assert_eq!(renaming.names["Emails__send_email"], "Emails__post_mail");
    assert!(renaming.descriptions.contains_key("Shopping__checkout"));
}
