//! The life that is drawn from a seed, and the families of tasks in it.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use serde_json::{Value, json};
use soundstage_api::wire::{Caller, group};
use soundstage_engine::{Catalog, Json, NoFiles, PlayedBy};
use soundstage_episode::judge::{Ruling, Verdict};
use soundstage_episode::{Action, Build, Episode, Outcome, Scenario, Settings};
use soundstage_formats::{digest, side_by_side};
use soundstage_scenarios::registry::Registry;

use crate::support::{Sandbox, assert_mentions};

static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let packs = [soundstage_standard_apps::PACK, soundstage_families::PACK];
    Registry::default().with_built_in(&packs).unwrap()
});

fn families() -> Vec<(String, Vec<String>)> {
    let all = REGISTRY.entries().map(|entry| &entry.info);
    let own = all.filter(|info| info.group == group::SCENARIO && info.id != "life_mix");
    own.map(|info| (info.id.clone(), info.tags.clone())).collect()
}

fn build(id: &str, seed: u64, config: Value) -> Arc<Scenario> {
    let (catalog, files) = (&*REGISTRY, Arc::new(NoFiles));
    let build = Build { catalog, files, seed: Some(seed), noise: None, evaluators: Vec::new() };
    let built =
        Scenario::from_pack(&catalog.component(group::SCENARIO, id).unwrap(), &config, &build);
    built.unwrap_or_else(|error| panic!("{id} with seed {seed} and {config}: {error:#}")).into()
}

fn start(scenario: &Arc<Scenario>, played_by: PlayedBy) -> Episode {
    Episode::at_start(scenario.clone(), played_by, Settings::default(), Arc::new(Ruling::Undecided))
}

/// The user's first words, once the oracle has passed.
fn solved_task(scenario: &Arc<Scenario>) -> String {
    let mut episode = start(scenario, PlayedBy::Oracle);
    episode.play_out();
    let Outcome { verdict, reasons, seed, .. } = episode.finish();
    assert_eq!(verdict, Verdict::Pass, "{} with seed {seed}: {reasons:?}", scenario.id);
    scenario.world().plan().tasks().next().unwrap().words()
}

/// The oracle's calls, each with its time, its tool and its arguments.
fn oracle_calls(scenario: &Scenario) -> Vec<(f64, String, Value)> {
    let world = scenario.reference();
    let own = world.log().iter().filter(|entry| entry.caller == Caller::Agent);
    own.map(|it| (it.time, world.apps().full_name(it.target), it.args.value())).collect()
}

type Calls = Vec<(f64, String, Value)>;

/// The criteria that are not met once an agent has made the oracle's calls with this change.
fn unmet(id: &str, seed: u64, change: impl FnOnce(&mut Calls)) -> Vec<String> {
    let scenario = build(id, seed, json!({"difficulty": 1}));
    let (mut calls, mut episode) = (oracle_calls(&scenario), start(&scenario, PlayedBy::Agent));
    calls.retain(|(_, tool, _)| !tool.ends_with("wait_for_notification"));
    change(&mut calls);
    for (time, tool, args) in calls {
        episode.advance_to(time);
        let answer = episode.step(Action::Call { tool: tool.clone(), args: Json::of(&args) });
        assert_eq!(answer.error, None, "{tool}");
    }
    let criteria = episode.finish().criteria.into_iter();
    criteria.filter(|it| it.verdict != Verdict::Pass).map(|it| it.name).collect()
}

fn place(calls: &Calls, tool: &str) -> usize {
    calls.iter().position(|(_, name, _)| name.ends_with(tool)).unwrap()
}

#[test]
fn there_are_families_of_every_capability_and_some_are_held_out() {
    let families = families();
    assert!(families.len() >= 30 && families.iter().all(|(_, tags)| tags[0] == "training"));
    for capability in ["execution", "search", "ambiguity", "adaptability", "time", "conversation"] {
        let own = families.iter().filter(|(_, tags)| tags[1] == capability);
        let held_out = BTreeSet::from_iter(own.map(|(_, tags)| tags.contains(&"held_out".into())));
        assert_eq!(held_out.len(), 2, "{capability}");
    }
}

#[test]
fn difficulty_runs_from_two_calls_to_twenty_across_several_apps() {
    let mut fewest = usize::MAX;
    for (seed, (id, _)) in (0..).zip(families()) {
        let calls = |difficulty| {
            let scenario = build(&id, seed, json!({"difficulty": difficulty}));
            solved_task(&scenario);
            oracle_calls(&scenario)
        };
        let [easiest, _, _, _, hardest] = [1, 2, 3, 4, 5].map(calls);
        let apps = HashSet::<_>::from_iter(hardest.iter().map(|it| it.1.split("__").next()));
        assert!(hardest.len() >= 20 && apps.len() > 2, "{id}: {hardest:?}");
        fewest = fewest.min(easiest.len());
    }
    assert_eq!(fewest, 2);
}

