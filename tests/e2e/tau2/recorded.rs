//! The suite against recordings of tau2-bench itself.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use flate2::read::MultiGzDecoder;
use serde_json::{Value, json};
use soundstage_api::words::Words;
use soundstage_engine::{Json, NoFiles};
use soundstage_episode::judge::{Ruling, Verdict};
use soundstage_episode::{Build, Episode, Observation, Settings, lines};
use soundstage_scenarios::registry::Registry;
use soundstage_scenarios::suite::{Suite, SuitePath};

use crate::support::{Sandbox, column, shared};

const DOMAINS: [&str; 3] = ["retail", "airline", "telecom"];
const DATA: &str = "tau2/upstream/data/tau2/domains";

fn unpacked(path: &Path) -> String {
    io::read_to_string(MultiGzDecoder::new(fs::File::open(path).unwrap())).unwrap()
}

/// A domain in this process, since thousands of commands would each read it again.
struct Domain {
    registry: Registry,
    suite: Suite,
}

impl Domain {
    fn open(name: &str) -> Option<Self> {
        let packs = [soundstage_standard_apps::PACK, soundstage_tau2::PACK];
        let registry = Registry::default().with_built_in(&packs).unwrap();
        let path = SuitePath::find(&registry, name, &shared(DATA)?).unwrap().unwrap();
        Some(Self { suite: path.read(&registry, None).unwrap(), registry })
    }

    /// As under `play --debug`. With no task, there is no set-up.
    fn start(&self, task: &Value) -> Episode {
        let named = self.suite.tasks.iter().find(|its| its.id == *task);
        let mut scenario = self.suite.scenario(named.unwrap_or(&self.suite.tasks[0]));
        if task.is_null() {
            let bare = json!({"id": "", "user_scenario": {"instructions": ""}});
            scenario.task.origin.data = Json::of(&bare);
        }
        let (catalog, files) = (&self.registry, Arc::new(NoFiles));
        let build = Build { catalog, files, seed: None, noise: None, evaluators: Vec::new() };
        let settings = Settings { debug: true, ..Settings::default() };
        Episode::start(
            scenario.build(&json!({}), &build).unwrap().into(),
            settings,
            Arc::new(Ruling::Accept),
        )
    }
}

fn for_each_case(folder: &str, check: impl Fn(&mut Episode, &Value)) {
    for name in DOMAINS {
        let Some(domain) = Domain::open(name) else { return };
        let cases = unpacked(&shared(&format!("tau2/{folder}/{name}.jsonl.gz")).unwrap());
        assert!(cases.lines().count() > 100);
        for case in cases.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
            check(&mut domain.start(&case["task"]), &case);
        }
    }
}

fn make(episode: &mut Episode, step: &Value) -> Observation {
    let line = match step["say"].is_string() {
        true => json!({"say": step["say"]}),
        false => json!({"by": step["by"], "call": step["tool"], "args": step["args"]}),
    };
    episode.step(lines::parse(&line.to_string()))
}

/// What a sentence states, whatever its wording: its numbers and ids, and the words that name a state.
fn facts(text: &str) -> BTreeSet<String> {
    const STATES: &str = "excellent good fair poor very cannot missing broken locked pin airplane saver \
                          vpn sms storage already enabled disabled";
    let text =
        text.replace(['¹', '²', '³', '⁴'], "").replace("Enabled:", ":").replace("No SIM", "");
    let is_fact =
        |word: &String| word.contains(char::is_numeric) || STATES.split(' ').any(|it| it == word);
    Words::of(&text).0.into_iter().filter(is_fact).collect()
}

fn assert_agrees(ours: Value, step: &Value, case: &Value) {
    let (mut theirs, mut ours) = (step["result"].as_str().unwrap().to_owned(), ours);
    let place = format!("{} {}({}): {ours} for {theirs}", case["id"], step["tool"], step["args"]);
    if let Some(text) = ours.as_str() {
        if text.contains(' ') && text != theirs {
            // The speed test's advice is no fact.
            let stated = theirs.split(". Connection is").next().unwrap();
            return assert_eq!(facts(text), facts(stated), "{place}");
        }
        return assert_eq!(text, theirs, "{place}");
    }
    if let Some(random) = step["random_ids"].as_array() {
        let is_random = |word: &&str| {
            word.len() == 9 && word.starts_with('B') && u32::from_str_radix(&word[1..], 16).is_ok()
        };
        let text = ours.to_string();
        ours = serde_json::from_str(
            &text.split('"').filter(is_random).fold(text.clone(), |it, id| it.replace(id, "B")),
        )
        .unwrap();
        random.iter().for_each(|id| theirs = theirs.replace(id.as_str().unwrap(), "B"));
    }
    let mut theirs: Value = serde_json::from_str(&theirs).unwrap();
    if let Some(message) = theirs.get_mut("message") {
        assert_eq!(
            facts(ours["message"].as_str().unwrap()),
            facts(message.as_str().unwrap()),
            "{place}"
        );
        *message = ours["message"].clone();
    }
    assert_eq!(ours.to_string(), theirs.to_string(), "{place}");
}

