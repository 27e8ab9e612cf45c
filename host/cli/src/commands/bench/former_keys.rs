//! The keys that the first release gave to episodes, so that its run folders are resumed whole.
//! They are digests of this very JSON.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};
use soundstage_episode::driver::{Agent, Casting, MEASURED_SECONDS};
use soundstage_formats::{digest, first_release};
use soundstage_models::ModelSpec;
use soundstage_runs::store::Phase;

use crate::args::Bench;

pub struct FormerKeys(Value);

impl FormerKeys {
    /// `files` is the digest of `--files`.
    pub fn new(args: &Bench, casting: &Casting, files: &Value) -> Self {
        let (acting, playing, judging) = (&args.acting, &args.playing, &args.playing.judging);
        let hidden = |spec: ModelSpec| ModelSpec { endpoint: spec.endpoint.map(digest), ..spec };
        Self(json!({
            "host": first_release(),
            "agent": former(casting),
            "program": acting.agent_cmd.as_deref().map(program_digests),
            "model": acting.model.spec().map(hidden),
            "expert_model": acting.expert_model_spec().map(hidden),
            "episode": playing.settings(),
            "seed": playing.building.seed,
            "config": playing.building.config,
            "files": files,
            "leaderboard": args.leaderboard,
            "noise": acting.noise,
            "a2a_app_prop": acting.a2a.unwrap_or(1.0),
            "judge": {
                "model": judging.judge_model,
                "provider": judging.judge_provider,
                "endpoint": judging.judge_endpoint.as_ref().map(digest),
                "votes": judging.judge_votes.unwrap_or(1),
                "soft": judging.fallback(),
                "evaluators": judging.evaluators,
            },
        }))
    }

    /// `content` is the scenario's id, its file's digest, its duration and the digests of its packs.
    pub fn key(
        &self,
        content: (&str, Option<&str>, Option<f64>, BTreeSet<&str>),
        casting: &Casting,
        phase: Phase,
        run: u32,
    ) -> String {
        digest(json!([self.0, content, former(casting), phase, run]).to_string())
    }
}

fn former(casting: &Casting) -> Value {
    let mut json = json!(casting);
    json["limits"]["seconds"] = json!(casting.limits.seconds.unwrap_or(MEASURED_SECONDS));
    if let Agent::Program(program) = &casting.agent {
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