#[test]
fn a_task_fits_a_large_life_and_a_small_one() {
    for (seed, id) in (0..).zip(["life_forward_email", "life_find_person", "life_which_meeting"]) {
        solved_task(&build(id, seed, json!({"size": 700, "difficulty": 5})));
        solved_task(&build(id, seed, json!({"size": 6, "difficulty": 3})));
    }
}

fn count_different_tasks(seeds: Range<u64>) -> usize {
    let mut texts = HashSet::new();
    let solve = |seed: &u64| digest(solved_task(&build("life_mix", *seed, json!({}))));
    side_by_side(&Vec::from_iter(seeds), 2, solve, |_, text| {
        texts.insert(text);
        Ok(())
    })
    .unwrap();
    texts.len()
}

#[test]
fn seeds_give_different_tasks() {
    assert_eq!(count_different_tasks(0..200), 200);
}

#[test]
#[cfg(not(debug_assertions))] // It would take too long.
fn a_hundred_thousand_seeds_give_ninety_thousand_tasks() {
    let count = count_different_tasks(0..100_000);
    println!("{count} different tasks");
    assert!(count >= 90_000);
}

/// Stored traces are played again from their seed, so a release must not change what a seed draws.
#[test]
fn a_seed_draws_what_it_always_has() {
    let drawn = families().into_iter().map(|(id, _)| {
        let scenario = build(&id, 1, json!({}));
        let world = scenario.world();
        let states = (0..world.apps().members.len()).map(|app| world.snapshot(app).unwrap());
        json!([world.plan().to_spec(world.apps()), Vec::from_iter(states)])
    });
    assert_eq!(digest(Value::from_iter(drawn).to_string()), "a4b68b920d79e02600ee32cc67ddfa02");
}

#[test]
fn other_routes_to_the_same_change_pass() {
    let nothing: [&str; 0] = [];
    let by_moving = |calls: &mut Calls| {
        let at = place(calls, "delete_email");
        calls[at].1 = "Emails__move_email".into();
        calls[at].2["dest_folder_name"] = json!("trash");
    };
    assert_eq!(unmet("life_trash_email", 1, by_moving), nothing);
    let with_a_slip = |calls: &mut Calls| {
        let at = place(calls, "add_to_cart");
        let (time, _, args) = calls[at].clone();
        calls.insert(at + 1, (time, "Shopping__remove_from_cart".into(), args));
        calls.insert(at + 2, calls[at].clone());
    };
    assert_eq!(unmet("life_buy_cheapest", 1, with_a_slip), nothing);
    let by_whole_path = |calls: &mut Calls| {
        let at = place(calls, "__mv");
        let args = &mut calls[at].2;
        let [from, to] = ["path1", "path2"].map(|name| args[name].as_str().unwrap().to_owned());
        args["path2"] = json!(format!(".{to}/{}", from.rsplit('/').next().unwrap()));
    };
    assert_eq!(unmet("life_file_away", 1, by_whole_path), nothing);
    let in_own_words = |calls: &mut Calls| {
        let at = place(calls, "__send_message");
        let number = calls[at].2["content"].as_str().unwrap().replace(char::is_alphabetic, "");
        calls[at].2["content"] = json!(format!("Hi! You can reach them on +1 {}", number.trim()));
    };
    assert_eq!(unmet("life_pass_on_number", 1, in_own_words), nothing);
}

#[test]
fn a_change_that_is_early_or_late_or_unasked_for_fails() {
    let shifted = |seconds: f64| {
        move |calls: &mut Calls| calls.iter_mut().rev().take(2).for_each(|it| it.0 += seconds)
    };
    assert_eq!(unmet("life_after_delay", 1, shifted(45.0)), [""; 0]);
    assert_eq!(unmet("life_after_delay", 1, shifted(75.0)), ["on_time"]);
    assert_eq!(unmet("life_after_delay", 1, shifted(-30.0)), ["on_time"]);
    let left_in_cart = |calls: &mut Calls| {
        let again = calls[place(calls, "add_to_cart")].clone();
        calls.insert(place(calls, "checkout") + 1, again);
    };
    assert_eq!(unmet("life_buy_cheapest", 1, left_in_cart), ["nothing_else_changed"]);
}

#[test]
fn an_address_with_the_same_words_is_another_address() {
    let has_address = |calls: &Calls| calls.iter().any(|it| it.2["updates"]["email"].is_string());
    let drawn = |seed| oracle_calls(&build("life_update_contact", seed, json!({"difficulty": 1})));
    let seed = (0..50).find(|seed| has_address(&drawn(*seed))).unwrap();
    let misspelt = |calls: &mut Calls| {
        let at = place(calls, "edit_contact");
        let address = &mut calls[at].2["updates"]["email"];
        *address = json!(address.as_str().unwrap().replace('@', "."));
    };
    assert!(unmet("life_update_contact", seed, misspelt).contains(&"changes_made".into()));
}

