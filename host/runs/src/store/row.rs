//! What came of an episode.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use soundstage_api::model::Usage;
use soundstage_api::wire::Verdict;
use soundstage_episode::Outcome;
use soundstage_formats::files::lines;
use soundstage_formats::{HOST, first_release};

use crate::store::Planned;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// That of the [`Planned`](crate::store::Planned) episode.
    pub key: String,
    /// This and the next three are for those who read the rows without the manifest.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub scenario: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    pub verdict: Verdict,
    pub reasons: Vec<String>,
    /// The worst verdict under each name. An `error` has only those that passed, as the others may be
    /// due to what broke.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub criteria: IndexMap<String, Verdict>,
    /// The limit that ended the episode, if one did.
    pub limit: Option<String>,
    pub steps: u64,
    pub calls: u64,
    /// Actions that could not be understood.
    pub malformed: u64,
    /// Replies that were cut short or refused.
    #[serde(default)]
    pub cut: u64,
    /// `None` if unknown, or if no model was asked.
    pub tokens: Option<Usage>,
    pub judge_tokens: Option<Usage>,
    pub cost: Option<f64>,
    /// Of the user's model, and no part of those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user_tokens: Option<Usage>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user_cost: Option<f64>,
    pub seconds: Seconds,
    /// The trace's path, relative to the run folder.
    pub trace: Option<String>,
    /// The version of soundstage that gave the verdict.
    #[serde(default = "first_release")]
    pub host: String,
    /// The digest of the world that a pack built for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub world: Option<String>,
    /// The digest of each file that it read from `--files`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
    /// The files for want of which it is an `error`, or would be one if a judge model rejected it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing_files: Vec<String>,
}

/// Wall-clock time spent on an episode. Time in a queue is none of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Seconds {
    pub model: f64,
    pub judge: f64,
    pub simulation: f64,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub user: f64,
}

fn is_zero(seconds: &f64) -> bool {
    *seconds == 0.0
}

impl Seconds {
    pub fn total(self) -> f64 {
        self.model + self.judge + self.simulation + self.user
    }
}

impl Row {
    /// As much of a row as an outcome tells: no cost, time or trace.
    pub fn of(key: &str, outcome: &Outcome) -> Self {
        let effort = &outcome.effort;
        let mut criteria = IndexMap::new();
        for criterion in &outcome.criteria {
            let worst = criteria.entry(criterion.name.clone()).or_insert(Verdict::Pass);
            *worst = criterion.verdict.max(*worst);
        }
        criteria.retain(|_, its| outcome.verdict != Verdict::Error || *its == Verdict::Pass);
        Self {
            seed: Some(outcome.seed),
            criteria,
            verdict: outcome.verdict,
            reasons: outcome.reasons.clone(),
            limit: effort.limit.map(|limit| limit.name().into()),
            steps: effort.steps,
            calls: outcome.calls as u64,
            malformed: effort.malformed,
            cut: effort.cut,
            tokens: effort.tokens,
            user_tokens: effort.user_tokens,
            missing_files: match outcome.is_error_of_files()
                || outcome.verdict == Verdict::Undecided
            {
                true => outcome.missing_files.clone(),
                false => Vec::new(),
            },
            ..Self::error(key, "")
        }
    }

    /// An episode that broke before it spent anything.
    pub fn error(key: impl Into<String>, reason: impl Into<String>) -> Self {
        Self {
            key: key.into(),
            scenario: String::new(),
            seed: None,
            run: None,
            tags: Vec::new(),
            criteria: IndexMap::new(),
            verdict: Verdict::Error,
            reasons: vec![reason.into()],
            limit: None,
            steps: 0,
            calls: 0,
            malformed: 0,
            cut: 0,
            tokens: None,
            judge_tokens: None,
            cost: None,
            user_tokens: None,
            user_cost: None,
            seconds: Seconds::default(),
            trace: None,
            host: HOST.into(),
            world: None,
            files: BTreeMap::new(),
            missing_files: Vec::new(),
        }
    }

    /// As the row of this episode.
    pub fn named(self, Planned { key, scenario, seed, run, tags, .. }: &Planned) -> Self {
        let (key, scenario, tags) = (key.clone(), scenario.clone(), tags.clone());
        Self { key, scenario, seed: self.seed.or(*seed), run: Some(*run), tags, ..self }
    }

    /// What takes its place until its episode has been played again.
    pub(crate) fn withdrawn(&self, why: &str) -> Self {
        let Self { key, scenario, seed, run, tags, .. } = self.clone();
        Self { scenario, seed, run, tags, ..Self::error(key, why) }
    }

    /// Whether a model or a program had a part in it.
    pub(crate) fn was_paid(&self) -> bool {
        let Seconds { model, judge, user, .. } = self.seconds;
        model + judge + user > 0.0 || self.tokens.is_some()
    }

    /// Whether playing it again as things stand would be of no use.
    pub fn is_done(&self) -> bool {
        self.verdict != Verdict::Error || !self.missing_files.is_empty()
    }
}

/// The last row of each key. A damaged line costs only its own episode, which counts as not yet run.
pub(crate) fn latest_rows(whole_lines: &[u8]) -> HashMap<String, Row> {
    lines::split(whole_lines)
        .filter_map(|line| serde_json::from_slice::<Row>(line).ok())
        .map(|row| (row.key.clone(), row))
        .collect()
}
