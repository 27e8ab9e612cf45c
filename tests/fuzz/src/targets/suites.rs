//! The files of a suite: they are read, and its first tasks are built, played, replayed and checked.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::json;
use soundstage_engine::PlayedBy;
use soundstage_episode::{Settings, lines};
use soundstage_formats::config::to_yaml;
use soundstage_formats::text::decode;
use soundstage_scenarios::suite::{Suite, SuitePath};
use tempfile::TempDir;

use super::BETWEEN_FILES;
use crate::invariants;
use crate::rig::{self, REGISTRY};

const TASKS: usize = 3;

/// A scenario's file, and two that it may include.
pub fn yaml_scenario(input: &[u8]) -> Result<()> {
    let (folder, text) = (TempDir::new()?, decode(input)?);
    let names = ["fuzz.yaml", "tasks.csv", "rows.jsonl"];
    for (name, text) in names.into_iter().zip(text.split(BETWEEN_FILES)) {
        // A well-formed change leaves JSON on one line, which is not taken for a scenario.
        let yaml =
            serde_json::from_str(text).ok().filter(|_| name == names[0]).map(|it| to_yaml(&it));
        fs::write(folder.path().join(name), yaml.as_deref().unwrap_or(text))?;
    }
    play(&read(folder.path(), names[0])?)
}

/// A domain's tasks, a file of results, and its one or two databases.
pub fn tau2_domain(input: &[u8]) -> Result<()> {
    let (folder, text) = (TempDir::new()?, decode(input)?);
    let (domain, users) = (folder.path().join("domains/any"), folder.path().join("user_simulator"));
    [&domain, &users].into_iter().try_for_each(fs::create_dir_all)?;
    let policies = ["policy", "main_policy", "tech_support_manual"].map(|it| domain.join(it));
    let guidelines =
        ["simulation_guidelines", "simulation_guidelines_tools"].map(|it| users.join(it));
    for file in policies.into_iter().chain(guidelines) {
        fs::write(file.with_extension("md"), "Be kind.")?;
    }
    let parts = Vec::from_iter(text.split(BETWEEN_FILES));
    let database = if parts.len() > 3 { "db.toml" } else { "db.json" };
    for (name, text) in ["tasks.json", "results.json", database, "user_db.toml"].iter().zip(parts) {
        fs::write(domain.join(name), text)?;
    }
    play(&read(folder.path(), "domains/any")?)?;

    let results = SuitePath::of_results(&REGISTRY, &domain.join("results.json"))?;
    let results = results.context("they are no results")?.read(&REGISTRY, Some(&domain))?;
    for recording in results.recordings.iter().take(TASKS) {
        let task = results.tasks.iter().find(|task| task.id == recording.task);
        let scenario = results.scenario(task.context("its task is missing")?);
        let mut episode = rig::debug(&scenario.build(&json!({}), &rig::build())?.into());
        for line in &recording.lines {
            episode.step(lines::parse(&line.to_string()));
        }
        episode.finish();
        invariants::nothing_broke(episode.world());
    }
    Ok(())
}

fn read(folder: &Path, name: &str) -> Result<Suite> {
    SuitePath::find(&REGISTRY, name, folder)?.context("it is no suite")?.read(&REGISTRY, None)
}

fn play(suite: &Suite) -> Result<()> {
    for task in suite.tasks.iter().take(TASKS) {
        let scenario = Arc::new(suite.scenario(task).build(&json!({}), &rig::build())?);
        let mut episode = rig::begin(&scenario, PlayedBy::Oracle, Settings::default());
        episode.play_out();
        let outcome = episode.finish();
        invariants::nothing_broke(episode.world());
        // A check that cannot be made, or an oracle's step that fails, is the author's to mend.
        if !outcome.is_broken() {
            invariants::replays_alike(&episode, &outcome);
        }
        soundstage_check::check(&scenario);
        invariants::tools_cope(&scenario);
    }
    Ok(())
}