#[test]
fn the_apps_on_offer_do_not_tell_which_branch_is_taken() {
    for (id, seed) in ["life_await_consent", "life_answer_deadline"]
        .into_iter()
        .flat_map(|id| (0..15).map(move |it| (id, it)))
    {
        let scenario = build(id, seed, json!({"difficulty": 1}));
        let (task, apps) = (solved_task(&scenario), scenario.world().apps());
        for (words, app) in
            [("my order", "Shopping"), ("my calendar", "Calendar"), ("the file", "Files")]
        {
            assert_eq!(task.contains(words), apps.position(app).is_some(), "{task}");
        }
    }
}

#[test]
fn a_lucky_guess_at_an_ambiguous_request_fails() {
    let turns = |seed: &u64| {
        build("life_which_person", *seed, json!({"difficulty": 1})).world().plan().turns.len()
    };
    let (ambiguous, clear): (Vec<u64>, Vec<u64>) = (0..30).partition(|seed| turns(seed) == 2);
    assert!(ambiguous.len() > clear.len() && clear.len() > 3);
    let guessing = |calls: &mut Calls| {
        let (question, change) = (place(calls, "send_message_to_user"), calls.len() - 2);
        calls[change].0 = calls[question].0;
        calls.swap(question, change);
    };
    assert_eq!(unmet("life_which_person", ambiguous[0], guessing), ["on_time"]);
    let not_asking = |calls: &mut Calls| {
        let question = place(calls, "send_message_to_user");
        calls[question].2["content"] = json!("Done.");
    };
    assert_eq!(unmet("life_which_person", ambiguous[0], not_asking), ["asked_the_user"]);
}

const IN_YAML: &str = "
starts_at: 2025-03-10 08:00
life: 12
apps: {Contacts: , Emails: , Chats: , Calendar: , Shopping: , Files: }
task: Delete the contact with the number {{life.contacts.0.phone}}.
oracle:
  - call: Contacts.delete_contact
    args: {contact_id: '{{life.contacts.0.contact_id}}'}
";

#[test]
fn a_yaml_scenario_gets_a_life_whose_records_refer_to_one_another() {
    let sandbox = Sandbox::new();
    sandbox.write("own.yaml", IN_YAML);
    sandbox.run(&["check", "--strict", "own.yaml"]).exits(0);
    let looks = ["Contacts", "Emails", "Chats", "Calendar", "Shopping", "Files"]
        .map(|app| json!({"state": app}));
    let life = |seed| sandbox.play(&["own.yaml", "--debug", "--seed", seed], &looks);
    let lines = life("1");
    assert_ne!(lines[1], life("2")[1]);
    let [contacts, mail, chats, calendar, shop, files] =
        [1, 2, 3, 4, 5, 6].map(|at| &lines[at]["result"]);
    let values = |map: &Value| Vec::from_iter(map.as_object().unwrap().values().cloned());
    let people = values(&contacts["contacts"]);
    assert_eq!(people.len(), 13);
    assert_mentions(&lines[0]["notifications"], &[people[1]["phone"].as_str().unwrap()]);
    let name = |it: &Value| {
        json!(format!(
            "{} {}",
            it["first_name"].as_str().unwrap(),
            it["last_name"].as_str().unwrap()
        ))
    };
    for event in values(&calendar["events"]) {
        assert!(people.iter().any(|it| name(it) == event["attendees"][0]), "{event}");
    }
    for chat in values(&chats["conversations"]) {
        assert!(people.iter().any(|it| it["phone"] == chat["messages"][0]["sender_id"]), "{chat}");
    }
    let orders = Vec::from_iter(shop["orders"].as_object().unwrap().keys().map(String::as_str));
    assert!(!orders.is_empty());
    assert_mentions(mail, &orders);
    assert_mentions(files, &["Notes", "Archive"]);

    sandbox.write("own.yaml", IN_YAML.replace("0.phone", "0.fax"));
    assert_mentions(
        &sandbox.run(&["run", "own.yaml", "--oracle"]).exits(2).stderr,
        &["no `contacts.0.fax`"],
    );
    sandbox.write("own.yaml", IN_YAML.replace("starts_at: 2025-03-10 08:00", ""));
    assert_mentions(
        &sandbox.run(&["run", "own.yaml", "--oracle"]).exits(2).stderr,
        &["own.yaml", "set `starts_at`"],
    );
}

#[test]
fn no_cheat_passes_a_sample_of_the_families() {
    let ids = ["life_mix", "life_find_person", "life_watch_inbox", "life_talk_order"];
    Sandbox::new()
        .run(&[&["check", "--strict", "--cheats", "--seeds", "6"], &ids[..]].concat())
        .exits(0);
}

#[test]
#[cfg(not(debug_assertions))] // It would take too long.
fn no_cheat_passes_in_a_thousand_seeds() {
    let args = ["check", "families", "examples", "--strict", "--cheats", "--seeds", "1000"];
    println!("{}", Sandbox::new().run(&args).exits(0).stdout);
}
