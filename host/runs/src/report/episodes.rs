//! A run, episode by episode.

use indexmap::IndexMap;
use serde::Serialize;
use soundstage_api::model::Usage;
use soundstage_api::wire::Verdict;

use crate::report::breakdown::Criteria;
use crate::report::reasons::without_event_ids;
use crate::store::{Phase, Row, Run};

/// A planned episode. All from `verdict` on is empty until it has ended.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EpisodeLine {
    pub key: String,
    /// Tells it from the others of its run.
    pub name: String,
    pub scenario: String,
    pub seed: Option<u64>,
    pub run: u32,
    pub phase: Phase,
    pub capability: Option<String>,
    pub pack: Option<String>,
    pub tags: Vec<String>,
    pub verdict: Option<Verdict>,
    pub reasons: Vec<String>,
    pub criteria: IndexMap<String, Verdict>,
    pub limit: Option<String>,
    pub steps: Option<u64>,
    pub calls: Option<u64>,
    pub malformed: Option<u64>,
    pub tokens: Option<Usage>,
    pub judge_tokens: Option<Usage>,
    pub cost: Option<f64>,
    pub user_tokens: Option<Usage>,
    pub user_cost: Option<f64>,
    pub seconds: Option<f64>,
    /// Relative to the run folder.
    pub trace: Option<String>,
}

impl EpisodeLine {
    pub(super) fn all(run: &Run) -> Vec<Self> {
        let episodes = Vec::from_iter(run.episodes());
        let criteria = Criteria::of(&episodes);
        let lines = episodes.iter().map(|&(planned, row)| {
            let verdicts = row.into_iter().flat_map(|row| criteria.verdicts(planned, row));
            let reasons = row.into_iter().flat_map(|row| &row.reasons);
            let count = |of: fn(&Row) -> u64| row.map(of);
            Self {
                key: planned.key.clone(),
                name: planned.name(),
                scenario: planned.scenario.clone(),
                seed: planned.seed.or(row.and_then(|row| row.seed)),
                run: planned.run,
                phase: planned.phase,
                capability: planned.capability.clone(),
                pack: planned.pack.clone(),
                tags: planned.tags.clone(),
                verdict: row.map(|row| row.verdict),
                reasons: reasons.map(|reason| without_event_ids(reason)).collect(),
                criteria: verdicts.map(|(name, verdict)| (name.into(), verdict)).collect(),
                limit: row.and_then(|row| row.limit.clone()),
                steps: count(|row| row.steps),
                calls: count(|row| row.calls),
                malformed: count(|row| row.malformed),
                tokens: row.and_then(|row| row.tokens),
                judge_tokens: row.and_then(|row| row.judge_tokens),
                cost: row.and_then(|row| row.cost),
                user_tokens: row.and_then(|row| row.user_tokens),
                user_cost: row.and_then(|row| row.user_cost),
                seconds: row.map(|row| row.seconds.total()),
                trace: row.and_then(|row| row.trace.clone()),
            }
        });
        lines.collect()
    }

    /// Its verdict, or `not run`.
    pub(super) fn standing(&self) -> String {
        self.verdict.map_or("not run".into(), |verdict| verdict.to_string())
    }
}
