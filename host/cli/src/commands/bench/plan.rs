//! Which episodes a run has, and the key of each.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use soundstage_api::wire::group;
use soundstage_datasets::{CAPABILITIES, GAIA2};
use soundstage_driver::{Agent, Casting};
use soundstage_engine::digest;
use soundstage_models::ModelSpec;
use soundstage_registry::{Registry, folder_digest};
use soundstage_runner::{Job, Task, TraceForm};
use soundstage_store::{Manifest, Phase, Planned, kind};

use crate::args::Bench;
use crate::gather::{Found, Gatherer, Item, Keep};
use crate::session::files_folder;

/// The part of Gaia2 on which its leaderboard runs the noise and Agent2Agent phases.
const MINI: &str = "mini";
const LEADERBOARD_RUNS: u32 = 3;
/// The durations that ARE's benchmark gives, whatever a file says.
const TIMED_DURATION: f64 = 420.0;
const OTHER_DURATION: f64 = 1800.0;

pub struct Planner<'a> {
    registry: &'a Registry,
    args: &'a Bench,
    gatherer: Gatherer<'a>,
    casting: Casting,
    sources: Vec<String>,
    mini_sources: Vec<String>,
    files: Option<PathBuf>,
    /// All that a result depends on, beside its scenario, phase and run.
    settings: Value,
}

impl<'a> Planner<'a> {
    pub fn new(registry: &'a Registry, args: &'a Bench) -> Result<Self> {
        let Bench { acting, playing, .. } = args;
        ensure!(
            acting.is_named() || args.dry_run,
            "no agent is named; give --model and its --provider, --agent, --agent-cmd or --oracle"
        );
        let casting =
            acting.casting(registry, if args.leaderboard { "react" } else { "default" })?;
        for evaluator in &playing.judging.evaluators {
            registry.find(group::EVALUATOR, &evaluator.id)?;
        }
        let (sources, mini_sources) = if args.leaderboard {
            leaderboard_sources(&args.sources)
        } else {
            (args.sources.clone(), Vec::new())
        };

        // A dry run fetches no files, so with files on the hub it cannot tell what is done already.
        let files = match &playing.building.files {
            given if args.dry_run => given.clone(),
            given => files_folder(given.as_deref(), &sources)?,
        };
        // An address may hold a password.
        let hidden = |spec: ModelSpec| ModelSpec { endpoint: spec.endpoint.map(digest), ..spec };
        let settings = json!({
            "host": env!("CARGO_PKG_VERSION"),
            "agent": casting,
            "program": acting.agent_cmd.as_deref().map(program_digests),
            "model": acting.model.spec().map(hidden),
            "expert_model": acting.expert_model_spec().map(hidden),
            "episode": playing.settings(),
            "seed": playing.building.seed,
            "config": playing.building.config,
            "files": files.as_deref().map(folder_digest),
            "leaderboard": args.leaderboard,
            "noise": acting.noise,
            "a2a_app_prop": acting.a2a.unwrap_or(1.0),
            "judge": playing.judging.settings(),
        });
        let gatherer = Gatherer::new(registry, &args.selection);
        Ok(Self { registry, args, gatherer, casting, sources, mini_sources, files, settings })
    }

    /// The whole run's manifest, and the jobs that this command plays. A shard keeps only its own worlds.
    pub fn plan(&self, keep: Keep) -> Result<(Manifest, Vec<Job>)> {
        let needed = self.args.shard.map(|_| self.needed_worlds()).transpose()?;
        let jobs = self.jobs(&|digest, bytes| match &needed {
            Some(needed) if !needed.contains(digest) => Ok(PathBuf::new()),
            _ => keep(digest, bytes),
        })?;
        Ok((self.manifest(&jobs), self.own(jobs)))
    }

    /// The same jobs, with no world kept.
    pub fn preview(&self) -> Result<Vec<Job>> {
        Ok(self.own(self.jobs(&|_, _| Ok(PathBuf::new()))?))
    }

    fn needed_worlds(&self) -> Result<BTreeSet<String>> {
        let digests = self.preview()?.into_iter().filter_map(|job| match job.task.ok()?.trace {
            TraceForm::Linked(digest) => digest,
            _ => None,
        });
        Ok(digests.collect())
    }

    fn own(&self, jobs: Vec<Job>) -> Vec<Job> {
        let is_own = |place: usize| self.args.shard.is_none_or(|shard| shard.has(place));
        (0..).zip(jobs).filter(|(place, _)| is_own(*place)).map(|(_, job)| job).collect()
    }

