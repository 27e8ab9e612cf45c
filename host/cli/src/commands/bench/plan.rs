//! Which episodes a run has, and the key of each.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use soundstage_api::wire::{ComponentSpec, group};
use soundstage_episode::driver::{Agent, Casting, Thinking};
use soundstage_formats::digest;
use soundstage_runs::Job;
use soundstage_runs::store::{Manifest, Phase, Planned, Run, kind};
use soundstage_scenarios::datasets::{CAPABILITIES, GAIA2};
use soundstage_scenarios::registry::{Cache, Provider, Registry, folder_digest};
use soundstage_worker::{ProgramFiles, Task, TraceForm};

use super::former_keys::FormerKeys;
use crate::args::Bench;
use crate::gather::{Found, Gatherer, Item, Keep};
use crate::session::files_folder;

/// The part of Gaia2 on which its leaderboard runs the noise and Agent2Agent phases.
const MINI: &str = "mini";
const LEADERBOARD_RUNS: u32 = 3;
const MAX_EPISODES: usize = 1_000_000;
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
    /// All that a result depends on, beside its scenario's inputs, its phase and its run.
    settings: Value,
    settings_key: String,
    /// Only for a run that is resumed.
    former_keys: Option<FormerKeys>,
    /// By scenario, for the manifest.
    inputs: RefCell<BTreeMap<String, Value>>,
}

