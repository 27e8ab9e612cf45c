//! Which episodes a benchmark has, and the key of each.

mod former_keys;
mod only_failed;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use former_keys::FormerKeys;
pub use only_failed::Failures;
use serde_json::{Value, json};
use soundstage_api::wire::{ComponentSpec, Object, group};
use soundstage_episode::Agent;
use soundstage_formats::digest;
use soundstage_scenarios::ScenarioSource;
use soundstage_scenarios::datasets::{self, CAPABILITIES, GAIA2};
use soundstage_scenarios::gather::{EVERY_SCENARIO, Found, Gatherer, Item, Keep, Selection};
use soundstage_scenarios::registry::{Cache, PackSource, Registry, folder_digest};
use soundstage_worker::options::RunOptions;
use soundstage_worker::{ProgramFiles, Task, TraceForm};

use crate::PlannedEpisode;
use crate::store::{Manifest, Phase, Planned, Run, Shard, kind};

/// The part of Gaia2 on which its leaderboard runs the noise and Agent2Agent phases.
const MINI: &str = "mini";
const LEADERBOARD_RUNS: u32 = 3;
const MAX_EPISODES: usize = 1_000_000;
/// The durations that ARE's benchmark gives, whatever a file says.
const TIMED_DURATION: f64 = 420.0;
const OTHER_DURATION: f64 = 1800.0;

/// What the user asks for.
pub struct Benchmark {
    /// Without any: those of `only_failed`, or else Gaia2 for the leaderboard, or else every scenario.
    pub sources: Vec<String>,
    pub selection: Selection,
    pub options: RunOptions,
    pub runs: Option<u32>,
    /// So many worlds of each scenario, from the options' seed on.
    pub seeds: Option<u32>,
    pub only_failed: Option<Failures>,
    pub shard: Option<Shard>,
    /// Gaia2's whole protocol.
    pub leaderboard: bool,
    /// It fetches no files, so with files on the hub it cannot tell what is done already.
    pub dry_run: bool,
}

/// A scenario in one world, under one phase's options. It is played once in each run.
struct Chosen<'a> {
    item: &'a Item,
    /// Of the item, among those of its phase.
    place: usize,
    phase: Phase,
    options: &'a RunOptions,
    seed: Option<u64>,
    /// For want of one in the options.
    config: Option<&'a Object>,
}

