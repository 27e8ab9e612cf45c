//! The keys that the first release gave to episodes, so that its run folders are resumed whole.
//! They are digests of this very JSON.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};
use soundstage_episode::{Agent, MEASURED_SECONDS};
use soundstage_formats::{digest, first_release};
use soundstage_models::ModelSpec;
use soundstage_scenarios::ScenarioSource;
use soundstage_scenarios::registry::PackSource;
use soundstage_worker::Task;
use soundstage_worker::options::RunOptions;

use crate::store::Phase;

pub struct FormerKeys(Value);

impl FormerKeys {
    /// `files` is the digest of `--files`.
    pub fn new(options: &RunOptions, leaderboard: bool, files: &Value) -> Self {
        let (episode, judge) = (&options.episode, &options.episode.judge);
        let hidden = |spec: ModelSpec| ModelSpec { endpoint: spec.endpoint.map(digest), ..spec };
        let mut agent = former_agent(&options.task("", ScenarioSource::Pack(String::new())));
        agent["noise"] = Value::Null;
        Self(json!({
            "host": first_release(),
            "agent": agent,
            "program": options.agent.agent_cmd.as_deref().map(program_digests),
            "model": options.agent.model.spec().map(hidden),
            "expert_model": options.expert_model().map(hidden),
            "episode": episode.settings(),
            "seed": episode.world.seed,
            "config": episode.world.config,
            "files": files,
            "leaderboard": leaderboard,
            "noise": episode.noise,
            "a2a_app_prop": episode.experts.a2a.unwrap_or(1.0),
            "judge": {
                "model": judge.judge_model,
                "provider": judge.judge_provider,
                "endpoint": judge.judge_endpoint.as_ref().map(digest),
                "votes": judge.judge_votes.unwrap_or(1),
                "soft": judge.fallback(),
                "evaluators": judge.evaluators,
            },
        }))
    }

    pub fn key(&self, task: &Task, packs: &[&PackSource], phase: Phase, run: u32) -> String {
        let packs = BTreeSet::from_iter(packs.iter().map(|pack| pack.digest()));
        let content =
            (&task.name, task.source.file().map(|file| &file.digest), task.build.duration, packs);
        digest(json!([self.0, content, former_agent(task), phase, run]).to_string())
    }
}

fn former_agent(task: &Task) -> Value {
    let (mut json, limits) = (task.agent_identity(), task.rules.limits);
    json["limits"]["steps"] = json!(limits.steps);
    json["limits"]["seconds"] = json!(limits.seconds.unwrap_or(MEASURED_SECONDS));
    if let Agent::Program(program) = &task.agent {
        json["agent"]["program"] = json!(program.command);
    }
    json
}

fn program_digests(command: &str) -> Vec<String> {
    let words = shell_words::split(command).unwrap_or_default().into_iter().chain([command.into()]);
    words
        .filter(|word| Path::new(word).is_file())
        .filter_map(|file| Some(digest(std::fs::read(file).ok()?)))
        .collect()
}