    /// Run by run, so that a run that is cut short has seen every scenario as often as it could.
    fn jobs(&self, keep: Keep) -> Result<Vec<Job>> {
        let Bench { acting, leaderboard, runs, .. } = self.args;
        let items = self.gatherer.gather(&self.sources, keep)?;
        let is_file = |item: &Item| item.found.as_ref().is_ok_and(|found| found.digest.is_some());
        ensure!(
            self.args.playing.building.config.is_none() || !items.iter().all(is_file),
            "scenario files take no --config"
        );
        let mini = (!self.mini_sources.is_empty())
            .then(|| self.gatherer.gather(&self.mini_sources, keep))
            .transpose()?;
        let mini = mini.as_ref().unwrap_or(&items);

        let phase = match &self.casting.experts {
            _ if acting.noise => Phase::Noise,
            Some(_) => Phase::Agent2Agent,
            None => Phase::Standard,
        };
        let mut phases = vec![(phase, self.casting.clone(), &items)];
        if *leaderboard {
            let experts = acting.experts(self.registry, &self.casting.agent, 1.0)?;
            phases.push((Phase::Agent2Agent, Casting { experts, ..self.casting.clone() }, mini));
            phases.push((Phase::Noise, self.casting.clone(), mini));
        }
        let mut jobs = Vec::new();
        for run in 1..=runs.unwrap_or(if *leaderboard { LEADERBOARD_RUNS } else { 1 }) {
            for (phase, casting, items) in &phases {
                let noise = (*phase == Phase::Noise).then(|| {
                    self.args.playing.building.seed.unwrap_or(0).wrapping_add(u64::from(run - 1))
                });
                let casting = Casting { noise, ..casting.clone() };
                jobs.extend(
                    items
                        .iter()
                        .enumerate()
                        .map(|(place, item)| self.job(item, place, *phase, run, &casting)),
                );
            }
        }
        Ok(jobs)
    }

    fn job(&self, item: &Item, place: usize, phase: Phase, run: u32, casting: &Casting) -> Job {
        let duration = if item.capability.as_deref() == Some("time") {
            TIMED_DURATION
        } else {
            OTHER_DURATION
        };
        let duration = self.args.leaderboard.then_some(duration);
        let content = match &item.found {
            Ok(found) => {
                json!([item.id, found.digest, duration, self.code_digests(item, found, casting)])
            }
            // Not the error itself, which names a path that differs from machine to machine.
            Err(_) => json!(place),
        };
        let key = digest(json!([self.settings, content, casting, phase, run]).to_string());
        let task = item.found.as_ref().map_err(String::clone).map(|found| Task {
            duration,
            files: self.files.clone(),
            trace: TraceForm::Linked(found.digest.clone()),
            // Scenario files take no config, so in a mixed run it is for the packs' scenarios.
            config: self.args.playing.building.config.clone().filter(|_| found.digest.is_none()),
            ..self.args.acting.task(
                &self.args.playing,
                casting.clone(),
                &item.id,
                found.locator.clone(),
            )
        });
        let is_mini = phase != Phase::Standard && !self.mini_sources.is_empty();
        let capability = if is_mini { Some(MINI.into()) } else { item.capability.clone() };
        let (scenario, source) = (item.id.clone(), item.source.clone());
        Job { planned: Planned { key, scenario, run, capability, phase, source }, task }
    }

    /// Of every library whose code the episode may run.
    fn code_digests(&self, item: &Item, found: &Found, casting: &Casting) -> BTreeSet<&str> {
        let mut ids: Vec<&str> =
            self.args.playing.judging.evaluators.iter().map(|spec| &*spec.id).collect();
        ids.extend(casting.experts.as_ref().map(|experts| &*experts.agent.id));
        ids.extend(matches!(casting.agent, Agent::Pack(_)).then(|| casting.agent.name()));
        ids.extend(found.classes.iter().flatten().map(String::as_str));
        let may_run = self.registry.entries().filter(|entry| {
            let is_possible = entry.info.id == item.id
                || [group::APP, group::EVALUATOR].contains(&&*entry.info.group);
            ids.contains(&&*entry.info.id) || found.classes.is_none() && is_possible
        });
        may_run.map(|entry| entry.provider.digest()).collect()
    }

    fn manifest(&self, jobs: &[Job]) -> Manifest {
        Manifest {
            agent: self.casting.agent.name().into(),
            model: self.args.acting.model.name.clone(),
            provider: self.args.acting.model.provider.clone(),
            settings: self.settings.clone(),
            episodes: jobs.iter().map(|job| job.planned.clone()).collect(),
            shard: self.args.shard,
            ..Manifest::new(kind::BENCH)
        }
    }
}

/// The sources of the standard phase, and those of the other two if they are not the same.
fn leaderboard_sources(given: &[String]) -> (Vec<String>, Vec<String>) {
    let (mut standard, mut mini) = (Vec::new(), Vec::new());
    for source in given.iter().map(String::as_str).chain(given.is_empty().then_some(GAIA2)) {
        let root = source.trim_end_matches('/');
        let is_whole_data_set =
            root.strip_prefix("hf://datasets/").is_some_and(|name| name.split('/').count() == 2);
        if is_whole_data_set {
            standard.extend(CAPABILITIES.map(|config| format!("{root}/{config}/validation")));
            mini.push(format!("{root}/{MINI}/validation"));
        } else if Path::new(root).join(MINI).is_dir() {
            standard.extend(
                CAPABILITIES
                    .map(|config| format!("{root}/{config}"))
                    .into_iter()
                    .filter(|folder| Path::new(folder).exists()),
            );
            mini.push(format!("{root}/{MINI}"));
        } else {
            standard.push(source.into());
        }
    }
    (standard, mini)
}

/// Of each word of a command that names a file, so that an edited script is another agent.
fn program_digests(command: &str) -> Vec<String> {
    let words = shell_words::split(command).unwrap_or_default().into_iter().chain([command.into()]);
    words
        .filter(|word| Path::new(word).is_file())
        .filter_map(|file| Some(digest(std::fs::read(file).ok()?)))
        .collect()
}