pub struct Planner<'a> {
    registry: &'a Registry,
    benchmark: &'a Benchmark,
    gatherer: Gatherer<'a>,
    /// The benchmark's, with all that it leaves open settled.
    options: RunOptions,
    /// As the user gave them, to this run or to the one whose failures it plays.
    given: Vec<String>,
    split: Option<String>,
    sources: Vec<String>,
    mini_sources: Vec<String>,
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
        benchmark: &'a Benchmark,
        program_files: Option<&ProgramFiles>,
        earlier: Option<&Run>,
    ) -> Result<Self> {
        let (Benchmark { leaderboard, dry_run, .. }, mut options) =
            (benchmark, benchmark.options.clone());
        ensure!(
            options.agent.is_named() || *dry_run,
            "no agent is named; give --model and its --provider, --agent, --agent-cmd or --oracle"
        );
        if *leaderboard && options.agent.model.name.is_some() {
            options
                .agent
                .agent
                .get_or_insert(ComponentSpec { id: "react".into(), config: json!({}) });
        }
        // A run goes on as it began, unless a flag says otherwise.
        if *leaderboard
            || earlier.is_some_and(|run| run.manifest.settings["agent"]["thinking"] == "measured")
        {
            options.measure_thinking_by_default();
        }
        let (mut given, mut selection) = (benchmark.sources.clone(), benchmark.selection.clone());
        if let Some(failures) = &benchmark.only_failed {
            if let Some(full) = earlier.filter(|run| run.manifest.only_failed.is_none()) {
                bail!(
                    "{} holds a full run, which --only-failed would cut down; choose another --out",
                    full.folder.display()
                );
            }
            if given.is_empty() && (!*leaderboard || !failures.run.manifest.sources.is_empty()) {
                given = failures.sources();
                selection.split = selection.split.or(failures.run.manifest.split.clone());
            }
        }
        let (sources, mini_sources) = match leaderboard {
            true => leaderboard_sources(&given),
            false if given.is_empty() => (vec![EVERY_SCENARIO.into()], Vec::new()),
            false => (given.clone(), Vec::new()),
        };
        if given.is_empty() {
            given.push(if *leaderboard { GAIA2 } else { EVERY_SCENARIO }.into());
        }
        if *dry_run {
            options.check(registry)?
        } else {
            options.prepare(registry, &sources)?
        }

        let mut settings = settings(registry, &options, *leaderboard, program_files);
        // Not with the files, since each result names those that it has read.
        let settings_key = digest(settings.to_string());
        settings["files"] = json!(options.episode.world.files.as_deref().map(folder_digest));
        Ok(Self {
            registry,
            benchmark,
            given,
            split: selection.split.clone(),
            gatherer: Gatherer::new(registry, selection),
            former_keys: earlier
                .map(|_| FormerKeys::new(&options, *leaderboard, &settings["files"])),
            options,
            sources,
            mini_sources,
            settings,
            settings_key,
            inputs: RefCell::default(),
        })
    }

    /// The whole run's manifest, and the jobs that this command plays. A shard keeps only its own worlds.
    pub fn plan(&self, keep: Keep) -> Result<(Manifest, Vec<PlannedEpisode>)> {
        let needed = self.benchmark.shard.map(|_| self.needed_worlds()).transpose()?;
        let jobs = self.jobs(&|digest, bytes| match &needed {
            Some(needed) if !needed.contains(digest) => Ok(PathBuf::new()),
            _ => keep(digest, bytes),
        })?;
        Ok((self.manifest(&jobs), self.own(jobs)))
    }

    /// The same jobs, with no world kept.
    pub fn preview(&self) -> Result<Vec<PlannedEpisode>> {
        Ok(self.own(self.jobs(&|_, _| Ok(PathBuf::new()))?))
    }

    fn needed_worlds(&self) -> Result<BTreeSet<String>> {
        let digests = self.preview()?.into_iter().filter_map(|job| match job.task.ok()?.trace {
            TraceForm::Linked(digest) => digest,
            _ => None,
        });
        Ok(digests.collect())
    }

    fn own(&self, jobs: Vec<PlannedEpisode>) -> Vec<PlannedEpisode> {
        let is_own = |place: usize| self.benchmark.shard.is_none_or(|shard| shard.has(place));
        (0..).zip(jobs).filter(|(place, _)| is_own(*place)).map(|(_, job)| job).collect()
    }

    /// Run by run, so that a run that is cut short has seen every scenario as often as it could.
    fn jobs(&self, keep: Keep) -> Result<Vec<PlannedEpisode>> {
        let (Benchmark { leaderboard, runs, .. }, options) = (self.benchmark, &self.options);
        let items = self.gatherer.gather(&self.sources, keep)?;
        ensure!(
            !items.is_empty(),
            "there is no scenario; `soundstage packs` shows where it looked"
        );
        let is_file =
            |item: &Item| item.found.as_ref().is_ok_and(|found| found.source.file().is_some());
        ensure!(
            options.episode.world.config.is_none() || !items.iter().all(is_file),
            "scenario files take no --config"
        );
        let mini = (!self.mini_sources.is_empty())
            .then(|| self.gatherer.gather(&self.mini_sources, keep))
            .transpose()?;
        let mini = mini.as_ref().unwrap_or(&items);

        let phase = match options.rules().experts {
            _ if options.episode.noise => Phase::Noise,
            Some(_) => Phase::Agent2Agent,
            None => Phase::Standard,
        };
        let mut phases = vec![(phase, options.clone(), &items)];
        if *leaderboard {
            let (mut with_experts, mut with_noise) = (options.clone(), options.clone());
            (with_experts.episode.experts.a2a, with_noise.episode.noise) = (Some(1.0), true);
            with_experts.check(self.registry)?;
            phases.extend([
                (Phase::Agent2Agent, with_experts, mini),
                (Phase::Noise, with_noise, mini),
            ]);
        }
        let runs = runs.unwrap_or(if *leaderboard { LEADERBOARD_RUNS } else { 1 });
        let chosen = self.choose(&phases, runs)?;
        let repeated = (1..=runs).flat_map(|run| chosen.iter().map(move |it| (it, run)));
        Ok(repeated.map(|(chosen, run)| self.job(chosen, run)).collect())
    }

    /// Seed by seed, for the same reason.
    fn choose<'b>(
        &'b self,
        phases: &'b [(Phase, RunOptions, &'b Vec<Item>)],
        runs: u32,
    ) -> Result<Vec<Chosen<'b>>> {
        let Benchmark { seeds, only_failed, .. } = self.benchmark;
        let first = self.options.episode.world.seed;
        let all = phases.iter().flat_map(|(phase, options, items)| {
            let (phase, seed, config) = (*phase, first, None);
            (0..).zip(*items).map(move |(place, item)| Chosen {
                item,
                place,
                phase,
                options,
                seed,
                config,
            })
        });
        let within_limit = |tasks: usize| {
            let episodes = tasks.saturating_mul(runs as usize);
            ensure!(
                episodes <= MAX_EPISODES,
                "these are {episodes} episodes, more than the limit of {MAX_EPISODES} in one run; \
                 give fewer --runs, --seeds or scenarios"
            );
            Ok(())
        };
        let Some(failures) = only_failed else {
            let count = seeds.unwrap_or(1);
            within_limit(all.clone().count().saturating_mul(count as usize))?;
            let nth = |nth| seeds.map_or(first, |_| Some(first.unwrap_or(0).wrapping_add(nth)));
            let with_seed = |seed| all.clone().map(move |it| Chosen { seed, ..it });
            return Ok((0..count.into()).map(nth).flat_map(with_seed).collect());
        };

        failures.check_phases(phases.len())?;
        // Here `--seed` and `--seeds` choose among the worlds that failed, as `--tags` does.
        let is_wanted = |failed: &&Planned| {
            let offset = failed.seed.unwrap_or(0).wrapping_sub(first.unwrap_or(0));
            first.is_none() && seeds.is_none() || offset < seeds.unwrap_or(1).into()
        };
        let chosen = Vec::from_iter(all.flat_map(|it| {
            let failed = failures.tasks(&it.item.id, (phases.len() > 1).then_some(it.phase));
            failed.into_iter().filter(is_wanted).map(move |failed| Chosen {
                seed: failed.seed,
                config: Some(&failed.config).filter(|config| !config.is_empty()),
                ..it
            })
        }));
        ensure!(
            !chosen.is_empty(),
            "nothing that failed in {} is among these scenarios and seeds; `soundstage report --episodes` lists what it has",
            failures.run.folder.display()
        );
        within_limit(chosen.len()).map(|()| chosen)
    }

    fn job(&self, chosen: &Chosen, run: u32) -> PlannedEpisode {
        let &Chosen { item, place, phase, options, seed, config } = chosen;
        let is_timed = item.capability.as_deref() == Some("time");
        let duration = self.benchmark.leaderboard.then_some(if is_timed {
            TIMED_DURATION
        } else {
            OTHER_DURATION
        });
        let noise = options.episode.noise.then(|| seed.unwrap_or(0).wrapping_add((run - 1).into()));
        let is_as_flagged = seed == options.episode.world.seed;
        let mut inputs = if is_as_flagged { json!(place) } else { json!([place, seed]) };
        let mut former_key = None;
        // A key holds no error, as that names a path, which differs from machine to machine.
        let task = item.found.as_ref().map_err(String::clone).map(|found| {
            let mut task = options.task_among_many(&item.id, found.source.clone());
            (task.build.duration, task.build.noise, task.build.seed) = (duration, noise, seed);
            task.build.config = task.build.config.take().or(config.cloned().map(Value::Object));
            task.trace =
                TraceForm::Linked(found.source.world_file().map(|file| file.digest.clone()));
            let packs = self.packs(found, &task);
            inputs = self.inputs(found, &task, &packs);
            self.inputs.borrow_mut().entry(item.id.clone()).or_insert_with(|| inputs.clone());
            let keys = self.former_keys.as_ref().filter(|_| is_as_flagged && config.is_none());
            former_key = keys.map(|keys| keys.key(&task, &packs, phase, run));
            task
        });
        let key =
            digest(json!([self.settings_key, inputs, duration, noise, phase, run]).to_string());
        let is_mini = phase != Phase::Standard && !self.mini_sources.is_empty();
        let capability = if is_mini { Some(MINI.into()) } else { item.capability.clone() };
        let planned = Planned {
            key,
            scenario: item.id.clone(),
            run,
            capability,
            phase,
            source: item.source.clone(),
            seed,
            config: inputs["config"].as_object().cloned().unwrap_or_default(),
            tags: item.tags.clone(),
            pack: item.pack.clone(),
        };
        PlannedEpisode { planned, task, former_key }
    }

    /// What an episode of this scenario depends on, beside the settings.
    fn inputs(
        &self,
        found: &Found,
        Task { name, build, .. }: &Task,
        packs: &[&PackSource],
    ) -> Value {
        let dropped = packs.iter().filter(|pack| !pack.digest().is_empty());
        let configured = match &found.source {
            ScenarioSource::Suite(scenario) => &scenario.task.origin.suite,
            _ => name,
        };
        json!({
            "scenario": {name: found.source.digest()},
            "seed": build.seed.or(found.seed).unwrap_or(0),
            "config": without_defaults(self.registry, configured, build.config.as_ref().unwrap_or(&Value::Null)),
            "pack": BTreeMap::from_iter(dropped.map(|pack| (pack.name(), pack.digest()))),
        })
    }

    /// Every pack whose code the episode may run.
    fn packs(&self, found: &Found, task: &Task) -> Vec<&'a PackSource> {
        let mut ids: Vec<&str> = task.build.evaluators.iter().map(|spec| &*spec.id).collect();
        ids.extend(task.rules.experts.as_ref().map(|experts| &*experts.agent.id));
        ids.extend(matches!(task.agent, Agent::Pack(_)).then(|| task.agent.name()));
        ids.extend(task.rules.user.component.as_ref().map(|user| &*user.id));
        ids.extend(found.classes.iter().flatten().map(String::as_str));
        let may_run = self.registry.entries().filter(|entry| {
            let is_possible = entry.info.id == task.name
                || [group::APP, group::EVALUATOR, group::USER, group::SUITE]
                    .contains(&&*entry.info.group);
            ids.contains(&&*entry.info.id) || found.classes.is_none() && is_possible
        });
        may_run.map(|entry| &*entry.source).collect()
    }

    fn manifest(&self, jobs: &[PlannedEpisode]) -> Manifest {
        let model = &self.options.agent.model;
        Manifest {
            agent: self.options.agent().name().into(),
            model: model.name.clone(),
            provider: model.provider.clone(),
            settings: self.settings.clone(),
            inputs: self.inputs.take(),
            commits: datasets::commits(
                &[&self.sources[..], &self.mini_sources].concat(),
                self.benchmark.options.episode.world.files.as_deref().and_then(Path::to_str),
                &Cache::downloads(),
            ),
            sources: self.given.clone(),
            split: self.split.clone(),
            only_failed: self.benchmark.only_failed.as_ref().map(Failures::note),
            episodes: jobs.iter().map(|job| job.planned.clone()).collect(),
            shard: self.benchmark.shard,
            ..Manifest::new(kind::BENCH)
        }
    }
}