#[test]
fn every_recorded_call_fails_or_answers_as_it_did() {
    for_each_case("calls", |episode, case| {
        for step in case["steps"].as_array().unwrap() {
            let seen = make(episode, step);
            assert_eq!(seen.error.is_some(), step["error"], "{} {step}: {seen:?}", case["id"]);
            seen.result.iter().for_each(|result| assert_agrees(result.value(), step, case));
        }
    });
}

#[test]
fn every_recorded_reward_agrees_in_each_part() {
    for_each_case("rewards", |episode, case| {
        case["steps"].as_array().unwrap().iter().for_each(|step| drop(make(episode, step)));
        episode.step(lines::parse(r#"{"finish": true}"#));
        let outcome = episode.finish();
        assert_eq!(
            outcome.verdict,
            if case["reward"] == 1.0 { Verdict::Pass } else { Verdict::Fail },
            "{case}"
        );
        for (part, factor) in case["parts"].as_object().unwrap() {
            let name = if part == "DB" { "final_state".into() } else { part.to_lowercase() };
            let is_met =
                outcome.criteria.iter().all(|it| it.name != name || it.verdict == Verdict::Pass);
            assert_eq!(is_met, *factor == 1.0, "{part} of {case}");
        }
    });
}

#[test]
fn the_tools_have_their_names_sides_and_parameters() {
    let Some(path) = shared("tau2/tools.json") else { return };
    let all: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    let outline = |name: &Value, schema: &Value| {
        let parameters = Vec::from_iter(schema["properties"].as_object().unwrap().keys());
        format!(
            "{name} {parameters:?} {:?}",
            schema["required"].as_array().cloned().unwrap_or_default()
        )
    };
    for name in DOMAINS {
        let episode = Domain::open(name).unwrap().start(&Value::Null);
        let apps = episode.world().apps();
        for side in ["agent", "user"] {
            let ours = apps.targets().map(|target| apps.tool(target));
            let ours =
                ours.filter(|tool| tool.role.is_none() && json!(tool.callers) == json!([side]));
            let theirs = all[name].as_array().unwrap().iter().filter(|tool| tool["side"] == side);
            assert_eq!(
                Vec::from_iter(
                    ours.map(|tool| (outline(&json!(tool.name), &tool.parameters), tool.write))
                ),
                Vec::from_iter(theirs.map(|tool| (
                    outline(&tool["name"], &tool["parameters"]),
                    tool["kind"] == "write"
                ))),
            );
        }
    }
}

#[test]
fn the_published_episodes_get_their_published_rewards() {
    let Some((folder, data)) = shared("tau2/episodes").zip(shared(DATA)) else { return };
    for file in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let results: Value = serde_json::from_str(&unpacked(&file)).unwrap();
        let verdict = |it: &Value| if it["reward_info"]["reward"] == 1.0 { "pass" } else { "fail" };
        let published =
            Vec::from_iter(results["simulations"].as_array().unwrap().iter().map(verdict));
        let judge = ["judge", file.to_str().unwrap(), "--files", data.to_str().unwrap(), "--json"];
        assert_eq!(
            column(&Sandbox::new().run(&judge).json(), "verdict"),
            published,
            "{}",
            file.display()
        );
    }
}

#[test]
fn the_oracle_passes_every_task() {
    let Some(data) = shared(DATA) else { return };
    for (domain, split, tasks) in
        [("retail", "base", 114), ("airline", "base", 50), ("telecom", "full", 2285)]
    {
        let folder = data.join(domain);
        let bench = [
            "bench",
            folder.to_str().unwrap(),
            "--split",
            split,
            "--oracle",
            "--soft",
            "accept",
            "--json",
        ];
        assert_eq!(Sandbox::new().run(&bench).exits(0).json()["runs"][0]["overall"]["pass"], tasks);
    }
}

#[test]
fn check_finds_the_known_faults_of_the_tasks() {
    let Some(data) = shared(DATA) else { return };
    for (domain, idle_passes, failing) in
        [("retail", 11, 15), ("airline", 23, 0), ("telecom", 0, 0)]
    {
        let reports =
            Sandbox::new().run(&["check", data.join(domain).to_str().unwrap(), "--json"]).json();
        let checks = Vec::from_iter(
            reports.as_array().unwrap().iter().map(|it| column(&it["findings"], "check")),
        );
        let count = |check| checks.iter().filter(|found| found.contains(&check)).count();
        assert_eq!((count("noop"), count("failed_step")), (idle_passes, failing), "{domain}");
        let other = checks.concat().into_iter().find(|it| !matches!(*it, "noop" | "failed_step"));
        assert_eq!(other, None, "{domain}");
    }
}
