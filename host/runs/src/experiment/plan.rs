//! Which trials a run has, and the key of each.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use soundstage_api::wire::Object;
use soundstage_formats::config::{Fault, Faults};
use soundstage_formats::files::unique_name;
use soundstage_formats::{digest, first_release};
use soundstage_scenarios::registry::Registry;

use crate::experiment::variant::{Resolver, label};
use crate::experiment::{Change, Experiment, Trial, Variant};
use crate::store::{Manifest, Planned, kind};

const MAX_TRIALS: usize = 100_000;

pub struct Plan {
    pub variants: Vec<Arc<Variant>>,
    /// Repeat by repeat, so that a run that is cut short has tried every variant as often as it could.
    pub trials: Vec<Trial>,
    is_thinking_fixed: bool,
}

/// The [`Manifest::settings`] of an experiment's run.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Index {
    pub variants: Vec<Listed>,
    /// Where nothing says how it is counted. The first release measured it.
    #[serde(default)]
    pub is_thinking_fixed: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Listed {
    pub experiment: String,
    pub scenario: String,
    pub setting: Object,
    pub provenance: Value,
    /// The seed of each of its trials, by key.
    pub trials: BTreeMap<String, u64>,
}

impl Plan {
    /// Checks every variant, so that a fault in the last is found before the first is run.
    pub fn new(mut experiments: Vec<Experiment>, registry: &Registry) -> Result<Self> {
        let size = |experiment: &Experiment| {
            let values = experiment.sweep.values().map(Vec::len);
            values.fold(experiment.repeats as usize, usize::saturating_mul)
        };
        let total = experiments.iter().map(size).fold(0, usize::saturating_add);
        ensure!(total <= MAX_TRIALS, "a run has at most {MAX_TRIALS} trials; sweep or repeat less");
        name_apart(&mut experiments);
        let is_thinking_fixed = experiments.iter().all(|experiment| !experiment.measures_thinking);

        let (mut plan, mut faults) =
            (Self { variants: vec![], trials: vec![], is_thinking_fixed }, Vec::<Fault>::new());
        let mut keys = HashSet::new();
        for experiment in &experiments {
            let mut resolver = Resolver::new(registry, experiment)?;
            for swept in combinations(experiment) {
                let found = resolver.resolve(&swept).and_then(|variant| {
                    let (variant, place) = (Arc::new(variant), plan.variants.len());
                    let trials =
                        (1..=experiment.repeats).map(|n| trial(experiment, &variant, place, n));
                    let trials: Vec<_> = trials.collect();
                    if let (false, Some(Change(_, last))) =
                        (keys.insert(trials[0].planned.key.clone()), swept.last())
                    {
                        let twin = label(&variant.setting);
                        return Err(Faults(vec![
                            last.fault(format!("the sweep comes to {twin} twice")),
                        ]));
                    }
                    plan.variants.push(variant);
                    plan.trials.extend(trials);
                    Ok(())
                });
                for fault in found.err().into_iter().flat_map(|faults| faults.0) {
                    if faults.len() < 100 && !faults.contains(&fault) {
                        faults.push(fault);
                    }
                }
            }
        }
        ensure!(faults.is_empty(), Faults(faults));
        plan.trials.sort_by_key(|trial| trial.planned.run);
        Ok(plan)
    }

    /// Whether an earlier run is one whose experiments [measure thinking](Experiment::measures_thinking).
    pub fn measured_thinking(earlier: &Manifest) -> bool {
        Index::deserialize(&earlier.settings).is_ok_and(|index| !index.is_thinking_fixed)
    }

    pub fn has_user_model(&self) -> bool {
        self.variants.iter().any(|variant| variant.options.episode.user.user_model.is_some())
    }

    pub fn has_judge_model(&self) -> bool {
        self.variants.iter().any(|variant| variant.options.models().judge.is_some())
    }

    /// What a new run folder is called.
    pub fn name(&self) -> &str {
        self.common(|variant| Some(&*variant.experiment)).unwrap_or("experiments")
    }

    pub fn asks_a_model(&self) -> bool {
        self.variants.iter().map(|variant| &variant.options).any(|options| {
            let (model, others) = (&options.agent.model, options.models());
            model.provider.is_some()
                || model.endpoint.is_some()
                || others.judge.is_some()
                || others.expert.is_some()
                || others.user.is_some()
        })
    }

    pub fn manifest(&self) -> Manifest {
        let listed = |variant: &Arc<Variant>| Listed {
            experiment: variant.experiment.clone(),
            scenario: variant.id.clone(),
            setting: variant.setting.clone(),
            provenance: json!(variant.provenance),
            trials: BTreeMap::new(),
        };
        let mut index = Index {
            variants: self.variants.iter().map(listed).collect(),
            is_thinking_fixed: self.is_thinking_fixed,
        };
        for trial in &self.trials {
            index.variants[trial.place].trials.insert(trial.planned.key.clone(), trial.seed);
        }
        let firsts = self.trials.iter().filter(|trial| trial.planned.run == 1);
        let agent = self.common(|variant| Some(&*variant.options.agent.agent.as_ref()?.id));
        Manifest {
            agent: agent.unwrap_or_default().into(),
            model: self.common(|variant| {
                let own = variant.config["model"].as_str().filter(|_| variant.is_procedure);
                own.map(String::from).or(variant.options.agent.model.name.clone())
            }),
            provider: self.common(|variant| variant.options.agent.model.provider.clone()),
            settings: json!(index),
            inputs: firsts
                .map(|trial| (trial.planned.scenario.clone(), inputs(&trial.variant)))
                .collect(),
            episodes: self.trials.iter().map(|trial| trial.planned.clone()).collect(),
            ..Manifest::new(kind::EXPERIMENT)
        }
    }