/// The same however they were spelt.
fn settings(
    registry: &Registry,
    options: &RunOptions,
    leaderboard: bool,
    program_files: Option<&ProgramFiles>,
) -> Value {
    let plain = |ComponentSpec { id, config }: &ComponentSpec| ComponentSpec {
        config: without_defaults(registry, id, config),
        id: id.clone(),
    };
    let (episode, mut agent) = (&options.episode, options.agent_identity());
    agent["noise"] = Value::Null;
    if let Agent::Pack(spec) = options.agent() {
        agent["agent"] = json!(Agent::Pack(plain(&spec)));
    }
    if leaderboard {
        agent["experts"] = json!(options.expert().as_ref().map(plain));
    }
    let mut judge = episode.judge.settings();
    judge["evaluators"] = json!(Vec::from_iter(episode.judge.evaluators.iter().map(plain)));
    let mut settings = json!({
        "agent": agent,
        "program": program_files.map(ProgramFiles::identity),
        "model": options.agent.model.spec().map(|spec| spec.identity(digest)),
        "expert_model": options.expert_model().map(|spec| spec.identity(digest)),
        "episode": episode.settings(),
        "leaderboard": leaderboard,
        "noise": episode.noise,
        "a2a_app_prop": episode.experts.a2a.filter(|share| *share > 0.0).unwrap_or(1.0),
        "judge": judge,
    });
    episode.user.add_to(&mut settings);
    settings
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
