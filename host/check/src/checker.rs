//! Checks each scenario in a worker of its own, so that a pack that crashes or hangs is one finding. It
//! is then recorded in a second one, more than a second later, so that a pack that reads the real clock or
//! anything else of its process is caught.

use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use soundstage_scenarios::registry::Registry;
use soundstage_scenarios::{BuildOptions, ScenarioSource};
use soundstage_worker::{Context, Failure, Job, Mode, Places, Pool};

use crate::{Finding, REPEATS, Record, add_unrepeatable, build_findings};

const CLOCK_GAP: Duration = Duration::from_millis(1100);
/// Records are large, so only this many wait for their second run at a time.
const BATCH: usize = 64;

pub struct Checker<'a> {
    pub registry: &'a Registry,
    pub pool: Pool,
    pub time_limit: Duration,
    pub build: BuildOptions,
    pub files: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct CheckScenario {
    name: String,
    source: ScenarioSource,
    build: BuildOptions,
    record_only: bool,
}

/// With no record if it is known not to repeat.
type Checked = (Vec<Finding>, Option<Record>);

/// A scenario's name, and its source if that has been read already.
pub type Subject = (String, Option<ScenarioSource>);

impl Checker<'_> {
    /// The findings of each.
    pub fn check(&self, subjects: &[Subject]) -> Result<Vec<Vec<Finding>>> {
        let (mut all, second_pool) = (Vec::new(), self.pool.apart());
        for batch in subjects.chunks(BATCH) {
            let firsts =
                batch.iter().map(|it| Ok((self.in_worker(&self.pool, it, false)?, Instant::now())));
            for (subject, ((mut findings, record), when)) in
                batch.iter().zip(firsts.collect::<Result<Vec<_>>>()?)
            {
                if let Some(record) = record {
                    thread::sleep(CLOCK_GAP.saturating_sub(when.elapsed()));
                    let (more, again) = self.in_worker(&second_pool, subject, true)?;
                    findings.extend(more);
                    if let Some(finding) = again.and_then(|again| record.compare(&again)) {
                        add_unrepeatable(&mut findings, finding);
                    }
                }
                all.push(findings);
            }
        }
        Ok(all)
    }

    fn in_worker(
        &self,
        pool: &Pool,
        (name, source): &Subject,
        record_only: bool,
    ) -> Result<Checked> {
        let source =
            match source.clone().map_or_else(|| ScenarioSource::resolve(self.registry, name), Ok) {
                Ok(source) => source,
                Err(error) => return Ok((build_findings(&error), None)),
            };
        // The tasks of a suite share a worker, which loads their data once.
        let mode =
            if matches!(source, ScenarioSource::Suite(_)) { Mode::Batch } else { Mode::Once };
        let job =
            CheckScenario { name: name.into(), source, build: self.build.clone(), record_only };
        match pool.run(&job, self.files.as_deref(), mode) {
            Ok(checked) => Ok(checked),
            Err(failure) => Ok((vec![self.finding_of(failure)?], None)),
        }
    }

    /// An `Err` if the pack is not at fault.
    pub(crate) fn finding_of(&self, failure: Failure) -> Result<Finding> {
        match failure {
            Failure::Broke(how) => Ok(Finding::broken(how)),
            Failure::Hung(_) => Ok(Finding::error(
                "pack",
                format!("checking it did not end within {} seconds", self.time_limit.as_secs()),
                "look in the pack's code for an endless loop or a wait, or raise --timeout",
            )),
            other => Err(other.into()),
        }
    }
}

impl Job for CheckScenario {
    const NAME: &str = "check scenario";
    type Output = Checked;

    fn places(&self) -> Places {
        Places::of_source(&self.source)
    }

    fn run(self, context: &Context) -> Result<Checked> {
        Ok(self.examine(context).unwrap_or_else(|error| (build_findings(&error), None)))
    }
}

impl CheckScenario {
    fn examine(&self, context: &Context) -> Result<Checked> {
        let registry = &*context.registry;
        let build = || self.source.build(&self.name, &self.build, registry, context.files());
        let scenario = build()?.scenario;
        let record = Record::of(&scenario);
        if self.record_only {
            return Ok((Vec::new(), Some(record)));
        }
        let mut findings = crate::check(&scenario);
        findings.extend(crate::user::finding(&scenario, registry));
        let apps = scenario.world().apps().members.iter().map(|app| registry.get(app.class.id()));
        let is_built_in = registry.get(&scenario.id).is_some_and(|it| it.source.path.is_none());
        let has_own_code = scenario.origin.is_some() && !is_built_in
            || apps.flatten().any(|app| app.source.path.is_some());
        for _ in 0..if has_own_code { REPEATS } else { 0 } {
            if let Some(finding) = record.compare(&Record::of(&build()?.scenario)) {
                add_unrepeatable(&mut findings, finding);
                return Ok((findings, None));
            }
        }
        Ok((findings, Some(record)))
    }
}
