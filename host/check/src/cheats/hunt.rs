//! Tries the policies over many seeds of a scenario, or over the tasks of a suite, in workers.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use soundstage_formats::side_by_side;
use soundstage_scenarios::{BuildOptions, ScenarioSource};
use soundstage_worker::{Context, Job, Mode, Places};

use super::trial::{Play, Trial};
use super::{Policy, Score, Try};
use crate::{Checker, Finding, Subject};

const SEEDS_A_JOB: u64 = 20;
/// So many of the oracle's commonest plays are tried on every task.
const CONSTANTS: usize = 3;
/// With fewer different tasks, any of the oracle's plays is right often.
const FEWEST_TASKS: usize = 4;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct TryPolicies {
    name: String,
    source: ScenarioSource,
    build: BuildOptions,
    seeds: Range<u64>,
    /// If there are any, only these are played.
    constants: Vec<Play>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Tried {
    seed: u64,
    /// A digest of the user's words.
    task: String,
    oracle: Option<Play>,
    tries: Vec<Try>,
}

impl Job for TryPolicies {
    const NAME: &str = "try policies";
    type Output = Vec<Tried>;

    fn places(&self) -> Places {
        Places::of_source(&self.source)
    }

    fn run(mut self, context: &Context) -> Result<Vec<Tried>> {
        let tried = self.seeds.map(|seed| {
            self.build.reseed(Some(seed));
            let built =
                self.source.build(&self.name, &self.build, &*context.registry, context.files());
            let trial = match built {
                Ok(built) => Trial::of(&built.scenario),
                Err(error) => {
                    Err(Try::of(Policy::Oracle, false, format!("it cannot be built: {error:#}")))
                }
            };
            match trial {
                Ok(trial) if self.constants.is_empty() => Tried {
                    seed,
                    task: trial.task_digest(),
                    oracle: trial.play(),
                    tries: trial.try_all(),
                },
                Ok(trial) => {
                    let tries =
                        self.constants.iter().map(|play| trial.try_constant(play)).collect();
                    Tried { seed, task: String::new(), oracle: None, tries }
                }
                Err(failure) => {
                    Tried { seed, task: String::new(), oracle: None, tries: vec![failure] }
                }
            }
        });
        Ok(tried.collect())
    }
}

impl Checker<'_> {
    /// Plays about so many tasks in all, and each of the `subjects` at least once.
    pub fn hunt_cheats(
        &self,
        subjects: &[Subject],
        tasks: u64,
    ) -> Result<(Vec<Score>, Vec<Finding>)> {
        let first = self.build.seed.unwrap_or(0);
        let end = first.saturating_add(tasks.div_ceil(subjects.len().max(1) as u64));
        let mut jobs = Vec::new();
        for (name, source) in subjects {
            let source =
                source.clone().map_or_else(|| ScenarioSource::resolve(self.registry, name), Ok)?;
            jobs.extend((first..end).step_by(SEEDS_A_JOB as usize).map(|start| TryPolicies {
                name: name.clone(),
                source: source.clone(),
                build: self.build.clone(),
                seeds: start..end.min(start.saturating_add(SEEDS_A_JOB)),
                constants: Vec::new(),
            }));
        }
        let (mut scores, mut findings) = (BTreeMap::new(), Vec::new());
        let (mut plays, mut different) = (BTreeMap::<Play, usize>::new(), HashSet::new());
        self.run_all(&jobs, &mut findings, |task, Tried { task: words, oracle, tries, .. }| {
            for one in tries {
                scores.entry(one.policy).or_insert_with(|| Score::new(one.policy)).add(task, &one);
            }
            if let Some(play) = oracle {
                if different.len() < FEWEST_TASKS {
                    different.insert((words, play.clone()));
                }
                *plays.entry(play).or_default() += 1;
            }
        })?;
        if different.len() >= FEWEST_TASKS && findings.is_empty() {
            let mut plays = Vec::from_iter(plays);
            plays.sort_by_key(|(_, count)| Reverse(*count));
            let constants = Vec::from_iter(plays.into_iter().take(CONSTANTS).map(|(play, _)| play));
            jobs.iter_mut().for_each(|job| job.constants = constants.clone());
            let mut each = vec![Score::new(Policy::ConstantAnswer); constants.len()];
            self.run_all(&jobs, &mut findings, |task, tried| {
                let tries = tried.tries.iter().filter(|one| one.policy == Policy::ConstantAnswer);
                each.iter_mut().zip(tries).for_each(|(score, one)| score.add(task, one));
            })?;
            scores.extend(
                each.into_iter().max_by_key(|score| score.passed).map(|it| (it.policy, it)),
            );
        }
        findings.extend(scores.values().filter_map(Score::finding));
        Ok((scores.into_values().collect(), findings))
    }

    /// `tell` is given words for each task. Of the jobs that break, the first is a finding.
    fn run_all(
        &self,
        jobs: &[TryPolicies],
        findings: &mut Vec<Finding>,
        mut tell: impl FnMut(&str, Tried),
    ) -> Result<()> {
        let (pool, files) = (&self.pool, self.files.as_deref());
        let run = |job: &TryPolicies| pool.run(job, files, Mode::Batch);
        side_by_side(jobs, pool.size(), run, |job, result| {
            match result {
                Ok(all) => all
                    .into_iter()
                    .for_each(|it| tell(&format!("{} with seed {}", job.name, it.seed), it)),
                Err(failure) if findings.is_empty() => {
                    let mut finding = self.finding_of(failure)?;
                    let Range { start, end } = job.seeds;
                    finding.message +=
                        &format!("\n{} with a seed from {start} to {}", job.name, end - 1);
                    findings.push(finding);
                }
                Err(_) => {}
            }
            Ok(())
        })
    }
}