impl<'a> Planner<'a> {
    pub fn new(
        registry: &'a Registry,
        args: &'a Bench,
        program_files: Option<&ProgramFiles>,
        earlier: Option<&Run>,
    ) -> Result<Self> {
        let Bench { acting, playing, .. } = args;
        ensure!(
            acting.is_named() || args.dry_run,
            "no agent is named; give --model and its --provider, --agent, --agent-cmd or --oracle"
        );
        let mut casting =
            acting.casting(registry, if args.leaderboard { "react" } else { "default" })?;
        // A run goes on as it began, unless a flag says otherwise.
        let was_measured =
            earlier.is_some_and(|run| run.manifest.settings["agent"]["thinking"] == "measured");
        if (args.leaderboard || was_measured)
            && acting.thinking.is_none()
            && acting.thinking_seconds.is_none()
        {
            casting.thinking = Thinking::Measured;
        }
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
        let plain = |ComponentSpec { id, config }: &ComponentSpec| ComponentSpec {
            config: without_defaults(registry, id, config),
            id: id.clone(),
        };
        let mut spelt_plainly = casting.clone();
        if let Agent::Pack(spec) = &mut spelt_plainly.agent {
            *spec = plain(spec);
        }
        let mut agent = spelt_plainly.identity(acting.model.name.is_some());
        let expert = acting.experts(registry, &casting.agent, 1.0).ok().flatten();
        if args.leaderboard {
            agent["experts"] = json!(expert.map(|expert| plain(&expert.agent)));
        }
        let mut judge = playing.judging.settings();
        judge["evaluators"] = json!(Vec::from_iter(playing.judging.evaluators.iter().map(plain)));
        let mut settings = json!({
            "agent": agent,
            "program": program_files.map(ProgramFiles::identity),
            "model": acting.model.spec().map(|spec| spec.identity(digest)),
            "expert_model": acting.expert_model_spec().map(|spec| spec.identity(digest)),
            "episode": playing.settings(),
            "leaderboard": args.leaderboard,
            "noise": acting.noise,
            "a2a_app_prop": acting.a2a.filter(|share| *share > 0.0).unwrap_or(1.0),
            "judge": judge,
        });
        // Not with the files, since each result names those that it has read.
        let settings_key = digest(settings.to_string());
        settings["files"] = json!(files.as_deref().map(folder_digest));
        let former_keys = earlier.map(|_| FormerKeys::new(args, &casting, &settings["files"]));
        Ok(Self {
            registry,
            args,
            gatherer: Gatherer::new(registry, &args.selection),
            casting,
            sources,
            mini_sources,
            files,
            settings,
            settings_key,
            former_keys,
            inputs: RefCell::default(),
        })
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
        let runs = runs.unwrap_or(if *leaderboard { LEADERBOARD_RUNS } else { 1 });
        let episodes = phases
            .iter()
            .map(|(.., items)| items.len())
            .sum::<usize>()
            .saturating_mul(runs as usize);
        ensure!(
            episodes <= MAX_EPISODES,
            "these are {episodes} episodes, more than the limit of {MAX_EPISODES} in one run; \
             give fewer --runs or fewer scenarios"
        );
        let mut jobs = Vec::new();
        for run in 1..=runs {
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

    /// What an episode of this scenario depends on, beside the settings.
    fn inputs(&self, item: &Item, found: &Found, casting: &Casting) -> Value {
        let building = &self.args.playing.building;
        let config = building.config.as_ref().filter(|_| found.digest.is_none());
        let packs = self.packs(item, found, casting).filter(|pack| !pack.digest().is_empty());
        let packs = BTreeMap::from_iter(packs.map(|pack| (pack.name(), pack.digest())));
        json!({
            "scenario": {&item.id: found.digest},
            "seed": building.seed.or(found.seed).unwrap_or(0),
            "config": without_defaults(self.registry, &item.id, config.unwrap_or(&Value::Null)),
            "pack": packs,
        })
    }

    fn job(&self, item: &Item, place: usize, phase: Phase, run: u32, casting: &Casting) -> Job {
        let duration = if item.capability.as_deref() == Some("time") {
            TIMED_DURATION
        } else {
            OTHER_DURATION
        };
        let duration = self.args.leaderboard.then_some(duration);
        let inputs = match &item.found {
            Ok(found) => self.inputs(item, found, casting),
            // Not the error itself, which names a path that differs from machine to machine.
            Err(_) => json!(place),
        };
        let key = digest(
            json!([self.settings_key, inputs, duration, casting.noise, phase, run]).to_string(),
        );
        let former_key =
            self.former_keys.as_ref().zip(item.found.as_ref().ok()).map(|(keys, found)| {
                let packs = self.packs(item, found, casting).map(Provider::digest).collect();
                keys.key((&item.id, found.digest.as_deref(), duration, packs), casting, phase, run)
            });
        if item.found.is_ok() {
            self.inputs.borrow_mut().entry(item.id.clone()).or_insert(inputs);
        }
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
        Job { planned: Planned { key, scenario, run, capability, phase, source }, task, former_key }
    }

    /// Every pack whose code the episode may run.
    fn packs(
        &self,
        item: &Item,
        found: &Found,
        casting: &Casting,
    ) -> impl Iterator<Item = &'a Provider> + use<'a> {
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
        Vec::from_iter(may_run.map(|entry| &*entry.provider)).into_iter()
    }

    fn manifest(&self, jobs: &[Job]) -> Manifest {
        Manifest {
            agent: self.casting.agent.name().into(),
            model: self.args.acting.model.name.clone(),
            provider: self.args.acting.model.provider.clone(),
            settings: self.settings.clone(),
            inputs: self.inputs.take(),
            commits: soundstage_scenarios::datasets::commits(
                &[&self.sources[..], &self.mini_sources].concat(),
                self.args.playing.building.files.as_deref().and_then(Path::to_str),
                &Cache::downloads(),
            ),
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

/// A config without what it would hold anyway, and in the order of its keys.
fn without_defaults(registry: &Registry, id: &str, config: &Value) -> Value {
    let schema = registry.get(id).map_or(&Value::Null, |entry| &entry.info.config);
    let mut fields = config.as_object().cloned().unwrap_or_default();
    fields.retain(|name, value| {
        let usual = &schema["properties"][name]["default"];
        usual != value && (!usual.is_number() || usual.as_f64() != value.as_f64())
    });
    let mut config = Value::Object(fields);
    config.sort_all_objects();
    config
}
