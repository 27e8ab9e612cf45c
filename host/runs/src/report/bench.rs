//! A benchmark's report, as data.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;
use soundstage_api::wire::Verdict;

use crate::report::breakdown::CRITERION;
use crate::report::{
    Breakdown, Comparison, EpisodeLine, Part, Reason, Settling, Soft, Summary, group_by, reasons,
};
use crate::store::{OnlyFailed, Phase, Run, Shard, kind};

/// Only what stands under the keys `folder` and `seconds` differs between a resumed run and an unbroken one.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BenchReport {
    /// Always `bench`, which tells this report from those of other kinds of run.
    pub kind: &'static str,
    pub runs: Vec<RunReport>,
    /// Given for exactly two runs.
    pub comparison: Option<Comparison>,
    /// Those of `--by` that set whole runs against each other.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub by: Vec<Breakdown>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RunReport {
    pub folder: String,
    pub kind: String,
    pub agent: String,
    pub model: Option<String>,
    pub provider: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_model: Option<String>,
    pub soft: Option<Soft>,
    /// The versions of soundstage that gave its verdicts.
    pub hosts: Vec<String>,
    /// The part of a run that these figures are about, if not all.
    pub shard: Option<Shard>,
    /// Their episodes count as not run.
    pub missing_shards: Vec<Shard>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only_failed: Option<OnlyFailed>,
    /// How often each scenario is played, with each seed.
    pub k: usize,
    /// How many different ones its episodes have.
    pub seeds: usize,
    #[serde(skip)]
    pub(super) distinct_scenarios: usize,
    pub overall: Summary,
    /// Empty unless there are several phases.
    pub by_phase: Vec<Group>,
    pub by_capability: Vec<Group>,
    /// Each criterion's own rate, over the episodes that have it.
    pub criteria: Vec<Part>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub by: Vec<Breakdown>,
    /// If they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub episodes: Option<Vec<EpisodeLine>>,
    pub failures: Vec<Reason>,
    pub errors: Vec<Reason>,
    #[serde(skip)]
    pub settling: Vec<Settling>,
}

/// The episodes of a phase, or of one capability in it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Group {
    pub phase: Phase,
    pub capability: Option<String>,
    #[serde(flatten)]
    pub summary: Summary,
}

impl BenchReport {
    pub fn of(runs: &[Run]) -> Self {
        let comparison = match runs {
            [first, second] => Some(Comparison::of(first, second)),
            _ => None,
        };
        Self {
            kind: kind::BENCH,
            runs: runs.iter().map(RunReport::of).collect(),
            comparison,
            by: Vec::new(),
        }
    }

    /// Adds a breakdown of each of its `runs`; or one of them all, if only whole runs differ in this.
    pub(super) fn break_down(&mut self, runs: &[Run], by: &str) -> Result<()> {
        let by = match by.trim() {
            "tags" => "tag",
            "criteria" => CRITERION,
            other => other,
        };
        Breakdown::check(runs, by)?;
        let each = runs.iter().zip(&self.runs).map(|(run, its)| Breakdown::of(&[run], by, its.k));
        let each = Vec::from_iter(each);
        let names = BTreeSet::from_iter(each.iter().flat_map(|it| &it.groups).map(|it| &it.name));
        if names.len() > 1 && each.iter().all(|it| it.groups.len() == 1) {
            let k = self.runs.iter().map(|its| its.k).min().unwrap_or(1);
            self.by.push(Breakdown::of(&Vec::from_iter(runs), by, k));
        } else {
            self.runs.iter_mut().zip(each).for_each(|(its, breakdown)| its.by.push(breakdown));
        }
        Ok(())
    }
}

impl RunReport {
    pub(super) fn of(run: &Run) -> Self {
        let episodes: Vec<_> = run.episodes().collect();
        let k = episodes.iter().map(|(planned, _)| planned.run as usize).fold(1, usize::max);
        let group = |phase, capability, episodes: Vec<_>| Group {
            phase,
            capability,
            summary: Summary::of(&episodes, k),
        };

        let mut phases = group_by(&episodes, |planned| planned.phase);
        if phases.len() == 1 {
            phases.clear();
        }
        let capabilities = group_by(&episodes, |planned| (planned.phase, &planned.capability));
        Self {
            folder: run.folder.display().to_string(),
            kind: run.manifest.kind.clone(),
            agent: run.manifest.agent.clone(),
            model: run.manifest.model.clone(),
            provider: run.manifest.provider.clone(),
            user_model: run.manifest.settings["user"]["model"]["model"].as_str().map(String::from),
            soft: Soft::of(run),
            hosts: Vec::from_iter(BTreeSet::from_iter(
                run.episodes().filter_map(|(_, row)| Some(row?.host.clone())),
            )),
            shard: run.manifest.shard,
            missing_shards: run.missing_shards.clone(),
            only_failed: run.manifest.only_failed.clone(),
            k,
            seeds: group_by(&episodes, |planned| planned.seed).len(),
            distinct_scenarios: group_by(&episodes, |planned| &planned.scenario).len(),
            criteria: Breakdown::of(&[run], CRITERION, k).groups,
            by: Vec::new(),
            episodes: None,
            overall: Summary::of(&episodes, k),
            by_phase: phases
                .into_iter()
                .map(|(phase, episodes)| group(phase, None, episodes))
                .collect(),
            by_capability: capabilities
                .into_iter()
                .map(|((phase, capability), episodes)| group(phase, capability.clone(), episodes))
                .collect(),
            failures: reasons::commonest(&episodes, Verdict::Fail),
            errors: reasons::commonest(&episodes, Verdict::Error),
            settling: Settling::of(run),
        }
    }
}
