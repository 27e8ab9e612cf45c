//! Reading a trace, ours or ARE's, and judging it.

use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::Value;
use soundstage_api::wire::ComponentSpec;
use soundstage_engine::{Catalog, Log};
use soundstage_episode::judge::{Answer, Criterion, Verdict};
use soundstage_episode::{Build, Outcome, Scenario, Settings, Thought, oracle_criterion};
use soundstage_models::judge::{CachedJudge, Fallback};

use crate::Built;
use crate::are::Document;
use crate::trace::fingerprint::packs_of;
use crate::trace::record::Run;
use crate::trace::{Agent, SuppliedFiles};

/// A recorded run, with its scenario built.
pub struct Trace {
    pub(crate) scenario: Arc<Scenario>,
    pub(crate) log: Log,
    /// Absent if ARE wrote the trace.
    pub(crate) run: Option<Run>,
    files: Arc<SuppliedFiles>,
}

impl Trace {
    /// `evaluators` judge it beside those that the run had.
    pub fn open(
        document: &Document,
        catalog: &dyn Catalog,
        files: SuppliedFiles,
        evaluators: &[ComponentSpec],
    ) -> Result<Self> {
        let run = document.soundstage.as_ref().and_then(|ours| ours.run.clone());
        let run: Option<Run> =
            run.map(serde_json::from_value).transpose().context("at `soundstage.run`")?;
        let mut all_evaluators = Vec::new();
        if let Some(run) = &run {
            files.recall(run.files.clone());
            all_evaluators.clone_from(&run.evaluators);
        }
        all_evaluators.retain(|earlier| !evaluators.contains(earlier));
        all_evaluators.extend_from_slice(evaluators);

        let files = Arc::new(files);
        let scenario = document.to_scenario(&Build {
            catalog,
            files: files.clone(),
            seed: None,
            noise: run.as_ref().and_then(|run| run.noise),
            evaluators: all_evaluators,
        })?;
        let log = document.recorded(scenario.world())?;
        Ok(Self { scenario: Arc::new(scenario), log, run, files })
    }

    pub fn scenario(&self) -> &Arc<Scenario> {
        &self.scenario
    }

    /// For playing its world anew. That reads files from the run's own record of them, first.
    pub fn built(&self, document: Document) -> Built {
        let augmentation = self.scenario.noise.and(document.augmentation);
        Built::new(self.scenario.clone(), self.files.clone(), augmentation)
    }

    pub fn settings(&self) -> Option<Settings> {
        self.run.as_ref().map(|run| run.settings)
    }

    /// The calls as they were recorded.
    pub fn log(&self) -> &Log {
        &self.log
    }

    /// Who played, the judge model's answers, and the outcome. ARE's traces have none of these.
    pub fn record(&self) -> Option<(&Agent, &[Answer], &Outcome)> {
        self.run.as_ref().map(|run| (&run.agent, &run.answers[..], &run.outcome))
    }

    /// The replies of the models that the host asked, each with its place among the calls.
    pub fn thoughts(&self) -> &[Thought] {
        self.run.as_ref().map_or(&[], |run| &run.thoughts)
    }

    /// A warning for each pack that has another version here than it had in the run.
    pub fn changed_packs(&self) -> Vec<String> {
        let current = packs_of(&self.scenario);
        let changed = self.run.iter().flat_map(|run| &run.packs).filter_map(|then| {
            let now = current.iter().find(|now| now.name == then.name)?;
            let (name, old, new) = (&then.name, &then.version, &now.version);
            (old != new).then(|| format!("it was recorded with pack `{name}` {old}; this is {new}"))
        });
        changed.collect()
    }

    /// A judge that knows the answers in this trace.
    pub(crate) fn brief(&self, judge: &CachedJudge) -> Arc<CachedJudge> {
        let judge = judge.fresh();
        judge.remember(self.run.iter().flat_map(|run| run.answers.clone()));
        Arc::new(judge)
    }

    /// The oracle is matched against the record. Any other judge needs the world, which is got by
    /// playing the record again.
    ///
    /// Also returns what `soundstage.run` would be, had the run had this judge.
    pub fn judge(&self, judge: &CachedJudge, soft: Fallback) -> Result<(Outcome, Option<Value>)> {
        let judge = self.brief(judge);
        let outcome = self.judge_with(judge.clone());
        let (answers, evaluators) = (judge.used(), self.scenario.added_evaluators.clone());
        let run = self.run.clone().map(|run| Run {
            outcome: outcome.clone(),
            soft,
            answers,
            evaluators,
            ..run
        });
        Ok((outcome, run.map(serde_json::to_value).transpose()?))
    }

    fn judge_with(&self, judge: Arc<CachedJudge>) -> Outcome {
        let scenario = &self.scenario;
        let recorded = self.run.as_ref().map(|run| &run.outcome);
        if let Some(broken) = recorded.filter(|outcome| outcome.is_broken()) {
            return broken.clone();
        }
        let mut outcome = if let Some(criterion) = self.cut_short(&judge) {
            Outcome::new(&scenario.id, scenario.seed, vec![criterion])
        } else if scenario.is_judged_by_oracle_alone() {
            Outcome::new(
                &scenario.id,
                scenario.seed,
                vec![oracle_criterion(scenario, &self.log, &*judge)],
            )
        } else {
            let (replay, _) = self.play(judge, &mut |_, _| {});
            let doubt = replay
                .difference
                .map(|difference| format!("judged from a replay that differs: {difference}"));
            let told = recorded.map_or(replay.outcome.warnings.clone(), |_| Vec::new());
            Outcome { warnings: doubt.into_iter().chain(told).collect(), ..replay.outcome }
        };
        outcome.calls = Outcome::count_calls(scenario.world().apps(), &self.log);
        match recorded {
            Some(recorded) => {
                (outcome.ended, outcome.unfired) =
                    (recorded.ended.clone(), recorded.unfired.clone());
                outcome.effort = recorded.effort.clone();
                outcome.warnings.extend(recorded.warnings.clone());
                outcome = outcome
                    .after_missing(self.run.as_ref().map(Run::missing_files).unwrap_or_default());
            }
            None if self.log.is_empty() => outcome
                .warnings
                .push("the file has no `completed_events`: it records no run".into()),
            None => {}
        }
        outcome.warnings.extend(self.changed_packs());
        outcome
    }

    /// An outage or another judge may have stopped the run at a turn that does not fail now. The agent
    /// never saw the later turns, so it cannot be failed for them.
    fn cut_short(&self, judge: &CachedJudge) -> Option<Criterion> {
        let turns = self.scenario.world().plan().turns.len();
        let turn = self.run.as_ref()?.stopped_after_turn.filter(|turn| *turn < turns)?;
        let judgement = self.scenario.rubric().judge(&self.log, turn, judge);
        let stopped = format!(
            "the run's own judge stopped it after turn {turn}, which does not fail now; \
             the later turns were never played, so run it again"
        );
        (judgement.verdict < Verdict::Fail).then(|| Criterion {
            name: "oracle".into(),
            verdict: Verdict::Undecided,
            reasons: [stopped].into_iter().chain(judgement.reasons).collect(),
        })
    }
}