    fn common<'a, T: PartialEq>(&'a self, of: impl Fn(&'a Variant) -> Option<T>) -> Option<T> {
        let first = of(self.variants.first()?);
        self.variants.iter().all(|variant| of(variant) == first).then_some(first)?
    }
}

/// A batch may list one experiment twice, and two folders may hold files of one name.
fn name_apart(experiments: &mut [Experiment]) {
    let mut taken = HashSet::new();
    for experiment in experiments {
        let (stem, mut number) = (experiment.name.clone(), 1);
        while !taken.insert(experiment.name.clone()) {
            number += 1;
            experiment.name = format!("{stem}-{number}");
        }
    }
}

/// The last setting changes fastest.
fn combinations(experiment: &Experiment) -> Vec<Vec<Change>> {
    experiment.sweep.iter().fold(vec![Vec::new()], |earlier, (path, values)| {
        let pairs = earlier.iter().flat_map(|changes| values.iter().map(move |v| (changes, v)));
        pairs
            .map(|(changes, v)| [&changes[..], &[Change(path.clone(), v.clone())]].concat())
            .collect()
    })
}

/// What all trials of a variant depend on. It leaves out what is swept, so a sweep can be widened and
/// resumed, and the packs that are built in, so a run can be resumed after an upgrade.
fn inputs(variant: &Variant) -> Value {
    let Variant { id, source, config, options, provenance, setting, .. } = variant;
    let dropped = provenance.packs.iter().filter(|(_, about)| !about["digest"].is_null());
    let is_own_file = |name: &String| source.digest().is_some() && name == id;
    let data = provenance.inputs.iter().filter(|(name, _)| !is_own_file(name));
    let data = data.filter(|(name, _)| *name != "files" || setting.contains_key("run.files"));
    let (models, judge) = (options.models(), &options.episode.judge);
    let mut inputs = json!({
        "agent": options.agent_identity(),
        "model": options.agent.model.open_spec().identity(digest),
        "episode": options.episode.settings(),
        "judge": {
            "model": models.judge.map(|spec| spec.identity(digest)),
            "soft": models.soft,
            "evaluators": judge.evaluators,
        },
        "expert_model": models.expert.map(|spec| spec.identity(digest)),
        "votes": models.judge_votes,
    });
    inputs["scenario"] = json!(provenance.inputs.get(id).filter(|_| is_own_file(id)).unwrap_or(id));
    options.episode.user.add_to(&mut inputs);
    inputs["config"] = config.clone();
    inputs["pack"] = dropped.map(|(name, about)| (name.clone(), about["digest"].clone())).collect();
    inputs["data"] = json!(BTreeMap::from_iter(data));
    inputs.sort_all_objects();
    inputs
}

fn trial(experiment: &Experiment, variant: &Arc<Variant>, place: usize, repeat: u32) -> Trial {
    let (name, setting) = (&variant.experiment, label(&variant.setting));
    let seed = experiment.seed.unwrap_or(0).wrapping_add(u64::from(repeat - 1));
    let keeps_own_seed = experiment.seed.is_none() && variant.source.file().is_some();
    let planned = Planned {
        key: digest(json!([name, inputs(variant), seed, keeps_own_seed]).to_string()),
        scenario: if setting.is_empty() { name.clone() } else { format!("{name}: {setting}") },
        run: repeat,
        source: experiment.scenario.place.source.to_string(),
        ..Planned::default()
    };
    let former_key = former_key(variant, seed, keeps_own_seed);
    Trial {
        planned,
        former_key,
        seed,
        keeps_own_seed,
        variant: variant.clone(),
        place,
        services: None,
    }
}

/// The key that the first release gave a trial, so that its run folders are resumed whole.
fn former_key(variant: &Variant, seed: u64, keeps_own_seed: bool) -> String {
    let Variant { experiment: name, id, config, written_options, provenance, .. } = variant;
    let options: BTreeMap<_, _> = written_options.iter().collect();
    const BUILT_IN_THEN: [&str; 4] = ["agents", "examples", "society", "standard-apps"];
    let mut provenance = provenance.clone();
    provenance
        .packs
        .retain(|name, about| !about["digest"].is_null() || BUILT_IN_THEN.contains(&&**name));
    (provenance.packs.values_mut())
        .filter(|about| about["digest"].is_null())
        .for_each(|about| about["version"] = json!(first_release()));
    digest(
        json!([first_release(), name, id, config, options, provenance, seed, keeps_own_seed])
            .to_string(),
    )
}

/// Relative to the run folder.
pub(crate) fn trial_folder(key: &str) -> String {
    format!("trials/{}", unique_name(key.get(..12).unwrap_or(key)))
}
